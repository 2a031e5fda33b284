package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// whenEnded returns a page once the job that it watches has ended.
func (v *visitor) whenEnded(path string) (page consolePage) {
	v.desk.Helper()
	v.desk.eventually(path+" is still", func() bool {
		page = v.get(path)
		return !strings.Contains(page.body, "data-live")
	})
	require.Equal(v.desk, http.StatusOK, page.status)
	return page
}

func (p consolePage) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.body, -1) {
		found = append(found, match[1])
	}
	return found
}

func (p consolePage) stepsDone() []string { return p.all(`id="step-(\w+)" data-done`) }

func TestChecklistIsFinishedFromTheConsole(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{`SCHEDULES=[{name: close, at: "23:50", request_type: closing, audience: subscribers}]`}}).serve()
		admin, tester := d.logIn(access.Admin), d.follower("oTester")
		assert.Equal(t, []string{"schedule"}, admin.get("/checklist").stepsDone())
		assert.Contains(t, admin.get("/overview").body, "已完成 1 / 7 步")
		assert.Empty(t, d.wx.Stats().Calls, "looking calls nobody")
		admin.post("/checklist/notice", "hide", "yes")
		assert.NotContains(t, admin.get("/overview").body, "checklist-notice")
		admin.post("/checklist/notice")
		assert.Contains(t, admin.get("/overview").body, "checklist-notice")

		admin.post("/checklist/checks")
		var byCommand []string
		for check := range d.diagnose() {
			byCommand = append(byCommand, check)
		}
		assert.ElementsMatch(t, byCommand, admin.whenEnded("/checklist").all(`data-check="([^"]+)"`))

		d.hire(access.Operator)
		d.must("clients", "set", "u_1")
		admin.post("/followers/wechat/sync")
		admin.whenEnded("/followers/wechat/sync")
		admin.post("/replies/menu/push", "confirm", "yes", "version", admin.post("/replies/menu/push").hidden("version"))
		admin.post("/checklist/rehearsal", "user_id", tester, "request_type", "closing", "dry_run", "yes")
		assert.NotContains(t, admin.whenEnded("/checklist").stepsDone(), "rehearsal")
		d.assertNothingWasSent()
		admin.post("/checklist/rehearsal", "user_id", tester, "request_type", "closing")
		page := admin.whenEnded("/checklist")
		assert.Len(t, page.stepsDone(), 7)
		assert.Contains(t, page.body, "生成了含 2 条观点的策略")
		assert.Len(t, d.wx.Messages(tester), 3)
		assert.NotContains(t, admin.get("/overview").body, "checklist-notice")
		for _, action := range []string{"checklist.check", "followers.sync", "menu.push", "rehearse"} {
			assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "actor = 'staff:admin' AND action = ?", action), action)
		}

		admin.post("/checklist/rehearsal", "user_id", "oStranger", "request_type", "closing")
		assert.Contains(t, admin.whenEnded("/checklist").body, "既不是已知的客户号")
		assert.Zero(t, d.count(&model.Setting{}, "value LIKE '%oStranger%' OR value LIKE '%系统演练%'"), "erasure would not reach it")
		d.must("sending", "stop")
		assert.Contains(t, admin.post("/checklist/rehearsal", "user_id", tester, "request_type", "closing").body, "请勾选“不发送”")
	})
}

func TestChecklistShowsFailuresFirstWithoutSecrets(t *testing.T) {
	t.Parallel()
	nobody := "http://" + testenv.FreeAddress(t)
	d := newDesk(t, setup{settings: []string{"WECHAT__DAILY_QUOTA=200000", "MCP__REMOTE={url: '" + nobody + "/mcp?key=a-remote-secret'}"}})
	d.set("WECHAT__DAILY_QUOTA=300000")
	operator := d.serve().logIn(access.Operator)
	operator.post("/checklist/checks")
	page := operator.whenEnded("/checklist")
	assert.Equal(t, []string{"quota", "remote tools", "config"}, page.all(`data-check="([^"]+)"`)[:3])
	assert.Contains(t, page.body, "请把 wechat.daily_quota 设为不超过 200000")
	assert.Regexp(t, `(?s)data-check="menu".*?href="/console/replies/menu">去处理`, page.body)
	assert.NotContains(t, page.stepsDone(), "checks")
	assert.Contains(t, operator.get("/checklist?lang=en").body, "Set wechat.daily_quota to 200000 or less.")
	for _, secret := range []string{"a-remote-secret", testSecret, "the-robots-key"} {
		assert.Zero(t, d.count(&model.Setting{}, "value LIKE ?", "%"+secret+"%"), secret)
	}
}

func TestConsoleSaysWhyWeChatRefusedASyncOrAMenu(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	operator := d.logIn(access.Operator)
	d.wx.Inject(simulator.Fault{ErrCode: 48001})
	operator.post("/followers/wechat/sync")
	assert.Regexp(t, "没有完成.*48001", operator.whenEnded("/followers/wechat/sync").body)
	assert.Regexp(t, "微信接口调用失败.*48001", operator.post("/replies/menu/push").body)
	assert.Empty(t, operator.get("/checklist").stepsDone())
}

