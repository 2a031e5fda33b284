package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
)

const (
	// pricesTimeout allows for a full watchlist at the pace that feeds are asked.
	pricesTimeout = time.Minute
	// filesTimeout allows for a folder that holds the whole market.
	filesTimeout = 10 * time.Minute
	// barsForView is the fewest daily bars on which a view is written.
	barsForView = 21
	// quoteLag is how far a quote may trail an open market.
	quoteLag = 15 * time.Minute
)

// Market is where an installation gets its prices and news.
type Market struct {
	// Options has no DB, so that stored bars cannot stand in for a feed.
	Options   market.Options
	Watchlist []market.Symbol
	// Exchange is nil if the installation asks none for the calendar.
	Exchange market.CalendarSource
}

// Checks covers the calendar, each source alone, and the sources together. They must be run together, once.
func (m Market) Checks() []Check {
	checks := []Check{{Name: "calendar", Timeout: pricesTimeout, Run: m.checkCalendar}}
	// A feed is asked for its lists last, since their failures would pause a host that also has prices.
	var priced sync.WaitGroup
	priced.Add(len(m.Options.Sources) + 1)
	for _, source := range m.Options.Sources {
		checks = append(checks, Check{
			Name: "market " + source.Name(), Timeout: pricesTimeout,
			Run: func(ctx context.Context) Finding { defer priced.Done(); return m.checkSource(ctx, source) },
		})
		if folder, ok := source.(market.Folder); ok {
			checks = append(checks, Check{
				Name: "market " + source.Name() + " files", Timeout: filesTimeout,
				Run: func(ctx context.Context) Finding { return checkFiles(ctx, folder) },
			})
		}
		checks = append(checks, m.listChecks(source, priced.Wait)...)
	}
	checks = append(checks, Check{
		Name: "watchlist", Timeout: pricesTimeout,
		Run: func(ctx context.Context) Finding { defer priced.Done(); return m.checkWatchlist(ctx) },
	})
	return append(checks, m.newsChecks()...)
}

// checkCalendar asks the exchange only if what is known runs out soon. It stores nothing.
func (m Market) checkCalendar(ctx context.Context) Finding {
	calendar, today := m.Options.Calendar, market.DateOf(m.Options.Business.Now())
	endsSoon := func() bool { return calendar.Through(today).DaysSince(today) <= market.CalendarNoticeDays }
	why := fault.Say("doctor.exchange_not_asked",
		"The exchange is not asked without a real account, or with simulated prices.")
	if m.Exchange != nil && endsSoon() {
		months, err := market.FetchMonths(ctx, m.Exchange, today)
		calendar.Adopt(months)
		why = fault.Say("doctor.exchange_published_no",
			"The exchange has published no more yet; `serve` fetches the next year when it does, in late December.")
		if err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n")
			why = fault.Say("doctor.mend_exchange_host",
				"See that this machine can reach the exchange (market.hosts.szse_calendar): %s.", first)
		}
	}
	mend := fault.Say("doctor.mend_calendar",
		"%s You can also list the holidays in market.calendar.closed, and set market.calendar.through.", why)
	switch through := calendar.Through(today); {
	case today > through:
		return Fail.Found(fault.Say("doctor.ended_on_each",
			"it ended on %s, so each day's pushes wait until a source shows trades", through)).
			MendBy(mend)
	case endsSoon():
		return Warn.Found(fault.Say("doctor.ends_on_days",
			"it ends on %s; days left: %d", through, through.DaysSince(today))).MendBy(mend)
	default:
		return OK.Found(fault.Say("doctor.holidays_known_through", "holidays are known through %s", through))
	}
}

func (m Market) checkSource(ctx context.Context, source market.Source) Finding {
	mend := fault.Say("doctor.mend_feed_hosts",
		"See that this machine can reach the feed (market.hosts), or take %s out of market.sources.", source.Name())
	if _, isFeed := source.(market.Feed); !isFeed {
		mend = fault.Say("doctor.give_market_csv",
			"Give market.csv_dir a sound file for each instrument, and bring them up to date after every close.")
	}
	s := m.findProblems(ctx, source)
	if len(s.broken) > 0 {
		return Fail.Found(joinFew(s.broken)).MendBy(mend)
	}
	switch faults := m.trySamples(ctx, source); {
	case len(faults) > 0:
		return Warn.Found(joinFew(faults)).MendBy(mend)
	case len(s.unknown) > 0:
		return Warn.Found(joinFew(s.unknown)).
			MendBy(fault.Say("doctor.check_codes_strategy",
				"Check the codes in strategy.watchlist. Another source must supply these."))
	case len(s.lagging) > 0:
		return Warn.Found(fault.Say("doctor.market_open_but", "the market is open, but %s", joinFew(s.lagging))).
			MendBy(fault.Say("doctor.intraday_strategies_need",
				"Intraday strategies need a live feed first in market.sources."))
	case len(s.short) == len(m.Watchlist):
		return OK.Found(fault.Say("doctor.quotes_fresh_does",
			"quotes are fresh; it does not supply these instruments' history"))
	}
	return OK.Found(fault.Say("doctor.quotes_daily_bars", "quotes and daily bars are fresh, through %s", s.lastClose))
}

