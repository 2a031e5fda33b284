package strategy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

const (
	// maxReplayOutages is how many calls may find the engine down before a replay gives up.
	maxReplayOutages = 10
	// maxReplayCalls bounds a replay's calls in flight.
	maxReplayCalls = 4
)

// Replay is the questions that past closes would have put to the engine.
type Replay struct {
	// First and Last are the days asked about, which history may cut short.
	First, Last market.Date
	// Views is how many there are to write.
	Views int

	service   *Service
	questions []Question
}

// PlanReplay prepares the closing views of symbols, or else of the watchlist, on
// each day from first to last on which they traded and had enough history. A
// day's evidence has no later price, and no news. It calls no engine.
func (s *Service) PlanReplay(ctx context.Context, symbols []market.Symbol, first, last market.Date) (*Replay, error) {
	sc, err := s.scopeOf(ctx, Request{Type: Closing, Codes: symbols, Slot: Slot(last)})
	if err != nil {
		return nil, err
	}
	evidence := map[market.Date][]Evidence{}
	for _, symbol := range sc.symbols {
		whole, err := getHistory(ctx, s.tools, symbol, market.MaxBars)
		if err == nil && whole.Simulated && !s.simulated {
			err = errors.New("the prices are simulated")
		}
		if err != nil {
			return nil, fmt.Errorf("history of %s: %w", symbol, err)
		}
		for i, b := range whole.Bars {
			if b.Date < first || b.Date > last {
				continue
			}
			known := rawData{history: whole}
			known.history.Bars = tail(whole.Bars[:i+1], historyDays)
			if e, err := known.evidence(symbol, Slot(b.Date), b.Date); err == nil {
				evidence[b.Date] = append(evidence[b.Date], e)
			}
		}
	}
	days := slices.Sorted(maps.Keys(evidence))
	if len(days) == 0 {
		return nil, fmt.Errorf("no day from %s to %s has prices and %d trading days of history before it",
			first, last, month)
	}
	r := &Replay{First: days[0], Last: days[len(days)-1], service: s}
	for _, day := range days {
		r.Views += len(evidence[day])
		r.questions = append(r.questions, s.questions(Slot(day), evidence[day])...)
	}
	return r, nil
}

// Calls returns how often Run calls the engine, if no answer or every answer needs a correction.
func (r *Replay) Calls() (least, most int) { return len(r.questions), maxAsks * len(r.questions) }

// Run asks the engine and returns the views that passed the checks, in no order.
// It stores nothing. It calls progress after each question, never concurrently.
func (r *Replay) Run(ctx context.Context, progress func(done, total int)) ([]model.StrategyView, error) {
	var (
		mu            sync.Mutex
		views         []model.StrategyView
		done, outages int
	)
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(maxReplayCalls)
	for _, q := range r.questions {
		asking.Go(func() error {
			drafts, err := r.service.consult(ctx, q)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			down := false
			for symbol, d := range drafts {
				if d.spent != "" { // a replay with days missing would mislead
					return fmt.Errorf("%w; raise model_calls.daily", d.spent)
				}
				down = down || d.failure == engineDown
				if d.view != nil {
					views = append(views, model.StrategyView{
						Slot: string(q.Slot), TradingDate: string(q.Slot.Date()), Symbol: string(symbol),
						Action: string(d.view.action), Reason: d.view.reason,
						Engine: d.reply.Engine, PromptVersion: d.reply.PromptVersion,
					})
				}
			}
			if down {
				outages++
			}
			if outages >= min(maxReplayOutages, len(r.questions)) {
				return fmt.Errorf("the engine failed %d times; the log says why", outages)
			}
			done++
			progress(done, len(r.questions))
			return nil
		})
	}
	if err := asking.Wait(); err != nil {
		return nil, err
	}
	return views, nil
}
