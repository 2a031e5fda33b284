package doctor

import (
	"context"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
)

const (
	// newsSample is how many instruments a source is asked about. More might bring a ban.
	newsSample = 3
	// quietDays is how many trading days a working source may go without a headline.
	quietDays = 5
)

func (m Market) newsChecks() (checks []Check) {
	for _, source := range m.Options.NewsSources {
		run := func(ctx context.Context) Finding { return m.checkNews(ctx, source) }
		checks = append(checks, Check{Name: "news " + source.Name(), Run: run})
	}
	if checks == nil {
		return []Check{Known("news", Skipped.Found(fault.Say("doctor.market_news_sources",
			"market.news_sources is empty")))}
	}
	return checks
}

func (m Market) checkNews(ctx context.Context, source market.NewsSource) Finding {
	mendQuiet := fault.Say("doctor.views_written_without",
		"Views are written without news meanwhile. Choose a source that covers strategy.watchlist.")
	// Headlines are matched by name, which comes with a quote.
	quotes, err := market.NewService(m.Options).Quotes(ctx, m.Watchlist[:min(len(m.Watchlist), newsSample)])
	var newest time.Time
	for i := 0; err == nil && i < len(quotes); i++ {
		var headlines []market.Headline
		headlines, err = source.News(ctx, quotes[i].Symbol, quotes[i].Name)
		for _, headline := range headlines {
			if headline.Time.After(newest) {
				newest = headline.Time
			}
		}
	}
	switch day := market.DateOf(newest); {
	case err != nil:
		return Fail.Because(err).
			MendBy(fault.Say("doctor.mend_news_hosts",
				"See that this machine can reach it (market.hosts, market.rss_feeds), or take %s out of market.news_sources.", source.Name()))
	case newest.IsZero():
		return Warn.Found(fault.Say("doctor.answers_with_no",
			"it answers, with no headline on the watchlist's first instruments")).MendBy(mendQuiet)
	case day < m.tradingDaysAgo(quietDays):
		return Warn.Found(fault.Say("doctor.newest_headline_over",
			"its newest headline is of %s, over %d trading days ago", day, quietDays)).MendBy(mendQuiet)
	default:
		return OK.Found(fault.Say("doctor.newest_headline", "its newest headline is of %s", day))
	}
}

func (m Market) tradingDaysAgo(n int) market.Date {
	day := market.DateOf(m.Options.Business.Now())
	for n > 0 {
		if day = day.AddDays(-1); m.Options.Calendar.IsTradingDay(day) {
			n--
		}
	}
	return day
}
