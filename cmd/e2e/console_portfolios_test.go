package e2e

import (
	"html"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

func TestConsoleDefinesAndRebalancesAPortfolio(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	adviser, path := d.logIn(access.Adviser), "/portfolios/"+url.PathEscape("稳健")
	save := func(to string, more ...string) consolePage {
		return adviser.post(to, append([]string{
			"_page", "/console/portfolios/_new", "name", "稳健", "title", "示例稳健", "risk", "R3", "benchmark", "000300", "commission", "0.025", "tiers", "金卡\r\n白金",
		}, more...)...)
	}
	refused := save("/portfolios", "kind", "fixed_mix", "mix", "510300 70%\n511260 40%", "description", "<b>均衡</b>")
	assert.Equal(t, http.StatusUnprocessableEntity, refused.status)
	for _, kept := range []string{"110%", "510300 70%", "&lt;b&gt;均衡", "白金", `<option selected="">R3`} {
		assert.Contains(t, refused.body, kept)
	}
	assert.Equal(t, "/console/portfolios/稳健", save("/portfolios", "mix", "left over from another kind").path)
	assert.Equal(t, http.StatusConflict, save("/portfolios", "risk", "R5").status, "creating never overwrites")
	assert.EqualValues(t, 1, d.count(&model.ModelPortfolio{}, "risk = 3 AND commission = 0.00025 AND rule = ''"))

	const weights, reason = "510300\t沪深300ETF\t60％\r\n511260，30", "股债均衡配置。"
	for typed, why := range map[string]string{
		"510300": "须为代码和权重", "510300 0.6": "百分号", "510300 60 511260 30": "多个数字", "510300 六成": "不是百分数",
		"510300 10\n510300 20": "510300", "510300 60\n511260 50": "110",
	} {
		page := adviser.post(path+"/rebalance", "weights", typed, "reason", reason)
		assert.Regexp(t, `class="flash bad"[^<]*`+why, page.body)
		assert.Contains(t, page.body, typed+"</textarea>")
	}
	confirm := adviser.post(path+"/rebalance", "weights", weights, "reason", reason)
	assert.Regexp(t, `现金</td><td class="num">100.00%</td><td class="num"><b>10.00%`, confirm.body)
	assert.Contains(t, confirm.body, "2026-07-01")
	assert.Zero(t, d.count(&model.Rebalance{}, "1 = 1"))
	for range 2 {
		published := adviser.post(path+"/rebalance", "step", "publish",
			"weights", html.UnescapeString(confirm.hidden("weights")), "reason", reason, "key", confirm.hidden("key"))
		assert.Contains(t, published.body, "待成交")
	}
	assert.EqualValues(t, 1, d.count(&model.Rebalance{}, "author = 'staff:adviser'"))
	assert.Regexp(t, `sh510300 \S+ 60%\nsh511260 .*30%</textarea>`, adviser.get(path+"/rebalance").body)
	assert.Contains(t, adviser.get(path+"/edit").body, `value="0.025"`)
	assert.Equal(t, http.StatusOK, save(path, "description", "均衡配置。").status)

	d.store(&model.PortfolioSubscription{Portfolio: "稳健", OpenID: d.follower("oA")})
	assert.Contains(t, adviser.get(path).body, "1 位订阅者")
	assert.Regexp(t, `followers/oA">oA</a></td>\s*<td><span class="badge`, adviser.get(path+"/subscribers").body)

	read := d.logIn(access.Auditor).get(path + "?lang=en")
	assert.Contains(t, read.body, "To be filled")
	assert.NotContains(t, read.body, `id="rebalance"`)
	assert.Equal(t, http.StatusNotFound, adviser.get("/portfolios/other").status)
}

func TestConsolePortfoliosInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{}).serve()
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
	}
	click := func(selector string) chromedp.Action[chromedp.Void] { return chromedp.Click(chromedp.CSS(selector)) }
	await := func(selector string) chromedp.Action[chromedp.Void] {
		return chromedp.WaitVisible(chromedp.CSS(selector))
	}
	fill := func(name, text string) chromedp.Action[chromedp.Void] {
		return chromedp.SendKeys(chromedp.CSS("[name="+name+"]"), text)
	}
	logIn := func() {
		require.NoError(t, chromedp.Do(browser, chromedp.Navigate(d.url+"/console/login"),
			fill("login", d.hire(access.Adviser)), fill("password", staffPassword), click("#log-in"), await("#new-push")))
	}
	proposal := func() (open model.RuleProposal) {
		d.eventually("the rule proposes", func() bool {
			require.NoError(t, d.db.Read(t.Context()).Find(&open, "state = 'open'").Error)
			return open.ID != ""
		})
		return open
	}
	list, page := d.url+"/console/portfolios", d.url+"/console/portfolios/even"

	logIn()
	step("portfolio-form", chromedp.Navigate(list), click("#new-portfolio"), await("#save"),
		fill("title", "示例均衡"), fill("name", "even"), fill("risk", "R4"), fill("tiers", "金卡"),
		chromedp.SetValue(chromedp.CSS("[name=kind]"), "inverse_volatility"), fill("symbols", "510300 511260 518880"))
	step("portfolio-new", click("#save"), await("#terms"))
	d.must("rules", "approve", proposal().ID, "--as", "adviser")

	d.wall.Advance(120 * 24 * time.Hour)
	proposal()
	logIn()
	step("portfolios", chromedp.Navigate(list), await(".badge.warn"))
	step("portfolio", chromedp.Navigate(page), await("#approve"), await(".chart"))
	step("portfolio-declined", fill("note", "月初再调"), click("#decline"), await("#decided"))
	step("rebalance", click("#rebalance"), await("#preview"), fill("reason", "维持现有配置。"))
	step("rebalance-confirm", click("#preview"), await("#publish"))
	step("portfolio-published", click("#publish"), await("#rebalances .badge.info"))
	step("replay", click("#open-replay"), await("#replay-label"), await(".chart"))
	d.store(&model.PortfolioSubscription{Portfolio: "even", OpenID: d.follower("oA"), CreatedAt: model.MillisOf(d.wall.Now())})
	step("subscribers", chromedp.Navigate(page), click("#open-subscribers"), await("td a[href$=oA]"))
	assert.EqualValues(t, 2, d.count(&model.Rebalance{}, "published_at > 0"))
}
