package market

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// MaxBars is the longest history that Bars returns: over five years.
	MaxBars = 1300

	settledHistoryTTL = 10 * time.Minute
	// afterHours is how long trades at the closing price still add to the volume.
	afterHours = 30 * time.Minute
	// WidestDailyLimit is Beijing's 30%, with room for rounding.
	WidestDailyLimit = 0.31
	// unlimitedDays is how long a new listing trades without a limit.
	unlimitedDays = 5
)

// historyKey holds the last close, so that bars cached before a close are never
// served after it.
type historyKey struct {
	symbol  Symbol
	through Date
	days    int
}

type historyResult struct {
	History
	fallback bool // from the database alone, so perhaps short
	cut      bool // at a jump that the source does not explain
	uncut    []Bar
	err      error
}

func (s *Service) historyTTL(key historyKey, r historyResult) time.Duration {
	settled := key.through.SettleTime()
	switch {
	case isFailure(r.err):
		return 0
	case r.fallback, r.lastDate() < s.dueDate(key.symbol, key.through), s.business.Now().Before(settled):
		return freshFor
	}
	return settledHistoryTTL
}

// Bars returns an instrument's last completed days, oldest first. They end
// before the last close if no source is up to date, and start after any split that the source
// does not know of. An error wraps ErrUnknownSymbol or ErrUnavailable, unless days is out of range or the
// context ended.
func (s *Service) Bars(ctx context.Context, symbol Symbol, days int) (History, error) {
	result, err := s.history(ctx, symbol, days)
	result.Bars = slices.Clone(result.Bars) // the cache keeps its own
	return result.History, err
}

// UncutBars is Bars with every return as the source gives it. One beyond WidestDailyLimit may be
// a missing split, so the caller must not count it unchecked.
func (s *Service) UncutBars(ctx context.Context, symbol Symbol, days int) (History, error) {
	result, err := s.history(ctx, symbol, days)
	result.Bars = slices.Clone(result.uncut)
	return result.History, err
}

func (s *Service) history(ctx context.Context, symbol Symbol, days int) (historyResult, error) {
	if days < 1 || days > MaxBars {
		return historyResult{}, fmt.Errorf("days must be from 1 to %d, not %d", MaxBars, days)
	}
	key := historyKey{symbol, s.sessionOrPresumed(ctx).LastClose, days}
	result, err := s.histories.get(ctx, key, func(ctx context.Context) historyResult { return s.loadHistory(ctx, key) })
	if err != nil {
		return historyResult{}, err
	}
	return result, result.err
}

// loadHistory takes the first source that is up to date, or else the least
// behind of them and the database.
func (s *Service) loadHistory(ctx context.Context, key historyKey) historyResult {
	best := historyResult{err: ErrUnknownSymbol}
	if !key.symbol.wellFormed() {
		return best
	}
	due := s.dueDate(key.symbol, key.through)
	for _, source := range s.sources {
		switch h, err := s.sourceBars(ctx, source, key); {
		case err == nil && h.lastDate() > best.lastDate():
			best = historyResult{History: h}
		case isFailure(err) && best.err != nil:
			best.err = err
		}
		if best.lastDate() >= due {
			break
		}
	}
	if best.lastDate() < due && slices.ContainsFunc(s.sources, isFeed) {
		if stored := s.storedSeries(ctx, key); stored.lastDate() > best.lastDate() {
			best = historyResult{History: stored.History, fallback: true}
		}
	}
	if best.err == nil {
		best.Symbol, best.Name = key.symbol, cmp.Or(best.Name, wellKnownNames[key.symbol])
	}
	best.uncut = best.Bars
	if at := lastUnexplainedJump(best.Bars, key.days); at >= 0 {
		s.log.Warn("history is cut at a return beyond any price limit: is a split or bonus issue missing?",
			"source", best.Source, "symbol", key.symbol, "date", best.Bars[at].Date, "return", best.Bars[at].Return)
		best.Bars, best.cut = slices.Clone(best.Bars[at:]), true
		best.Bars[0].Return = 0 // as for any first day
	}
	return best
}

// lastUnexplainedJump returns the index of the last return that no price limit allows, or -1. Every figure
// measured across it would be false. A history shorter than was asked for starts with the listing.
func lastUnexplainedJump(bars []Bar, asked int) int {
	for i, bar := range slices.Backward(bars) {
		isNewlyListed := len(bars) < asked && i < unlimitedDays
		if math.Abs(bar.Return) > WidestDailyLimit && !isNewlyListed {
			return i
		}
	}
	return -1
}

func (s *Service) sourceBars(ctx context.Context, source Source, key historyKey) (History, error) {
	if isFeed(source) {
		return s.feedBars(ctx, source, key, s.withQuotedClose(ctx, s.storedSeries(ctx, key), key))
	}
	h, err := callSource(ctx, s, source, func(ctx context.Context) (History, error) {
		return source.Bars(ctx, key.symbol, key.through, key.days)
	})
	h.Source = source.Name()
	return h, err
}

func (h History) lastDate() Date {
	if len(h.Bars) == 0 {
		return ""
	}
	return h.Bars[len(h.Bars)-1].Date
}

// IsBehind reports whether a history ends earlier than it should.
func (s *Service) IsBehind(ctx context.Context, h History) bool {
	return h.lastDate() < s.dueDate(h.Symbol, s.sessionOrPresumed(ctx).LastClose)
}
