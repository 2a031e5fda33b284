package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

// must runs a command that has to succeed, and returns what it printed.
func (d *desk) must(args ...string) string {
	d.Helper()
	got := d.run(args...)
	require.Zero(d, got.status, got.stderr)
	return strings.TrimSpace(got.stdout)
}

func (d *desk) pendingReviews(n int) (items []review.Item) {
	d.Helper()
	d.eventually("the reviews are open", func() bool { return d.count(&model.Review{}, "state = 'pending'") >= int64(n) })
	require.NoError(d, json.Unmarshal([]byte(d.must("review", "list", "--json")), &items))
	require.Len(d, items, n)
	return items
}

func (d *desk) withAdvisers() *desk {
	now := model.MillisOf(d.wall.Now())
	d.store([]model.StaffMember{
		{Login: "first", Role: "adviser", CreatedAt: now}, {Login: "second", Role: "adviser", CreatedAt: now},
		{Login: "books", Role: "auditor", CreatedAt: now},
	})
	return d
}

func (d *desk) standingView(symbol string) (view model.StrategyView) {
	require.NoError(d, d.db.Read(d.Context()).Order("created_at DESC").Take(&view, "symbol = ? AND variant = ''", symbol).Error)
	return view
}

func TestStopSwitchHoldsAllAdviceOverARestart(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{"WECHAT__SEND_RATE=20"}}).subscribers(200)
		server := d.spawn("")
		id := d.startPush(broadcast)
		d.waitDelivered(1)
		d.must("sending", "stop", "--reason", "行情源异常")
		assert.Equal(t, "sending_stopped", d.waitPush(id, model.PushHeld).Reason)
		sent := d.sendCalls()
		assert.Contains(t, d.robotSays(1)[0], "行情源异常")
		d.eventually("the alert is recorded", func() bool { return d.count(&model.Delivery{}, "state = 'sending'") == 0 })

		kill(server)
		d.set("WECHAT__SEND_RATE=0")
		d.spawn("")
		require.NoError(t, d.wx.Type(t.Context(), d.follower("oA"), "收盘复盘"))
		d.eventually("the tap is answered", func() bool { return len(d.ledger("oA")) == 2 && d.ledger("oA")[1] == "text delivered" })
		for _, message := range d.wx.Messages("oA") {
			assert.NotRegexp(t, "观点：|趋势信号：", message.Text)
		}
		late := d.pushCall(http.MethodPost, "", `{"user_id": "oA", "message": "市场平稳。", "correction": true}`)
		assert.Equal(t, model.PushHeld, late.Status)
		assert.Equal(t, sent, d.sendCalls())
		assert.Contains(t, d.must("sending", "status"), "stopped by command line")

		d.must("sending", "resume")
		assert.Equal(t, delivery.Counts{Delivered: 200}, d.finished(id))
		assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(late.ID))
		assert.EqualValues(t, 2, d.count(&model.AuditEntry{}, "action LIKE 'sending.%'"))
	})
}

func TestWithdrawalCorrectsExactlyThoseWhoMayHaveTheView(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true}).serve()
		link := linkPattern.FindString(d.tap(d.follower("oTapped"), closing).Text)
		d.wx.Inject(simulator.Fault{Path: simulator.PathCustomSend, OpenID: d.follower("oInDoubt"), HTTPStatus: 502})
		d.deliver(d.lateMessage("oInDoubt", "收盘复盘"))
		d.tap(d.follower("oPassive"), closing)
		d.wx.AddUsers(simulator.User{OpenID: "oGone"})
		d.finished(d.startPush(`{"user_ids": ["oGone", "` + d.follower("oPushed") + `"]}`))
		d.finished(d.startPush(`{"user_id": "` + d.follower("oOtherView") + `", "target_codes": "510500"}`))
		d.finished(d.startPush(`{"msg_type": "robot"}`))
		d.ask("oPushed", "退订")
		d.must("sending", "stop")
		held := d.startPush(`{"user_id": "` + d.follower("oNotYet") + `"}`)

		view := d.standingView("sh510300")
		assert.Contains(t, d.run("views", "withdraw", view.ID, "--correction", "应在4.5元买入。").stderr, "price_point")
		assert.Contains(t, d.run("views", "withdraw", view.ID, "--correction", "请改为加仓创业板。").stderr, "send new advice as a push")
		d.must("views", "withdraw", view.ID, "--correction", "行情数据有误。")
		assert.Contains(t, d.run("views", "withdraw", view.ID).stderr, "already")
		_, page := d.get(link)
		assert.Contains(t, page, "观点已撤回，请勿据此操作。行情数据有误。")
		assert.Contains(t, page, llmtest.Reason, "the original is kept")

		corrected := func() (openids []string) {
			require.NoError(t, d.db.Read(t.Context()).Model(&model.Delivery{}).
				Where("state = 'delivered' AND origin IN (SELECT id FROM pushes WHERE caller = 'command line')").Pluck("openid", &openids).Error)
			return openids
		}
		d.eventually("the correction is delivered", func() bool { return len(corrected()) >= 5 })
		assert.ElementsMatch(t, []string{"oTapped", "oPassive", "oInDoubt", "oPushed", "ops"}, corrected())
		correction := d.messages("oInDoubt", 1)[0]
		assert.Equal(t, "观点更正（模拟行情）", correction.Fields["thing1"])
		assert.Contains(t, fmt.Sprint(correction.Fields), "沪深300ETF的观点已撤回")
		_, page = d.get(correction.URL)
		assert.Contains(t, page, `class="banner">模拟行情`)

		d.must("sending", "resume")
		d.finished(held)
		_, page = d.get(d.messages("oNotYet", 1)[0].URL)
		assert.Contains(t, page, "本期观点已撤回")
		assert.Equal(t, 1, strings.Count(page, llmtest.Reason), "only the other instrument has a view")
	})
}

