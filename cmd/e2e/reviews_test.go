package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

var reviewingOneView = []string{"COMPLIANCE__REVIEW=true", "STRATEGY__WATCHLIST=510300"}

// sendApprovedView pushes the one view to the subscribers, and returns its id.
func (d *desk) sendApprovedView() string {
	id := d.startPush(broadcast)
	view := d.pendingReviews(1)[0].ID
	d.must("review", "approve", view, "--as", "first")
	d.finished(id)
	return view
}

// pushWith waits for a push whose request holds the text, and returns the id of the first.
func (d *desk) pushWith(text string) string {
	var found model.Push
	d.eventually("there is a push with "+text, func() bool {
		return d.db.Read(d.Context()).Order("created_at").Take(&found, "request LIKE ?", "%"+text+"%").Error == nil
	})
	return found.ID
}

func countIn(browser context.Context, t *testing.T, selector string) int {
	t.Helper()
	n, err := chromedp.Run(browser, chromedp.Evaluate[int](fmt.Sprintf("document.querySelectorAll(%q).length", selector)))
	require.NoError(t, err)
	return n
}

func TestAnExplanationWaitsForASecondAdviserAndTheCorrectionDoesNot(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: reviewingOneView}).subscribers(2).withAdvisers().serve()
		view := d.sendApprovedView()
		d.must("sending", "stop")
		d.must("views", "withdraw", view, "--as", "first", "--correction", "行情数据有误。")
		assert.Equal(t, delivery.Counts{Delivered: 2}, d.finished(d.pushWith(`"corrects"`)))
		for _, n := range []int{1, 2} {
			assert.Contains(t, d.pageOf(nth(1), n), "观点已撤回")
			assert.NotContains(t, d.pageOf(nth(1), n), "行情数据有误")
		}

		explanation := d.pendingReviews(1)[0]
		assert.Equal(t, []string{"行情数据有误。"}, explanation.Words())
		d.mustRefuse("another adviser", "review", "approve", explanation.ID, "--as", "first")
		d.mustRefuse("cannot be edited", "review", "edit", explanation.ID, "--as", "second", "--text", "有误。")
		d.must("review", "reject", explanation.ID, "--as", "second")
		d.must("review", "reopen", explanation.ID, "--as", "second")
		d.must("review", "approve", explanation.ID, "--as", "second")
		assert.Contains(t, d.pageOf(nth(1), 1), "请勿据此操作。行情数据有误。")

		auditor := d.logIn(access.Auditor)
		assert.Contains(t, auditor.get("/audit?code=review.reopen").body, "/console/views/"+view)
		assert.Equal(t, 1, strings.Count(auditor.get("/audit?code=review.approve").body, "撤回说明："), "and the view's own is not")

		followUp := d.pushWith(`"explains"`)
		assert.Equal(t, "sending_stopped", d.waitPush(followUp, model.PushHeld).Reason)
		d.must("sending", "resume")
		assert.Equal(t, delivery.Counts{Delivered: 2}, d.finished(followUp))
		assert.Contains(t, d.pageOf(nth(2), 3), "请勿据此操作。行情数据有误。")
	})
}

func TestAnExplanationApprovedBeforeItsCorrectionStartsGoesWithIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: reviewingOneView}).subscribers(1).withAdvisers()
	server := d.spawn("")
	view := d.sendApprovedView()
	kill(server)
	d.must("views", "withdraw", view, "--as", "first", "--correction", "行情数据有误。")
	d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "second")
	d.spawn("")
	assert.Contains(t, d.pageOf(nth(1), 2), "行情数据有误。")
	assert.Equal(t, 2, d.templates(nth(1)))
}

func TestAReopenedTextGoesOnlyWhenApprovedAndToTheSamePeople(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: reviewingOneView}).subscribers(3).withAdvisers()
		undo := func() (copyID string) {
			id := d.pendingReviews(1)[0].ID
			d.must("review", "reject", id, "--as", "first")
			assert.Contains(t, d.must("review", "list", "--rejected"), id)
			d.must("review", "reopen", id, "--as", "first")
			return d.pendingReviews(1)[0].PushID
		}
		d.must("push", "--user", nth(2), "--message", "市场平稳。", "--no-wait")
		unlisted := undo()
		d.serve().eventually("the copy is listed", func() bool { return d.pushState(unlisted).Total == 1 })
		named := undo()
		assert.Equal(t, "awaiting_review", d.waitPush(named, model.PushHeld).Reason)
		assert.Zero(t, d.sendCalls())
		d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "first")
		assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(named))
		assert.Contains(t, d.pageOf(nth(2), 1), "市场平稳。")

		d.startPush(`{"audience": "subscribers", "message": "成交清淡。"}`)
		toAll := undo()
		d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "first")
		assert.Equal(t, delivery.Counts{Delivered: 3}, d.finished(toAll))
		assert.Equal(t, 4, d.sendCalls())
	})
}

