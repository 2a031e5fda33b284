package market

import (
	"cmp"
	"context"
	"errors"

	"wxadvisor/internal/platform/fault"
)

// ReviewProbe is what is wrong with each part of the market review that one source offers. A sound part is nil.
type ReviewProbe struct {
	// IsCleared means that nothing was asked, as feeds have no figures just before the open.
	IsCleared                bool
	Indices, Totals, Sectors error
}

var errEmpty error = fault.Say("empty_feed_answer", "the answer is empty")

// ProbeReview asks a source for its part of the day's review, and judges it as a review would. It stores nothing.
func (s *Service) ProbeReview(ctx context.Context, source Source) (probe ReviewProbe) {
	at := s.sessionOrPresumed(ctx)
	day := at.LastClose
	if at.Open {
		day = at.Today
	} else if !s.feedsShow(at, day) {
		return ReviewProbe{IsCleared: true}
	}
	quotes, err := tryTwice(ctx, s.timeout, func(ctx context.Context) (map[Symbol]Quote, error) {
		return source.Quotes(ctx, at, reviewIndices)
	})
	if first := quotes[reviewIndices[0]]; err != nil || first.Price <= 0 {
		probe.Indices = cmp.Or(err, first.Err, errEmpty)
	}
	if source, ok := source.(TotalsSource); ok {
		totals, err := tryTwice(ctx, s.timeout, func(ctx context.Context) (Totals, error) { return source.Totals(ctx, at, day) })
		if probe.Totals = err; err == nil {
			probe.Totals = totals.check()
		}
	}
	if source, ok := source.(SectorSource); ok {
		sectors, err := tryTwice(ctx, s.timeout, func(ctx context.Context) (Sectors, error) { return source.Sectors(ctx, at, day) })
		probe.Sectors = cmp.Or(err, sectors.check())
	}
	return probe
}

// check accepts totals without a breadth, which some feeds never have.
func (t Totals) check() error {
	switch {
	case t.Turnover == nil:
		return errEmpty
	case t.Breadth == nil:
		return t.Turnover.check()
	}
	return cmp.Or(t.Turnover.check(), t.Breadth.check())
}

// ProbeLists asks a feed for the first page of each list that it has, up to the first that fails. It stores nothing.
func (s *Service) ProbeLists(ctx context.Context, lister Lister) (failed List, _ error) {
	for _, list := range allLists {
		listed, err := tryTwice(ctx, s.timeout, func(ctx context.Context) ([]Instrument, error) {
			return lister.ListPage(ctx, list, 1)
		})
		if len(listed) == 0 && !errors.Is(err, errors.ErrUnsupported) {
			return list, cmp.Or(err, errEmpty)
		}
	}
	return "", nil
}