func TestReviewModeSendsOnlyWhatAnotherAdviserApproved(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true, settings: []string{"COMPLIANCE__REVIEW=true"}}).subscribers(2).withAdvisers().serve()
		assert.Contains(t, d.tap(d.follower("oA"), closing).Text, "正在审核")
		id := d.startPush(broadcast)
		assert.Equal(t, "awaiting_review", d.waitPush(id, model.PushHeld).Reason)
		assert.Contains(t, d.robotSays(1)[0], "/console/reviews")
		d.pendingReviews(2)

		d.must("review", "reject", d.standingView("sh510500").ID, "--as", "first")
		edited := d.must("review", "edit", d.standingView("sh510300").ID, "--as", "first", "--action", "reduce", "--text", "量能不足，宜谨慎。")
		assert.Contains(t, d.run("review", "approve", edited, "--as", "first").stderr, "another adviser")
		for login, want := range map[string]string{"": "a named adviser", "typo": "not an enabled login", "books": "is an auditor"} {
			assert.Contains(t, d.run("review", "approve", edited, "--as", login).stderr, want)
		}
		assert.Zero(t, d.sendCalls())
		d.must("review", "approve", edited, "--as", "second")
		assert.Equal(t, delivery.Counts{Delivered: 2}, d.finished(id))
		_, page := d.get(d.messages(nth(1), 1)[0].URL)
		assert.Contains(t, page, "量能不足")
		assert.NotContains(t, page, llmtest.Reason)
		assert.NotContains(t, page, llmtest.Summary)

		d.wall.Advance(24 * time.Hour)
		assert.Contains(t, d.tap(d.follower("oB"), closing).Text, "观点：减仓（2026-06-30 15:00）", "a tap gets the latest approved view, with its time")
		d.must("review", "edit", d.standingView("sh510300").ID, "--as", "first", "--action", "add", "--text", "趋势向好。")
		silent := d.startPush(broadcast)
		d.waitPush(silent, model.PushHeld)
		d.wall.Advance(18 * time.Hour)
		assert.Equal(t, delivery.Counts{Skipped: 2}, d.waitPush(silent, model.PushDone).Counts, "silence sends nothing")
	})
}

