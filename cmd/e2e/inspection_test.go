package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/inspection"
	"wxadvisor/internal/market"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// unzipped is an export's files, by name.
type unzipped map[string]string

func unzip(tb testing.TB, file []byte) unzipped {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(tb, err)
	files := unzipped{}
	for _, member := range archive.File {
		content, err := fs.ReadFile(archive, member.Name)
		require.NoError(tb, err)
		files[member.Name] = string(content)
	}
	return files
}

func (u unzipped) save(tb testing.TB) (path string) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range u {
		member, err := archive.Create(name)
		require.NoError(tb, err)
		_, err = io.WriteString(member, content)
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	path = filepath.Join(tb.TempDir(), "export.zip")
	require.NoError(tb, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

// recomputeManifest does what a forger would.
func (u unzipped) recomputeManifest(tb testing.TB) {
	var manifest inspection.Manifest
	require.NoError(tb, json.Unmarshal([]byte(u["manifest.json"]), &manifest))
	delete(u, "manifest.json")
	manifest.Files = nil
	for name, content := range u {
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		manifest.Files = append(manifest.Files, inspection.File{Name: name, Rows: int64(strings.Count(content, "\n")), SHA256: sum})
	}
	encoded, err := json.Marshal(manifest)
	require.NoError(tb, err)
	u["manifest.json"] = string(encoded)
}

func (d *desk) inspect(flags ...string) (path string, files unzipped) {
	path = filepath.Join(d.TempDir(), "检查.zip")
	d.must(append([]string{"inspection", "export", path}, flags...)...)
	file, err := os.ReadFile(path)
	require.NoError(d, err)
	return path, unzip(d, file)
}

func TestInspectionExportHoldsWhatTheDeskDid(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{"COMPLIANCE__REVIEW=true"}}).withAdvisers().serve()
		d.store(&model.Follower{OpenID: d.follower("oA"), CustomerID: new("u_1"), Status: model.Following, CreatedAt: 1})
		d.must("clients", "set", "u_1", "--tier", "金卡")
		d.ask("oA", "订阅")
		d.tap("oA", closing)
		view := d.standingView("sh510300").ID
		for _, item := range d.pendingReviews(2) {
			d.must("review", "approve", item.ID, "--as", "second")
		}
		push := d.startPush(`{"user_id": "u_1"}`)
		d.finished(push)
		sent := d.settled("oA")
		d.get(sent[len(sent)-1].URL)
		d.waitOpened(push, 1)
		d.must("views", "withdraw", view)
		d.defineSteady()
		d.must("portfolios", "rebalance", "steady", "--weights", "510300=0.6", "--reason", "首次建仓。", "--as", "first")
		picture := d.keepMessages("oA", complains, d.mediaEvent("image", "image/png", greyPicture(t)))[0]
		d.eventually("advisers are told of the rebalance, which adds a message", func() bool {
			return d.count(&model.Review{}, "state = 'pending' AND announced = ?", false) == 0
		})
		d.settled("oA")

		path, files := d.inspect()
		for name, want := range map[string][]string{
			"messages.jsonl":    {`"customer_id":"u_1","origin":"` + push, `"page":"`, `"opened_at":"`},
			"pushes.jsonl":      {push},
			"pages.jsonl":       {`"suggestions":[`, view},
			"views.jsonl":       {view, `"evidence":{"code":"sh510300"`},
			"withdrawals.jsonl": {view},
			"approvals.jsonl":   {`"id":"` + view + `","kind":"view"`, `"reviewer":"staff:second"`, `"kind":"rebalance"`},
			"rebalances.jsonl":  {"首次建仓。"},
			"received.jsonl":    {picture},
			"consents.jsonl":    {`"openid":"oA","topic":"closing","granted":true`},
			"bindings.jsonl":    {`"customer_id":"u_1","openid":"oA"`},
			"terms.jsonl":       {"金卡"},
			"audit.jsonl":       {`"action":"view.withdraw"`, `"action":"inspection.export"`},
		} {
			for _, words := range want {
				assert.Contains(t, files[name], words, name)
			}
		}
		assert.EqualValues(t, d.count(&model.Delivery{}, "1 = 1"), strings.Count(files["messages.jsonl"], "\n"))
		attachments := tar.NewReader(strings.NewReader(files["attachments.tar"]))
		header, err := attachments.Next()
		require.NoError(t, err)
		data, err := io.ReadAll(attachments)
		require.NoError(t, err)
		assert.Equal(t, picture+".png", header.Name)
		assert.Equal(t, greyPicture(t), data)
		assert.Contains(t, d.must("inspection", "verify", path, "--installation"), "exactly what this installation recorded")
		assert.Contains(t, d.must("audit", "export", "--subject", view), ",审核批准,")

		// A message that is sent on a later day brings along the older view and approval that it rests on.
		later := d.wall.Now().Add(72 * time.Hour)
		d.execSQL(fmt.Sprintf("UPDATE deliveries SET sent_at = %d WHERE origin = '%s'", later.UnixMilli(), push))
		day := string(market.DateOf(later))
		_, files = d.inspect("--from", day, "--to", day)
		assert.Equal(t, 1, strings.Count(files["messages.jsonl"], "\n"))
		assert.Contains(t, files["approvals.jsonl"], view)
		assert.Contains(t, files["consents.jsonl"], "oA")
		assert.Empty(t, files["received.jsonl"]+files["rebalances.jsonl"]+files["audit.jsonl"])
	})
}