func TestConsoleMakesOnlyTheMenuThatWasPreviewed(t *testing.T) {
	t.Parallel()
	office := firmsOffice()
	d := newDesk(t, setup{wechat: simulator.Options{BackOffice: office}}).serve()
	operator := d.logIn(access.Operator)
	seen := operator.post("/replies/menu/push").hidden("version")
	office.Menu[2].Name = "新官网"
	require.NoError(t, d.wx.SetBackOffice(office))
	assert.Equal(t, http.StatusConflict, operator.post("/replies/menu/push", "confirm", "yes").status)
	refused := operator.post("/replies/menu/push", "confirm", "yes", "version", seen)
	assert.Equal(t, http.StatusConflict, refused.status)
	assert.Empty(t, d.apiMenu())

	for range 2 {
		assert.Equal(t, "/console/replies/menu", operator.post("/replies/menu/push", "confirm", "yes", "version", refused.hidden("version")).path)
	}
	assert.Equal(t, "在线开户 更多(客服 新官网) "+ourGroup, outline(d.apiMenu()))
	operator.post("/replies/menu/restore", "confirm", "yes", "version", operator.post("/replies/menu/restore").hidden("version"))
	assert.Equal(t, "在线开户 客服 新官网", outline(d.apiMenu()))
	assert.NotContains(t, operator.get("/checklist").stepsDone(), "menu")
}

func TestConsoleInvitesInBulk(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.must("clients", "set", "clients", "--name", "示例客户") // also the start of the list's path
	d.must("clients", "set", "u_2")
	operator := d.logIn(access.Operator)
	assert.Contains(t, operator.get("/followers/clients").body, "示例客户")
	key := operator.get("/followers/clients/unbound").hidden("key")
	assert.Contains(t, operator.post("/followers/clients/invitations", "key", key, "all", "yes", "q", "示例").body, "已为 1 位客户")
	assert.Contains(t, operator.post("/followers/clients/invitations/export", "key", key, "format", "xlsx").header.Get("Content-Disposition"), ".xlsx")
	file := operator.post("/followers/clients/invitations/export", "key", key, "format", "csv")
	assert.Equal(t, "no-store", file.header.Get("Cache-Control"))
	codes := file.all(`clients,示例客户,,绑定 ([\w-]+),`)
	require.Len(t, codes, 1)
	d.ask(d.follower("oA"), "绑定 "+codes[0])
	assert.EqualValues(t, 1, d.count(&model.Follower{}, "customer_id = 'clients'"))
	assert.Equal(t, []string{"u_2"}, operator.get("/followers/clients/unbound").all(`name="ids" value="(\w+)"`))
	assert.NotContains(t, d.logs.String(), codes[0])
	assert.NotContains(t, d.logs.String(), key)
}

func TestFirstDayInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{wechat: simulator.Options{BackOffice: firmsOffice()}})
	d.set("WECHAT__DAILY_QUOTA=200000")
	e := editor{d.serve(), t, browser}
	for i := range 4 {
		e.must("clients", "set", fmt.Sprint("u_", i), "--name", fmt.Sprint("示例客户", i), "--phone", fmt.Sprint("1380000000", i), "--tier", "金卡", "--adviser", "示例顾问")
	}
	e.must("clients", "invite", "u_0")
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(e.url+"/console")))
	e.write("[name=login]", e.hire(access.Admin))
	e.write("[name=password]", staffPassword)
	step := func(name, button, outcome string) {
		t.Helper()
		e.click(button, outcome)
		checkLayout(browser, t, name)
	}
	step("checklist-notice", "#log-in", "#checklist-notice")
	e.click("#checklist-notice .button", "#run-checks")
	e.click("#run-checks", "#checks:not([data-live]) #problems")
	e.write("[name=user_id]", e.follower("oTester"))
	step("checklist", "#rehearse", "#scenes:not([data-live]) li")
	e.open("/checklist?lang=en")
	checkLayout(browser, t, "checklist-en")
	e.open("/checklist?lang=zh")

	e.click("#step-followers .button", "#start-sync")
	step("sync", "#start-sync", "#synced")
	e.click("#see-unbound", "#unbound")
	e.click("#invite-ticked", "#invite #refusal")
	e.click("#unbound [data-ticks]", "[name=ids]:checked")
	step("invitations", "#invite-ticked", "#kept")
	assert.Contains(t, e.eval(`document.querySelector("#batch").innerText`), "已为 3 位客户")
	step("unbound", "#batch a", "#batches")

	e.open("/replies/menu")
	step("account-import", "#start-import", "#imported")
	assert.Contains(t, e.eval(`document.querySelector(".notes").innerText`), "关键词规则“理财”：修改之后才能使用")
	step("menu-preview", "#preview-push", "#next-menu")
	e.click("[name=drop][value=官网]", "#confirm-menu:disabled")
	e.click("#preview-again", "#confirm-menu:enabled")
	assert.Empty(t, e.apiMenu())
	e.click("#confirm-menu", "#pushed")
	assert.Equal(t, "在线开户 客服 "+ourGroup, outline(e.apiMenu()))

	e.open("/views/guard")
	e.write("[name=text]", "走势平稳。保证稳赚不赔。")
	step("guard", "#try", "#verdict")
	assert.Contains(t, e.eval(`document.querySelector("#verdict dd").innerText`), "稳赚不赔")
}
