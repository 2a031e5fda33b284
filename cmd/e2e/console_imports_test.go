package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/imports"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// awaitImport returns an import's page once no job is at work on it.
func (v *visitor) awaitImport(page consolePage) consolePage {
	v.desk.Helper()
	path := strings.TrimPrefix(page.path, "/console")
	v.desk.eventually("the import's job has ended", func() bool {
		page = v.get(path)
		return !strings.Contains(page.body, "data-live")
	})
	return page
}

func TestConsoleImportsItsOwnSamplesWithoutAScript(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	operator, auditor := d.logIn(access.Operator), d.logIn(access.Auditor)
	for _, kind := range imports.Kinds() {
		for _, query := range []string{"format=xlsx&lang=en", "format=csv&lang=zh"} {
			form := "/imports/new/" + kind.Name
			preview := operator.awaitImport(operator.uploadFile(form, operator.get(form+"/sample?"+query).body))
			require.Contains(t, preview.body, `data-state="ready"`, "%s %s", kind.Name, query)
			path := strings.TrimPrefix(preview.path, "/console")
			assert.NotRegexp(t, "SAMPLE-001|510300|holdings.csv", auditor.get(path).body)
			assert.Equal(t, http.StatusForbidden, auditor.get(path+"/rows").status)
			done := operator.awaitImport(operator.post(path+"/confirm", "version", preview.hidden("version")))
			assert.Contains(t, done.body, `data-state="done"`)
		}
	}
	assert.Contains(t, d.must("clients", "show", "SAMPLE-001"), "Openid: oSample00000000000000000001")
	assert.Contains(t, d.must("holdings", "show", "--user", "SAMPLE-001"), "12000 at 3.85")
	assert.Equal(t, 8, strings.Count(auditor.get("/imports").body, `data-state="done"`))
	assert.Contains(t, auditor.get("/audit").body, `href="/console/imports/`)
	d.eventually("the files are deleted", func() bool { return d.count(&model.UploadChunk{}, "1 = 1") == 0 })

	refused := operator.awaitImport(operator.uploadFile("/imports/new/holdings", "客户号,代码,数量\n"+strings.Repeat("u_1,510300,=1+\n", 20_010)))
	path := strings.TrimPrefix(refused.path, "/console")
	assert.Contains(t, refused.body, "共 20,010 项，只列出前 20,000 项")
	assert.Contains(t, operator.get(path+"?after=50&lang=en").body, `<td>52</td><td>数量</td><td class="wrap">The quantity is not a number`)
	rows := operator.get(path + "/rows?format=csv&lang=zh").body
	assert.Contains(t, rows, "\r\n20001,数量,错误,数量不是数字")
	assert.Contains(t, rows, "另有 10 行未列出")
}

func TestNoBackupAndNoErasedClientKeepsAnImportsFile(t *testing.T) {
	t.Parallel()
	const name = "只在文件中的客户"
	d := newDesk(t, setup{}).serve()
	operator := d.logIn(access.Operator)
	preview := operator.awaitImport(operator.uploadFile("/imports/new/clients", "客户号,姓名\nu_1,"+name+"\n"))
	path := strings.TrimPrefix(preview.path, "/console")
	assert.False(t, bytes.Contains(databaseIn(t, d.takeBackup()), []byte(name)))
	require.Contains(t, operator.get(path).body, name, "a backup leaves the original as it is")

	d.ask(d.follower("oReader"), "删除我的数据")
	d.ask("oReader", "确认删除")
	d.eventually("the file has been searched", func() bool {
		return d.count(&model.Job{}, "kind = 'search_import' AND state = ?", model.JobOpen) == 0
	})
	require.Contains(t, operator.get(path).body, name, "someone who is not in it cannot stop it")

	d.must("clients", "set", "u_1", "--tier", "金卡")
	d.must("clients", "erase", "--user", "u_1")
	d.eventually("the files are deleted", func() bool { return d.count(&model.UploadChunk{}, "1 = 1") == 0 })
	late := operator.post(path+"/confirm", "version", preview.hidden("version"))
	assert.Equal(t, http.StatusConflict, late.status)
	assert.Contains(t, late.body, "有人的个人数据被删除")
	assert.NotContains(t, late.body, name)
	assert.Equal(t, http.StatusNotFound, operator.get(path+"/rows").status)
}

