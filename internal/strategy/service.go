package strategy

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/market"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/model"
)

// MaxCodes is the most instruments that a request or the watchlist may name.
// As many holdings again may join them, and as many that the follower watches.
const MaxCodes = 50

const (
	// warmHoldingsWait is how long BuildIfReady allows for looking up holdings.
	warmHoldingsWait = 250 * time.Millisecond
	// warmExtrasWait is enough for what the market has cached. A fetch that is
	// given up on still fills that cache for the next request.
	warmExtrasWait = 40 * time.Millisecond
)

// Tools calls an MCP tool and decodes its JSON result. A result with ok:false is an error.
type Tools interface {
	Call(ctx context.Context, tool string, args, result any) error
}

// Sessions tells where the market stands on the business clock.
type Sessions interface {
	Session(ctx context.Context) (market.Session, error)
}

// Options configures a Service. DB, Tools and Sessions are required.
type Options struct {
	DB       *model.DB
	Tools    Tools
	Sessions Sessions
	// Engine defaults to the rules engine.
	Engine    Engine
	Watchlist []market.Symbol
	// Summariser, if set, writes the summary for a single follower who has holdings.
	Summariser *Summariser
	// CallsAtOnce is the budget.Limits.AtOnce of the engine and the Summariser, and has its default.
	CallsAtOnce int
	// Review keeps back views that no adviser has approved, and switches the Summariser off.
	Review bool
	// Simulated declares that prices are made up. Such views are kept apart from
	// real ones, and without it simulated prices from a tool count as no data.
	Simulated bool
	// Wall times leases and remembered failures. It defaults to the system clock.
	Wall    clock.Clock
	Logger  *slog.Logger
	Metrics *metrics.Set
}

// Service builds strategies. It is safe for concurrent use, and any number of
// them may share a database.
type Service struct {
	store      viewStore
	tools      Tools
	sessions   Sessions
	engine     Engine
	summariser *Summariser
	watchlist  []market.Symbol
	simulated  bool
	review     bool
	log        *slog.Logger
	metrics    *metrics.Set

	// common holds the last *Strategy of CommonIfReady for each RequestType.
	common        sync.Map
	marketReviews marketReviews

	inProgress inProgress
	// turns bounds the batches that bulk work has claimed. About half are with the model while the rest gather evidence.
	turns *semaphore.Weighted
	// summaryCalls keeps summaries to half of the model's slots, so that they never queue ahead of everyone's views.
	summaryCalls *urgency.Slots
}

// New returns a Service. It starts nothing: all work runs within a call to Build.
func New(opts Options) *Service {
	if opts.Engine == nil {
		opts.Engine = NewRulesEngine()
	}
	if opts.Wall == nil {
		opts.Wall = clock.Wall{}
	}
	if opts.Review {
		opts.Summariser = nil
	}
	atOnce := cmp.Or(opts.CallsAtOnce, budget.DefaultLimits().AtOnce)
	return &Service{
		review:        opts.Review,
		store:         viewStore{db: opts.DB, wall: opts.Wall, simulated: opts.Simulated},
		tools:         opts.Tools,
		sessions:      opts.Sessions,
		engine:        opts.Engine,
		summariser:    opts.Summariser,
		watchlist:     opts.Watchlist,
		simulated:     opts.Simulated,
		log:           cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		metrics:       opts.Metrics,
		marketReviews: marketReviews{fetching: semaphore.NewWeighted(1)},
		turns:         semaphore.NewWeighted(int64(atOnce)),
		summaryCalls:  urgency.NewSlots((atOnce + 1) / 2),
	}
}

// IsSimulated reports whether the service works on made-up prices.
func (s *Service) IsSimulated() bool { return s.simulated }

// Build returns the strategy for req. It writes the views that are missing, or
// waits for whoever is writing them. An instrument that lacks data or a usable
// answer is omitted, and with none left the strategy is a plain notice. Errors
// come only from an invalid request, the calendar, the database and ctx.
func (s *Service) Build(ctx context.Context, req Request) (Strategy, error) {
	req.OnePerson = true
	built, err := s.BuildEach(ctx, req, []string{req.UserID})
	if err != nil {
		return Strategy{}, err
	}
	return *built[0], nil
}

