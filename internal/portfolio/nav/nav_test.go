package nav

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wxadvisor/internal/market"
	"wxadvisor/internal/sim/testenv/property"
)

const (
	stock, other, fund market.Symbol = "sh600000", "sz000002", "sh510300"

	eve   market.Date = "2026-06-01"
	exact             = 1e-12
)

type histories = map[market.Symbol][]market.Bar

// day is an open and a close, with what took effect that morning. The zero day is a suspension.
type day struct{ open, close, cash, units float64 }

func flat(price float64) day { return day{open: price, close: price} }

// history starts on the eve of the first fill.
func history(days ...day) (bars []market.Bar) {
	for i, d := range days {
		if d.open == 0 {
			continue
		}
		bar := market.Bar{Date: eve.AddDays(i), Open: d.open, Close: d.close, High: max(d.open, d.close), Low: min(d.open, d.close)}
		if d.units == 0 {
			d.units = 1
		}
		if len(bars) > 0 {
			bar.Count(market.Action{Cash: d.cash, Units: d.units}, bars[len(bars)-1].Close)
		}
		bars = append(bars, bar)
	}
	return bars
}

// run has one target, or nil, for each day after the eve.
func run(bars histories, commission float64, targets ...Weights) (record []Day, last *Book) {
	days := make([]market.Date, len(targets))
	for i := range days {
		days[i] = eve.AddDays(i + 1)
	}
	record = Run(bars, days, Costs{Commission: commission}, func(d market.Date, book *Book) Weights {
		last = book
		return targets[d.DaysSince(eve)-1]
	})
	return record, last
}

func TestWeightsDrift(t *testing.T) {
	bars := histories{stock: history(flat(10), day{open: 10, close: 11}, day{open: 11, close: 9.9})}
	record, book := run(bars, 0, Weights{stock: 0.6}, nil)
	assert.InDelta(t, 1.06, record[0].Value, exact)
	assert.InDelta(t, 0.994, record[1].Value, exact, "the targets are not applied again")
	assert.InDelta(t, 0.594/0.994, book.Weights()[stock], exact)
}

func TestTargetsAreSharesOfTheValueAfterCosts(t *testing.T) {
	bars := histories{stock: history(flat(10), flat(10), flat(10)), fund: history(flat(4), flat(4), flat(4))}
	record, book := run(bars, 0.001, Weights{stock: 0.7, fund: 0.3}, Weights{fund: 0.1})
	bought := 1 / 1.001
	assert.InDelta(t, bought, record[0].Value, exact)
	// N = bought - 0.7 bought x (commission + duty) - (0.3 bought - 0.1 N) x commission
	assert.InDelta(t, bought*(1-0.7*0.0015-0.3*0.001)/(1-0.1*0.001), record[1].Value, exact)
	assert.InDeltaMapValues(t, Weights{fund: 0.1}, book.Weights(), exact)
	assert.Zero(t, record[1].Fills[0].StampDuty, "a fund bears none")
	assert.InDelta(t, 0.7*bought*0.0005, record[1].Fills[1].StampDuty, exact)
	assert.InDelta(t, 0.001, StampDuty(stock, "2023-08-25"), exact)
	assert.InDelta(t, 0.0005, StampDuty(stock, "2023-08-28"), exact)
}

func TestDividendsAndSplitsGoToWhoeverHeldTheNightBefore(t *testing.T) {
	bars := histories{stock: history(flat(10), flat(10), day{open: 4.5, close: 4.5, cash: 1, units: 2})}
	_, held := run(bars, 0, Weights{stock: 1}, nil)
	assert.InDelta(t, 0.1, held.Cash, exact)
	assert.InDelta(t, 0.2, held.Positions[stock].Units, exact)

	_, sold := run(bars, 0, Weights{stock: 1}, Weights{})
	assert.InDelta(t, 0.1+0.9*0.9995, sold.Cash, exact)

	_, bought := run(bars, 0, nil, Weights{stock: 1})
	assert.InDelta(t, 1, bought.Value(), exact)
	assert.Zero(t, bought.Cash)
}

