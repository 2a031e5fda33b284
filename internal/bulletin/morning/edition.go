package morning

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
)

const (
	// An edition is kept for editionLife or, if it lacks the review or every headline, for retryAfter.
	editionLife = 30 * time.Minute
	retryAfter  = time.Minute
	// feedWait bounds each wait for the feeds that a follower may be sharing.
	feedWait = 10 * time.Second

	maxHeadlines = 5
	// maxSearched is how many instruments' news the headlines are chosen from.
	maxSearched = 8
)

// marketIndices are those whose news is the market's.
var marketIndices = []market.Symbol{"sh000001", "sh000300"}

// edition is what all of a morning's notes have in common.
type edition struct {
	today, lastClose market.Date
	expires          time.Time
	common           bulletin.Bulletin
	// isEmpty is set if it has neither the review nor a headline.
	isEmpty bool
	// announced holds the announcement of each market.Symbol that has been read whole.
	announced sync.Map
}

// since is the time from which news is told. It is midnight because funds give their announcements only a date.
func (e *edition) since() time.Time { return e.lastClose.At(0, 0) }

// edition returns the current edition, and writes it if there is none.
func (w *Writer) edition(ctx context.Context) (*edition, error) {
	session, err := w.Market.Session(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.writing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer w.writing.Release(1)
	if e := w.latest; e != nil && e.today == session.Today && e.lastClose == session.LastClose &&
		w.Wall.Now().Before(e.expires) {
		return e, nil
	}
	e, err := w.write(ctx, session)
	if err == nil {
		w.latest = e
	}
	return e, err
}

func (w *Writer) write(ctx context.Context, session market.Session) (*edition, error) {
	e := &edition{today: session.Today, lastClose: session.LastClose, expires: w.Wall.Now().Add(editionLife)}
	brief, cancel := context.WithTimeout(ctx, feedWait)
	defer cancel()
	var headlines []string
	var searching sync.WaitGroup
	searching.Go(func() { headlines = w.headlines(brief, e.since()) })
	review, err := w.Review(brief, e.lastClose)
	searching.Wait()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	figures, err := w.Wording.Render("morning_market", review)
	if err != nil {
		return nil, err
	}
	if review == nil || len(headlines) == 0 {
		e.expires, e.isEmpty = w.Wall.Now().Add(retryAfter), review == nil && len(headlines) == 0
	}
	if len(headlines) == 0 {
		headlines = []string{"暂无要闻。"}
	}
	e.common = bulletin.Bulletin{
		Topic: follower.Morning, Title: follower.Morning.Title(), Summary: "今日要闻，请点击查看",
		Time: session.Now.Truncate(time.Minute),
		Sections: []bulletin.Section{
			{Heading: fmt.Sprintf("大盘综述 · %s 收盘", e.lastClose), Lines: []string{figures}},
			{Heading: "要闻", Lines: headlines},
		},
	}
	if review != nil {
		index := review.Indices[0]
		e.common.Simulated = review.Simulated
		e.common.Summary = fmt.Sprintf("%s%s%+.2f%%", e.lastClose.CloseTime().Format("1月2日"), index.Name, index.ChangePct)
	}
	return e, nil
}

// headlines returns the newest that may be quoted, on the market and the firm's watchlist.
func (w *Writer) headlines(ctx context.Context, since time.Time) []string {
	symbols := slices.Concat(marketIndices, w.Watchlist)
	found := make([][]market.Headline, min(len(symbols), maxSearched))
	var searching sync.WaitGroup
	for i := range found {
		searching.Go(func() { found[i], _ = w.Market.News(ctx, symbols[i], market.MaxNews) }) // it fails only with ctx
	}
	searching.Wait()
	all := slices.DeleteFunc(slices.Concat(found...), func(h market.Headline) bool {
		return h.Time.Before(since) || !isQuotable(h)
	})
	slices.SortStableFunc(all, func(a, b market.Headline) int { return b.Time.Compare(a.Time) })
	all = market.DistinctStories(all)
	return collect.Map(all[:min(len(all), maxHeadlines)], quote)
}

func isQuotable(h market.Headline) bool { return compliance.IsQuotableNews(h.Title, h.Source) }

// quote gives a headline with its publisher, if that is known, and its day.
func quote(h market.Headline) string {
	origin := h.Time.In(clock.Shanghai).Format("1月2日")
	if h.Source != "" {
		origin = h.Source + "，" + origin
	}
	return fmt.Sprintf("%s（%s）", h.Title, origin)
}
