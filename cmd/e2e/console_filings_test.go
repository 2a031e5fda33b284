package e2e

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// uploadFilings sends files, given as names and contents, and returns the page once all have been dealt with.
func (v *visitor) uploadFilings(fields url.Values, files ...string) consolePage {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(v.desk, form.WriteField("csrf", v.csrf))
	for i := 0; i < len(files); i += 2 {
		file, err := form.CreateFormFile("file", files[i])
		require.NoError(v.desk, err)
		_, _ = io.WriteString(file, files[i+1])
	}
	for name := range fields {
		require.NoError(v.desk, form.WriteField(name, fields.Get(name)))
	}
	require.NoError(v.desk, form.Close())
	page := v.read(v.client.Post(v.desk.url+"/console/research/filings", form.FormDataContentType(), &body))
	v.desk.eventually("the files are read and deleted", func() bool { return v.desk.count(&model.Upload{}, "1 = 1") == 0 })
	if page.status != http.StatusOK {
		return page
	}
	return v.get("/research/filings")
}

func TestConsoleKeepsFilings(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		adviser, auditor := d.logIn(access.Adviser), d.logIn(access.Auditor)
		assert.Contains(t, adviser.get("/research").body, `id="first-filing"`)
		assert.NotContains(t, auditor.get("/research/filings").body, `id="upload"`)

		inGBK, err := simplifiedchinese.GBK.NewEncoder().String("虚构机械股份有限公司\n2024年年度报告\f本年售出铁砧三百台。")
		require.NoError(t, err)
		page := adviser.uploadFilings(nil, "ACME_2024_10K.txt", acmeFiling, "ACME_2024_10K.md", "another", "年报 #1.txt", inGBK,
			"notes.txt", "nobody's words", "report.docx", "PK").body
		for _, want := range []string{"已添加，3 页", "与 ACME_2024_10K.txt 同名", "虚构机械股份有限公司", "无法从文件名或封面识别公司", "不支持这种格式"} {
			assert.Contains(t, page, want)
		}
		assert.NotContains(t, page, "data-live")
		assert.Contains(t, auditor.get("/research/filings?lang=en").body, "It has the same name as ACME_2024_10K.txt")
		assert.Contains(t, auditor.get("/research/filings/"+url.PathEscape("年报 #1")+"?page=2").body, "铁砧三百台")

		ofAcme := adviser.get("/research/filings?of=acme").body
		assert.Contains(t, ofAcme, "?of=ACME")
		assert.Equal(t, 1, strings.Count(ofAcme, `<td class="wrap">`))
		assert.Equal(t, http.StatusBadRequest, adviser.get("/research/search?q=sales&year=last").status)

		hits := adviser.get("/research/search?q=net+sales&company=acme").body
		assert.Contains(t, hits, `href="/console/research/filings/ACME_2024_10K?page=3&amp;q=net%20sales"`)
		opened := adviser.get("/research/filings/ACME_2024_10K?page=3&q=net+sales")
		assert.Contains(t, opened.body, "<mark>Net sales     $ 1,200  $ 1,000</mark>")
		assert.Equal(t, 1, strings.Count(opened.body, "<mark>"))
		assert.NotContains(t, opened.body, `rel="next"`)
		assert.Contains(t, adviser.get("/research/search?q=sales&company=Acne").body, "相近的有：ACME")
		assert.Equal(t, http.StatusBadRequest, adviser.get("/research/filings/ACME_2024_10K?page=4").status)

		restated := strings.Replace(acmeFiling, "1,200", "1,250", 1)
		assert.Contains(t, adviser.uploadFilings(nil, "ACME_2024_10K.txt", restated).body, "已有另一份名为 ACME_2024_10K 的文件")
		assert.Contains(t, adviser.uploadFilings(nil, "ACME_2024_10K.txt", acmeFiling).body, "已存在，未改动")
		assert.Equal(t, http.StatusBadRequest, adviser.uploadFilings(url.Values{"year": {"24"}}, "ACME_2024_10K.txt", restated).status)
		assert.Contains(t, adviser.uploadFilings(url.Values{"replace": {"yes"}}, "ACME_2024_10K.txt", restated).body, "已替换，3 页")

		const remove = "/research/filings/ACME_2024_10K/remove"
		assert.Equal(t, http.StatusConflict, adviser.post(remove, "version", opened.hidden("version")).status, "it was opened before the replacement")
		opened = adviser.get("/research/filings/ACME_2024_10K?page=3")
		assert.Contains(t, opened.body, "1,250")
		assert.Contains(t, adviser.post(remove, "version", opened.hidden("version")).body, "已删除 ACME_2024_10K")
		assert.EqualValues(t, 1, d.count(&model.Filing{}, "1 = 1"))
		assert.EqualValues(t, 4, d.count(&model.AuditEntry{}, "action = 'filings.ingest' AND detail LIKE 'ACME_2024_10K.txt%'"))
	})
}

func TestConsoleFilingsFromUploadToCitationInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	e := editor{newDesk(t, setup{}).serve(), t, browser}
	e.startAs(access.Adviser)
	e.open("/research")
	checkLayout(browser, t, "research-empty")
	e.click("#first-filing", "#upload")

	report, err := os.ReadFile(demoFilingsDir + "2024_AR.txt")
	require.NoError(t, err)
	folder := t.TempDir()
	annual, picture := filepath.Join(folder, app.DemoCompany+"_2024_AR.txt"), filepath.Join(folder, "封面.png")
	require.NoError(t, os.WriteFile(annual, report, 0o600))
	require.NoError(t, os.WriteFile(picture, nil, 0o600))
	e.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{annual, picture}))
	e.click("#upload-filings", "#library:not([data-live]) #documents table")
	checkLayout(browser, t, "filings")

	e.click(`.tabs [href$="/search"]`, "#search")
	e.write("[name=q]", "2024年经营现金流")
	e.click("#search", ".hit")
	assert.Contains(t, e.eval(`document.querySelector(".hit mark").innerText`), "现金流")
	checkLayout(browser, t, "filing-search")
	e.click(".hit:first-of-type a", "#page mark")
	assert.Contains(t, e.eval(`[...document.querySelectorAll("#page mark")].map((mark) => mark.innerText).join()`), "经营活动产生的现金流量净额")
	checkLayout(browser, t, "filing-page")

	e.open("/research")
	e.click("#start-brief", "#brief:not([data-live]) .citation")
	checkLayout(browser, t, "brief")
	cited := e.eval(`document.querySelector(".citation").innerText`)
	e.do(chromedp.Navigate(e.eval(`document.querySelector(".citation").href`)), chromedp.WaitVisible(chromedp.CSS("#to-brief")))
	assert.Contains(t, cited, "p."+e.eval(`document.querySelector("[name=page]").value`))
	assert.Zero(t, countIn(browser, t, "#replaced"))
	assert.Equal(t, "92,480.00 80,615.00", e.eval(`[...document.querySelectorAll("#page mark")].map((mark) => mark.innerText).join(" ")`))
	checkLayout(browser, t, "filing-cited")
	e.click(`[rel=next]`, `[name=page][value="6"]`)
	assert.Zero(t, countIn(browser, t, "#page mark"))

	e.click("#to-brief", ".citation")
	quotation := e.eval(`[...document.querySelectorAll(".citation")].at(-1).parentNode.parentNode.innerText`)
	e.do(chromedp.EmulateViewport(390, 400), chromedp.Navigate(e.eval(`[...document.querySelectorAll(".citation")].at(-1).href`)))
	assert.Contains(t, quotation, e.eval(`document.querySelector("#page mark").textContent.trim().split(/\s/).at(-1)`))
	assert.Equal(t, "true", e.eval(`{
		const { top, bottom } = document.querySelector("#page mark").getBoundingClientRect();
		String(scrollY > 0 && top > 0 && bottom < innerHeight);
	}`))
	testenv.Screenshot(browser, t, "console-filing-quoted-phone")

	require.NoError(t, os.WriteFile(annual, append([]byte("更正版\f"), report...), 0o600))
	e.must("filings", "ingest", annual)
	e.do(chromedp.Reload(), chromedp.WaitVisible(chromedp.CSS("#replaced")))
	checkLayout(browser, t, "filing-replaced")
	e.click("#remove", "#documents .empty")
}
