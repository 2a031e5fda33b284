package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/report/backcheck"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const (
	firstSignature = "示例投顾甲，登记编号 S0000000000001"
	addReason      = "走势趋稳，可适度加仓。"
	reduceReason   = "量能不足，宜适度减仓。"
	newViewPointer = "发送“510300”可查看最新观点"
)

// authorsDesk watches one instrument, and has two advisers who can sign.
func authorsDesk(t *testing.T, s setup) *desk {
	s.settings = append(s.settings, "STRATEGY__WATCHLIST=510300")
	d := newDesk(t, s).withAdvisers()
	d.must("staff", "set-name", "first", "--name", "示例投顾甲", "--licence", "s0000000000001")
	d.must("staff", "set-name", "second", "--name", "示例投顾乙", "--licence", "S0000000000002")
	return d.serve()
}

func writing(login, action, reason string, flags ...string) []string {
	return append([]string{"views", "write", "--as", login, "--code", "510300", "--action", action, "--reason", reason}, flags...)
}

// pageOf returns the page of the follower's nth message, once it has come.
func (d *desk) pageOf(openid string, n int) string {
	_, page := d.get(d.messages(openid, n)[n-1].URL)
	return page
}

func TestAnAdvisersViewReplacesTheEnginesAndCorrectsIt(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := authorsDesk(t, setup{dialect: dialect, withModel: true})
		assert.Contains(t, d.tap(d.follower("oA"), closing).Text, "AI生成")
		d.tap(d.follower("oB"), closing) // from memory
		old := d.standingView("sh510300").ID
		var grounds strategy.Grounds
		require.NoError(t, json.Unmarshal([]byte(d.must("views", "evidence", "510300")), &grounds))
		assert.Equal(t, old, grounds.Standing.ID)

		d.mustRefuse(old, writing("first", "reduce", reduceReason)...)
		d.must(writing("first", "reduce", "当日上涨1.64%，但"+reduceReason, "--replaces", old)...)
		d.must("staff", "set-name", "first", "--name", "示例投顾丙", "--licence", "S0000000000003")
		text := d.tap(d.follower("oC"), closing).Text
		assert.Contains(t, text, "观点：减仓（"+firstSignature+"）", "it keeps the signature that it had")
		assert.NotContains(t, text, "AI生成")
		d.finished(d.startPush(`{"user_id": "` + d.follower("oD") + `"}`))
		assert.Contains(t, d.pageOf("oD", 1), "作者："+firstSignature)

		for _, openid := range []string{"oA", "oB"} {
			correction := d.pageOf(openid, len(d.settledAfterCorrection(openid)))
			assert.Contains(t, correction, "观点已撤回")
			assert.Contains(t, correction, newViewPointer)
			assert.NotContains(t, correction, reduceReason)
		}
		assert.EqualValues(t, 3, d.count(&model.Delivery{}, "channel = 'template'"), "two corrections and the push")

		d.wall.Advance(25 * time.Hour)
		var report backcheck.Report
		require.NoError(t, json.Unmarshal([]byte(d.must("backcheck", "--json")), &report))
		assert.Equal(t, 2, report.Overall.Samples, "the replaced view stays scored")
		require.Len(t, report.ByAuthor, 1)
		assert.Equal(t, "staff:first", report.ByAuthor[0].Key)
		assert.Contains(t, d.logIn(access.Auditor).get("/backcheck").body, "按作者")
	})
}

// settledAfterCorrection waits until the follower's last message is a template, and returns them all.
func (d *desk) settledAfterCorrection(openid string) (messages []simulator.Message) {
	d.eventually("the correction has come", func() bool {
		messages = d.wx.Messages(openid)
		return len(messages) > 0 && messages[len(messages)-1].Fields != nil
	})
	return messages
}

