package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// sellingDesk offers 稳健组合 (R3) to every tier, and 金卡优选 (R3) to 金卡.
type sellingDesk struct{ *desk }

func newSellingDesk(t *testing.T, s setup) sellingDesk {
	s.settings = append(s.settings, "API_KEYS__0__SCOPES=read,push,clients,control")
	d := sellingDesk{newDesk(t, s).serve()}
	d.call(http.MethodPut, "/portfolios/steady", `{"title": "稳健组合", "risk": "R3", "benchmark": "sh000300", "description": "股债搭配，定期再平衡。"}`)
	d.call(http.MethodPut, "/portfolios/gold", `{"title": "金卡优选", "risk": "R3", "benchmark": "sh000300", "tiers": ["金卡"]}`)
	return d
}

func (d sellingDesk) call(method, path, body string) string {
	d.Helper()
	status, answer := d.api(method, "/api/v1"+path, body)
	require.Less(d, status, 300, answer)
	return answer
}

// client binds a new follower to the customer id "u_" + openid, with a grade and no agreement.
func (d sellingDesk) client(openid, grade string, flags ...string) string {
	d.must(append([]string{"clients", "set", "u_" + openid, "--grade", grade, "--grade-until", "2099-12-31"}, flags...)...)
	d.ask(d.follower(openid), "绑定 "+d.bindingCode("u_"+openid))
	return openid
}

// rebalance publishes one, and waits until its push has ended.
func (d sellingDesk) rebalance(weights string) {
	d.call(http.MethodPost, "/portfolios/steady/rebalances", `{"weights": `+weights+`, "reason": "按既定比例再平衡。"}`)
	d.settled("")
}

func (d sellingDesk) rebalancesOf(openid string) (pushed []simulator.Message) {
	for _, message := range d.wx.Messages(openid) {
		if message.URL != "" {
			pushed = append(pushed, message)
		}
	}
	return pushed
}

var formAction = regexp.MustCompile(`action="\.\.(/m/[\w-]+)`)

// submit opens a page as the follower, and posts its first form.
func (d sellingDesk) submit(openid, page string, form url.Values) (status int, body string) {
	browser := d.browserOf(openid)
	_, body = d.read(browser.Get(page))
	require.Regexp(d, formAction, body)
	return d.read(browser.PostForm(d.url+formAction.FindStringSubmatch(body)[1], form))
}

func TestARebalanceReachesOnlySubscribersWhoStillMayAndWantTo(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newSellingDesk(t, setup{dialect: dialect})
		for _, openid := range []string{"oStays", "oEnds", "oOptsOut", "oDowngraded", "oErased"} {
			assert.Contains(t, d.ask(d.client(openid, "C3"), "订阅 稳健组合"), "您已订阅「稳健组合」")
		}
		assert.Equal(t, []string{"rebalance"}, d.consents("oStays"))
		d.ask(d.client("oBystander", "C3"), "订阅")
		d.must("subscriptions", "add", d.client("oByStaff", "C3"), "steady")
		d.ask("oEnds", "订阅收盘复盘")
		assert.Contains(t, d.ask("oEnds", "退订 稳健组合"), "其他推送不变")
		assert.ElementsMatch(t, []string{"closing", "rebalance"}, d.consents("oEnds"))
		d.ask("oOptsOut", "退订")
		d.must("clients", "set", "u_oDowngraded", "--grade", "C2")
		d.must("clients", "erase", "--user", "u_oErased")

		d.rebalance(`{"sh510300": 0.6}`)
		d.rebalance(`{"sh510300": 0.6}`) // a repeat
		assert.EqualValues(t, 1, d.count(&model.Push{}, "1 = 1"))
		for _, openid := range []string{"oEnds", "oOptsOut", "oDowngraded", "oErased", "oBystander", "oByStaff"} {
			assert.Empty(t, d.rebalancesOf(openid), openid)
		}
		assert.Contains(t, d.ledger("oDowngraded"), "template skipped not_eligible")
		pushed := d.rebalancesOf("oStays")
		require.Len(t, pushed, 1)
		assert.Contains(t, fmt.Sprint(pushed[0]), "稳健组合调仓提醒")
		d.expectOwnerOnly(pushed[0].URL, "按既定比例再平衡")

		var roll subscription.Roll
		require.NoError(t, json.Unmarshal([]byte(d.call(http.MethodGet, "/portfolios/steady/subscribers", "")), &roll))
		var listed []string
		for _, s := range roll.Subscribers {
			listed = append(listed, strings.TrimSpace(fmt.Sprint(s.CustomerID, " ", s.OptedIn, " ", s.Refusal)))
		}
		assert.Equal(t, []string{"u_oByStaff false", "u_oDowngraded true grade_too_low", "u_oOptsOut false", "u_oStays true"}, listed)
		record := d.call(http.MethodGet, "/clients/u_oStays/record", "")
		assert.Contains(t, record, "0.00% → 60.00%")
		assert.Contains(t, record, `"portfolio":"steady","subscribed":true,"source":"message"`)

		d.must("clients", "set", "u_oStays", "--grade-until", "2020-01-01")
		status, body := d.get(pushed[0].URL)
		assert.Equal(t, http.StatusForbidden, status)
		assert.Contains(t, body, "风险测评尚未完成或已过期")
		assert.NotContains(t, body, "510300")
		d.submit("oStays", pushed[0].URL, url.Values{"action": {"unsubscribe"}})
		assert.Zero(t, d.count(&model.PortfolioSubscription{}, "openid = 'oStays'"), "they can still end it")
	})
}