func TestASplitThatTheSourceDoesNotNameStillMultipliesUnits(t *testing.T) {
	bars := history(flat(4), flat(4), day{open: 2, close: 2, units: 2})
	bars[2].Units = 0
	_, book := run(histories{fund: bars}, 0, Weights{fund: 1}, nil)
	assert.InDelta(t, 0.5, book.Positions[fund].Units, exact)
	assert.Zero(t, book.Cash)
}

func TestAPurchaseWaitsOnlyAtItsOwnBoardsLimit(t *testing.T) {
	for _, c := range []struct {
		symbol market.Symbol
		next   day // after a close of 10.05
		waits  bool
	}{
		{stock, flat(11.06), true},
		{stock, day{open: 11.06, close: 10.8}, true},
		{stock, flat(11.05), false},
		{stock, flat(9.05), false},
		{stock, flat(10.55), true}, // under special treatment
		{stock, day{open: 10.55, close: 10.4}, false},
		{stock, day{open: 5.5, close: 5.5, cash: 0.05, units: 2}, true},
		{"sz300750", flat(11.06), false},
		{"sz300750", flat(12.06), true},
		{"sh688981", flat(12.06), true},
		{"bj920001", flat(12.06), false},
		{"bj920001", flat(13.07), true},
		{fund, flat(11.055), true},
		{"sz159915", day{open: 11.055, close: 11.5}, false},
		{"sz159915", flat(12.06), true},
	} {
		record, _ := run(histories{c.symbol: history(flat(10.05), c.next)}, 0, Weights{c.symbol: 0.5})
		assert.Equal(t, c.waits, len(record[0].Fills) == 0, "%s %+v", c.symbol, c.next)
		assert.Equal(t, c.waits, len(record[0].Carried) == 1, "%s %+v", c.symbol, c.next)
	}
}

func TestOnlyTheBlockedTradeIsCarriedForward(t *testing.T) {
	bars := histories{
		stock: history(flat(10), day{}, flat(11), flat(11.5)),
		fund:  history(flat(4), flat(4), flat(4.2), flat(4.2)),
	}
	record, book := run(bars, 0, Weights{stock: 0.4, fund: 0.4}, nil, nil)
	assert.Equal(t, []Carried{{Symbol: stock, Cause: Suspended}}, record[0].Carried)
	assert.Equal(t, []Carried{{Symbol: stock, Cause: LimitUp}}, record[1].Carried)
	require.Len(t, record[2].Fills, 1)
	assert.InDelta(t, 0.4*1.02/11.5, record[2].Fills[0].Units, exact)
	assert.InDelta(t, 0.1, book.Positions[fund].Units, exact)
	assert.Empty(t, book.Pending)

	_, replaced := run(bars, 0, Weights{stock: 0.4}, Weights{fund: 0.4}, nil)
	assert.Equal(t, []market.Symbol{fund}, replaced.Symbols())
}

func TestAPurchaseWaitsForTheSaleThatPaysForIt(t *testing.T) {
	bars := histories{
		stock: history(flat(10), flat(10), flat(9), day{}, flat(8.5)),
		fund:  history(flat(4), flat(4), flat(4), flat(4), flat(4)),
	}
	record, book := run(bars, 0, Weights{stock: 0.8}, Weights{fund: 1}, nil, nil)
	assert.Equal(t, []Carried{{Symbol: fund, Cause: AwaitsCash}, {Symbol: stock, Cause: LimitDown}}, record[1].Carried)
	assert.InDelta(t, 0.2/4, record[1].Fills[0].Units, exact, "the cash in hand is spent")
	assert.InDelta(t, 0.92, record[2].Value, exact, "a suspended holding keeps its last price")
	assert.Empty(t, record[2].Fills)
	assert.InDelta(t, 0.2+0.68*0.9995, record[3].Value, exact)
	assert.InDeltaMapValues(t, Weights{fund: 1}, book.Weights(), 1e-9)
	assert.Empty(t, book.Pending)
}

