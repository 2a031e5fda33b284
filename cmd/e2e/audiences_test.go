package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

// withTiers adds the subscribers oGold, oGone and oPlain, and oSilent, who takes only alerts. All but oPlain are 金卡.
func (d *desk) withTiers() *desk {
	file := "客户号,姓名,手机号,服务等级,投资顾问\n"
	for i, who := range [][3]string{
		{"oGold", "金卡", "closing"}, {"oGone", "金卡", "closing"}, {"oPlain", "普通", "closing"}, {"oSilent", "金卡", "intraday"},
	} {
		d.optedIn(who[0], fmt.Sprint("u_", i), who[2])
		file += fmt.Sprintf("u_%d,示例客户%c,+86 138 0000 000%[1]d,%[3]s,示例投顾\n", i, []rune("甲乙丙丁")[i], who[1])
	}
	d.wx.AddUsers(simulator.User{OpenID: "oGone"})
	path := filepath.Join(d.TempDir(), "clients.csv")
	require.NoError(d, os.WriteFile(path, []byte(file), 0o600))
	d.must("clients", "import", path)
	return d
}

func TestAPushToAnAudienceReachesOnlyItsSubscribers(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).withTiers().serve()
		assert.Contains(t, d.clientCall(http.MethodPut, "audiences/金卡客户", `{"tiers": ["金卡"]}`), `"tiers":["金卡"],"size":3`)
		for _, bad := range [][3]string{
			{"PUT audiences/x", `{"tier": ["金卡"], "grades": ["C3"]}`, "unknown_field"}, {"PUT audiences/x", `{"tiers": []}`, "empty_filter"},
			{"POST pushes", `{"audience": "金卡"}`, "unknown_audience"}, {"GET reports/unreached?audience=x", "", "unknown_audience"},
			{"POST pushes", `{"audience": "金卡客户", "msg_type": "robot"}`, "audience_and_robot"},
		} {
			method, path, _ := strings.Cut(bad[0], " ")
			status, answer := d.api(method, "/api/v1/"+path, bad[1])
			assert.Equal(t, http.StatusBadRequest, status, answer)
			assert.Contains(t, answer, bad[2])
		}

		request := advising(`"audience": "金卡客户", "idempotency_key": "once"`, "add", "趋势向上，可适度加仓。")
		id := d.startPush(request)
		assert.Equal(t, 2, d.preview("--audience", "金卡客户").Audience)
		assert.Equal(t, delivery.Counts{Delivered: 1, Unreached: 1}, d.finished(id))
		assert.Equal(t, []int{1, 0, 0}, []int{d.templates("oGold"), d.templates("oPlain"), d.templates("oSilent")})
		_, page := d.get(d.messages("oGold", 1)[0].URL)
		assert.Contains(t, page, "可适度加仓")
		tapped := d.tap("oPlain", closing).Text
		assert.Contains(t, tapped, "观点：加仓", "the firm has one direction")
		assert.NotContains(t, tapped, "可适度加仓", "but the words were for the audience")

		assert.Contains(t, d.must("report", "unreached", "--audience", "金卡客户"), ",示例客户乙,13800000001,金卡,示例投顾")
		assert.Contains(t, d.logIn(access.Auditor).get("/unreached/export?format=csv").body, ",示例客户乙,138****0001,")
		tools := d.streamable(d.url+"/mcp", testAPIKey)
		listed := tools.call("list_unreached_users", `{"audience": "金卡客户"}`)
		assert.Contains(t, listed, "oGone")
		assert.NotRegexp(t, "示例客户|13800000001", listed)
		assert.Contains(t, tools.call("list_audiences", `{"name": "金卡客户"}`), `"size":2`)
		assert.Contains(t, d.clientCall(http.MethodGet, "clients?q=0002", ""), "示例客户丙")
		assert.Contains(t, d.clientCall(http.MethodGet, "clients/oPlain", ""), `"phone":"13800000002"`)

		d.must("audiences", "set", "金卡客户", "--tiers", "普通")
		assert.NotContains(t, d.must("report", "unreached", "--audience", "金卡客户"), "oGone")
		assert.Equal(t, id, d.startPush(request), "a repeat after an edit")
		d.clientCall(http.MethodDelete, "audiences/金卡客户", "")
		assert.Equal(t, id, d.startPush(request), "and after a deletion")
		assert.NotRegexp(t, "示例客户|1380000000", d.logs.String())
	})
}