func TestOfTwoAdvisersAtOnceOneIsRefused(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := authorsDesk(t, setup{dialect: dialect})
		var first, second result
		var both sync.WaitGroup
		both.Go(func() { first = d.run(writing("first", "add", addReason)...) })
		both.Go(func() { second = d.run(writing("second", "reduce", reduceReason)...) })
		both.Wait()
		assert.NotEqual(t, first.status, second.status)
		assert.Contains(t, first.stderr+second.stderr, "must name the view that stands now")
		assert.EqualValues(t, 1, d.count(&model.StrategyView{}, "1 = 1"))

		d.must("views", "withdraw", d.standingView("sh510300").ID)
		d.must(writing("first", "hold", "继续观察。")...)
		assert.Contains(t, d.tap(d.follower("oA"), closing).Text, "继续观察。", "an adviser may fill the gap of a withdrawal")
	})
}

func TestAViewNeedsALicensedAdviserAndACurrentSlot(t *testing.T) {
	t.Parallel()
	d := authorsDesk(t, setup{settings: []string{"API_KEYS__0__SCOPES=control", "API_KEYS__0__STAFF=second"}})
	d.must("staff", "set-name", "first", "--name", "示例投顾甲")
	d.mustRefuse("ask an admin", writing("first", "add", addReason)...)
	d.mustRefuse("no digits", "staff", "set-name", "first", "--name", "加微信13800138000")
	d.mustRefuse("needs its holder's name", "staff", "set-name", "first", "--name", "", "--licence", "S0001")
	d.mustRefuse("only these roles", "staff", "set-name", "first", "--name", "示例投顾甲", "--as", "first")
	d.mustRefuse("not a current slot", writing("second", "add", addReason, "--slot", "2026-06-29")...)
	d.mustRefuse("needs a reason", writing("second", "add", " ")...)
	assert.Zero(t, d.count(&model.StrategyView{}, "1 = 1"))

	assert.Contains(t, d.clientCall(http.MethodGet, "views/evidence?code=510300", ""), `"change_pct":1.64`)
	assert.Contains(t, d.clientCall(http.MethodPost, "views", `{"code": "510300", "action": "add", "reason": "`+addReason+`"}`),
		`"signature":"示例投顾乙，登记编号 S0000000000002"`)
}

func TestInReviewModeTheOldViewStandsUntilTheNewIsApproved(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := authorsDesk(t, setup{dialect: dialect, settings: []string{"COMPLIANCE__REVIEW=true"}})
		tap := func(openid string) string { return d.tap(d.follower(openid), closing).Text }
		old := d.must(writing("first", "add", addReason)...)
		d.mustRefuse("another adviser", "review", "approve", old, "--as", "first")
		d.must("review", "approve", old, "--as", "second")

		rejected := d.must(writing("second", "reduce", reduceReason, "--replaces", old)...)
		d.mustRefuse("already waits", writing("first", "hold", "继续观察。", "--replaces", old)...)
		assert.Contains(t, tap("oA"), addReason)
		d.must("review", "reject", rejected, "--as", "first")
		assert.Contains(t, tap("oB"), addReason)
		d.wall.Advance(24 * time.Hour)
		assert.Contains(t, tap("oC"), addReason, "it still stands in for the next slot's")

		undecided := d.standingView("sh510300").ID
		edited := d.must("review", "edit", d.must(writing("second", "hold", "继续观察。", "--replaces", undecided)...),
			"--as", "first", "--action", "reduce", "--text", reduceReason)
		assert.Contains(t, tap("oD"), addReason)
		assert.Zero(t, d.count(&model.Withdrawal{}, "1 = 1"))
		d.must("review", "approve", edited, "--as", "second")
		assert.Contains(t, tap("oE"), "减仓（"+firstSignature+"）")
		d.pendingReviews(0)

		// An edit of a view that has gone out replaces it too.
		d.must("review", "approve", d.must("review", "edit", edited, "--as", "second", "--action", "hold", "--text", "继续观察。"), "--as", "first")
		assert.Contains(t, d.pageOf("oE", len(d.settledAfterCorrection("oE"))), "“减仓”观点已撤回")
		assert.EqualValues(t, 1, d.count(&model.Delivery{}, "channel = 'template'"))
	})
}