func TestInspectionVerifyNamesWhatWasDoneToAnExport(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	for i := range 4 {
		d.must("clients", "set", fmt.Sprint("u_", i+1), "--tier", "金卡")
	}
	path, genuine := d.inspect()
	verify := func(path string) result {
		return runCommand(t, "", []string{"WXADVISOR_CONFIG=absent.yaml"}, d.wall, "inspection", "verify", path)
	}
	require.Zero(t, verify(path).status)
	entries := func(order ...int) func(unzipped) {
		return func(u unzipped) {
			lines := slices.Collect(strings.Lines(u["audit.jsonl"]))
			u["audit.jsonl"] = ""
			for _, n := range order {
				u["audit.jsonl"] += lines[n-1]
			}
		}
	}
	for want, forge := range map[string]func(unzipped){
		`"views.jsonl" is missing`:   func(u unzipped) { delete(u, "views.jsonl") },
		`"extra.txt" was added`:      func(u unzipped) { u["extra.txt"] = "" },
		"entry 2 was changed":        func(u unzipped) { u["audit.jsonl"] = strings.Replace(u["audit.jsonl"], "u_2", "u_9", 1) },
		"line 6 is not an entry":     func(u unzipped) { u["audit.jsonl"] += "{\n" },
		"entry 3 is missing":         entries(1, 2, 4, 5),
		"entries 4 to 5 are missing": entries(1, 2, 3),
		"entry 2 is out of order":    entries(1, 3, 2, 4, 5),
	} {
		files := maps.Clone(genuine)
		forge(files)
		assert.Contains(t, verify(files.save(t)).stdout, want)
		files.recomputeManifest(t)
		got := verify(files.save(t))
		assert.Contains(t, got.stdout, want, "with a recomputed manifest")
		assert.Equal(t, 1, got.status, want)
	}

	files := maps.Clone(genuine)
	files["terms.jsonl"] = strings.ReplaceAll(files["terms.jsonl"], "金卡", "银卡")
	assert.Contains(t, verify(files.save(t)).stdout, `"terms.jsonl" was changed`)
	files.recomputeManifest(t)
	assert.Contains(t, d.run("inspection", "verify", files.save(t), "--installation").stdout, `"manifest.json" was changed`)
	assert.Contains(t, newDesk(t, setup{}).run("inspection", "verify", path, "--installation").stdout, "no record of this export")

	before := d.must("audit", "verify")
	d.mustRefuse("exists", "inspection", "export", path)
	d.mustRefuse("is before the first day", "inspection", "export", path+"2", "--from", "2026-06-30", "--to", "2026-06-01")
	assert.Equal(t, before, d.must("audit", "verify"), "a refused export is not logged")

	backup := d.takeBackup()
	d.set("DATA_DIR=" + t.TempDir())
	d.must("restore", backup)
	d.must("inspection", "verify", path, "--installation")

	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, whole[:len(whole)-1], 0o600))
	assert.Contains(t, verify(path).stderr, "it is incomplete")
}

func TestInspectionOverTheAPINeedsTheAuditScope(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"API_KEYS__0__SCOPES=audit"}}).serve()
	status, file := d.api(http.MethodGet, "/api/v1/inspection", "")
	require.Equal(t, http.StatusOK, status, file)
	d.eventually("a worker has chained the entries", func() bool { return d.count(&model.AuditEntry{}, "sequence > 0") == 2 })
	d.must("inspection", "verify", unzip(t, []byte(file)).save(t), "--installation")
	_, answer := d.api(http.MethodGet, "/api/v1/audit/chain", "")
	assert.Contains(t, answer, `"intact":true,"entries":3`)
	_, answer = d.api(http.MethodGet, "/api/v1/audit?action=inspection.finish", "")
	assert.Equal(t, 1, strings.Count(answer, `"actor":"dify"`))
	status, _ = d.api(http.MethodGet, "/api/v1/inspection?from=yesterday", "")
	assert.Equal(t, http.StatusBadRequest, status)
}

func TestConsoleAuditInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{}).subscribers(2).serve()
	push := d.startPush(`{"user_id": "` + nth(1) + `"}`)
	d.finished(push)
	d.must("views", "withdraw", d.standingView("sh510300").ID)
	d.must("clients", "set", "u_1", "--tier", "金卡")
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
	}
	evaluate := func(script string) string {
		text, err := chromedp.Run(browser, chromedp.Evaluate[string](script))
		require.NoError(t, err)
		return text
	}
	// download returns what pressing the button would save.
	download := func(button string) string {
		return evaluate(`{
			const button = document.querySelector("` + button + `"), request = new XMLHttpRequest();
			const query = new URLSearchParams(new FormData(button.form, button));
			request.open("GET", (button.getAttribute("formaction") ?? button.form.action) + "?" + query, false);
			request.send();
			request.getResponseHeader("Content-Disposition") + request.responseText.replace(/[^ -~]/g, "");
		}`)
	}

	step("audit", chromedp.Navigate(d.url+"/console"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(access.Auditor)), chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")), chromedp.WaitVisible(chromedp.CSS("aside")),
		chromedp.Navigate(d.url+"/console/audit"), chromedp.WaitVisible(chromedp.CSS(`a[href="/console/pushes/`+push+`"]`)))
	shown := evaluate(`document.querySelector("table").innerText`)
	assert.Contains(t, shown, "撤回观点")
	assert.NotRegexp(t, "[0-9a-f]{32}", shown)

	require.NoError(t, chromedp.Do(browser, chromedp.SendKeys(chromedp.CSS("[name=actor]"), "dify")))
	exported := download("#export-csv")
	assert.Contains(t, exported, push)
	assert.NotContains(t, exported, "view.withdraw", "the export uses the filter as typed")
	step("audit-filtered", chromedp.Click(chromedp.CSS("#filter")), chromedp.WaitVisible(chromedp.CSS("[name=actor][value=dify]")))
	assert.NotContains(t, evaluate(`document.querySelector("table").innerText`), "撤回观点")

	step("inspection", chromedp.Click(chromedp.CSS("#inspection")), chromedp.Click(chromedp.CSS("#verify")),
		chromedp.WaitVisible(chromedp.CSS("#verdict:not(.bad)")))
	assert.Regexp(t, `(?s)^attachment; filename=inspection-.*manifest\.json`, download("#export"))
	verifyFile := func(page, path, result string) string {
		step(page, chromedp.Navigate(d.url+"/console/audit/inspection"), chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}),
			chromedp.Click(chromedp.CSS("#verify-export")), chromedp.WaitVisible(chromedp.CSS(result)))
		return evaluate(`document.body.innerText`)
	}
	path, files := d.inspect()
	assert.Contains(t, verifyFile("export-sound", path, "#report .flash:not(.bad)"), fmt.Sprintf("%x", sha256.Sum256([]byte(files["manifest.json"]))))
	files["audit.jsonl"] = strings.Replace(files["audit.jsonl"], "u_1", "u_9", 1)
	assert.Contains(t, verifyFile("export-changed", files.save(t), "#report .bad"), "“audit.jsonl”被改动：校验和与清单不符")
	files.recomputeManifest(t)
	assert.Regexp(t, `(?s)audit.jsonl：第 \d+ 条被改动.*“manifest.json”被改动`, verifyFile("export-forged", files.save(t), "#report .bad"))
	assert.Contains(t, verifyFile("export-other", unzipped{"a.txt": ""}.save(t), "[name=file][aria-invalid]"), "其中没有 manifest.json")
	assert.Zero(t, d.count(&model.UploadChunk{}, "1 = 1"), "clients' data is not stored again")
	assert.Contains(t, d.must("audit", "export", "--action", "inspection.verify"), "发现 2 个问题")

	d.execSQL("UPDATE audit_entries SET actor = 'another' WHERE sequence = 2")
	step("inspection-broken", chromedp.Navigate(d.url+"/console/audit/verify?lang=en"), chromedp.WaitVisible(chromedp.CSS("#verdict.bad")))
	assert.Contains(t, evaluate(`document.body.innerText`), "Entry 2 was changed")
}
