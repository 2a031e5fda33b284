package strategy

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
)

// shownHeadlines is how many headlines a Snapshot has at most.
const shownHeadlines = 2

// Snapshot is what anyone may be told of an instrument.
type Snapshot struct {
	Code  market.Symbol
	Name  string
	State market.State
	// Price is zero without a quote, and ChangePct nil if the day has no change.
	Price     float64
	ChangePct *float64
	Time      time.Time
	Simulated bool
	// News has only headlines that may be quoted, the newest first.
	News []Headline
}

// Snapshots returns each instrument's latest quote and headlines, from our tools. What a tool
// cannot give is left out, and so is news that takes over newsWait. The error is that of ctx.
func (s *Service) Snapshots(
	ctx context.Context, instruments []market.Instrument, newsWait time.Duration,
) ([]Snapshot, error) {
	symbols := collect.Map(instruments, func(in market.Instrument) market.Symbol { return in.Symbol })
	news := make([][]article, len(symbols))
	extras, cancel := context.WithTimeout(ctx, newsWait)
	defer cancel()
	var fetching sync.WaitGroup
	fetching.Go(func() {
		inParallel(len(symbols), func(i int) { news[i], _ = getNews(extras, s.tools, symbols[i], 2*maxHeadlines) })
	})
	quotes, err := getQuotes(ctx, s.tools, symbols)
	if fetching.Wait(); err != nil && ctx.Err() == nil {
		s.log.WarnContext(ctx, "no quotes", "error", err)
	}
	session, _ := s.sessions.Session(ctx) // without a day, no headline counts as recent

	snapshots := make([]Snapshot, len(instruments))
	for i, in := range instruments {
		q := quotes[in.Symbol]
		if q.Simulated && !s.simulated {
			q = quote{}
		}
		quotable := slices.DeleteFunc(headlines(news[i], session.Today), func(h Headline) bool {
			return !compliance.IsQuotableNews(h.Title, h.Source)
		})
		snapshots[i] = Snapshot{
			Code: in.Symbol, Name: oneLine(cmp.Or(in.Name, q.Name), maxNameLength), State: market.State(q.State),
			Price: q.Price, ChangePct: q.ChangePct, Time: q.Time.parse(), Simulated: q.Simulated,
			News: quotable[:min(len(quotable), shownHeadlines)],
		}
	}
	return snapshots, ctx.Err()
}