func TestACorrectionPointsToTheNewViewOnlyWithinTheReadersGrade(t *testing.T) {
	t.Parallel()
	d := authorsDesk(t, setup{settings: []string{"COMPLIANCE__REQUIRE_CLIENT=true", "API_KEYS__0__SCOPES=push,clients"}})
	d.must("ratings", "set", "510300", "R3")
	old := d.must(writing("first", "reduce", reduceReason)...)
	for _, grade := range []string{"C1", "C4"} {
		d.clientCall(http.MethodPut, "clients/"+grade, liveTerms)
		d.must("clients", "set", grade, "--grade", grade)
		d.ask(d.follower("o"+grade), "绑定 "+d.bindingCode(grade))
		require.Contains(t, d.tap("o"+grade, closing).Text, reduceReason)
	}
	d.must(writing("second", "add", addReason, "--replaces", old)...)
	for openid, isPointed := range map[string]bool{"oC1": false, "oC4": true} {
		page := d.pageOf(openid, len(d.settledAfterCorrection(openid)))
		assert.Contains(t, page, "观点已撤回")
		assert.Equal(t, isPointed, strings.Contains(page, newViewPointer), openid)
	}
}

func TestWordsForASlotThatHasEndedAreOfferedAgain(t *testing.T) {
	t.Parallel()
	d := authorsDesk(t, setup{})
	d.wall.Advance(18*time.Hour + 30*time.Minute) // into the next morning's session
	adviser := d.logIn(access.Adviser)
	assert.Contains(t, adviser.get("/views/new").body, `id="unsigned"`)
	d.logIn(access.Admin).post("/staff/adviser", "role", "adviser", "name", "示例投顾丙", "licence", "S0000000000003")
	first := adviser.get("/views/new?code=510300").hidden("slot")
	require.False(t, strategy.Slot(first).IsClose())

	d.wall.Advance(30 * time.Minute)
	write := func(slot string) consolePage {
		return adviser.post("/views", "code", "510300", "slot", slot, "action", "add", "reason", addReason)
	}
	again := write(first)
	assert.Equal(t, http.StatusConflict, again.status)
	assert.Contains(t, again.body, addReason)
	assert.Contains(t, write(again.hidden("slot")).body, "观点已发布")
	assert.Contains(t, d.ask(d.follower("oA"), "510300"), "加仓（示例投顾丙，登记编号 S0000000000003）")
}

func TestWritingAViewInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := authorsDesk(t, setup{})
	d.tap(d.follower("oA"), closing)
	login := d.hire(access.Adviser)
	d.must("staff", "set-name", login, "--name", "示例投顾丙", "--licence", "S0000000000003")
	field := func(name string) chromedp.CSS { return chromedp.CSS("[name=" + name + "]") }
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(d.url+"/console"),
		chromedp.SendKeys(field("login"), login), chromedp.SendKeys(field("password"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")), chromedp.WaitVisible(chromedp.CSS("#new-push")),
		chromedp.Navigate(d.url+"/console/views/"+d.standingView("sh510300").ID), chromedp.Click(chromedp.CSS("#replace")),
		chromedp.WaitVisible(chromedp.CSS("#evidence")), chromedp.SetValue(field("action"), "reduce"),
		chromedp.SendKeys(field("reason"), "建议立即加仓。"), chromedp.Click(chromedp.CSS("#publish-view")),
		chromedp.WaitVisible(chromedp.CSS(".flash.bad"))))
	checkLayout(browser, t, "write-view")
	kept, err := chromedp.Run(browser, chromedp.Evaluate[string](
		`document.querySelector("[name=action]").value + document.querySelector("[name=reason]").value`))
	require.NoError(t, err)
	assert.Equal(t, "reduce建议立即加仓。", kept)

	require.NoError(t, chromedp.Do(browser, chromedp.SetValue(field("reason"), reduceReason),
		chromedp.Click(chromedp.CSS("#publish-view")), chromedp.WaitVisible(chromedp.CSS("#signature"))))
	checkLayout(browser, t, "own-view")
	assert.Equal(t, reduceReason, d.standingView("sh510300").Reason)
}
