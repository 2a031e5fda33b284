package e2e

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// browseAs opens a browser that is logged in with the role.
func (d *desk) browseAs(role access.Role) context.Context {
	browser := testenv.Browser(d)
	require.NoError(d, chromedp.Do(browser,
		chromedp.EmulateViewport(1200, 940),
		chromedp.Navigate(d.url+"/console/login?lang=en"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(role)),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")),
		chromedp.WaitVisible(chromedp.CSS("aside")),
	))
	return browser
}

func TestIncidentInABrowser(t *testing.T) {
	d := newDesk(t, setup{withModel: true}).serve()
	browser := d.browseAs(access.Adviser)
	link := linkPattern.FindString(d.tap(d.follower("oTold"), closing).Text)
	d.ask(d.follower("oNotTold"), "帮助")

	require.NoError(t, chromedp.Do(browser, chromedp.SendKeys(chromedp.CSS("[name=reason]"), "Wrong prices")))
	_, err := chromedp.Run(browser, chromedp.Evaluate[bool](`window.confirm = () => true; true`))
	require.NoError(t, err)
	require.NoError(t, chromedp.Do(browser, chromedp.Click(chromedp.CSS("#stop-sending")), chromedp.WaitVisible(chromedp.CSS(".banner"))))
	assert.NotRegexp(t, "观点：|趋势信号：", d.tap("oNotTold", closing).Text)

	require.NoError(t, chromedp.Do(browser,
		chromedp.Click(chromedp.CSS(`aside a[href="/console/views"]`)),
		chromedp.Click(chromedp.CSS(`a[href$="`+d.standingView("sh510300").ID+`"]`)),
		chromedp.Click(chromedp.CSS("#withdraw")),
		chromedp.WaitVisible(chromedp.Search(`//*[@id="reached"][contains(., "Followers: 1. Robots: 0.")]`)),
		chromedp.SendKeys(chromedp.CSS("[name=explanation]"), "行情数据有误。"),
	))
	assert.Zero(t, d.count(&model.Withdrawal{}, "1 = 1"), "nothing happens before the confirmation")
	require.NoError(t, chromedp.Do(browser, chromedp.Click(chromedp.CSS("#confirm-withdrawal")), chromedp.WaitVisible(chromedp.CSS("#withdrawal"))))
	testenv.Screenshot(browser, t, "console-views")

	d.eventually("the correction arrives", func() bool { return d.templates("oTold") == 1 })
	told := d.settled("oTold")
	correction := told[len(told)-1]
	assert.Equal(t, "观点更正（模拟行情）", correction.Fields["thing1"])
	assert.Zero(t, d.templates("oNotTold"))
	for _, page := range []string{link, correction.URL} {
		require.NoError(t, chromedp.Do(browser,
			chromedp.Navigate(page), chromedp.WaitVisible(chromedp.Search(`//main[contains(., "观点已撤回，请勿据此操作。行情数据有误。")]`))))
	}
	assert.EqualValues(t, 2, d.count(&model.AuditEntry{}, "actor = 'staff:adviser' AND action IN ('sending.stop', 'view.withdraw')"))
}

func TestConsoleExplainsAndWithdrawsAView(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true}).serve()
	d.tap(d.follower("oA"), closing)
	view, admin := d.standingView("sh510300"), d.logIn(access.Admin)
	path := "/views/" + view.ID

	assert.Contains(t, admin.get("/views?code=510300").body, view.ID)
	assert.NotContains(t, admin.get("/views?code=510500").body, view.ID)
	for bad, status := range map[string]int{"/views?code=nonsense": 400, "/views?after=-1": 400, "/views/nothing": 404} {
		assert.Equal(t, status, admin.get(bad).status, bad)
	}
	page := html.UnescapeString(admin.get(path).body)
	for _, want := range []string{llmtest.Reason, view.RawAnswer, view.Evidence, view.PromptVersion, "scripted"} {
		assert.Contains(t, page, want)
	}

	assert.Equal(t, http.StatusForbidden, d.logIn(access.Operator).post(path+"/withdraw").status)
	refused := admin.post(path+"/withdraw", "explanation", "应在4.5元买入。")
	assert.Equal(t, http.StatusUnprocessableEntity, refused.status)
	assert.Contains(t, refused.body, "应在4.5元买入。</textarea>")
	assert.Contains(t, admin.post(path+"/withdraw").body, "由 admin 撤回")
	assert.Equal(t, http.StatusConflict, admin.post(path+"/withdraw").status)
}

