package strategy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model/modeltest"
)

func TestCurrentSlot(t *testing.T) {
	m := &fakeMarket{}
	service := strategy.New(strategy.Options{Sessions: m})
	slot := func(requestType strategy.RequestType) strategy.Slot {
		got, err := service.CurrentSlot(t.Context(), requestType)
		require.NoError(t, err)
		return got
	}
	for now, want := range map[time.Time]strategy.Slot{
		day.At(9, 30):        "2026-06-30T09:30",
		day.At(10, 59).UTC(): "2026-06-30T10:30",
		day.At(11, 30):       "2026-06-30T11:00",
		day.At(12, 59):       "2026-06-30T11:00",
		day.At(13, 0):        "2026-06-30T13:00",
	} {
		m.openAt(now)
		assert.Equal(t, want, slot(strategy.Intraday))
		assert.Equal(t, want, slot(strategy.PositionChange))
		assert.EqualValues(t, "2026-06-29", slot(strategy.Closing))
	}
	m.session.Open = false
	assert.EqualValues(t, "2026-06-29", slot(strategy.Intraday))
}

func TestFiguresRestOnTotalReturns(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	bars := series(day, 61, 0)
	bars[50]["total_return"], bars[60]["total_return"], bars[60]["volume"] = 0.25, -0.2, 1500
	bars[60]["close"] = 3.2
	for _, beforeSplit := range bars[:45] {
		beforeSplit["close"] = 8.0
	}
	d.market.bars[riser] = bars
	d.build(d.withRules(), only(strategy.Closing, riser))

	got := d.evidence()
	got.DataTime = time.Time{}
	// The level is 1 for 50 days, 1.25 for ten, and 1 again.
	assert.Equal(t, strategy.Evidence{
		Code: riser, Name: "基金510300", Source: "test", Price: 3.2, ChangePct: -20, Return5: -20, Return20: 0, Return60: new(0.0),
		MA20Gap: -11.11, MA60Gap: new(-4.0), Volatility: 116.53, Drawdown: 20, VolumeRatio: new(1.5),
	}, got)
}

func TestSlotsTakeTheirOwnPrices(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	now := day.AddDays(1).At(10, 40)
	d.market.openAt(now)
	d.market.quotes = map[market.Symbol]object{
		riser:  {"name": "沪深300ETF", "state": "trading", "price": 3.9, "prev_close": 4, "change_pct": -2.5, "time": now},
		faller: {"state": "suspended", "price": 4, "time": now},
		other:  {"state": "trading", "price": 4, "change_pct": 1, "time": day.CloseTime()},
	}
	service := d.withRules()

	live := d.build(service, only(strategy.Intraday, riser, faller, other))
	require.Len(t, live.Suggestions, 1)
	assert.Equal(t, []float64{3.9, -2.5}, []float64{live.Suggestions[0].Price, live.Suggestions[0].ChangePct})
	assert.Equal(t, now, live.DataTime)
	assert.Equal(t, []strategy.Omission{{Code: faller, Reason: "停牌，暂无行情"}, {Code: other, Reason: "行情数据不足"}}, live.Omitted)

	closed := d.build(service, closing)
	assert.Equal(t, []float64{4, 1.1}, []float64{closed.Suggestions[0].Price, closed.Suggestions[0].ChangePct})
	assert.Equal(t, "沪深300ETF", closed.Suggestions[0].Name)
	assert.Equal(t, day.CloseTime(), closed.DataTime)

	pinned := d.build(service, strategy.Request{Type: strategy.Closing, Slot: "2026-06-29"})
	assert.InDelta(t, -0.2, pinned.Suggestions[0].ChangePct, 1e-9)
}

func TestTooLittleDataGivesANoticeAndNoCall(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*fakeMarket){
		"short history":    func(m *fakeMarket) { m.bars[riser] = series(day, 20, 0.01) },
		"last bar is old":  func(m *fakeMarket) { m.bars[riser] = series(day.AddDays(-1), 70, 0.01) },
		"impossible bar":   func(m *fakeMarket) { m.bars[riser][60]["close"] = 0 },
		"source down":      func(m *fakeMarket) { m.broken = "get_daily_bars" },
		"simulated prices": func(m *fakeMarket) { m.simulated = true },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, modeltest.Open(t))
			spoil(d.market)
			built := d.build(d.withModel(), only(strategy.Closing, riser))
			assert.Contains(t, built.Summary, "数据不足")
			assert.Empty(t, built.Suggestions)
			assert.Len(t, built.Omitted, 1)
			assert.Zero(t, d.model.Count())
			assert.Empty(t, d.views())
		})
	}
}

func TestACloseDoesWithoutNewsAndQuotes(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	d.market.stuck, d.market.broken = "get_finance_news", "get_etf_quote"
	assert.Len(t, d.build(d.withRules(), closing).Suggestions, 2)
}

func TestSimulatedViewsAreNeverServedAsReal(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	opts := d.options()
	opts.Simulated, d.market.simulated = true, true
	demo := d.build(strategy.New(opts), closing)
	assert.True(t, demo.Simulated)

	d.market.simulated = false
	genuine := d.build(d.withRules(), closing)
	assert.False(t, genuine.Simulated)
	assert.NotEqual(t, demo.Suggestions[0].ViewID, genuine.Suggestions[0].ViewID)
}

func TestHoldingsAddInstrumentsAndWarningsButChangeNoView(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	service := d.withRules()
	general := d.build(service, closing)
	d.market.positions = []object{
		{"code": other, "quantity": "100.5"}, {"code": "510500", "quantity": 200},
		{"code": riser, "quantity": 0}, {"code": "00700.HK", "quantity": 1},
	}
	req := strategy.Request{Type: strategy.PositionChange, UserID: "u_001", IncludePosition: true}
	personal := d.build(service, req)

	require.Len(t, personal.Suggestions, 3)
	want := []strategy.Suggestion{general.Suggestions[0], general.Suggestions[1], personal.Suggestions[2]}
	want[1].Held, want[2].Held, want[2].Code = true, true, other
	assert.Equal(t, want, personal.Suggestions)
	assert.Equal(t, []string{"您有部分持仓未纳入本次分析。", "您持有的基金510500本期观点为减仓，请留意相关风险。"}, personal.RiskTips[:2])

	d.market.broken = "get_positions"
	degraded := d.build(service, req)
	assert.Len(t, degraded.Suggestions, 2)
	assert.Contains(t, degraded.RiskTips[0], "无法读取您的持仓")
}

func TestInvalidRequests(t *testing.T) {
	service := strategy.New(strategy.Options{})
	for says, req := range map[string]strategy.Request{
		"request type":    {Type: "weekly"},
		"slot":            {Type: strategy.Closing, Slot: "2026-13-01"},
		"instrument code": only(strategy.Closing, "gold"),
		"at most 50":      only(strategy.Closing, make([]market.Symbol, 51)...),
	} {
		_, err := service.Build(t.Context(), req)
		assert.ErrorContains(t, err, says)
	}
}
