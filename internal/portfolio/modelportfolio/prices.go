package modelportfolio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

const maxFetches = 8

// prices are the bars by which a record is continued.
type prices struct {
	bars map[market.Symbol][]market.Bar
	// through is the last day on which an instrument's lack of a bar is known to mean that it did not trade.
	through map[market.Symbol]market.Date
	// failures are worded for whoever may read the portfolio, so they name no host or folder.
	failures map[market.Symbol]error
	calendar *market.Calendar
}

// fetch reads the instruments' bars from the day since on.
func (s *Service) fetch(ctx context.Context, p model.ModelPortfolio, symbols []market.Symbol, since market.Date) prices {
	symbols = slices.Compact(slices.Sorted(slices.Values(symbols)))
	count := min(market.MaxBars, market.DateOf(s.Market.Now()).DaysSince(since)+1)
	histories, errs := make([]market.History, len(symbols)), make([]error, len(symbols))
	through := make([]market.Date, len(symbols))
	var fetches errgroup.Group
	fetches.SetLimit(maxFetches)
	for i, symbol := range symbols {
		fetches.Go(func() error {
			if histories[i], errs[i] = s.Market.UncutBars(ctx, symbol, count); errs[i] == nil && len(histories[i].Bars) > 0 {
				through[i] = s.knownThrough(ctx, histories[i])
			}
			return nil
		})
	}
	_ = fetches.Wait() // each failure is kept with its instrument

	found := prices{map[market.Symbol][]market.Bar{}, map[market.Symbol]market.Date{}, map[market.Symbol]error{}, s.Calendar}
	for i, symbol := range symbols {
		switch {
		case through[i] == "":
			found.failures[symbol] = errors.New("no market source gave its bars")
		case histories[i].Simulated != p.Simulated:
			found.failures[symbol] = errors.New("simulated and real prices cannot be in one record")
		default:
			found.bars[symbol], found.through[symbol] = histories[i].Bars, through[i]
		}
	}
	return found
}

// knownThrough returns the day of the last bar, unless a quote proves that nothing has traded since. Bars that end
// early may only be late, so the quote must both say so and still stand at that bar's close.
func (s *Service) knownThrough(ctx context.Context, h market.History) market.Date {
	const samePrice = 1e-6 // yuan; far below any tick
	last := h.Bars[len(h.Bars)-1]
	if !s.Market.IsBehind(ctx, h) {
		return last.Date
	}
	quotes, err := s.Market.Quotes(ctx, []market.Symbol{h.Symbol})
	if err != nil || math.Abs(quotes[0].Price-last.Close) > samePrice || quotes[0].Simulated != h.Simulated {
		return last.Date
	}
	switch q, day := quotes[0], market.DateOf(quotes[0].Time); {
	case q.State == market.StateSuspended, q.State == market.StateDelisted:
		return market.DateOf(s.Market.Now())
	case q.State == market.StateNotTraded && !q.Time.Before(day.CloseTime()):
		return day
	}
	return last.Date
}

// settles returns why it is not known what the instrument did on that day, or nil.
func (p prices) settles(symbol market.Symbol, day market.Date) error {
	switch bars := p.bars[symbol]; {
	case p.failures[symbol] != nil:
		return p.failures[symbol]
	case bars[0].Date >= day:
		return fmt.Errorf("its bars start only on %s", bars[0].Date)
	case p.through[symbol] < day:
		return fmt.Errorf("its bars end on %s, and no source says that it is suspended", bars[len(bars)-1].Date)
	}
	return nil
}

// moves returns those of the instruments' returns on that day that no price limit allows, in order of symbol.
func (p prices) moves(symbols []market.Symbol, day market.Date) (moves []Move) {
	for _, symbol := range slices.Compact(slices.Sorted(slices.Values(symbols))) {
		for _, bar := range p.bars[symbol] {
			if bar.Date == day && math.Abs(bar.Return) > market.WidestDailyLimit {
				moves = append(moves, Move{symbol, bar.Return})
			}
		}
	}
	return moves
}

// showHoliday reports whether day is past the calendar's end, and nothing traded on it.
func (p prices) showHoliday(day market.Date) bool {
	if p.calendar.Knows(day) {
		return false
	}
	for _, bars := range p.bars {
		if slices.ContainsFunc(bars, func(b market.Bar) bool { return b.Date == day }) {
			return false
		}
	}
	return true
}

// growth compounds an instrument's returns from the close of one day to that of another.
func (p prices) growth(symbol market.Symbol, from, to market.Date) float64 {
	growth := 1.0
	for _, bar := range p.bars[symbol] {
		if from < bar.Date && bar.Date <= to {
			growth *= 1 + bar.Return
		}
	}
	return growth
}
