package strategy_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/templates"
)

const (
	day market.Date = "2026-06-30"

	riser  market.Symbol = "sh510300"
	faller market.Symbol = "sh510500"
	other  market.Symbol = "sz159915"
)

var closing = strategy.Request{Type: strategy.Closing}

type object = map[string]any

// fakeMarket serves the tools' JSON and the session. Set its fields between requests.
type fakeMarket struct {
	session   market.Session
	bars      map[market.Symbol][]object
	quotes    map[market.Symbol]object
	news      []object
	positions []object
	watchlist []market.Symbol
	analysis  object
	risks     object
	review    *market.Review
	simulated bool
	broken    string // a tool that fails
	stuck     string // a tool that never answers

	mu    sync.Mutex
	calls map[string]int
}

func (m *fakeMarket) Session(context.Context) (market.Session, error) { return m.session, nil }

func (m *fakeMarket) Call(ctx context.Context, tool string, args, result any) error {
	m.mu.Lock()
	m.calls[tool]++
	m.mu.Unlock()
	switch tool {
	case m.broken:
		return errors.New("the source is down")
	case m.stuck:
		<-ctx.Done()
		return ctx.Err()
	}
	if tool == "get_market_review" {
		return convert(m.review, result)
	}
	var asked struct{ Code market.Symbol }
	if err := convert(args, &asked); err != nil {
		return err
	}
	return convert(map[string]object{
		"get_etf_quote":       {"quotes": m.quotes},
		"get_daily_bars":      {"name": "基金" + asked.Code.Code(), "source": "test", "simulated": m.simulated, "bars": m.bars[asked.Code]},
		"get_finance_news":    {"news": m.news},
		"get_positions":       {"positions": m.positions, "watchlist": m.watchlist},
		"analyze_portfolio":   m.analysis,
		"generate_risk_flags": m.risks,
	}[tool], result)
}

func (m *fakeMarket) openAt(now time.Time) {
	today := market.DateOf(now)
	m.session = market.Session{Now: now, Today: today, TradingDay: true, Open: true, LastClose: today.AddDays(-1)}
}

func convert(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}

// series returns n daily bars that end on last at a price of 4, and repeat the returns.
func series(last market.Date, n int, returns ...float64) []object {
	bars := make([]object, n)
	price := 4.0
	for back := range n {
		r := returns[back%len(returns)]
		bars[n-1-back] = object{"date": last.AddDays(-back), "close": price, "volume": 1000, "total_return": r}
		price /= 1 + r
	}
	return bars
}

// desk is a database, a market and a model on which services can be started.
type desk struct {
	t      testing.TB
	db     *model.DB
	market *fakeMarket
	model  *llmtest.Server
	wall   *clock.Shifted
	budget int
}

func newDesk(t testing.TB, db *model.DB) *desk {
	return &desk{t: t, db: db, model: llmtest.New(t), wall: clock.Frozen(day.At(16, 0)), market: &fakeMarket{
		session: market.Session{Now: day.At(16, 0), Today: day, TradingDay: true, LastClose: day},
		bars: map[market.Symbol][]object{
			riser:  series(day, 70, 0.011, -0.002),
			faller: series(day, 70, -0.008, 0.004),
			other:  series(day, 70, 0.005, -0.005),
		},
		calls: map[string]int{},
	}}
}

func (d *desk) client() *llm.Client {
	client, err := llm.New(llm.Options{BaseURL: d.model.URL, Model: "test-model"})
	require.NoError(d.t, err)
	return client
}

func (d *desk) options() strategy.Options {
	return strategy.Options{DB: d.db, Tools: d.market, Sessions: d.market, Wall: d.wall, Watchlist: []market.Symbol{riser, faller}}
}

func (d *desk) withRules() *strategy.Service { return strategy.New(d.options()) }

func (d *desk) withModel() *strategy.Service {
	files, err := templates.Open("")
	require.NoError(d.t, err)
	opts := d.options()
	opts.Engine, err = strategy.NewLLMEngine(d.client(), files, d.budget)
	require.NoError(d.t, err)
	return strategy.New(opts)
}

func (d *desk) build(s *strategy.Service, req strategy.Request) strategy.Strategy {
	d.t.Helper()
	built, err := s.Build(d.t.Context(), req)
	require.NoError(d.t, err)
	return built
}

func (d *desk) views() []model.StrategyView {
	d.t.Helper()
	var rows []model.StrategyView
	require.NoError(d.t, d.db.Read(d.t.Context()).Order("symbol, slot").Find(&rows).Error)
	return rows
}

func (d *desk) evidence() strategy.Evidence {
	d.t.Helper()
	rows := d.views()
	require.NotEmpty(d.t, rows)
	var e strategy.Evidence
	require.NoError(d.t, json.Unmarshal([]byte(rows[0].Evidence), &e))
	return e
}

func only(t strategy.RequestType, codes ...market.Symbol) strategy.Request {
	return strategy.Request{Type: t, Codes: codes}
}