func TestAFollowerIsOfferedOnlyWhatTheyMayHave(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{settings: []string{"COMPLIANCE__REQUIRE_CLIENT=true"}})
	agreement := []string{"--agreement", "A1", "--agreement-from", "2020-01-01", "--agreement-until", "2099-12-31"}
	for openid, why := range map[string]string{
		d.follower("oStranger"):                                          "绑定码",
		d.client("oUnsigned", "C5", "--tier", "金卡"):                      "没有生效中的投资顾问协议",
		d.client("oCareful", "C2", append(agreement, "--tier", "金卡")...): "高于您的风险承受能力",
		d.client("oSilver", "C3", append(agreement, "--tier", "银卡")...):  "服务等级不包含",
	} {
		answer := d.ask(openid, "订阅 gold")
		assert.Contains(t, answer, why)
		assert.NotContains(t, answer, "href")
		assert.Empty(t, d.consents(openid))
	}
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "1 = 1"))
	assert.Contains(t, d.ask("oCareful", "组合"), "目前没有")

	require.NoError(t, d.wx.Type(t.Context(), "oSilver", "组合"))
	messages := d.settled("oSilver")
	list := fmt.Sprint(messages[len(messages)-2:])
	assert.Contains(t, list, "订阅组合 稳健组合")
	assert.NotContains(t, list, "金卡优选")

	page := linkPattern.FindString(messages[len(messages)-2].Text)
	_, body := d.submit("oSilver", page, url.Values{"action": {"subscribe"}})
	assert.Contains(t, body, "已订阅，每次调仓都会通知您")
	assert.Equal(t, []string{"rebalance"}, d.consents("oSilver"))
	status, _ := d.read(d.browserOf("oStranger").PostForm(page, url.Values{"action": {"unsubscribe"}}))
	assert.Equal(t, http.StatusForbidden, status)
	d.ask("oSilver", "退订 steady")
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "1 = 1"), "a message follows a button, even within its second")
	assert.Contains(t, d.run("subscriptions", "add", "u_oSilver", "steady").stderr, "only they can renew it")

	d.must("clients", "erase", "--user", "oSilver")
	status, _ = d.read(d.browserOf("oSilver").Get(page))
	assert.Equal(t, http.StatusGone, status)
}

func TestAnEndThatOvertakesItsSubscriptionStands(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	d.client("oA", "C3")
	late := d.lateMessage("oA", "订阅 steady")
	d.ask("oA", "退订 steady")
	d.deliver(late)
	d.settled("oA")
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "1 = 1"))
	assert.Empty(t, d.consents("oA"))
}

