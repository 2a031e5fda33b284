package market

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"
)

const (
	maxCachedReviews = 2 * ReviewDays
	// maxStocks and maxTurnover, in yuan, are many times any real day's.
	maxStocks   = 100_000
	maxTurnover = 1e14
	// simulatedSource makes up its figures.
	simulatedSource = "simulated"
)

// sectorName admits no markup, link or line break, since followers read the name as the feed gave it.
var sectorName = regexp.MustCompile(`^[\p{L}\p{N}、（）()&-]{1,12}$`)

// partKey names the review that a part is for.
type partKey struct {
	day               Date
	closed, simulated bool
	feedsShow         bool // the feeds' latest figures can be of the day
}

// partTTL also holds for a part that is missing, so that a failing host is not asked with every question.
func partTTL[V any](partKey, V) time.Duration { return freshFor }

type partRequest struct {
	partKey
	at        Session
	indexTime time.Time
}

// suits keeps made-up figures and real ones out of each other's reviews.
func (p partRequest) suits(source Source) bool {
	return p.simulated == (source.Name() == simulatedSource) && (p.feedsShow || !isFeed(source))
}

// loadTotals takes each of the totals from the first source that has it.
func (s *Service) loadTotals(ctx context.Context, p partRequest) (found Totals) {
	for _, source := range s.sources {
		totals, ok := source.(TotalsSource)
		if !ok || !p.suits(source) || found.Turnover != nil && found.Breadth != nil {
			continue
		}
		given, err := callSource(ctx, s, source, func(ctx context.Context) (Totals, error) {
			return totals.Totals(ctx, p.at, p.day)
		})
		if err != nil {
			continue
		}
		if t := given.Turnover; found.Turnover == nil && t != nil && s.admit(ctx, p, source, &t.Time, t.check()) {
			t.Source, t.Yuan, found.Turnover = source.Name(), math.Round(t.Yuan), t
		}
		if b := given.Breadth; found.Breadth == nil && b != nil && s.admit(ctx, p, source, &b.Time, b.check()) {
			b.Source, found.Breadth = source.Name(), b
		}
	}
	return found
}

// loadSectors takes both ends from one source, because each divides the market in its own way.
func (s *Service) loadSectors(ctx context.Context, p partRequest) *Sectors {
	for _, source := range s.sources {
		ranking, ok := source.(SectorSource)
		if !ok || !p.suits(source) {
			continue
		}
		given, err := callSource(ctx, s, source, func(ctx context.Context) (Sectors, error) {
			return ranking.Sectors(ctx, p.at, p.day)
		})
		if err != nil || !s.admit(ctx, p, source, &given.Time, given.check()) {
			continue
		}
		for _, end := range [][]Sector{given.Best, given.Worst} {
			for i := range end {
				end[i].ChangePct = hundredths(end[i].ChangePct)
			}
		}
		given.Source = source.Name()
		return &given
	}
	return nil
}

// admit reports whether a part has no flaw and is of the same moment as the indices. It dates a part that has no time.
func (s *Service) admit(ctx context.Context, p partRequest, source Source, at *time.Time, flaw error) bool {
	if flaw == nil && at.IsZero() {
		*at = s.latestTrade(ctx, p.at, source)
	}
	*at = at.Truncate(time.Second)
	if flaw == nil && (!areConcurrent(*at, p.indexTime) || p.closed && at.Before(p.day.CloseTime())) {
		flaw = fmt.Errorf("its time is %s, and the indices' is %s",
			at.Format(time.DateTime), p.indexTime.Format(time.DateTime))
	}
	if flaw != nil {
		s.log.Warn("a part of the market review is left out", "source", source.Name(), "error", flaw)
	}
	return flaw == nil
}

// latestTrade is the time of the source's own figure for the first index, or zero if it shows no trade.
func (s *Service) latestTrade(ctx context.Context, at Session, source Source) time.Time {
	quotes, _ := s.sourceQuotes(ctx, source, at, reviewIndices[:1]) // a failure is logged
	if q := quotes[reviewIndices[0]]; q.Traded() {
		return q.Time
	}
	return time.Time{}
}

func (t Turnover) check() error {
	if !(t.Yuan > 0 && t.Yuan < maxTurnover) {
		return fmt.Errorf("a turnover of %v yuan is impossible", t.Yuan)
	}
	return nil
}

// check also refuses counts that were cleared for a new day.
func (b Breadth) check() error {
	if min(b.Up, b.Down, b.Flat) < 0 || max(b.Up, b.Down, b.Flat) > maxStocks || b.Up+b.Down == 0 {
		return fmt.Errorf("%d stocks up, %d down and %d flat are no day's count", b.Up, b.Down, b.Flat)
	}
	return nil
}

// check also refuses a ranking that was cleared for a new day.
func (s Sectors) check() error {
	if len(s.Best) == 0 || len(s.Worst) == 0 || s.Best[0].ChangePct <= s.Worst[0].ChangePct {
		return errors.New("no sector did better than another")
	}
	for _, sector := range slices.Concat(s.Best, s.Worst) {
		if !sectorName.MatchString(sector.Name) || !(math.Abs(sector.ChangePct) < 100) {
			return fmt.Errorf("%.20q at %v%% is not a sector's figure", sector.Name, sector.ChangePct)
		}
	}
	return nil
}