func TestAScheduleWaitsForItsAudience(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"SCHEDULES=[{name: gold, at: '15:39', request_type: closing, audience: VIP}]"}}).withTiers().serve()
	assert.Contains(t, d.robotSays(1)[0], "客群不存在")
	assert.Zero(t, d.count(&model.Push{}, "1 = 1"))
	d.diagnose().expect(t, "reach", doctor.Fail, `no audience "vip"`)

	d.must("audiences", "set", "VIP", "--tiers", "普通")
	d.waitDelivered(1)
	assert.Equal(t, []int{1, 0}, []int{d.templates("oPlain"), d.templates("oGold")})
	d.mustRefuse("a schedule sends to vip", "audiences", "delete", "VIP")
}

func TestConsoleKeepsWhatWasTypedOfClientsAndAudiences(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).withTiers().serve()
	operator := d.logIn(access.Operator)
	for _, refused := range []consolePage{
		operator.post("/audiences", "name", "新客群", "tiers", "<白金>", "grades", "C9"),
		operator.post("/followers/u_0/terms", "seen_customer_id", "u_0", "tier", "<白金>", "phone", "138"),
	} {
		assert.Equal(t, http.StatusBadRequest, refused.status)
		assert.Contains(t, refused.body, `value="&lt;白金&gt;"`)
	}
	stale := operator.post("/pushes/preview", "to", "audience:gone")
	assert.Contains(t, stale.body, `<option value="audience:gone" selected="">`, "a draft does not fall back to everyone")

	auditor := d.logIn(access.Auditor)
	for _, path := range []string{"/followers/u_0", "/followers?q=客户甲"} {
		assert.Contains(t, operator.get(path).body, "13800000000")
		masked := auditor.get(path).body
		assert.Contains(t, masked, "138****0000")
		assert.NotContains(t, masked, "13800000000")
	}
}

func TestFromAnAudienceToItsCallListInABrowser(t *testing.T) {
	d := newDesk(t, setup{}).withTiers().serve()
	browser := d.browseAs(access.Operator)
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
	}
	click := func(selector string) chromedp.Action[chromedp.Void] { return chromedp.Click(chromedp.CSS(selector)) }
	see := func(selector string) chromedp.Action[chromedp.Void] {
		return chromedp.WaitVisible(chromedp.CSS(selector))
	}

	step("audience", chromedp.Navigate(d.url+"/console/audiences?lang=zh"), chromedp.SendKeys(chromedp.CSS("[name=name]"), "金卡客户"),
		chromedp.SendKeys(chromedp.CSS("[name=tiers]"), "金卡、白金"), click("#save"), see("#size"))
	step("audience-compose", click("#push-to"), click("#dry-run"), see("#send"))
	_, err := chromedp.Run(browser, chromedp.Evaluate[bool](`window.confirm = () => true; true`))
	require.NoError(t, err)
	step("audience-push", click("#send"), see("#push:not([data-live]) #status [data-state=done]"))
	assert.Equal(t, []int{1, 0}, []int{d.templates("oGold"), d.templates("oPlain")})
	step("call-list", click("#see-unreached"), see("#people:not([data-live]) table"))
	calls, err := chromedp.Run(browser, chromedp.Evaluate[string](`document.querySelector("#people").innerText`))
	require.NoError(t, err)
	assert.Contains(t, calls, "示例客户乙 13800000001")
	step("audiences", chromedp.Navigate(d.url+"/console/audiences"), see("table"))
	step("found", chromedp.Navigate(d.url+"/console/followers?q=示例客户"), see("#found"))
	step("client", click("#found a"), click("[popovertarget=terms]"), see("#terms"))
}