func TestStaffChangeSubscriptionsAtEveryDoor(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	d.client("oA", "C3")
	operator := d.logIn(access.Operator)
	subscribed := func() int64 { return d.count(&model.PortfolioSubscription{}, "openid = 'oA'") }

	operator.post("/followers/u_oA/subscriptions", "portfolio", "steady")
	assert.EqualValues(t, 1, subscribed())
	assert.Contains(t, operator.get("/followers/u_oA").body, "代为订阅不等于同意")
	assert.Contains(t, d.must("subscriptions", "list", "steady"), "not_opted_in")
	d.call(http.MethodDelete, "/clients/u_oA/subscriptions/steady", "")
	assert.Zero(t, subscribed())
	d.call(http.MethodPut, "/clients/oA/subscriptions/steady", "")
	assert.Equal(t, http.StatusForbidden, d.logIn(access.Auditor).post("/followers/u_oA/subscriptions/end", "portfolio", "steady").status)
	d.must("subscriptions", "end", "u_oA", "steady")
	assert.Zero(t, subscribed())
	assert.Empty(t, d.consents("oA"))
	assert.EqualValues(t, 4, d.count(&model.AuditEntry{}, "action LIKE 'subscription.%' AND detail = 'steady'"))

	for request, code := range map[string]string{
		"PUT /clients/u_oA/subscriptions/gold":      "subscriber_tier_not_allowed",
		"PUT /clients/u_oA/subscriptions/nothing":   "no_such_portfolio",
		"PUT /clients/u_typo/subscriptions/steady":  "no_such_person",
		"DELETE /clients/u_oA/subscriptions/steady": "not_subscribed",
	} {
		method, path, _ := strings.Cut(request, " ")
		_, answer := d.api(method, "/api/v1"+path, "")
		assert.Contains(t, answer, code)
	}
}

func TestTheTradeListSellsOtherHoldingsOnlyOnRequest(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	page := linkPattern.FindString(d.ask(d.client("oA", "C3"), "订阅 steady"))
	d.rebalance(`{"sh510300": 0.5, "sh518880": 0.4}`)
	d.ask("oA", "持仓 510300 20050\n600519 100")
	orders := regexp.MustCompile(`(?s)(卖出|买入)</b>[^<]*<span class="note">(\d{6})`)
	trades := func(cash string, boxes ...string) (status int, list []string, body string) {
		form := url.Values{"action": {"trades"}, "cash": {cash}}
		for _, box := range boxes {
			form.Set(box, "on")
		}
		status, body = d.submit("oA", page, form)
		for _, order := range orders.FindAllStringSubmatch(body, -1) {
			list = append(list, order[1]+order[2])
		}
		return status, list, body
	}
	_, list, body := trades("10万")
	assert.Equal(t, []string{"买入510300", "买入518880"}, list)
	assert.Contains(t, body, "按总额 100,000.00 元计算")
	_, _, body = trades("100亿")
	assert.Contains(t, body, "按总额 10,000,000,000.00 元计算")
	_, list, _ = trades("", "own")
	assert.Equal(t, []string{"卖出510300", "买入518880"}, list)
	_, list, _ = trades("", "outside")
	assert.Equal(t, []string{"卖出600519", "买入510300", "买入518880"}, list)

	d.must("ratings", "set", "sh518880", "R5")
	_, list, body = trades("100,000")
	assert.Equal(t, []string{"买入510300"}, list)
	assert.Contains(t, body, "风险等级与您不匹配")
	for _, typed := range []string{"", "0", "-5", "NaN", "1e9", "10000000001", "<b>"} {
		status, list, body := trades(typed)
		assert.Equal(t, http.StatusUnprocessableEntity, status, typed)
		assert.Empty(t, list, typed)
		assert.Contains(t, body, `class="mistake"`, typed)
	}
	assert.Equal(t, []string{"sh510300 20050", "sh600519 100"}, d.storedBook("oA"))
}

