package e2e

import (
	"fmt"
	"html"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/model"
)

// basis returns the hidden fields that say what the form with the action was filled from.
func (p consolePage) basis(action string) []string {
	_, form, _ := strings.Cut(p.body, `action="/console`+action+`"`)
	p.body = form
	return []string{"version", p.hidden("version"), "opened", html.UnescapeString(p.hidden("opened")), "_page", p.hidden("_page")}
}

// versionAt reads a version from the API: that of holdings by a dry run.
func (d *desk) versionAt(path, field string) string {
	d.Helper()
	method, body := http.MethodGet, ""
	if strings.HasPrefix(path, "holdings") {
		method, body = http.MethodPut, `{"positions": [], "dry_run": true}`
	}
	found := regexp.MustCompile(`"` + field + `":"([^"]+)"`).FindStringSubmatch(d.clientCall(method, path, body))
	require.NotNil(d, found, path)
	return found[1]
}

func TestOnlyOneOfTheEditsOfAVersionIsSaved(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{
			"API_KEYS__0={name: desk, key: " + testAPIKey + ", scopes: [read, clients, control]}",
		}}).serve()
		const portfolio = `"title": "稳健组合", "risk": "R3", "benchmark": "sh000300", "commission": 0.000%d`
		for _, c := range []struct{ method, path, readFrom, field, edit string }{
			{http.MethodPut, "clients/u_1", "clients/u_1", "version", `"grade": "C%d"`},
			{http.MethodPut, "clients/u_2", "clients/u_2", "version", `"phone": "1380000000%d"`},
			{http.MethodPut, "ratings/600000", "ratings", "version", `"rating": "R%d"`},
			{http.MethodPut, "holdings/u_1", "holdings/u_1", "version", `"positions": [{"code": "510300", "quantity": %d00}]`},
			{http.MethodPut, "audiences/gold", "audiences/gold", "version", `"grades": ["C%d"]`},
			{http.MethodPut, "portfolios/steady", "portfolios/steady", "version", portfolio},
			{
				http.MethodPost, "portfolios/steady/rebalances", "portfolios/steady", "rebalance_version",
				`"weights": {"sh510300": 0.%d}, "reason": "按既定比例再平衡。"`,
			},
		} {
			edit := func(n int, version string) (int, string) {
				return d.api(c.method, "/api/v1/"+c.path, fmt.Sprintf(`{`+c.edit+`, "version": %q}`, n, version))
			}
			status, answer := edit(1, "none")
			require.Less(t, status, 300, answer)
			seen := d.versionAt(c.readFrom, c.field)

			var statuses [3]int
			var racing sync.WaitGroup
			for i := range statuses {
				racing.Go(func() { statuses[i], _ = edit(2+i, seen) })
			}
			racing.Wait()
			require.ElementsMatch(t, []int{status, http.StatusConflict, http.StatusConflict}, statuses[:], c.path)

			current := d.versionAt(c.readFrom, c.field)
			repeated, answer := edit(2+slices.Index(statuses[:], status), seen)
			assert.Equal(t, status, repeated, "a repeat is no conflict: %s", answer)
			_, answer = edit(5, seen)
			if !strings.HasPrefix(c.path, "holdings") { // whose author, after a race, the log cannot tell
				assert.Contains(t, answer, "desk changed this at", c.path)
			}
			assert.Equal(t, current, d.versionAt(c.readFrom, c.field), c.path)

			unchecked, answer := edit(5, "")
			assert.Equal(t, status, unchecked, answer)
			assert.NotEqual(t, current, d.versionAt(c.readFrom, c.field), c.path)
		}
		assert.Contains(t, d.run("clients", "set", "u_1", "--grade", "C1", "--if-version", "none").stderr, "after you read it")
	})
}

func TestAnOldPageCannotLiftANewerStop(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	adviser, operator := d.logIn(access.Adviser), d.logIn(access.Operator)
	old := adviser.post("/sending/stop", "reason", "a drill").hidden("version")
	adviser.post("/sending/resume", "version", old)
	operator.post("/sending/stop", "reason", "wrong prices")
	assert.Contains(t, adviser.post("/sending/resume", "version", old).body, "，operator 已于")

	old = adviser.get("/overview").hidden("version")
	d.must("sending", "stop", "--reason", "a wrong view too")
	assert.Equal(t, http.StatusConflict, adviser.post("/sending/resume", "version", old).status)
	page := adviser.get("/overview")
	assert.Regexp(t, `(?s)wrong prices.*再次停止.*a wrong view too`, page.body)
	assert.NotContains(t, adviser.post("/sending/resume", "version", page.hidden("version")).body, "发送已停止")
}

