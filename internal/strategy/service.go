package strategy

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"wxadvisor/internal/clock"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// MaxCodes is the most instruments that a request or the watchlist may name.
// As many holdings again may join them.
const MaxCodes = 50

const (
	// maxEngineCalls bounds the calls in flight over all of a Service's requests.
	maxEngineCalls = 4
	// warmHoldingsWait is how long BuildIfReady allows for looking up holdings.
	warmHoldingsWait = 250 * time.Millisecond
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
	// Simulated declares that prices are made up. Such views are kept apart from
	// real ones, and without it simulated prices from a tool count as no data.
	Simulated bool
	// Wall times leases and remembered failures. It defaults to the system clock.
	Wall   clock.Clock
	Logger *slog.Logger
}

// Service builds strategies. It is safe for concurrent use, and any number of
// them may share a database.
type Service struct {
	store     viewStore
	tools     Tools
	sessions  Sessions
	engine    Engine
	watchlist []market.Symbol
	simulated bool
	log       *slog.Logger

	flights     flights
	engineCalls *semaphore.Weighted
}

// New returns a Service. It starts nothing: all work runs within a call to Build.
func New(opts Options) *Service {
	if opts.Engine == nil {
		opts.Engine = NewRulesEngine()
	}
	if opts.Wall == nil {
		opts.Wall = clock.Wall{}
	}
	return &Service{
		store:       viewStore{db: opts.DB, wall: opts.Wall, simulated: opts.Simulated},
		tools:       opts.Tools,
		sessions:    opts.Sessions,
		engine:      opts.Engine,
		watchlist:   opts.Watchlist,
		simulated:   opts.Simulated,
		log:         cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		engineCalls: semaphore.NewWeighted(maxEngineCalls),
	}
}

// Build returns the strategy for req. It writes the views that are missing, or
// waits for whoever is writing them. An instrument that lacks data or a usable
// answer is omitted, and with none left the strategy is a plain notice. Errors
// come only from an invalid request, the calendar, the database and ctx.
func (s *Service) Build(ctx context.Context, req Request) (Strategy, error) {
	built, err := s.BuildEach(ctx, req, []string{req.UserID})
	if err != nil {
		return Strategy{}, err
	}
	return *built[0], nil
}

// BuildEach is Build for each of userIDs in place of req.UserID. The missing
// views of them all are written together, and those with no holdings to take
// into account share one Strategy.
func (s *Service) BuildEach(ctx context.Context, req Request, userIDs []string) ([]*Strategy, error) {
	common, err := s.scopeOf(ctx, req)
	if err != nil {
		return nil, err
	}
	scopes := make([]scope, len(userIDs))
	if req.IncludePosition {
		inParallel(len(userIDs), func(i int) {
			scopes[i] = common
			scopes[i].symbols = slices.Clip(common.symbols)
			_ = s.addHoldings(ctx, &scopes[i], userIDs[i]) // fails only when ctx ends
		})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	all := scope{symbols: slices.Clip(common.symbols)}
	for _, sc := range scopes {
		all.add(sc.held)
	}
	known, err := s.obtain(ctx, common.slot, all.symbols)
	if err != nil {
		return nil, fmt.Errorf("views of %s: %w", common.slot, err)
	}
	built := slices.Repeat([]*Strategy{new(compose(common, known))}, len(userIDs))
	for i, sc := range scopes {
		if len(sc.held) > 0 || sc.holdingNote != "" {
			built[i] = new(compose(sc, known))
		}
	}
	return built, nil
}

// BuildIfReady returns what Build would, provided that every view is written or
// has just failed. It makes one or two SQL reads and no write, and calls no
// engine and no tool but get_positions, which it gives 250 ms.
func (s *Service) BuildIfReady(ctx context.Context, req Request) (Strategy, bool, error) {
	scope, err := s.scopeOf(ctx, req)
	if err != nil {
		return Strategy{}, false, err
	}
	brief, cancel := context.WithTimeout(ctx, warmHoldingsWait)
	defer cancel()
	if req.IncludePosition && s.addHoldings(brief, &scope, req.UserID) != nil {
		return Strategy{}, false, ctx.Err()
	}
	state, err := s.store.look(ctx, scope.slot, scope.symbols)
	if err != nil {
		return Strategy{}, false, fmt.Errorf("views of %s: %w", scope.slot, err)
	}
	if len(state.known.missing(scope.symbols)) > 0 {
		return Strategy{}, false, nil
	}
	return compose(scope, state.known), true, nil
}

// scope is what one strategy covers.
type scope struct {
	requestType RequestType
	slot        Slot
	symbols     []market.Symbol // distinct, in the order shown
	held        []market.Symbol
	holdingNote string // tells the follower of holdings that were left out
}

func (sc *scope) add(symbols []market.Symbol) {
	for _, symbol := range symbols {
		if !slices.Contains(sc.symbols, symbol) {
			sc.symbols = append(sc.symbols, symbol)
		}
	}
}

func (s *Service) scopeOf(ctx context.Context, req Request) (scope, error) {
	requestType, err := ParseRequestType(string(req.Type))
	if err != nil {
		return scope{}, err
	}
	codes := req.Codes
	if len(codes) == 0 {
		codes = s.watchlist
	}
	if len(codes) > MaxCodes {
		return scope{}, fmt.Errorf("a strategy covers at most %d named instruments, not %d", MaxCodes, len(codes))
	}
	sc := scope{requestType: requestType, slot: req.Slot}
	for _, code := range codes {
		symbol, err := market.ParseSymbol(string(code))
		if err != nil {
			return scope{}, err
		}
		sc.add([]market.Symbol{symbol})
	}
	if sc.slot == "" {
		if sc.slot, err = s.CurrentSlot(ctx, requestType); err != nil {
			return scope{}, err
		}
	}
	if sc.slot.start().IsZero() {
		return scope{}, fmt.Errorf("slot %.40q is not like 2026-06-30 or 2026-06-30T10:30", sc.slot)
	}
	return sc, nil
}

// addHoldings widens sc by the follower's positions. It fails only when ctx ends.
func (s *Service) addHoldings(ctx context.Context, sc *scope, userID string) error {
	if userID == "" {
		return nil
	}
	positions, err := getPositions(ctx, s.tools, userID)
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.log.WarnContext(ctx, "strategy goes without holdings", "error", err)
		sc.holdingNote = "暂时无法读取您的持仓，本次内容未结合持仓。"
		return nil
	}
	complete := true
	for _, position := range positions {
		if position.isClosed() {
			continue
		}
		if symbol, err := market.ParseSymbol(position.Code); err == nil {
			sc.held = append(sc.held, symbol)
		} else {
			complete = false
		}
	}
	slices.Sort(sc.held)
	if sc.held = slices.Compact(sc.held); len(sc.held) > MaxCodes {
		sc.held, complete = sc.held[:MaxCodes], false
	}
	if !complete {
		sc.holdingNote = "您有部分持仓未纳入本次分析。"
	}
	sc.add(sc.held)
	return nil
}