func (m Market) checkWatchlist(ctx context.Context) Finding {
	s := m.findProblems(ctx, m.Options.Sources...)
	if lacking := slices.Concat(s.broken, s.unknown, s.short); len(lacking) > 0 {
		return Fail.Found(fault.Say("doctor.no_view_can", "no view can be written: %s", joinFew(lacking))).
			MendBy(fault.Say("doctor.mend_sources_above",
				"Mend the sources above, add one to market.sources, or correct strategy.watchlist."))
	}
	if len(s.halted) > 0 {
		return Warn.Found(joinFew(s.halted)).
			MendBy(fault.Say("doctor.strategies_leave_these",
				"Strategies leave these out. Take them out of strategy.watchlist if that will last."))
	}
	return OK.Found(fault.Say("doctor.every_instrument_prices",
		"every instrument has the prices for a view of %s", s.lastClose))
}

// priceProblems groups the watchlist's instruments by what is wrong with their prices.
type priceProblems struct {
	lastClose market.Date
	// Each entry is a clause about one instrument.
	broken, unknown, halted, short, lagging []error
}

func (m Market) serviceOf(sources ...market.Source) *market.Service {
	options := m.Options
	options.Sources = sources
	return market.NewService(options)
}

// findProblems fetches the watchlist's quotes and bars from the sources.
func (m Market) findProblems(ctx context.Context, sources ...market.Source) priceProblems {
	prices := m.serviceOf(sources...)
	session, err := prices.Session(ctx)
	if err != nil {
		return priceProblems{broken: []error{err}}
	}
	quotes, err := prices.Quotes(ctx, m.Watchlist)
	if err != nil {
		return priceProblems{broken: []error{err}}
	}
	s := priceProblems{lastClose: session.LastClose}
	for _, q := range quotes {
		at := q.Time.In(clock.Shanghai).Format("2006-01-02 15:04")
		switch {
		case errors.Is(q.Err, market.ErrUnknownSymbol):
			s.unknown = append(s.unknown, fault.Say("doctor.not_known", "%s is not known", q.Symbol))
		case q.Err != nil:
			s.broken = append(s.broken, fault.Say("doctor.instrument_failed", "%s: %v", q.Symbol, q.Err))
		case q.State == market.StateStale:
			s.broken = append(s.broken, fault.Say("doctor.stale_price_last",
				"%s is stale: its price is of %s, and the last close was on %s", q.Symbol, at, session.LastClose))
		case q.State == market.StateSuspended:
			s.halted = append(s.halted, fault.Say("doctor.suspended", "%s is suspended", q.Symbol))
		case q.State == market.StateDelisted:
			s.halted = append(s.halted, fault.Say("doctor.delisted", "%s is delisted", q.Symbol))
		default:
			if q.Symbol.Kind() != market.KindFund && q.Traded() && isLagging(q.Time, session) {
				s.lagging = append(s.lagging, fault.Say("doctor.price", "the price of %s is of %s", q.Symbol, at))
			}
			s.addBars(ctx, prices, q)
		}
	}
	return s
}

func (s *priceProblems) addBars(ctx context.Context, prices *market.Service, q market.Quote) {
	history, err := prices.Bars(ctx, q.Symbol, barsForView)
	// A fund's net value comes late, so its bars need only reach the day of its quote.
	due := min(s.lastClose, market.DateOf(q.Time))
	switch n := len(history.Bars); {
	case err != nil && !errors.Is(err, market.ErrUnknownSymbol):
		s.broken = append(s.broken, fault.Say("doctor.bars", "bars of %s: %v", q.Symbol, err))
	case n > 0 && history.Bars[n-1].Date < due:
		last := history.Bars[n-1].Date
		s.broken = append(s.broken, fault.Say("doctor.stale_bars_end",
			"%s is stale: its bars end on %s, not %s", q.Symbol, last, due))
	case mismatch(q, history.Bars) != nil:
		s.broken = append(s.broken, mismatch(q, history.Bars))
	case n < barsForView:
		s.short = append(s.short, fault.Say("doctor.daily_bars_needed",
			"%s has %d daily bars of the %d needed", q.Symbol, n, barsForView))
	}
}

// isLagging reports whether a price of that time is too old for an open market. Lunch does not count.
func isLagging(priced time.Time, session market.Session) bool {
	due := session.Now.Add(-quoteLag)
	if lunch := session.Today.At(11, 30).Add(-quoteLag); due.After(lunch) && due.Before(session.Today.At(13, 0)) {
		due = lunch
	}
	return session.Open && due.After(session.Today.OpenTime()) && priced.Before(due)
}