func TestCallersTextWaitsForReview(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true", "API_KEYS__0__SCOPES=push,control", "API_KEYS__0__STAFF=second"}}).withAdvisers().serve()
	push := d.pushCall(http.MethodPost, "", `{"user_id": "`+d.follower("oA")+`", "message": "初稿。"}`)
	assert.Equal(t, model.PushHeld, push.Status)
	first := d.pendingReviews(1)[0].ID
	status, _ := d.api(http.MethodPost, "/api/v1/reviews/"+first+"/approve", "")
	assert.Equal(t, http.StatusUnprocessableEntity, status, "the submitter cannot approve")

	assert.Contains(t, d.run("review", "edit", first, "--as", "first", "--text", "保证稳赚。").stderr, "promised_return")
	second := d.must("review", "edit", first, "--as", "first", "--text", "定稿。")
	status, _ = d.api(http.MethodPost, "/api/v1/reviews/"+first+"/approve", "")
	assert.Equal(t, http.StatusConflict, status)
	assert.Contains(t, d.must("review", "list"), "定稿。")
	assert.Zero(t, d.sendCalls())
	status, _ = d.api(http.MethodPost, "/api/v1/reviews/"+second+"/approve", "")
	assert.Equal(t, http.StatusOK, status)
	assert.Equal(t, "定稿。", d.messages("oA", 1)[0].Fields["thing2"])
	assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "actor = 'staff:second' AND door = 'api:dify' AND action = 'review.approve' AND subject = ?", second))

	unwanted := d.startPush(`{"user_id": "oA", "message": "另一稿。"}`)
	d.must("review", "reject", d.pendingReviews(1)[0].ID, "--as", "first")
	d.eventually("the push is closed", func() bool { return d.pushState(unwanted).Counts == delivery.Counts{Skipped: 1} })
	assert.Equal(t, "not_approved", d.pushState(unwanted).Reason)
}

func TestRetryGoesOnceToThoseWeFailed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(3).serve()
	d.wx.AddUsers(simulator.User{OpenID: nth(3)})
	d.wx.Inject(simulator.Fault{Path: simulator.PathTemplateSend, OpenID: nth(1), ErrCode: 47001, Times: 1})
	id := d.startPush(`{"audience": "subscribers", "message": {"summary": "平稳。", "suggestions": ["注意分散"]}}`)
	require.Equal(t, delivery.Counts{Delivered: 1, Failed: 1, Unreached: 1}, d.finished(id))

	retry := d.steer(id, "retry").ID
	assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(retry))
	assert.Equal(t, retry, d.steer(id, "retry").ID)
	_, page := d.get(d.messages(nth(1), 1)[0].URL)
	assert.Contains(t, page, "注意分散")
}

func TestEditStopsAPushInProgressAndTheRecordKeepsTheApprover(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true", "STRATEGY__WATCHLIST=510300", "WECHAT__SEND_RATE=5"}}).subscribers(400).withAdvisers().serve()
	id := d.startPush(broadcast)
	view := d.pendingReviews(1)[0].ID
	d.must("review", "approve", view, "--as", "first")
	d.waitDelivered(1)
	d.must("review", "edit", view, "--as", "second", "--text", "宜再观察。")
	var begun []string
	require.NoError(t, d.db.Read(t.Context()).Model(&model.Delivery{}).Where("origin = ? AND state <> 'queued'", id).Pluck("openid", &begun).Error)

	d.waitPush(id, model.PushHeld)
	assert.Equal(t, len(begun), d.sendCalls())
	_, record := d.api(http.MethodGet, "/api/v1/clients/"+begun[0]+"/record?format=json", "")
	assert.Contains(t, record, "staff:first")
}

func TestSwitchingReviewOnCatchesTextAlreadyQueued(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).withAdvisers()
	id := d.must("push", "--user", d.follower("oA"), "--message", "未经审核。", "--no-wait")
	d.set("COMPLIANCE__REVIEW=true")
	d.serve()
	assert.Equal(t, "awaiting_review", d.waitPush(id, model.PushHeld).Reason)
	assert.Zero(t, d.sendCalls())
	d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "first")
	assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(id))
}

func TestRetriedCorrectionKeepsItsWords(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.tap(d.follower("oA"), closing)
	d.wx.Inject(simulator.Fault{Path: simulator.PathTemplateSend, ErrCode: 47003, Times: 1})
	d.must("views", "withdraw", d.standingView("sh510300").ID)
	var failed model.Delivery
	d.eventually("the correction has failed", func() bool {
		return d.db.Read(t.Context()).Take(&failed, "state = 'failed'").Error == nil
	})
	d.finished(failed.Origin)
	d.finished(d.steer(failed.Origin, "retry").ID)
	messages := d.wx.Messages("oA")
	_, page := d.get(messages[len(messages)-1].URL)
	assert.Contains(t, page, `summary">更正：`)
}

func TestStoppingAnotherDatabaseIsNoticed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.eventually("the service is seen", func() bool { return !strings.Contains(d.run("sending", "stop").stderr, "is still sending") })
	d.set("DATA_DIR=" + t.TempDir())
	d.mustRefuse("no installation found", "sending", "stop")
	d.reopen() // creates a second installation
	assert.Contains(t, d.run("sending", "stop").stderr, "is still sending")
}
