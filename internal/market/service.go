package market

import (
	"cmp"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

const (
	defaultTimeout = 3 * time.Second
	// freshFor is how long anything that may still change is cached.
	freshFor = 30 * time.Second

	maxCachedQuotes    = 10_000
	maxCachedHistories = 512
	maxCachedSearches  = 1024
	maxCachedNews      = 1024
)

// Options configures a Service. Every field may be left out.
type Options struct {
	Sources     []Source // tried in order
	NewsSources []NewsSource
	DB          *model.DB   // keeps the feeds' bars and names; default: nothing is kept
	Calendar    *Calendar   // default: the built-in one
	Business    clock.Clock // decides the session; default: Wall
	Wall        clock.Clock // ages the caches; default: the system clock
	Logger      *slog.Logger
	Timeout     time.Duration // for one attempt on one source; default: 3 s
}

// Service answers questions about the market from its sources. It is safe for
// concurrent use.
type Service struct {
	sources     []Source
	newsSources []NewsSource
	nicknames   Nicknames
	db          *model.DB
	calendar    *Calendar
	business    clock.Clock
	wall        clock.Clock
	log         *slog.Logger
	timeout     time.Duration

	quotes        *cache[quoteKey, Quote]
	histories     *cache[historyKey, historyResult]
	splits        *cache[historyKey, splitHistory]
	news          *cache[string, []Headline]
	announcements *cache[Symbol, announcements]
	probes        *cache[probeKey, error]
	searches      *cache[string, searchResult]
	successors    *cache[Symbol, successor]
	totals        *cache[partKey, Totals]
	sectors       *cache[partKey, *Sectors]
	storedNames   *lru.Cache[Symbol, string]
	healthRecords healthRecords
	observed      observations

	calendarWarnings *rate.Limiter
}

// NewService returns a Service, and warns if its calendar is about to end.
func NewService(opts Options) *Service {
	wall := cmp.Or[clock.Clock](opts.Wall, clock.Wall{})
	s := &Service{
		sources:     opts.Sources,
		newsSources: opts.NewsSources,
		db:          opts.DB,
		searches:    newCache(maxCachedSearches, wall, searchResultTTL),
		calendar:    opts.Calendar,
		business:    cmp.Or(opts.Business, wall),
		wall:        wall,
		log:         cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		timeout:     cmp.Or(opts.Timeout, defaultTimeout),
		quotes:      newCache(maxCachedQuotes, wall, quoteTTL),
		news:        newCache(maxCachedNews, wall, func(string, []Headline) time.Duration { return newsTTL }),
		announcements: newCache(maxCachedAnnouncements, wall,
			func(_ Symbol, a announcements) time.Duration { return a.ttl() }),
		probes: newCache(1, wall, func(probeKey, error) time.Duration { return freshFor }),

		calendarWarnings: rate.NewLimiter(rate.Every(calendarWarnInterval), 1),
	}
	s.quotes.mergeUpTo = QuotesPerRequest
	s.histories = newCache(maxCachedHistories, wall, s.historyTTL)
	s.splits = newCache(maxCachedQuotes, wall, s.splitHistoryTTL)
	s.successors = newCache(maxCachedSearches, wall, successorCacheTTL)
	s.totals = newCache(maxCachedReviews, wall, partTTL[Totals])
	s.sectors = newCache(maxCachedReviews, wall, partTTL[*Sectors])
	s.storedNames, _ = lru.New[Symbol, string](maxCachedQuotes) // fails only for a size below 1
	if s.calendar == nil {
		s.calendar, _ = NewCalendar(nil, "") // only additions can be invalid
	}
	s.warnOfCalendarEnd(DateOf(s.business.Now()))
	return s
}

// Now returns the business clock's time in Shanghai.
func (s *Service) Now() time.Time { return s.business.Now().In(clock.Shanghai) }

// NextOpen returns the first market open later than after. Past the calendar's
// end it presumes that weekdays trade.
func (s *Service) NextOpen(after time.Time) time.Time { return s.calendar.NextOpen(after) }