func TestEveryDayIsExplainedByItsPricesAndFills(t *testing.T) {
	const length = 12
	symbols := []market.Symbol{fund, stock, other}
	property.Check(t, func(t *rapid.T) {
		bars, days := histories{}, map[market.Symbol][]day{}
		for _, symbol := range symbols {
			days[symbol] = []day{flat(100)}
			for price := 100.0; len(days[symbol]) <= length; {
				d := day{cash: rapid.SampledFrom([]float64{0, 0, 0.1}).Draw(t, "cash"), units: 1}
				move := rapid.SampledFrom([]float64{0, 0.9, 0.97, 1, 1.02, 1.1}).Draw(t, "move")
				if d.open = math.Round((price-d.cash)*move*100) / 100; move == 0 {
					d = day{}
				} else {
					d.close = d.open + rapid.SampledFrom([]float64{-0.5, 0, 0.5}).Draw(t, "change")
					price = d.close
				}
				days[symbol] = append(days[symbol], d)
			}
			bars[symbol] = history(days[symbol]...)
		}

		book, cash, units := NewBook(), 1.0, map[market.Symbol]float64{}
		for i := 1; i <= length; i++ {
			if rapid.Bool().Draw(t, "rebalances") {
				targets, left := Weights{}, 100
				for _, symbol := range symbols {
					percent := rapid.IntRange(0, left).Draw(t, "percent")
					targets[symbol], left = float64(percent)/100, left-percent
				}
				book.Rebalance(targets)
			}
			stepped := book.Step(eve.AddDays(i), bars, Costs{Commission: 0.003})
			for _, symbol := range symbols {
				cash += units[symbol] * days[symbol][i].cash
			}
			for _, f := range stepped.Fills {
				require.Equal(t, days[f.Symbol][i].open, f.Price)
				cash, units[f.Symbol] = cash-f.Units*f.Price-f.Commission-f.StampDuty, units[f.Symbol]+f.Units
			}
			require.GreaterOrEqual(t, book.Cash, 0.0)
			require.InDelta(t, cash, book.Cash, 1e-10)
			for _, symbol := range symbols {
				require.GreaterOrEqual(t, book.Positions[symbol].Units, 0.0)
				require.InDelta(t, units[symbol], book.Positions[symbol].Units, 1e-10)
			}
			require.Len(t, book.Pending, len(stepped.Carried))

			encoded, err := json.Marshal(book)
			require.NoError(t, err)
			book = NewBook()
			require.NoError(t, json.Unmarshal(encoded, book))
			require.Equal(t, stepped.Value, book.Value())
		}
	})
}

func TestStats(t *testing.T) {
	assert.Zero(t, StatsOf(nil))
	short := StatsOf([]Point{{eve, 1}, {eve.AddDays(1), 1.25}, {eve.AddDays(2), 1}, {eve.AddDays(364), 1.1}})
	assert.InDelta(t, 0.1, short.Return, exact)
	assert.InDelta(t, -0.2, short.MaxDrawdown, exact)
	assert.Nil(t, short.AnnualReturn, "under a year")
	assert.Nil(t, short.Volatility)
	assert.InDelta(t, 0.1, *StatsOf([]Point{{eve, 1}, {eve.AddDays(730), 1.21}}).AnnualReturn, exact)

	curve := []Point{{eve, 1}}
	for i := range 20 {
		curve = append(curve, Point{Date: eve.AddDays(i + 1), Value: curve[i].Value * (1.01 - 0.02*float64(i%2))})
	}
	assert.InDelta(t, 0.01*math.Sqrt(20.0/19*252), *StatsOf(curve).Volatility, exact)
}
