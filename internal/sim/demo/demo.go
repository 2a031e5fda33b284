// Package demo fills an empty installation with a few weeks of simulated
// activity. The views, the portfolios' records and their wording are the real services'; the people, and
// the ledger of what reached them, are made up and named so.
package demo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/push"
	"wxadvisor/internal/report/backcheck"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const (
	// label is the actor, caller and source of all that is made up.
	label = "simulated"
	// tradingDays is enough for the first views to have their 20-day scores.
	tradingDays = 25
)

// Desk is the installation to fill. Nothing else may be using it.
type Desk struct {
	DB         *model.DB
	Calendar   *market.Calendar
	Market     *market.Service
	Strategies *strategy.Service
	Pushes     *push.Service
	Clients    *client.Service
	Holdings   *portfolio.Store
	Scorer     *backcheck.Scorer
	WeChat     *simulator.Server
	TemplateID string

	Conversations *conversation.Service
	Reviews       *review.Service
	Audiences     *audience.Service
	Portfolios    *modelportfolio.Service
	Rules         *rulebased.Service
	Subscriptions *subscription.Service
	// Featured is the code of the instrument on which the adviser writes.
	Featured string
	// Wall is the services' own, frozen at the present. Fill sets it back, which moves Business too.
	Wall     *clock.Shifted
	Business clock.Clock
	// SpareLastClose leaves the latest close's views for another engine to write.
	SpareLastClose bool
}

type filler struct {
	Desk
	now    time.Time
	random *rand.Rand
	people []person

	hasPortfolios bool
}

// Fill writes the history, and adds its followers to the simulator.
func Fill(ctx context.Context, desk Desk) error {
	f := &filler{Desk: desk, now: desk.Wall.Now(), random: rand.New(rand.NewPCG(1, 2))} // the same demo every time
	session, err := f.Market.Session(ctx)
	if err != nil {
		return err
	}
	days := f.daysThrough(session.LastClose, recordDays)
	if err := f.runPortfolios(ctx, days[:recordDays-tradingDays-1]); err != nil {
		return fmt.Errorf("portfolios: %w", err)
	}
	days = days[recordDays-tradingDays:]
	if err := f.setBusinessTime(ctx, days[0].AddDays(-1).OpenTime()); err != nil {
		return err
	}
	if err := f.addPeople(ctx); err != nil {
		return fmt.Errorf("followers: %w", err)
	}
	for i, day := range days {
		if err := f.setBusinessTime(ctx, day.At(15, 10)); err != nil {
			return err
		}
		if f.Wall.Now().After(f.now) {
			f.Wall.Set(f.now)
		}
		if i%ownViewEvery == 0 {
			if err := f.writeOwnView(ctx, day); err != nil {
				return fmt.Errorf("the adviser's view of %s: %w", day, err)
			}
		}
		written, err := f.write(ctx)
		if err == nil && !written.IsNotice() { // real bars may not reach back this far
			err = f.send(ctx, written)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", day, err)
		}
	}
	if err := f.setWallTime(ctx, f.now); err != nil {
		return err
	}
	if err := f.converse(ctx); err != nil {
		return fmt.Errorf("conversations: %w", err)
	}
	return errors.Join(f.catchUp(ctx), f.Scorer.ScoreDue(ctx))
}

func (f *filler) daysThrough(last market.Date, n int) (days []market.Date) {
	if f.SpareLastClose {
		last = last.AddDays(-1)
	}
	for day := last; len(days) < n; day = day.AddDays(-1) {
		if f.Calendar.IsTradingDay(day) {
			days = append(days, day)
		}
	}
	slices.Reverse(days)
	return days
}

// setBusinessTime sets the business clock.
func (f *filler) setBusinessTime(ctx context.Context, t time.Time) error {
	return f.setWallTime(ctx, f.Wall.Now().Add(t.Sub(f.Business.Now())))
}

// setWallTime first chains the audit log, as a worker would have, or its entries would count as backdated.
func (f *filler) setWallTime(ctx context.Context, t time.Time) error {
	err := audit.Log{DB: f.DB, Wall: f.Wall}.Chain(ctx)
	f.Wall.Set(t)
	return err
}
