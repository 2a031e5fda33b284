// Package preload stores the history of what followers hold and watch ahead of
// need, so that a strategy asks the feeds for no more than quotes.
package preload

import (
	"context"
	"fmt"
	"time"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

const (
	// A pass starts each hour from firstHour until the close. The later ones find most
	// bars stored, and make up for a feed's failures and for new holdings.
	firstHour = 7
	pageSize  = 100
)

// page is a part of one pass.
type page struct {
	// Hour is the start of the pass, on the business clock.
	Hour time.Time `json:"hour"`
	// After is the last symbol of the page before.
	After market.Symbol `json:"after"`
}

var pageJob = jobs.Kind[page]{Name: "preload", Queue: jobs.Background}

// job has the same key on every replica, so that a pass runs once in an installation.
func (p page) job() jobs.Job {
	return pageJob.New(p.Hour.In(clock.Shanghai).Format("2006010215")+":"+string(p.After), p)
}

// Loader runs the passes.
type Loader struct {
	DB     *model.DB
	Jobs   *jobs.Store
	Market *market.Service
	// Standing returns those that are loaded first, whether or not anyone holds them.
	Standing func(context.Context) ([]market.Symbol, error)

	started time.Time // the latest pass that Start has added
}

// Start begins this hour's pass, if one is due. It must not run concurrently with itself.
func (l *Loader) Start(ctx context.Context) error {
	now := l.Market.Now()
	today, hour := market.DateOf(now), now.Truncate(time.Hour)
	if hour.Equal(l.started) || now.Hour() < firstHour || !now.Before(today.CloseTime()) ||
		l.Market.StatusSoFar(today) == market.DayClosed || !l.Market.StoresBars() {
		return nil
	}
	err := l.DB.Write(ctx, func(tx *model.Tx) error { return l.Jobs.Add(tx, page{Hour: hour}.job()) })
	if err == nil {
		l.started = hour
	}
	return err
}

// Handlers returns the handlers of the loader's jobs.
func (l *Loader) Handlers() []jobs.Handler { return []jobs.Handler{pageJob.Handle(l.load)} }

// load stops with its hour, when the next pass takes over or the market has closed.
func (l *Loader) load(ctx context.Context, lease *jobs.Lease, p page) error {
	var held []market.Symbol
	err := l.DB.Read(ctx).Model(&model.Holding{}).Where("symbol > ?", string(p.After)).
		Distinct("symbol").Order("symbol").Limit(pageSize).Pluck("symbol", &held).Error
	if err != nil {
		return fmt.Errorf("list the held instruments: %w", err)
	}
	var symbols []market.Symbol
	if p.After == "" {
		if symbols, err = l.Standing(ctx); err != nil {
			return err
		}
	}
	for _, symbol := range append(symbols, held...) {
		if ctx.Err() != nil || l.Market.Now().Sub(p.Hour) >= time.Hour {
			return ctx.Err()
		}
		l.Market.Preload(ctx, symbol)
	}
	if len(held) < pageSize {
		return ctx.Err()
	}
	p.After = held[len(held)-1]
	return lease.Write(ctx, func(tx *model.Tx) error { return l.Jobs.Add(tx, p.job()) })
}