func TestConsoleFormsKeepBothSidesOfAConflict(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	admin := d.logIn(access.Admin)
	refused := func(action string, basis []string, fields ...string) consolePage {
		t.Helper()
		page := admin.post(action, append(fields, basis...)...)
		require.Equal(t, http.StatusConflict, page.status, action)
		return page
	}

	d.must("audiences", "set", "gold", "--tiers", "金卡")
	opened := admin.get("/audiences/gold").basis("/audiences/gold")
	d.must("audiences", "set", "gold", "--tiers", "白金")
	mistyped := admin.post("/audiences/gold", append([]string{"grades", "C9"}, opened...)...)
	assert.Equal(t, opened, mistyped.basis("/audiences/gold"), "a mistake does not make the form current")
	page := refused("/audiences/gold", opened, "tiers", "金卡", "grades", "C3")
	assert.Regexp(t, `(?s)<del>金卡</del> → <b>白金</b>.*name="tiers" value="白金".*name="grades" value="C3"`, page.body)
	refused("/audiences/gold/delete", opened)
	d.must("audiences", "delete", "gold")
	page = admin.post("/audiences/gold", append([]string{"grades", "C3"}, opened...)...)
	assert.Regexp(t, `(?s)id="unplaced".*>C3<`, page.body)
	assert.Zero(t, d.count(&model.Audience{}, "1 = 1"))

	d.defineSteady()
	opened = admin.get("/portfolios/steady/edit").basis("/portfolios/steady")
	d.defineSteady("--description", "股债均衡。")
	page = refused("/portfolios/steady", opened, "title", "稳健组合", "risk", "R4", "benchmark", "sh000300", "commission", "0.025")
	assert.Regexp(t, `(?s)<option selected="">R4.*股债均衡。</textarea>`, page.body)

	opened = admin.get("/portfolios/steady/rebalance").basis("/portfolios/steady/rebalance")
	d.must("portfolios", "rebalance", "steady", "--weights", "510300=0.4", "--reason", "首次建仓。")
	mine := []string{"step", "publish", "weights", "510300 60%", "reason", "按既定比例再平衡。"}
	page = refused("/portfolios/steady/rebalance", opened, mine...)
	assert.Regexp(t, `(?s)id="conflict".*首次建仓。.*510300 60%</textarea>`, page.body)
	admin.post("/portfolios/steady/rebalance", append(mine, "version", page.hidden("version"))...)
	assert.EqualValues(t, 2, d.count(&model.Rebalance{}, "1 = 1"))

	d.tap(d.follower("oA"), closing)
	preview := admin.uploadFile("/followers/oA/holdings/preview", "证券代码,证券数量\n510300,4321\n")
	d.clientCall(http.MethodPut, "holdings/oA", `{"positions": [{"code": "510500", "quantity": 100}]}`)
	page = refused("/followers/oA/holdings", preview.basis("/followers/oA/holdings"), "file", preview.hidden("file"))
	assert.Regexp(t, `(?s)dify 已于.*sh510500`, page.body, "the new preview shows what would be removed")
	admin.post("/followers/oA/holdings", "file", page.hidden("file"), "version", page.hidden("version"))
	assert.EqualValues(t, 1, d.count(&model.Holding{}, "quantity = '4321'"))

	opened = admin.get("/staff").basis("/staff/admin")
	d.must("staff", "set-name", "admin", "--name", "示例投顾甲")
	page = refused("/staff/admin", opened, "role", "admin", "user_id", "oA", "name", "", "password", "another long password")
	assert.Regexp(t, `(?s)name="user_id" value="oA".*name="name" value="示例投顾甲".*name="password" required`, page.body)
	assert.NotContains(t, page.body, "another long password")
	assert.True(t, admin.isLoggedIn(), "the password was not changed either")
}

func TestConsoleOffersNoSendingOfAPushThatReachesNobody(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	v := d.logIn(access.Admin)
	expectNobody := func(why string, fields ...string) {
		t.Helper()
		page := v.post("/pushes/preview", fields...).body
		assert.Regexp(t, "(?s)没有人会收到.*"+why, page)
		assert.NotContains(t, page, `id="send"`)
		assert.Contains(t, page, `id="test-send"`)
	}
	expectNobody("还没有人订阅", "to", "subscribers")
	expectNobody("不属于任何关注者", "to", "named", "user_ids", "u_nobody")
	assert.Zero(t, d.finished(d.startPush(`{"audience": "subscribers"}`)).Total(), "the API takes it, as released")

	d.subscribers(1).must("sending", "stop")
	assert.Contains(t, v.post("/pushes/preview", "to", "subscribers").body, `id="send"`, "one that only waits can be sent")
	d.wall.Advance(4 * 24 * time.Hour)
	v.logIn("admin", staffPassword)
	expectNobody("休市", "to", "subscribers")
}

func TestConsoleSendsOnlyWhatWasPreviewed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(1).serve()
	v := d.logIn(access.Admin)
	v.post("/staff/admin", "role", "admin", "user_id", d.follower("oStaff"))
	submit := func(from consolePage, action, message string) consolePage {
		return v.post(action, "key", from.hidden("key"), "previewed", from.hidden("previewed"), "to", "subscribers", "message", message)
	}
	const first, second = "市场震荡，注意分散配置。", "市场震荡，注意控制风险。"
	previewed := submit(v.get("/pushes/new"), "/pushes/preview", first)
	for n := range 2 {
		submit(previewed, "/pushes/test", first)
		d.messages("oStaff", n+1)
	}

	edited := submit(previewed, "/pushes", second)
	assert.Contains(t, edited.body, "尚未发送")
	assert.Contains(t, edited.body, second+"</textarea>")
	sent := submit(edited, "/pushes", second)
	d.finished(path.Base(sent.path))
	assert.Contains(t, submit(edited, "/pushes", second).body, "没有重复发送")
	assert.NotContains(t, submit(edited, "/pushes/preview", second).body, `id="send"`)

	older := submit(previewed, "/pushes", first)
	assert.Contains(t, older.body, "将是另一条推送")
	assert.EqualValues(t, 3, d.count(&model.Push{}, "1 = 1"))
	assert.NotEqual(t, sent.path, submit(older, "/pushes", first).path)
	assert.Contains(t, submit(previewed, "/pushes/preview", first).body, "不会再发")
	assert.EqualValues(t, 4, d.count(&model.Push{}, "1 = 1"))
}
