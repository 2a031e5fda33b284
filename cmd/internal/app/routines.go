package app

import (
	"context"
	"errors"
	"time"

	"wxadvisor/configs"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/ops/backup"
	"wxadvisor/internal/ops/retention"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/internal/report/unreached"
	"wxadvisor/internal/schedule"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/watch"
	"wxadvisor/model"
	"wxadvisor/tasks"
)

func (a *App) routines() ([]tasks.Routine, error) {
	exchange, err := a.exchange()
	if err != nil {
		return nil, err
	}
	pruner := retention.Pruner{DB: a.DB, Jobs: a.Jobs, Wall: a.Wall, Business: a.Business}
	routines := []tasks.Routine{
		{Name: "heartbeat", Every: jobs.BeatEvery, Do: a.Jobs.Beat},
		{Name: "apply receipts", Every: 200 * time.Millisecond, Do: a.Outbox.Receipts.Apply},
		{Name: "give up on receipts", Every: time.Hour, Do: a.Outbox.Receipts.GiveUp},
		{Name: "chain the audit log", Every: audit.ChainEvery, Do: a.Audit.Chain},
		{Name: "fire schedules", Every: schedule.FireEvery, Do: a.ScheduleRunner().FireDue},
		{Name: "score advice", Every: 10 * time.Minute, Do: a.Scorer.ScoreDue},
		{Name: "value model portfolios", Every: modelportfolio.CatchUpEvery, Do: a.ModelPortfolios.CatchUpAll},
		{Name: "propose rebalances", Every: rulebased.ProposeEvery, Do: a.Rules.ProposeAll},
		{Name: "prune", Every: retention.Every, Do: pruner.Prune},
		{Name: "preload histories", Every: time.Second, Do: a.preloader.Start},
		{Name: "keep the market review", Every: strategy.KeepMarketReviewEvery, Do: a.Strategies.KeepMarketReview},
		{Name: "list instruments", Every: time.Minute, Do: a.Market.UpdateListing},
		a.updateCalendar(exchange),
	}
	if a.Config.Compliance.Review {
		announce := tasks.Routine{Name: "announce reviews", Every: 2 * time.Second, Do: a.Reviews.Announce}
		routines = append(routines, announce)
	}
	if a.Config.Alerts.Enabled {
		routines = append(routines, tasks.Routine{Name: "watch prices", Every: watch.PollEvery, Do: a.WatchPrices})
	}
	if summary := a.Config.UnreachedSummary; summary.Weekday != "" {
		daily, err := a.unreachedSummary(summary)
		if err != nil {
			return nil, err
		}
		routines = append(routines, daily.Routine(a.Business, a.notRestoredSince))
	}
	return routines, nil
}

// ScheduleRunner returns a runner that leaves alone what fell due before a restore.
func (a *App) ScheduleRunner() *schedule.Runner {
	return &schedule.Runner{Service: a.Schedules, MayRun: a.notRestoredSince}
}

func (a *App) unreachedSummary(s configs.UnreachedSummary) (tasks.Daily, error) {
	weekday, badDay := s.Day()
	at, badTime := schedule.TimeOfDay(s.At)
	return tasks.Daily{
		Name: "unreached summary", At: at,
		Fire: func(ctx context.Context, due time.Time) (done bool, err error) {
			if due.Weekday() != weekday || a.Business.Now().Sub(due) > 24*time.Hour {
				return true, nil
			}
			lastWeek := unreached.Filter{From: market.DateOf(a.Wall.Now()).AddDays(-7)}
			summary, err := unreached.Summarise(ctx, a.DB, lastWeek)
			if err != nil {
				return false, err
			}
			return true, a.DB.Write(ctx, func(tx *model.Tx) error {
				return a.Outbox.Alerts.Post(tx, s.Robot, "unreached:"+string(market.DateOf(due)), summary.Text())
			})
		},
	}, errors.Join(badDay, badTime)
}

// notRestoredSince reports whether the database has not been restored since due, a time
// on the business clock. If it has, the original may already have done what was due.
func (a *App) notRestoredSince(ctx context.Context, due time.Time) (bool, error) {
	restoredAt, err := backup.RestoredAt(ctx, a.DB)
	return err == nil && a.Wall.Now().Sub(restoredAt) > a.Business.Now().Sub(due), err
}

// WatchPrices polls for price alerts, except on a trading day whose earlier alerts a restore may have lost.
func (a *App) WatchPrices(ctx context.Context) error {
	if safe, err := a.notRestoredSince(ctx, market.DateOf(a.Business.Now()).OpenTime()); !safe {
		return err
	}
	return a.Watcher.Poll(ctx)
}