// BuildEach is Build for each of userIDs in place of req.UserID. The missing
// views of them all are written together, and those with nothing of their own to
// take into account share one Strategy. A person costs one tool call,
// get_positions: only a OnePerson request gets risk figures and a personal summary.
func (s *Service) BuildEach(ctx context.Context, req Request, userIDs []string) ([]*Strategy, error) {
	common, err := s.scopeOf(ctx, req)
	if err != nil {
		return nil, err
	}
	awaitMarketReview, stop := s.beginMarketReview(ctx, common)
	defer stop()
	books := make([]book, len(userIDs))
	if req.IncludePosition {
		inParallel(len(userIDs), func(i int) { books[i] = s.bookOf(ctx, req, userIDs[i]) })
		s.quoteHoldings(ctx, extrasWait, books, book.overflow)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	scopes := make([]scope, len(books))
	all := scope{symbols: slices.Clip(common.symbols)}
	for i, b := range books {
		scopes[i] = common.with(b)
		all.add(scopes[i].symbols[len(common.symbols):])
	}
	known, err := s.obtain(ctx, common.slot, all.symbols)
	if err != nil {
		return nil, fmt.Errorf("views of %s: %w", common.slot, err)
	}
	s.priceHoldings(ctx, extrasWait, books, known)
	if known, err = s.approved(ctx, common.slot, known, req); err != nil {
		return nil, err
	}

	if common.marketReview, err = awaitMarketReview(); err != nil {
		return nil, err
	}
	built := slices.Repeat([]*Strategy{new(compose(common, known))}, len(userIDs))
	for i, sc := range scopes {
		if !sc.personal && sc.holdingNote == "" {
			continue
		}
		sc.marketReview = common.marketReview
		solo := req.OnePerson && len(userIDs) == 1
		if sc.exposure = books[i].exposure(); solo {
			sc.exposure.risk = s.riskOf(ctx, extrasWait, sc)
		}
		if built[i] = new(compose(sc, known)); solo {
			s.personalise(ctx, built[i], sc, known)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return built, nil
}

// BuildIfReady returns what Build would, provided that every view is written or
// has just failed and that no model is to write a personal summary. It calls no
// engine, and outside review mode makes one or two SQL reads and no write. It gives get_positions
// 250 ms, and goes without quotes or risk figures that take over 40 ms.
// It has the market review only if that is stored, and until then makes one more read.
func (s *Service) BuildIfReady(ctx context.Context, req Request) (Strategy, bool, error) {
	sc, err := s.scopeOf(ctx, req)
	if err != nil {
		return Strategy{}, false, err
	}
	books := make([]book, 1)
	if req.IncludePosition {
		brief, cancel := context.WithTimeout(ctx, warmHoldingsWait)
		defer cancel()
		books[0] = s.bookOf(brief, req, req.UserID)
		if books[0].unreadable && brief.Err() != nil || s.summariser != nil && len(books[0].holdings) > 0 {
			return Strategy{}, false, ctx.Err()
		}
		s.quoteHoldings(ctx, warmExtrasWait, books, book.overflow)
		sc = sc.with(books[0])
	}
	state, err := s.store.look(ctx, sc.slot, sc.symbols)
	if err != nil {
		return Strategy{}, false, fmt.Errorf("views of %s: %w", sc.slot, err)
	}
	if len(state.known.missing(sc.symbols)) > 0 {
		return Strategy{}, false, nil
	}
	s.priceHoldings(ctx, warmExtrasWait, books, state.known)
	sc.exposure = books[0].exposure()
	sc.exposure.risk = s.riskOf(ctx, warmExtrasWait, sc)
	known, err := s.approved(ctx, sc.slot, state.known, req)
	if err != nil {
		return Strategy{}, false, err
	}
	if sc.marketReview, err = s.readyMarketReview(ctx, sc); err != nil {
		return Strategy{}, false, err
	}
	return compose(sc, known), true, nil
}