func TestReopeningAProposedViewARebalanceAndABrief(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: reviewingOneView}).withAdvisers()
	d.set("API_KEYS__1={name: desk, key: desk-" + testAPIKey + ", scopes: [control], staff: second}")
	d.must("staff", "set-name", "first", "--name", "示例投顾甲", "--licence", "S0000000000001")
	d.must("filings", "ingest", demoFilingsDir, "--company", "虚构茶业")
	d.serve().defineSteady()
	rejected := func(command ...string) string {
		d.must(command...)
		id := d.pendingReviews(1)[0].ID
		d.must("review", "reject", id, "--as", "second")
		return id
	}
	rebalancing := func(weights string) []string {
		return []string{"portfolios", "rebalance", "steady", "--weights", weights, "--reason", "首次建仓。", "--as", "first"}
	}
	olderView, view := rejected(writing("first", "hold", "继续观察。")...), rejected(writing("first", "hold", "宜再观察。")...)
	olderRebalance, rebalance := rejected(rebalancing("510300=0.3")...), rejected(rebalancing("510300=0.4")...)
	brief := rejected("brief", "--company", "虚构茶业", "--publish", "--as", "first")

	for _, id := range []string{view, rebalance, brief} {
		d.must("review", "reopen", id, "--as", "second")
	}
	d.mustRefuse("already waits", "review", "reopen", olderView, "--as", "second")
	d.mustRefuse("newer rebalance", "review", "reopen", olderRebalance, "--as", "second")
	d.pendingReviews(3)
	assert.Zero(t, d.count(&model.Rebalance{}, "published_at > 0")+d.count(&model.Brief{}, "published_at > 0"))

	status, answer := d.api(http.MethodPost, "/api/v1/reviews/approve",
		fmt.Sprintf(`{"ids": [%q, %q, %q, %q]}`, view, olderView, rebalance, brief), "Authorization: Bearer desk-"+testAPIKey)
	require.Equal(t, http.StatusOK, status, answer)
	var outcome review.BatchOutcome
	require.NoError(t, json.Unmarshal([]byte(answer), &outcome))
	assert.Equal(t, review.BatchOutcome{
		Approved: []string{view, rebalance, brief},
		Refused:  []review.NotApproved{{ID: olderView, Code: "already_decided", Message: "it has already been rejected"}},
	}, outcome)
	assert.Equal(t, view, d.standingView("sh510300").ID)
	assert.EqualValues(t, 2, d.count(&model.Rebalance{}, "published_at > 0")+d.count(&model.Brief{}, "published_at > 0"))
	d.mustRefuse("taken this one's place", "review", "reopen", olderView, "--as", "second")
}

func TestTickingUndoingAndCorrectingInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true", "STRATEGY__WATCHLIST=510300,510500,159915", "WECHAT__SEND_RATE=5"}})
	d.subscribers(8).withAdvisers().serve()
	push := d.startPush(broadcast)
	d.pendingReviews(3)
	ticked, stale, unticked := d.standingView("sh510300").ID, d.standingView("sh510500").ID, d.standingView("sz159915").ID
	click := func(selector string) chromedp.Action[chromedp.Void] { return chromedp.Click(chromedp.CSS(selector)) }
	see := func(selector string) chromedp.Action[chromedp.Void] {
		return chromedp.WaitVisible(chromedp.CSS(selector))
	}
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
		_, err := chromedp.Run(browser, chromedp.Evaluate[bool](`window.confirm = () => true; true`))
		require.NoError(t, err)
	}

	step("ticked", chromedp.Navigate(d.url+"/console"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(access.Adviser)),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword), click("#log-in"), see("#new-push"),
		chromedp.Navigate(d.url+"/console/reviews"), click("[data-ticks]"), click(`[value="`+unticked+`"]`))
	assert.Equal(t, 2, countIn(browser, t, "input:checked"), "the box for all of them is no longer ticked")
	d.must("review", "reject", stale, "--as", "first", "--note", "依据不足")
	step("not-approved", click("#approve-ticked"), see(`#not-approved a[href$="`+stale+`"]`))
	assert.Equal(t, unticked, d.pendingReviews(1)[0].ID)
	assert.EqualValues(t, 1, d.count(&model.Review{}, "state = 'approved'"))

	step("reopened", click("#rejected-"+stale+" button"), see("#review-"+stale))
	step("all-approved", click("[data-ticks]"), click("#approve-ticked"), see(".empty"))
	assert.Equal(t, delivery.Counts{Delivered: 8}, d.finished(push))

	step("withdraw", chromedp.Navigate(d.url+"/console/views/"+ticked+"/withdraw"),
		chromedp.SendKeys(chromedp.CSS("[name=explanation]"), "行情数据有误。"))
	step("corrected", click("#confirm-withdrawal"), see("#correction progress[value='8'][max='8']"))
	assert.Equal(t, 1, countIn(browser, t, `#correction a[href$="`+d.pushWith(`"corrects"`)+`"]`))
	step("explanation", click("#explanation a"), see(".review .badge.warn"))
	step("explanation-waits", chromedp.Navigate(d.url+"/console/views/"+ticked), see("#explanation .warn"))
	d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "second")
	step("explanation-approved", see("#correction:not([data-live]) #explanation .good"))
}