func TestAReplacedRebalanceStrandsNobody(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	page := linkPattern.FindString(d.ask(d.client("oA", "C3"), "订阅 steady"))
	adviser := d.logIn(access.Adviser)
	confirmation := func() string {
		return adviser.post("/portfolios/steady/rebalance", "weights", "510300 50%", "reason", "降低仓位。").body
	}
	assert.NotContains(t, confirmation(), `id="replaces"`)
	d.rebalance(`{"sh510300": 0.4, "sz159915": 0.2, "sh518880": 0.3}`)
	d.ask("oA", "持仓 510300 8000\n159915 6000")
	assert.Contains(t, confirmation(), `id="replaces"`)

	for _, weights := range []string{`{"sh510300": 0.5}`, `{"sh510300": 0.6}`} {
		d.rebalance(weights)
		_, body := d.get(page)
		latest, _, _ := strings.Cut(body, "我的交易清单")
		assert.Contains(t, latest, "159915（此前的买入已取消，如已买入请卖出）")
		assert.Contains(t, latest, "<td>现金</td><td>100")
		assert.Regexp(t, `卖出</b>[^<]*<span class="note">159915`, body)
	}
	assert.Contains(t, d.call(http.MethodGet, "/clients/u_oA/record", ""), "如已买入请卖出")

	d.wall.Advance(7 * 24 * time.Hour)
	assert.NotContains(t, confirmation(), `id="replaces"`)
	d.rebalance(`{"sh510300": 0.7}`)
	_, body := d.get(linkPattern.FindString(d.ask("oA", "稳健组合")))
	latest, _, _ := strings.Cut(body, "我的交易清单")
	assert.NotContains(t, latest, "159915")
	assert.Regexp(t, `卖出</b>[^<]*<span class="note">159915`, body, "they missed the sale")
}

func TestAMistypedTierCutsNobodyOff(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newSellingDesk(t, setup{dialect: dialect})
		d.ask(d.client("oA", "C3", "--tier", "金卡"), "订阅 gold")
		d.client("oB", "C3", "--tier", "银卡")
		for _, c := range []struct{ typed, want string }{
			{"金卡、银卡", `"tiers":["金卡","银卡"]`}, {"金卡, 银卡；", `"tiers":["金卡","银卡"]`},
			{"金咔", "金卡, 银卡"}, {"金卡 银卡", "unknown_portfolio_tier"},
			{"金卡，白金", `"tiers":["金卡","白金"]`}, {"银卡", `"tiers":["银卡"]`},
		} {
			_, answer := d.api(http.MethodPut, "/api/v1/portfolios/gold",
				`{"title": "金卡优选", "risk": "R3", "benchmark": "sh000300", "tiers": ["`+c.typed+`"]}`)
			assert.Contains(t, answer, c.want, c.typed)
		}
	})
}

func TestAFollowerAsksAboutAPortfolioInTheirOwnWords(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	d.client("oA", "C3", "--tier", "金卡")
	d.client("oB", "C3")
	for _, said := range []string{"金卡优选", "金卡优选怎么样", "金卡优选最近收益如何？"} {
		assert.Contains(t, d.ask("oA", said), "查看组合", said)
		assert.Contains(t, d.ask("oB", said), "服务等级不包含", said)
	}
	assert.Contains(t, d.ask("oA", "金卡优选怎么退订？"), "没有订阅「金卡优选」")
	d.ask("oA", "订阅 gold")
	d.ask("oA", "订阅 steady")
	for _, said := range []string{"金卡优选怎么退订？", "组合"} {
		require.NoError(t, d.wx.Type(t.Context(), "oA", said))
		messages := d.settled("oA")
		choices := fmt.Sprint(messages[len(messages)-1])
		assert.Contains(t, choices, "退订组合 金卡优选", said)
		assert.NotContains(t, choices, "即同意", said)
	}
	assert.EqualValues(t, 2, d.count(&model.PortfolioSubscription{}, "1 = 1"))

	assert.Contains(t, d.ask("oA", "除了金卡优选都别发了"), "除「金卡优选」外，其他组合均已退订")
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "portfolio = 'steady'"))
	assert.Equal(t, []string{"rebalance"}, d.consents("oA"))
	assert.Contains(t, d.ask("oA", "取消关注金卡优选"), "已退订「金卡优选」")
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "1 = 1"))
}

