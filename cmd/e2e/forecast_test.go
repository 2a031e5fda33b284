package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/market"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/push"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

func TestEveryDoorSaysWhoWillNotBeReached(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{
			"REPLAY_AT=2026-06-30T10:05:00+08:00", "WECHAT__SEND_RATE=1", "PUSH__LIFETIME=1m",
		}}).subscribers(100).serve()
		d.execSQL("UPDATE consents SET topic = 'intraday'")
		d.must("sending", "stop")
		const late = "40 of 100 will not be reached before the push expires"
		intraday := []string{"--audience", "subscribers", "--type", "intraday"}

		preview := d.preview(intraday...)
		assert.Equal(t, push.Exclusions{Expired: 40}, preview.Excluded)
		assert.Contains(t, preview.Warning, late)
		d.diagnose().expect(t, "reach", doctor.Warn, "intraday: 40 of 100 subscribers would not be reached")
		d.diagnose("WECHAT__SEND_RATE=10", "WECHAT__DAILY_QUOTA=70", "WECHAT__QUOTA_RESERVE_PERCENT=0").
			expect(t, "reach", doctor.Warn, "30 of 100 subscribers are beyond the day's quota")

		started := d.pushCall(http.MethodPost, "", `{"audience": "subscribers", "request_type": "intraday"}`)
		require.NotNil(t, started.Forecast)
		assert.Contains(t, started.Forecast.Warning, late)
		d.eventually("the recipients are listed", func() bool { return d.pushState(started.ID).Total == 100 })
		second := d.run(append([]string{"push", "--no-wait"}, intraday...)...)
		assert.Contains(t, second.stderr, "Warning: 100 of 100 will not be reached", "the first push has its turn first")
	})
}

func TestAPreviewTellsMistypedIDsFromFollowersWeHaveNotMet(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__DAILY_QUOTA=1"}}).subscribers(1)
	d.wall.Set(market.DateOf(d.wall.Now()).At(12, 0)) // the next day's quota comes before the push expires
	d.serve().wx.AddUsers(simulator.User{OpenID: "oGone"})
	preview := d.preview("--correction", "--user", nth(1)+",u_404,oTypo,oGone,"+d.follower("oNew"))
	assert.Equal(t, push.Exclusions{Unknown: 2, NotFollowing: 1}, preview.Excluded)
	assert.Equal(t, []string{"oTypo", "u_404"}, preview.UnknownIDs)
	assert.Equal(t, 2, preview.Recipients)

	started := d.pushCall(http.MethodPost, "", `{"user_id": "u_404"}`)
	assert.Contains(t, started.Forecast.Warning, "u_404")
	d.finished(started.ID)
	assert.Empty(t, d.reportedUnreached())
}

func TestRetryAfterOurOwnDelay(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"REPLAY_AT=2026-06-30T10:05:00+08:00"}}).serve()
	d.must("sending", "stop")
	views := d.startPush(`{"user_id": "` + d.follower("oA") + `", "request_type": "intraday"}`)
	text := d.startPush(`{"user_id": "oA", "request_type": "intraday", "message": "市场平稳。"}`)
	d.wall.Advance(31 * time.Minute)
	require.Equal(t, delivery.Counts{Skipped: 1}, d.finished(views))
	require.Equal(t, delivery.Counts{Skipped: 1}, d.finished(text))
	d.must("sending", "resume")

	assert.Contains(t, d.run("push", "retry", text).stderr, "stale")
	assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(d.steer(views, "retry").ID))
	assert.Equal(t, "2026-06-30T10:30", d.standingView("sh510300").Slot)

	d.wx.Inject(simulator.Fault{Path: simulator.PathTemplateSend, ErrCode: 47001, Times: 1})
	failed := d.pushCall(http.MethodPost, "", `{"user_id": "oA", "request_type": "intraday", "message": "交投清淡。"}`)
	d.finished(failed.ID)
	d.wall.Advance(20 * time.Minute)
	assert.Equal(t, failed.ExpiresAt, d.steer(failed.ID, "retry").ExpiresAt, "the same words get no more time")
}

func TestRetryKeepsTheQuietHours(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(2).serve()
	d.wx.Inject(simulator.Fault{Path: simulator.PathTemplateSend, ErrCode: 47001, Times: 1})
	id := d.startPush(broadcast)
	d.finished(id)
	d.wall.Advance(8 * time.Hour)
	retry := d.steer(id, "retry")
	assert.Equal(t, "quiet_hours", retry.Reason)
	d.wall.Advance(9 * time.Hour)
	assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(retry.ID))
}

func TestErrorsAreBlamedOnWhomTheyConcern(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(3).serve()
	d.wx.Inject(simulator.Fault{Path: simulator.PathBatchGet, ErrCode: 50002})
	id := d.startPush(broadcast)
	paused := d.waitPush(id, model.PushPaused)
	assert.Equal(t, "account_problem", paused.Reason)
	assert.Equal(t, delivery.Counts{Queued: 3}, paused.Counts)

	d.wx.ClearFaults()
	d.wx.Inject(simulator.Fault{Path: simulator.PathTemplateSend, OpenID: nth(1), ErrCode: 43117})
	d.wx.Inject(simulator.Fault{Path: simulator.PathTemplateSend, OpenID: nth(2), ErrCode: 43019})
	d.steer(id, "resume")
	assert.Equal(t, delivery.Counts{Delivered: 1, Unreached: 2}, d.finished(id))
	assert.Equal(t, []string{"template unreached too_frequent"}, d.ledger(nth(1)))
	assert.Equal(t, []string{"template unreached blacklisted"}, d.ledger(nth(2)))
	assert.Equal(t, 3, d.sendCalls())
}
