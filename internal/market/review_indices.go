package market

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// ReviewDays is how many calendar days before the last close ReviewOn reaches.
	ReviewDays = 30
	// partsWait is how long Review waits for anything but the indices. A slower part is cached for the next call.
	partsWait = 2 * time.Second
	// resetLead is how long before an open the feeds may clear the last day's figures.
	resetLead = 30 * time.Minute
	// maxLag is the most trading time by which the figures of one review may differ.
	maxLag = 10 * time.Minute
)

// ErrNoSuchClose means that a day has not closed, did not trade, or is more than ReviewDays back.
var ErrNoSuchClose = errors.New("not a recent, completed trading day")

// reviewIndices are in the order shown. The first trades whenever the market does.
var reviewIndices = []Symbol{"sh000001", "sz399001", "sz399006", "sh000688", "sh000300"}

// Review returns the market as it stands: the day in progress, or else the last close.
// Without any index the error wraps ErrUnavailable. The result's parts are shared and must not be changed.
func (s *Service) Review(ctx context.Context) (Review, error) {
	at := s.sessionOrPresumed(ctx)
	quotes, err := s.Quotes(ctx, reviewIndices)
	if err != nil {
		return Review{}, err
	}
	r := reviewOfIndices(quotes)
	if len(r.Indices) == 0 && !at.Open && !s.feedsShow(at, at.LastClose) { // cleared for the opening auction
		r = reviewOfIndices(s.indicesFromBars(ctx, at, at.LastClose))
	}
	brief, cancel := context.WithTimeout(ctx, partsWait)
	defer cancel()
	r, err = s.withParts(brief, at, r)
	if ctx.Err() != nil {
		return Review{}, ctx.Err()
	}
	return r, err
}

// ReviewOn is Review for the close of a day, and waits for every part. Feeds keep no history of the
// other parts, so once the next day is about to open they give only the indices.
func (s *Service) ReviewOn(ctx context.Context, day Date) (Review, error) {
	at := s.sessionOrPresumed(ctx)
	if day > at.LastClose || day < at.LastClose.AddDays(-ReviewDays) || !s.calendar.IsTradingDay(day) {
		return Review{}, ErrNoSuchClose
	}
	r, err := s.withParts(ctx, at, reviewOfIndices(s.closingIndices(ctx, at, day)))
	if ctx.Err() != nil {
		return Review{}, ctx.Err()
	}
	return r, err
}

// feedsShow reports whether the feeds' latest figures can still be of day.
func (s *Service) feedsShow(at Session, day Date) bool {
	return at.Now.Before(s.NextOpen(day.CloseTime()).Add(-resetLead))
}

// closingIndices returns none while one index's close is a moment behind the others'.
func (s *Service) closingIndices(ctx context.Context, at Session, day Date) []Quote {
	if !s.feedsShow(at, day) {
		return s.indicesFromBars(ctx, at, day)
	}
	quotes, _ := s.Quotes(ctx, reviewIndices) // it fails only with ctx, which the caller checks
	isClosing := func(q Quote) bool { return q.State == StateStale && areConcurrent(q.Time, at.Now) }
	if at.Now.Before(day.CloseTime().Add(maxLag)) && slices.ContainsFunc(quotes, isClosing) {
		return nil
	}
	return slices.DeleteFunc(quotes, func(q Quote) bool { return !q.Time.Equal(day.CloseTime()) })
}

// indicesFromBars leaves an index's quote empty if it has no bar of the day, or none before it.
func (s *Service) indicesFromBars(ctx context.Context, at Session, day Date) []Quote {
	quotes := make([]Quote, len(reviewIndices))
	var fetches sync.WaitGroup
	for i, symbol := range reviewIndices {
		fetches.Go(func() {
			h, _ := s.Bars(ctx, symbol, at.LastClose.DaysSince(day)+2) // a source's failure is logged
			if n := slices.IndexFunc(h.Bars, func(b Bar) bool { return b.Date == day }); n > 0 {
				quotes[i] = Quote{
					Symbol: symbol, State: StateClosed, Price: h.Bars[n].Close, PrevClose: h.Bars[n-1].Close,
					ChangePct: 100 * h.Bars[n].Return, Time: day.CloseTime(), Source: h.Source, Simulated: h.Simulated,
				}
			}
		})
	}
	fetches.Wait()
	return quotes
}

// reviewOfIndices begins a review with those of the quotes that are as recent as the latest.
func reviewOfIndices(quotes []Quote) Review {
	quotes = slices.DeleteFunc(quotes, func(q Quote) bool { return !q.HasChange() || q.State == StateStale })
	if len(quotes) == 0 {
		return Review{}
	}
	latest := slices.MaxFunc(quotes, func(a, b Quote) int { return a.Time.Compare(b.Time) })
	r := Review{Date: DateOf(latest.Time), Closed: latest.State == StateClosed}
	for _, q := range quotes {
		if q.State == latest.State && areConcurrent(q.Time, latest.Time) {
			r.Simulated = r.Simulated || q.Simulated
			r.Indices = append(r.Indices, IndexLevel{
				Code: q.Symbol, Name: wellKnownNames[q.Symbol], Points: hundredths(q.Price),
				ChangePct: hundredths(q.ChangePct), Source: q.Source, Time: q.Time.Truncate(time.Second),
			})
		}
	}
	return r
}

// withParts adds the other parts that come before ctx ends.
func (s *Service) withParts(ctx context.Context, at Session, r Review) (Review, error) {
	if len(r.Indices) == 0 {
		return Review{}, fmt.Errorf("%w: no source has the day's indices", ErrUnavailable)
	}
	key, indexTime := partKey{r.Date, r.Closed, r.Simulated, s.feedsShow(at, r.Date)}, r.Time()
	var fetches sync.WaitGroup
	fetches.Go(func() {
		totals, _ := s.totals.get(ctx, key, func(ctx context.Context) Totals {
			return s.loadTotals(ctx, partRequest{key, at, indexTime})
		})
		r.Turnover, r.Breadth = totals.Turnover, totals.Breadth
	})
	fetches.Go(func() {
		r.Sectors, _ = s.sectors.get(ctx, key, func(ctx context.Context) *Sectors {
			return s.loadSectors(ctx, partRequest{key, at, indexTime})
		})
	})
	fetches.Wait()
	return r, nil
}

// areConcurrent reports whether two times are of one day and within maxLag of trading.
func areConcurrent(a, b time.Time) bool {
	return DateOf(a) == DateOf(b) && (TradingTime(a)-TradingTime(b)).Abs() <= maxLag
}

// TradingTime returns how much of its day's four trading hours has passed at t.
func TradingTime(t time.Time) time.Duration {
	const half = 2 * time.Hour
	day := DateOf(t)
	return min(max(t.Sub(day.OpenTime()), 0), half) + min(max(t.Sub(day.At(13, 0)), 0), half)
}

// hundredths never returns -0, which would print as a fall.
func hundredths(x float64) float64 {
	if rounded := math.Round(100*x) / 100; rounded != 0 {
		return rounded
	}
	return 0
}
