package market

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"
)

// QuotesPerRequest stays well under the 800 to 900 that each feed accepts.
const QuotesPerRequest = 200

// quoteKey holds the phase of the day, so that a quote cached before the open
// or the close is never served after it.
type quoteKey struct {
	symbol           Symbol
	today, lastClose Date
	open             bool
}

func quoteTTL(_ quoteKey, q Quote) time.Duration {
	if errors.Is(q.Err, ErrUnavailable) {
		return 0
	}
	return freshFor
}

// Quotes returns a quote for each symbol, in order. A symbol that no source
// could quote has StateUnknown and does not fail the rest: the only error is
// the context's. Concurrent calls share their requests to a source.
func (s *Service) Quotes(ctx context.Context, symbols []Symbol) ([]Quote, error) {
	at := s.sessionOrPresumed(ctx)
	keys := make([]quoteKey, len(symbols))
	for i, symbol := range symbols {
		keys[i] = quoteKey{symbol, at.Today, at.LastClose, at.Open}
	}
	return s.quotes.getAll(ctx, keys, s.loadQuotes)
}

// loadQuotes finds the session anew, because a batch's callers may have come on either side of the close.
func (s *Service) loadQuotes(ctx context.Context, missing []quoteKey) []Quote {
	at := s.sessionOrPresumed(ctx)
	quotes := make([]Quote, len(missing))
	for i, key := range missing {
		quotes[i] = Quote{Symbol: key.symbol, State: StateUnknown, Err: ErrUnknownSymbol}
	}
	for _, source := range s.sources {
		s.improveQuotes(ctx, source, at, quotes)
	}
	s.countDistributions(ctx, quotes)
	return quotes
}

// improveQuotes asks a source for the quotes that are still unknown or stale.
func (s *Service) improveQuotes(ctx context.Context, source Source, at Session, quotes []Quote) {
	var wanted []Symbol
	for _, q := range quotes {
		if q.needsBetter() {
			wanted = append(wanted, q.Symbol)
		}
	}
	if len(wanted) == 0 {
		return
	}
	found, sourceErr := s.sourceQuotes(ctx, source, at, wanted)
	var named []Instrument
	for i, best := range quotes {
		q, ok := found[best.Symbol]
		if !best.needsBetter() || !ok && sourceErr == nil {
			continue
		}
		err := sourceErr
		if err == nil {
			if err = q.check(); err != nil {
				err = s.asUnavailable(source.Name(), fmt.Errorf("%s: %w", best.Symbol, err))
			}
		}
		if err != nil {
			if best.State == StateUnknown {
				quotes[i].Err = err
			}
			continue
		}
		named = append(named, Instrument{cmp.Or(q.Symbol, best.Symbol), q.Name}) // a retired code's successor
		q.Symbol, q.Source, q.Name = best.Symbol, source.Name(), cmp.Or(q.Name, wellKnownNames[best.Symbol])
		if q.Traded() && q.Time.Before(s.dueDate(q.Symbol, at.LastClose).CloseTime()) {
			q.State = StateStale
		}
		if q.State != StateStale || q.Time.After(best.Time) {
			quotes[i] = q
		}
	}
	if isFeed(source) {
		s.rememberNames(ctx, named)
	}
}

// dueDate is the oldest that a price may be. A NAV is published in the evening,
// and a day or two later for a fund that invests abroad.
func (s *Service) dueDate(symbol Symbol, lastClose Date) Date {
	const navLagDays = 3 // trading days
	due := lastClose
	if symbol.Kind() == KindFund {
		for range navLagDays {
			due = s.calendar.TradingDayBefore(due)
		}
	}
	return due
}

func (q Quote) needsBetter() bool {
	return (q.State == StateUnknown || q.State == StateStale) && q.Symbol.wellFormed()
}

// check refuses a price of 0 or a change of -100%, whichever source gave it.
func (q Quote) check() error {
	switch {
	case q.Err != nil:
		return q.Err
	case !(q.Price > 0 && q.ChangePct > -100), math.IsInf(q.Price+q.ChangePct, 0):
		return fmt.Errorf("impossible price %v (%v%%)", q.Price, q.ChangePct)
	}
	return nil
}
