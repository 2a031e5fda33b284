package app

import (
	"context"
	"net/http"

	"wxadvisor/handler"
	"wxadvisor/internal/budget"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/market"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// gauges are the state of the installation. All but the checks and the sources
// come from the database, so every replica reports the same.
func (a *App) gauges(checks []handler.Check) []metrics.Gauge {
	return []metrics.Gauge{
		{Name: "dependency_up", Help: "Whether the database or Redis answers this process.",
			Labels: []string{"dependency"},
			Read: func(ctx context.Context, report metrics.Report) error {
				for _, check := range checks {
					report(metrics.Flag(check.Ping(ctx) == nil), check.Name)
				}
				return nil
			}},
		{Name: "workers_up", Help: "Whether any process has run workers in the last few seconds.",
			Read: func(ctx context.Context, report metrics.Report) error {
				running, err := a.Jobs.HasWorkers(ctx)
				report(metrics.Flag(running))
				return err
			}},
		{Name: "sending_stopped", Help: "Whether the stop switch is on.",
			Read: func(ctx context.Context, report metrics.Report) error {
				sending, err := a.Pushes.Sending(ctx)
				report(metrics.Flag(sending.Stopped))
				return err
			}},
		{Name: "jobs", Help: "Unfinished jobs.", Labels: []string{"queue", "state"}, Read: a.reportJobs},
		{Name: "pushes", Help: "Unfinished pushes.", Labels: []string{"status"},
			Read: func(ctx context.Context, report metrics.Report) error {
				pushes, err := a.Pushes.Unfinished(ctx)
				for status, count := range pushes {
					report(float64(count), string(status))
				}
				return err
			}},
		{Name: "schedules", Labels: []string{"state"},
			Help: "Configured and stored schedules. One is failing if its last run failed or was missed.",
			Read: func(ctx context.Context, report metrics.Report) error {
				paused, failing, active, err := a.Schedules.States(ctx)
				report(float64(paused), "paused")
				report(float64(failing), "failing")
				report(float64(active), "active")
				return err
			}},
		{Name: "receipts_waiting", Help: "Receipts stored and not yet applied to the ledger.",
			Read: func(ctx context.Context, report metrics.Report) error {
				waiting, err := a.Outbox.Receipts.Backlog(ctx)
				report(float64(waiting))
				return err
			}},
		{Name: "conversations_waiting", Help: "Conversations that need a person.", Labels: []string{"status"},
			Read: func(ctx context.Context, report metrics.Report) error {
				backlog, err := a.Conversations.Backlog(ctx)
				for status, count := range backlog {
					report(float64(count), string(status))
				}
				return err
			}},
		{Name: "quota_messages", Labels: []string{"part"},
			Help: "Today's template messages: the daily allowance, those used, and those left to pushes.",
			Read: func(ctx context.Context, report metrics.Report) error {
				quota, err := a.Outbox.Admitter.QuotaToday(ctx)
				report(float64(quota.Daily), "daily")
				report(float64(quota.Used), "used")
				report(float64(quota.Available), "available")
				return err
			}},
		{Name: "model_calls", Labels: []string{"part"},
			Help: "Today's model calls: the daily budget, those used, and those of them that followers caused.",
			Read: func(ctx context.Context, report metrics.Report) error {
				use, err := a.budget.Today(ctx)
				report(float64(a.Config.ModelCalls.Daily), "daily")
				report(float64(use.Calls), "used")
				report(float64(use.ByFollowers), "followers")
				return err
			}},
		{Name: "market_source_failing", Labels: []string{"source", "part"},
			Help: "Whether this process's latest call to a source of prices failed.",
			Read: func(_ context.Context, report metrics.Report) error {
				for _, source := range a.Market.Health() {
					failing := source.Breaker == market.BreakerOpen || source.LastFailure.After(source.LastSuccess)
					report(metrics.Flag(failing), source.Name, source.Part)
				}
				return nil
			}},
		{Name: "calendar_remaining_seconds", Help: "Time until the exchange calendar ends.",
			Read: func(_ context.Context, report metrics.Report) error {
				now := a.Business.Now()
				report(a.calendar.Through(market.DateOf(now)).At(24, 0).Sub(now).Seconds())
				return nil
			}},
	}
}

func (a *App) reportJobs(ctx context.Context, report metrics.Report) error {
	depths, err := a.Jobs.Depths(ctx)
	for _, depth := range depths {
		queue := string(depth.Queue)
		report(float64(depth.Due), queue, "due")
		report(float64(depth.Running), queue, "running")
		report(float64(depth.Later), queue, "later")
		report(float64(depth.Dead), queue, "dead")
	}
	return err
}

// startAlertedSeries starts at zero every series that deploy/alerts.yml watches for a rise.
func startAlertedSeries(set *metrics.Set) {
	set.ExpectRequests("/wechat", http.StatusOK, http.StatusBadRequest, http.StatusForbidden,
		http.StatusRequestEntityTooLarge, http.StatusInternalServerError, http.StatusServiceUnavailable)
	set.ExpectEngine("ok", "rejected", "failed")
	for _, limit := range []budget.Spent{
		budget.FollowerBurst, budget.FollowerDaily, budget.FollowersShare, budget.Daily,
	} {
		set.ExpectRefusedCalls(string(limit))
	}
	for _, channel := range []model.Channel{model.ChannelText, model.ChannelTemplate, model.ChannelRobot} {
		for _, outcome := range []wechat.Class{
			"ok", wechat.Transient, wechat.Throttled, wechat.InDoubt, wechat.Duplicate,
			wechat.Account, wechat.Quota, wechat.Content, wechat.Invalid, wechat.NotFollowing,
			wechat.Refused, wechat.UserLimit, wechat.Blacklisted, wechat.BadUser,
			wechat.WindowClosed, wechat.Unrecognised,
		} {
			set.ExpectSends(string(channel), string(outcome))
		}
		for _, reason := range []delivery.Reason{delivery.NoAnswer, delivery.Duplicate} {
			set.ExpectDeliveries(string(channel), string(model.Unknown), string(reason))
		}
	}
	for _, state := range []model.DeliveryState{model.Accepted, model.Delivered} {
		set.ExpectDeliveries(string(model.ChannelTemplate), string(state), "")
	}
}
