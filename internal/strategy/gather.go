package strategy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/pace"
)

const (
	// historyDays leaves the longest window whole for a slot a few weeks old.
	historyDays  = quarter + month
	maxToolCalls = 8 // in flight for bars, and again for news

	// extrasWait bounds the calls that a view can do without.
	extrasWait = time.Second
	// extrasQueueWait bounds them with their wait for the rate limits included.
	extrasQueueWait = 3 * time.Second
	maxHeadlines    = 5
	maxHeadlineDays = 7
	maxRisks        = 3
	maxRiskYears    = 3 // the age of the oldest report worth quoting

	maxTitleLength = 60 // characters
	maxRiskLength  = 80
	maxNameLength  = 32
	maxURLLength   = 500
)

// gather returns the evidence of the symbols that have enough data, in their
// order, and the failures of the others.
func (s *Service) gather(
	ctx context.Context, slot Slot, symbols []market.Symbol,
) ([]Evidence, map[market.Symbol]draft, error) {
	session, err := s.sessions.Session(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("find the trading session: %w", err)
	}
	fetched := s.fetch(ctx, slot, symbols)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	var evidence []Evidence
	failed := map[market.Symbol]draft{}
	for i, symbol := range symbols {
		data := fetched[i]
		e, err := data.evidence(symbol, slot, session.LastClose)
		if err == nil && !s.simulated && (data.history.Simulated || data.quote.Simulated) {
			err = errors.New("the prices are simulated, and this service gives real advice")
		}
		if err != nil {
			s.log.WarnContext(ctx, "not enough data for a view", "slot", slot, "code", symbol, "error", err)
			failed[symbol] = draft{outcome: outcome{failure: data.whyNoEvidence(slot)}}
			continue
		}
		evidence = append(evidence, e)
	}
	s.addRisks(ctx, slot, evidence)
	return evidence, failed, nil
}

// addRisks looks for each stock's filings by its code, then by its name. Most have none.
func (s *Service) addRisks(ctx context.Context, slot Slot, evidence []Evidence) {
	ctx, cancel := context.WithTimeout(ctx, extrasWait)
	defer cancel()
	inParallel(len(evidence), func(i int) {
		e := &evidence[i]
		if e.Code.Kind() != market.KindStock {
			return
		}
		for _, company := range slices.Compact([]string{e.Code.Code(), e.Name}) {
			flags, err := getRiskFlags(ctx, s.tools, company)
			if err == nil {
				e.Risks = flags.disclosed(slot.Date())
				return
			}
			s.log.DebugContext(ctx, "no risk flags", "code", e.Code, "error", err)
		}
	})
}

// extrasContext is for the calls that a view can do without. It lasts until limit is called,
// and then for whatever is left of extrasWait and extrasQueueWait.
func extrasContext(ctx context.Context) (extras context.Context, limit, stop func()) {
	inAll, stopInAll := context.WithTimeout(ctx, extrasQueueWait)
	patience, stopPatience := pace.WithTimeout(inAll, extrasWait)
	extras, cancel := context.WithCancel(context.WithoutCancel(patience))
	return extras, func() { context.AfterFunc(patience, cancel) }, func() {
		cancel()
		stopPatience()
		stopInAll()
	}
}

// fetch calls the three market tools in parallel. It waits for bars as long as the market does.
func (s *Service) fetch(ctx context.Context, slot Slot, symbols []market.Symbol) []rawData {
	extras, limitExtras, stop := extrasContext(ctx)
	defer stop()
	quoteCtx := ctx
	if slot.IsClose() {
		quoteCtx = extras // a close takes only the name and the state from the quote
	}

	data := make([]rawData, len(symbols))
	quotes := map[market.Symbol]quote{}
	var tools sync.WaitGroup
	tools.Go(func() {
		for chunk := range slices.Chunk(symbols, maxQuoteCodes) {
			got, err := getQuotes(quoteCtx, s.tools, chunk)
			if err != nil {
				s.log.WarnContext(ctx, "no quotes", "slot", slot, "error", err)
			}
			maps.Copy(quotes, got)
		}
	})
	tools.Go(func() {
		inParallel(len(symbols), func(i int) {
			data[i].history, data[i].err = getHistory(ctx, s.tools, symbols[i], historyDays)
		})
		limitExtras()
	})
	tools.Go(func() {
		inParallel(len(symbols), func(i int) {
			if extras.Err() != nil {
				return // or a fetch that nobody awaits would be queued
			}
			var err error
			if data[i].news, err = getNews(extras, s.tools, symbols[i], 2*maxHeadlines); err != nil {
				s.log.DebugContext(ctx, "no news", "code", symbols[i], "error", err)
			}
		})
	})
	tools.Wait()
	for i, symbol := range symbols {
		data[i].quote = quotes[symbol]
	}
	return data
}

func inParallel(n int, call func(i int)) {
	var group errgroup.Group
	group.SetLimit(maxToolCalls)
	for i := range n {
		group.Go(func() error {
			call(i)
			return nil
		})
	}
	_ = group.Wait() // no call returns an error
}