// withHistory gives 稳健组合 two rebalances and eight weeks, and returns a subscriber's link to it.
func (d sellingDesk) withHistory() (page string) {
	d.rebalance(`{"sh510300": 0.5, "sh510500": 0.2, "sh518880": 0.2}`)
	d.wall.Advance(28 * 24 * time.Hour)
	d.rebalance(`{"sh510300": 0.35, "sz159915": 0.25, "sh518880": 0.3}`)
	d.wall.Advance(28 * 24 * time.Hour)
	return linkPattern.FindString(d.ask(d.client("oA", "C4"), "订阅 steady"))
}

func TestThePageShowsPerformanceWithinTheRules(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	page := d.withHistory()
	_, body := d.get(page)
	for _, words := range []string{"模拟组合", "2026-06-30 至", "业绩基准", "最大回撤", "以往调仓（1 次）", "510500", "过往业绩不预示未来表现", "印花税"} {
		assert.Contains(t, body, words)
	}
	assert.Equal(t, 2, strings.Count(body, "<svg"))
	assert.NotContains(t, body, "<td>年化收益")

	d.wall.Advance(52 * 7 * 24 * time.Hour)
	_, body = d.get(linkPattern.FindString(d.ask("oA", "稳健组合")))
	assert.Contains(t, body, "<td>年化收益")
}

func TestAModelPortfolioInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newSellingDesk(t, setup{})
	page := d.withHistory()
	d.ask("oA", "持仓 510300 20050\n510500 3000\n600519 100")
	require.NoError(t, chromedp.Do(browser, chromedp.EmulateViewport(390, 780)))
	d.openInChromium(browser, page)
	require.NoError(t, chromedp.Do(browser,
		chromedp.SendKeys(chromedp.CSS("[name=cash]"), "2万"), chromedp.Click(chromedp.CSS("[value=trades]")),
		chromedp.WaitVisible(chromedp.CSS(`[name=cash][value="2万"]`)), chromedp.Click(chromedp.CSS(".past summary"))))
	testenv.Screenshot(browser, t, "model-portfolio")
	width, err := chromedp.Run(browser, chromedp.Evaluate[int](`document.documentElement.scrollWidth`))
	require.NoError(t, err)
	assert.Equal(t, 390, width)

	require.NoError(t, chromedp.Do(browser,
		chromedp.Click(chromedp.CSS("[value=unsubscribe]")), chromedp.WaitVisible(chromedp.CSS("[value=subscribe]")),
		chromedp.Click(chromedp.CSS("header a")), chromedp.WaitVisible(chromedp.CSS("a.title"))))
	testenv.Screenshot(browser, t, "model-portfolio-list")
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "1 = 1"))

	d.ask("oA", "订阅 steady")
	console := d.browseAs(access.Operator)
	require.NoError(t, chromedp.Do(console, chromedp.Navigate(d.url+"/console/followers/u_oA"),
		chromedp.Click(chromedp.CSS(`#subscriptions [action$="/end"] button`)),
		chromedp.WaitVisible(chromedp.CSS(`#subscriptions [action$="/subscriptions"]`))))
	testenv.Screenshot(console, t, "console-subscriptions")
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "1 = 1"))
}

func TestAnApprovedRebalanceIsPushedAndNamesItsApprover(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true"}})
	page := linkPattern.FindString(d.ask(d.client("oA", "C3"), "订阅 steady"))
	d.rebalance(`{"sh510300": 0.6}`)
	_, body := d.get(page)
	assert.Empty(t, d.rebalancesOf("oA"))
	assert.NotContains(t, body, "再平衡", "neither the reason nor the description is approved yet")

	adviser := d.hire(access.Adviser)
	d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", adviser)
	d.settled("oA")
	assert.Len(t, d.rebalancesOf("oA"), 1)
	assert.Contains(t, d.call(http.MethodGet, "/clients/u_oA/record", ""), `"approver":"staff:`+adviser)
}
