// Package demo fills an empty installation with a few weeks of simulated
// activity. The views and their wording are the real services'; the people, and
// the ledger of what reached them, are made up and named so.
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/portfolio"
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
}

// Fill writes the history, and adds its followers to the simulator.
func Fill(ctx context.Context, desk Desk) error {
	f := &filler{Desk: desk, now: desk.Wall.Now(), random: rand.New(rand.NewPCG(1, 2))} // the same demo every time
	session, err := f.Market.Session(ctx)
	if err != nil {
		return err
	}
	days := f.daysThrough(session.LastClose)
	f.setBusinessTime(days[0].AddDays(-1).OpenTime())
	if err := f.addPeople(ctx); err != nil {
		return fmt.Errorf("followers: %w", err)
	}
	var latest edition
	for _, day := range days {
		if f.setBusinessTime(day.At(15, 10)); f.Wall.Now().After(f.now) {
			f.Wall.Set(f.now)
		}
		written, err := f.write(ctx)
		if err == nil && !written.IsNotice() { // real bars may not reach back this far
			latest, err = written, f.send(ctx, written)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", day, err)
		}
	}
	sentToday := market.DateOf(f.Wall.Now()) == market.DateOf(f.now)
	if !sentToday && !latest.IsNotice() { // so that the overview has a today on any day
		f.Wall.Set(f.now.Add(-time.Minute))
		if err := f.send(ctx, latest); err != nil {
			return err
		}
	}
	f.Wall.Set(f.now)
	if err := f.converse(ctx); err != nil {
		return fmt.Errorf("conversations: %w", err)
	}
	return f.Scorer.ScoreDue(ctx)
}

func (f *filler) daysThrough(last market.Date) (days []market.Date) {
	if f.SpareLastClose {
		last = last.AddDays(-1)
	}
	for day := last; len(days) < tradingDays; day = day.AddDays(-1) {
		if f.Calendar.IsTradingDay(day) {
			days = append(days, day)
		}
	}
	slices.Reverse(days)
	return days
}

// setBusinessTime sets the business clock.
func (f *filler) setBusinessTime(t time.Time) { f.Wall.Advance(t.Sub(f.Business.Now())) }