func TestAnEditOfWordsThatAColleagueHasEditedShowsTheirsFirst(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: reviewingOneView}).subscribers(1).withAdvisers().serve()
		push := d.startPush(`{"audience": "subscribers", "message": "市场平稳。"}`)
		adviser, action := d.logIn(access.Adviser), "/reviews/"+d.pendingReviews(1)[0].ID+"/edit"
		opened := adviser.get(action)
		for _, text := range []string{"成交清淡。", "情绪谨慎。"} {
			d.must("review", "edit", d.pendingReviews(1)[0].ID, "--as", "first", "--text", text)
		}
		assert.NotContains(t, adviser.get("/pushes").body, "市场平稳")
		for _, page := range []string{"/pushes", "/pushes/" + push} {
			assert.Contains(t, adviser.get(page).body, "情绪谨慎。")
		}

		refused := adviser.post(action, opened.filled(t, action, "text", "观望为宜。")...)
		assert.Equal(t, http.StatusConflict, refused.status)
		assert.Regexp(t, `(?s)first 已于.*<del>市场平稳。</del> → <b>情绪谨慎。</b>.*观望为宜。</textarea>`, refused.body)
		assert.Contains(t, d.pendingReviews(1)[0].Words(), "情绪谨慎。")

		adviser.post(action, refused.filled(t, action, "text", "观望为宜。")...)
		assert.Contains(t, d.pendingReviews(1)[0].Words(), "观望为宜。")

		opened = adviser.get(action)
		d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "second")
		refused = adviser.post(action, opened.filled(t, action, "text", "耐心等待。")...)
		assert.Regexp(t, `(?s)second 已于.*耐心等待。.*不能再修改`, refused.body)
		assert.NotContains(t, refused.body, "save-edit")
	})
}

func TestAReviewTellsAStaffTestFromTheBroadcast(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: reviewingOneView}).subscribers(2).serve()
	admin := d.logIn(access.Admin)
	admin.post("/staff/admin", "role", "admin", "user_id", nth(1))
	admin.post("/pushes/test", "to", "subscribers", "message", "市场平稳。")
	d.startPush(`{"audience": "subscribers", "message": "市场平稳。"}`)
	d.pendingReviews(2)
	page := d.logIn(access.Adviser).get("/reviews").body
	assert.Contains(t, page, `批准后发给：<b>指定 1 人</b> <span class="badge">员工试发</span></p>`)
	assert.Contains(t, page, "批准后发给：<b>全部订阅者</b></p>")
}

func TestAnOldEditFormDoesNotVoidAnApprovalUnseen(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: reviewingOneView}).subscribers(1).withAdvisers().serve()
	d.startPush(broadcast)
	view := d.pendingReviews(1)[0].ID
	adviser, action := d.logIn(access.Adviser), "/reviews/"+view+"/edit"
	opened := adviser.get(action)
	d.must("review", "approve", view, "--as", "first")
	refused := adviser.post(action, opened.filled(t, action, "text", "观望为宜。")...)
	assert.Equal(t, http.StatusConflict, refused.status)
	assert.Contains(t, refused.body, "保存会使批准作废")
	assert.EqualValues(t, 1, d.count(&model.Review{}, "state = 'approved'"))

	adviser.post(action, refused.filled(t, action, "text", "观望为宜。")...)
	assert.Equal(t, "观望为宜。", d.pendingReviews(1)[0].View.Reason)
}

func TestAStaleEditAndAChangeOfLanguageKeepADraftInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	e := editor{newDesk(t, setup{settings: reviewingOneView}).subscribers(1).withAdvisers().serve(), t, browser}
	e.startPush(broadcast)
	view := e.pendingReviews(1)[0].ID
	const draft = "走势尚不明朗，成交也未见放大，建议保持耐心，等待方向更加明确之后再作决定。"
	const changeLanguage = `window.asked = ""; window.confirm = (question) => { window.asked = question; return false; };
		addEventListener("click", (event) => event.preventDefault(), {once: true});
		document.querySelector("#language").click(); window.asked`
	e.startAs(access.Adviser)
	e.open("/reviews/" + view + "/edit")
	assert.Empty(t, e.eval(changeLanguage))
	e.eval(`document.querySelector("[name=text]").value = ""`)
	e.write("[name=text]", draft)
	assert.Contains(t, e.eval(changeLanguage), "切换语言")

	e.must("review", "edit", view, "--as", "first", "--action", "reduce", "--text", "建议控制仓位。")
	e.must("review", "approve", e.pendingReviews(1)[0].ID, "--as", "second")
	e.click("#save-edit", "#conflict")
	checkLayout(browser, t, "review-conflict")
	assert.Equal(t, draft+"hold", e.valueOf("[name=text]")+e.valueOf("[name=action]"))
	assert.Contains(t, e.eval(changeLanguage), "切换语言")
}
