package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// checkLayout pictures the page at a phone's width and a desktop's, neither of which it may overflow.
func checkLayout(browser context.Context, t *testing.T, name string) {
	t.Helper()
	for _, screen := range []struct {
		suffix string
		width  int64
	}{{"-phone", 390}, {"", 1280}} {
		require.NoError(t, chromedp.Do(browser, chromedp.EmulateViewport(screen.width, 800)))
		width, err := chromedp.Run(browser, chromedp.Evaluate[int64](`scrollTo(0, 0); document.documentElement.scrollWidth`))
		require.NoError(t, err)
		assert.LessOrEqual(t, width, screen.width, name)
		testenv.Screenshot(browser, t, "console-"+name+screen.suffix)
	}
}

func TestConsoleWeeklyRoutineInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{settings: []string{"WECHAT__SEND_RATE=5"}}).subscribers(12).serve()
	d.wx.AddUsers(simulator.User{OpenID: nth(2)}, simulator.User{OpenID: nth(5), Following: true, RefusesTemplates: true})
	d.tap(nth(1), "STRATEGY_CLOSING")
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
	}

	step("login", chromedp.Navigate(d.url+"/console"))
	step("empty", chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(access.Admin)), chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")), chromedp.WaitVisible(chromedp.CSS("#new-push")))
	step("compose", chromedp.Click(chromedp.CSS("#new-push")), chromedp.Click(chromedp.CSS("#dry-run")), chromedp.WaitVisible(chromedp.CSS("#send")))
	_, err := chromedp.Run(browser, chromedp.Evaluate[bool](`window.confirm = (question) => question.includes("无法撤回"); true`))
	require.NoError(t, err)
	step("push", chromedp.Click(chromedp.CSS("#send")), chromedp.WaitVisible(chromedp.CSS("#push:not([data-live]) #status [data-state=done]")))
	step("unreached", chromedp.Click(chromedp.CSS("#see-unreached")), chromedp.WaitVisible(chromedp.CSS("#people:not([data-live]) table")))

	export, err := chromedp.Run(browser, chromedp.Evaluate[string](`{
		const request = new XMLHttpRequest();
		const button = document.querySelector("#export-csv");
		request.open("GET", button.formAction + "?" + new URLSearchParams(new FormData(button.form, button)), false);
		request.send();
		request.responseText;
	}`))
	require.NoError(t, err)
	assert.Contains(t, export, nth(2))
	assert.Contains(t, export, nth(5))
	assert.NotContains(t, export, nth(1))

	step("contact", chromedp.Click(chromedp.CSS("[popovertarget=contact-0]")), chromedp.SendKeys(chromedp.CSS("#contact-0 textarea"), "已电话联系"))
	step("contacted", chromedp.Click(chromedp.CSS("#contact-0 .primary")), chromedp.WaitVisible(chromedp.CSS(".contact")))
	assert.EqualValues(t, 1, d.count(&model.Contact{}, "openid = ? AND note = '已电话联系'", nth(2)))
	assert.EqualValues(t, 5, d.count(&model.AuditEntry{}, "actor = 'staff:admin'"), "login, preview, push, export and contact")

	for _, page := range []string{"overview", "pushes", "staff", "account"} {
		step(page, chromedp.Navigate(d.url+"/console/"+page+"?lang=en"), chromedp.WaitVisible(chromedp.CSS("html[lang=en] main:not(:has([data-live]))")))
	}
}

func TestConsoleReviewInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true"}}).withAdvisers()
	d.must("filings", "ingest", demoFilingsDir, "--company", "虚构茶业")
	d.serve().brief("--publish", "--as", "first")
	brief := d.pendingReviews(1)[0].ID
	d.defineSteady("--description", "股债均衡，适合长期持有。")
	d.must("portfolios", "rebalance", "steady", "--weights", "510300=0.4,511260=0.5", "--reason", "首次建仓。", "--as", "first")
	d.tap(d.follower("oA"), closing)
	view := "#review-" + d.standingView("sh510300").ID
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
	}

	step("reviews", chromedp.Navigate(d.url+"/console"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(access.Adviser)),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")), chromedp.WaitVisible(chromedp.CSS("#new-push")),
		chromedp.Navigate(d.url+"/console/reviews"), chromedp.WaitVisible(chromedp.CSS("#review-"+brief)))
	assert.Zero(t, countIn(browser, t, "textarea"), "nothing can be edited beside an approval")
	step("edit", chromedp.Click(chromedp.CSS(view+` a[href$="/edit"]`)),
		chromedp.SendKeys(chromedp.CSS("textarea"), "当日大跌7.5%。"))
	assert.Zero(t, countIn(browser, t, `[action$="/approve"]`), "nothing can be approved beside an edit")
	step("edit-refused", chromedp.Click(chromedp.CSS("#save-edit")), chromedp.WaitVisible(chromedp.CSS(".flash.bad")))
	refusal, err := chromedp.Run(browser, chromedp.Evaluate[string](`document.querySelector(".flash.bad").innerText`))
	require.NoError(t, err)
	assert.Contains(t, refusal, "当日大跌7.5%")
	step("brief-waiting", chromedp.Navigate(d.url+"/console/research/briefs/"+brief),
		chromedp.WaitVisible(chromedp.CSS(".badge.warn")))
}

func TestLeftOutWordsAndSignaturesInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{withModel: true, settings: []string{"COMPLIANCE__REVIEW=true", "FIRM__SIGNATURES={first: 投顾一部, second: 投顾二部}"}})
	d.withAdvisers().serve()
	d.model.Queue(llmtest.Reply{Content: strings.ReplaceAll(llmtest.Answer("510300", "510500"), llmtest.Reason, "中央汇金公告增持，不宜追高。")})
	d.tap(d.follower("oA"), closing)
	trimmed := d.standingView("sh510300").ID
	d.must("review", "approve", trimmed, "--as", "second")
	edited := d.must("review", "edit", d.standingView("sh510500").ID, "--as", "first", "--action", "reduce", "--text", "中期偏弱，宜适度减仓。")
	d.must("review", "approve", edited, "--as", "second")
	d.finished(d.startPush(`{"user_id": "` + d.follower("oB") + `"}`))

	d.openInChromium(browser, d.messages("oB", 1)[0].URL)
	require.NoError(t, chromedp.Do(browser, chromedp.WaitVisible(chromedp.CSS(".reason"))))
	checkLayout(browser, t, "signed-strategy")
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(d.url+"/console"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(access.Adviser)),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")), chromedp.WaitVisible(chromedp.CSS("#trimmed"))))
	checkLayout(browser, t, "trimmed")
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(d.url+"/console/views/"+trimmed), chromedp.WaitVisible(chromedp.CSS("#left-out"))))
	checkLayout(browser, t, "left-out")
}

func TestConsoleSaysWhoWillBeMissedInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{settings: []string{"WECHAT__DAILY_QUOTA=7"}}).subscribers(12).serve()
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(d.url+"/console"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(access.Admin)), chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")), chromedp.WaitVisible(chromedp.CSS("#new-push")),
		chromedp.Click(chromedp.CSS("#new-push")), chromedp.Click(chromedp.CSS("#dry-run")), chromedp.WaitVisible(chromedp.CSS("#send"))))
	checkLayout(browser, t, "compose-short")
	question, err := chromedp.Run(browser, chromedp.Evaluate[string](`document.querySelector("#send").dataset.confirm`))
	require.NoError(t, err)
	assert.Contains(t, question, "有 5 人将收不到。按预览发送给 7 人？")
}