func TestConsoleRatingsAreSearchedAndKeepAColleaguesChange(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		operator := d.logIn(access.Operator)
		d.must("ratings", "set", "110022.OF", "R4")
		d.store(&model.InstrumentName{Symbol: "of110022", Name: "示例消费LOF"})
		page := operator.post("/ratings", "code", "510300", "rating", "R3")
		for query, want := range map[string]string{
			"q=5103": "sh510300", "q=510300.SH": "sh510300", "q=消费lof": "of110022", "level=R4": "of110022", "q=_": "",
		} {
			found := operator.get("/ratings?" + query).body
			for _, code := range []string{"sh510300", "of110022"} {
				assert.Equal(t, code == want, strings.Contains(found, "<code>"+code), "%s in %s", code, query)
			}
		}

		d.must("ratings", "set", "510300", "R5")
		operator.post("/ratings", "code", "510300", "rating", "R1")
		operator.post("/ratings/sh510300", "rating", "R2", "version", page.hidden("version"))
		operator.post("/ratings/sh510300/delete", "version", page.hidden("version"))
		assert.Contains(t, d.must("ratings", "list"), "sh510300\tR5")
		operator.post("/ratings/sh510300/delete", "version", operator.get("/ratings?q=510300").hidden("version"))
		assert.NotContains(t, d.must("ratings", "list"), "sh510300")
	})
}

func (e editor) choose(name, content string) {
	path := filepath.Join(e.TempDir(), name)
	require.NoError(e, os.WriteFile(path, []byte(content), 0o600))
	e.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
}

func TestConsoleImportsInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	e := editor{newDesk(t, setup{}).serve(), t, browser}
	look := func(name string) { checkLayout(browser, t, name) }
	e.must("clients", "set", "10001", "--grade", "C4", "--name", "示例客户甲", "--tier", "金卡")
	e.startAs(access.Operator)
	e.open("/followers")
	e.click(`header [href="/console/imports"]`, "#new-clients")
	e.click("#new-clients", "#upload")
	look("import-new")

	const header = "客户名单\n客户号,姓名,风险等级,测评到期日,服务等级,营业部\n"
	e.choose("客户.csv", header+"10001,示例客户甲,稳健型,2027-06-30,,一部\n10002,示例客户乙,C3,明年,银卡,一部\n")
	e.eval(`document.querySelector("[data-upload]").dataset.upload = 10; ""`)
	e.click("#upload", "[data-upload-status] .bad")
	e.eval(`document.querySelector("[data-upload]").dataset.upload = 1 << 20; ""`)
	e.click("#upload", "[data-state=refused]")
	look("import-errors")

	e.click("#import a.primary", "#upload")
	e.choose("客户.csv", header+"10001,示例客户甲,C4,2027-06-30,,一部\n10002,示例客户乙,C3,2027-06-30,银卡,一部\n")
	e.click("#upload", "#confirm")
	look("import-preview")
	e.must("clients", "set", "10001", "--grade", "C2")
	e.click("#confirm", "#interruption")
	assert.Contains(e, e.eval(`document.querySelector("#list").innerText`), "C2 → C4")
	look("import-conflict")
	e.click("#confirm", "[data-state=done]")
	assert.Contains(e, e.must("clients", "show", "10002"), `grade "C3"`)
	e.open("/imports/new/clients")
	e.choose("客户.csv", "客户号,姓名\n10002,示例客户乙\n")
	e.click("#upload", "#confirm")
	e.must("clients", "erase", "--user", "10002")
	e.eventually("the import has ended", func() bool { return e.count(&model.Import{}, "state = 'ready'") == 0 })
	e.click("#confirm", "[data-state=erased]")
	look("import-erased")
	e.open("/imports")
	look("imports")

	e.must("ratings", "set", "110022.OF", "R4")
	e.click(`header [href="/console/ratings"]`, "#ratings")
	e.click("[popovertarget=add-rating]", "#add-rating")
	e.write("#add-rating [name=code]", "510300")
	e.eval(`document.querySelector("#add-rating select").value = "R3"`)
	e.click("#add-rating .primary", ".flash:not(.bad)")
	e.open("/ratings")
	look("ratings")
	e.click("[popovertarget=edit-sh510300]", "#edit-sh510300")
	e.eval(`document.querySelector("#edit-sh510300 select").value = "R2"`)
	e.must("ratings", "set", "510300", "R5")
	e.click("#edit-sh510300 .primary", "#conflict")
	look("ratings-conflict")
	e.click("#edit-sh510300 .primary", ".flash:not(.bad)")
	assert.Contains(e, e.must("ratings", "list"), "sh510300\tR2")

	e.open("/followers/10001")
	e.eval(`document.querySelector("#preview-holdings").closest("[popover]")?.showPopover(); ""`)
	e.choose("持仓.csv", "证券代码,证券数量\n510300,很多\n000300.SH,100\n")
	e.click("#preview-holdings", "#errors")
	look("holdings-errors")

	e.open("/followers/10001")
	look("client")
	e.click("#issue-qr", "#download-qr")
	assert.Equal(e, "520", e.eval(`String(document.querySelector("#qr").naturalWidth)`))
	look("invitation-qr")
}
