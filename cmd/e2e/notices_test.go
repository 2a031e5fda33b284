package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/model"
)

const holidayText = "10月1日至8日休市，休市期间暂停申购赎回。"

func noticeTo(to, title, message string) string {
	return fmt.Sprintf(`{%s, "request_type": "notice", "title": %q, "message": %q}`, to, title, message)
}

func TestEachTopicIsSwitchedAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.follower("oA")
	assert.Contains(t, d.ask("oA", "订阅"), "收盘复盘、盘中策略、持仓变动、调仓提醒、服务通知、每日早报")
	assert.Contains(t, d.ask("oA", "早报别发了"), "已退订：每日早报，")
	assert.Contains(t, d.ask("oA", "退订调仓提醒"), "已退订：调仓提醒，")
	assert.Equal(t, []string{"closing", "intraday", "notice", "position_change"}, d.consents("oA"))
	d.ask("oA", "退订")
	assert.Equal(t, delivery.Counts{Skipped: 1}, d.finished(d.startPush(noticeTo(`"user_id": "oA"`, "休市安排", holidayText))))
	assert.Contains(t, d.ask("oA", "把早报打开"), "已为您订阅：每日早报。")
	assert.Equal(t, []string{"morning"}, d.consents("oA"))
}

func TestANoticeReachesNonClientsOnAClosedDayAfterTheQuietHours(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{
			"REPLAY_AT=2026-06-27T23:00:00+08:00", "COMPLIANCE__REQUIRE_CLIENT=true",
		}}).serve()
		d.optedIn("oA", "u_1", "notice")
		d.optedIn("oEarlier", "", "closing")
		id := d.startPush(noticeTo(`"audience": "subscribers"`, "休市安排", "尊敬的客户：\r\n"+holidayText))
		d.eventually("it waits for the morning", func() bool { return d.pushState(id).Total == 1 })
		assert.Equal(t, "quiet_hours", d.pushState(id).Reason)
		d.wall.Advance(10 * time.Hour)
		assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(id))

		sent := d.messages("oA", 1)[0]
		assert.Equal(t, "休市安排", sent.Fields["thing1"])
		assert.Contains(t, sent.Fields["thing2"], "10月1日至8日休市")
		d.expectPublic(sent.URL, holidayText)
		assert.Contains(t, d.clientCall(http.MethodGet, "clients/u_1/record?format=csv", ""), holidayText)
		assert.Contains(t, d.logIn(access.Auditor).get("/followers/u_1").body, holidayText)
		assert.Zero(t, d.count(&model.StrategyView{}, "1 = 1"), "there is nothing to score")
	})
}

func TestNoticesAreChecked(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	to := `"user_id": "` + d.follower("oA") + `"`
	for body, want := range map[string]string{
		noticeTo(to, "休市安排", "节前建议减仓。"):                                "422 advice",
		noticeTo(to, "休市安排", "茅台真香。"):                                  "422 advice",
		noticeTo(to, "节前加仓", holidayText):                              "422 title",
		noticeTo(to, "分红通知", "510300今日收于99.99元。"):                      "422 figures",
		noticeTo(to, "休市安排", "详询13800138000。"):                         "422 contact",
		noticeTo(to, "休市安排", strings.Repeat("休", 2001)):                "422 length",
		noticeTo(to, strings.Repeat("休", 41), holidayText):             "400 too_long",
		noticeTo(to, "休市安排", " "):                                      "400 message",
		noticeTo(to+`, "include_position": true`, "休市安排", holidayText): "400 not_for_topic",
		`{` + to + `, "title": "休市安排", "message": "平稳。"}`:              "400 title_without_notice",
	} {
		status, answer := d.api(http.MethodPost, "/api/v1/pushes", body)
		assert.Equal(t, want[:3], fmt.Sprint(status), answer)
		assert.Contains(t, answer, want[4:])
	}
	assert.Zero(t, d.count(&model.Push{}, "1 = 1"))

	const dividend = "沪深300ETF（510300）将于7月3日分红，每10份派发现金红利0.88元。详询400-000-0000。"
	d.finished(d.startPush(noticeTo(to+`, "ai_written": true`, "关于沪深300ETF二〇二六年度第一次分红的通知", dividend)))
	sent := d.messages("oA", 1)[0]
	assert.Contains(t, sent.Fields["thing1"], "（AI生成）")
	d.expectOwnerOnly(sent.URL, "现金红利")

	d.must("push", "--type", "notice", "--title", "休市安排", "--message", holidayText, "--msg-type", "robot")
	assert.Regexp(t, `(?s)^【休市安排】.*暂停申购赎回.*全文：http`, d.robotSays(1)[0])
	assert.NotContains(t, d.robotSays(1)[0], "AI")
}

func TestANoticeIsReviewedAndRetriedInItsEditedWords(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true"}}).withAdvisers().serve()
	id := d.startPush(noticeTo(`"user_id": "`+d.follower("oA")+`"`, "休市安排", "初稿。"))
	first := d.pendingReviews(1)[0]
	assert.Equal(t, []string{"休市安排", "初稿。"}, first.Words())
	assert.Contains(t, d.logIn(access.Admin).get("/reviews").body, "初稿。")
	assert.Contains(t, d.run("review", "edit", first.ID, "--as", "first", "--text", "建议减仓。").stderr, "advice")
	edited := d.must("review", "edit", first.ID, "--as", "first", "--text", "定稿。")
	assert.Zero(t, d.sendCalls())

	d.setQuotaUsed(1_000_000)
	d.must("review", "approve", edited, "--as", "second")
	assert.Equal(t, delivery.Counts{Skipped: 1}, d.finished(id))
	d.wall.Advance(24 * time.Hour)
	retry := d.steer(id, "retry").ID
	d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "second")
	assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(retry))
	sent := d.messages("oA", 1)[0]
	assert.Equal(t, []string{"休市安排", "定稿。"}, []string{sent.Fields["thing1"], sent.Fields["thing2"]})
	assert.Contains(t, d.clientCall(http.MethodGet, "clients/oA/record", ""), `"approver":"staff:second"`)
}

func TestBulletinsInABrowser(t *testing.T) {
	d := newDesk(t, setup{})
	browser := d.serve().browseAs(access.Adviser)
	d.optedIn("oA", "", "notice")
	require.NoError(t, chromedp.Do(browser,
		chromedp.Navigate(d.url+"/console/pushes/new"),
		chromedp.WaitNotVisible(chromedp.CSS("[name=title]")),
		chromedp.SendKeys(chromedp.CSS("[name=target_codes]"), "510300"),
		chromedp.SetValue(chromedp.CSS("[name=request_type]"), "notice"),
		chromedp.SendKeys(chromedp.CSS("[name=title]"), "休市安排"),
		chromedp.SendKeys(chromedp.CSS("textarea[name=message]"), holidayText),
		chromedp.Click(chromedp.CSS("#dry-run")),
		chromedp.WaitVisible(chromedp.CSS("#send")),
	))
	checkLayout(browser, t, "compose-notice")

	d.finished(d.startPush(noticeTo(`"audience": "subscribers"`, "休市安排", "尊敬的客户：\n"+holidayText)))
	d.openInChromium(browser, d.messages("oA", 1)[0].URL)
	checkLayout(browser, t, "notice-page")
}