func TestConsoleReviewsNeedASecondAdviser(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true, settings: []string{"COMPLIANCE__REVIEW=true"}}).subscribers(1).serve()
	push := d.startPush(broadcast)
	d.startPush(`{"user_id": "` + d.follower("oA") + `", "message": {"summary": "平稳。", "suggestions": ["注意分散"], "risk_tips": ["留意波动"]}}`)
	adviser := d.logIn(access.Adviser)
	items := d.pendingReviews(3)
	page := html.UnescapeString(adviser.get("/reviews").body)
	for _, item := range items {
		for _, line := range append(item.Words(), item.Submitter) {
			assert.Contains(t, page, line)
		}
	}

	callers := items[slices.IndexFunc(items, func(item review.Item) bool { return item.PushID != "" })]
	form := html.UnescapeString(adviser.get("/reviews/" + callers.ID + "/edit").body)
	draft := regexp.MustCompile(`(?s)<textarea[^>]*>(.*?)</textarea>`).FindStringSubmatch(form)[1]
	reworded := adviser.post("/reviews/"+callers.ID+"/edit", "text", strings.Replace(draft, "平稳", "震荡", 1)).body
	for _, line := range callers.Words() {
		assert.Contains(t, reworded, ">"+strings.Replace(line, "平稳", "震荡", 1)+"</p>", "an edit keeps what it did not touch")
	}

	first := "/reviews/" + d.standingView("sh510300").ID
	assert.Equal(t, http.StatusForbidden, d.logIn(access.Admin).post(first+"/approve").status)
	refused := adviser.post(first+"/edit", "action", "add", "text", "保证稳赚。")
	assert.Contains(t, refused.body, "“保证稳赚”承诺或预测了收益")
	assert.Contains(t, refused.body, "保证稳赚。</textarea>")
	adviser.post(first+"/edit", "action", "reduce", "text", "量能不足，宜谨慎。")
	adviser.post("/reviews/"+d.standingView("sh510500").ID+"/reject", "note", "依据不足")
	edited := "/reviews/" + d.standingView("sh510300").ID
	assert.Contains(t, adviser.post(edited+"/approve").body, "须由另一位投顾批准")
	assert.Zero(t, d.sendCalls())

	require.NoError(t, staff.New(d.db, d.wall).Add(t.Context(), access.System("test"), staff.Member{Login: "second", Role: access.Adviser}, staffPassword))
	second := d.visitor()
	second.logIn("second", staffPassword)
	second.post(edited + "/approve")
	assert.EqualValues(t, 1, d.finished(push).Delivered)
	_, page = d.get(d.messages(nth(1), 1)[0].URL)
	assert.Contains(t, page, "量能不足")
	assert.NotContains(t, page, llmtest.Reason)
	assert.Contains(t, second.get(strings.Replace(edited, "reviews", "views", 1)).body, "<dd>second</dd>")
}

func TestConsoleBackcheckFollowsTheHorizon(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.tap(d.follower("oA"), closing)
	d.wall.Advance(24 * time.Hour)
	report, _ := d.accuracy()
	auditor := d.logIn(access.Auditor)

	page := auditor.get("/backcheck").body
	assert.Contains(t, page, "沪深300ETF <code>sh510300</code>")
	assert.Contains(t, page, fmt.Sprintf("准确率<b>%.1f%%</b>", 100*report.Overall.Accuracy))
	assert.Contains(t, page, "sh510500")
	assert.Equal(t, 2, strings.Count(page, "<figure"))
	assert.Contains(t, auditor.get("/backcheck?horizon=5").body, "尚无已评分的建议")
	for _, bad := range []string{"horizon=3", "horizon=x", "from=2026-07-01&to=2026-06-01"} {
		assert.Equal(t, http.StatusBadRequest, auditor.get("/backcheck?"+bad).status, bad)
	}
}

func TestConsoleWritesAndPublishesABrief(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	d.shelveThree()
	adviser := d.serve().logIn(access.Adviser)
	assert.Contains(t, adviser.get("/research").body, "<option>BOLT</option>")
	assert.Contains(t, adviser.post("/research/briefs", "company", "Acme", "year", "1999").body, "没有 1999 年的财报")

	path := strings.TrimPrefix(adviser.post("/research/briefs", "company", "Acme").path, "/console")
	d.eventually("the brief is written", func() bool { return !strings.Contains(adviser.get(path).body, "data-live") })
	assert.Contains(t, adviser.get(path).body, "1,200")
	assert.Contains(t, adviser.get("/research").body, path)
	assert.NotContains(t, d.ask(d.follower("oA"), "简报 Acme"), d.url)
	adviser.post(path + "/publish")
	assert.Contains(t, d.ask("oA", "简报 Acme"), d.url)
}

func TestConsoleRetriesADeadJob(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		d.tap(d.follower("oA"), closing)
		viewID := d.standingView("sh510300").ID
		d.store(&model.Withdrawal{ViewID: viewID, Actor: "staff:adviser", Correction: "观点已撤回。"}, &model.Job{
			ID: "correct/1", Queue: "background", Kind: "correct", Payload: `"` + viewID + `"`,
			State: model.JobDead, Failures: 99, LastError: "the disk was full", DueAt: model.MillisOf(d.wall.Now()),
		})
		for i := range 50 {
			d.store(&model.Job{ID: fmt.Sprint("old/", i), Queue: "background", Kind: "old", State: model.JobDead, DueAt: 1})
		}
		operator := d.logIn(access.Operator)
		page := operator.get("/jobs")
		assert.Contains(t, page.body, "the disk was full")
		assert.Contains(t, page.body, `<span class="badge bad">51</span>`)
		assert.NotContains(t, page.body, viewID, "the payload is never shown")
		assert.Contains(t, page.body, "?after=50")
		assert.Equal(t, 1, strings.Count(operator.get("/jobs?after=50").body, "/jobs/retry"))

		assert.NotContains(t, operator.post("/jobs/retry", "id", page.hidden("id")).body, "the disk was full")
		d.eventually("the job has sent its correction", func() bool { return d.templates("oA") == 1 })
		assert.Equal(t, http.StatusConflict, operator.post("/jobs/retry", "id", page.hidden("id")).status)
	})
}
