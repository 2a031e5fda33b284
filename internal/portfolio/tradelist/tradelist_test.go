package tradelist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/sim/testenv/property"
)

const (
	etf, bonds, bank, star, beijing market.Symbol = "sh510300", "sh511010", "sh600036", "sh688981", "bj920002"
	convertible, fund               market.Symbol = "sh113052", "of110022"
	halted, stale, unknown          market.Symbol = "sz000002", "sz159915", "sz159999"
)

func quotes() map[market.Symbol]market.Quote {
	return map[market.Symbol]market.Quote{
		etf: {Price: 4.582}, bonds: {Price: 100}, bank: {Price: 40}, star: {Price: 90}, beijing: {Price: 70},
		convertible: {Price: 120}, fund: {Price: 3},
		halted: {Price: 10, State: market.StateSuspended}, stale: {Price: 2, State: market.StateStale},
	}
}

type holdings = map[market.Symbol]decimal.Decimal

var units = decimal.NewFromInt

func summary(list List) string {
	var parts []string
	for _, o := range list.Sales {
		parts = append(parts, fmt.Sprintf("sell %s %s fee %s", o.Quantity, o.Symbol, o.Fee))
	}
	for _, o := range list.Purchases {
		parts = append(parts, fmt.Sprintf("buy %s %s fee %s", o.Quantity, o.Symbol, o.Fee))
	}
	for _, skip := range list.Skipped {
		parts = append(parts, fmt.Sprint(skip.Symbol, " ", skip.Cause))
	}
	return strings.Join(append(parts, "left "+list.CashLeft.String()), "; ")
}

func TestWorkedExamples(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		Request
		want string
	}{
		"a sum is rounded down to lots": {
			Request{Targets: nav.Weights{etf: 0.3}, Cash: units(100_000)}, "buy 6500 sh510300 fee 7.45; left 70209.55",
		},
		"a purchase shrinks until its fee fits": {
			Request{Targets: nav.Weights{bonds: 1}, Cash: units(100_000)}, "buy 900 sh511010 fee 22.5; left 9977.5",
		},
		"a dropped holding is sold whole, with stamp duty, and pays for the purchase": {
			Request{Targets: nav.Weights{etf: 1}, Held: holdings{bank: units(1050)}},
			"sell 1050 sh600036 fee 31.92; buy 9100 sh510300 fee 10.43; left 261.45",
		},
		"a sale is never rounded up past the holding": {
			Request{Targets: nav.Weights{bank: 0.01}, Held: holdings{bank: units(190)}},
			"sell 100 sh600036 fee 7.04; left 3992.96",
		},
		"each market has its own lot": {
			Request{Targets: nav.Weights{star: 0.2, beijing: 0.1, convertible: 0.1, fund: 0.1}, Cash: units(100_000)},
			"buy 142 bj920002 fee 5.1; buy 3333.33 of110022 fee 2.5; buy 80 sh113052 fee 5; buy 222 sh688981 fee 5.2; left 50462.21",
		},
		"under 200 shares of a STAR stock are no order": {
			Request{Targets: nav.Weights{star: 0.17}, Cash: units(100_000)}, "sh688981 under_a_lot; left 100000",
		},
		"a suspended holding keeps its money, and the purchases share the shortage": {
			Request{Targets: nav.Weights{bank: 0.5, bonds: 0.5}, Held: holdings{halted: units(10_000)}, Cash: units(101_000)},
			"buy 500 sh511010 fee 12.5; buy 1200 sh600036 fee 12.48; sz000002 suspended; left 2975.02",
		},
		"what cannot be priced or advised stays in cash": {
			Request{Targets: nav.Weights{bank: 0.3, stale: 0.3, unknown: 0.3}, Cash: units(50_000), Unsuitable: []market.Symbol{bank}},
			"sh600036 unsuitable; sz159915 no_price; sz159999 no_price; left 50000",
		},
		"a lot without its fee is not bought": {
			Request{Targets: nav.Weights{bonds: 1}, Cash: units(10_000)}, "sh511010 no_cash; left 10000",
		},
		"a sale that costs more than it brings is left": {
			Request{Held: holdings{etf: units(1)}}, "sh510300 under_its_fee; left 0",
		},
		"holdings on target need nothing": {
			Request{Targets: nav.Weights{bonds: 0.5}, Held: holdings{bonds: units(100)}, Cash: units(10_000)}, "left 10000",
		},
	} {
		c.Quotes, c.Commission, c.Day = quotes(), 0.00025, "2026-06-30"
		list, err := Make(c.Request)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, summary(list), name)
	}
}

func TestAnUnpricedHoldingGivesNoList(t *testing.T) {
	t.Parallel()
	_, err := Make(Request{
		Targets: nav.Weights{etf: 0.5, stale: 0.5}, Held: holdings{etf: units(1000), stale: units(2000)}, Quotes: quotes(),
	})
	assert.Equal(t, UnpricedError{stale}, err, "leaving it out would halve the total, and sell the other")
}

func TestEveryListCanBeCarriedOut(t *testing.T) {
	t.Parallel()
	sizes := map[market.Symbol][2]float64{
		etf: {100, 100}, bank: {100, 100}, star: {200, 1}, beijing: {100, 1}, convertible: {10, 10}, fund: {1, 0.01},
	}
	property.Check(t, func(t *rapid.T) {
		r := Request{
			Targets: nav.Weights{}, Held: holdings{}, Quotes: quotes(), Day: "2026-06-30",
			Cash:       decimal.New(rapid.Int64Range(0, 1e9).Draw(t, "fen"), -2),
			Commission: float64(rapid.IntRange(0, 30).Draw(t, "commission")) / 1e4,
		}
		percent := 100
		for _, symbol := range []market.Symbol{etf, bank, star, beijing, convertible, fund, halted} {
			share := rapid.IntRange(0, percent).Draw(t, "percent")
			r.Targets[symbol], percent = float64(share)/100, percent-share
			r.Held[symbol] = units(rapid.Int64Range(0, 50_000).Draw(t, "held"))
			price := float64(rapid.IntRange(100, 2e6).Draw(t, "price")) / 1000
			r.Quotes[symbol] = market.Quote{Price: price, State: r.Quotes[symbol].State}
		}
		list, err := Make(r)
		require.NoError(t, err)

		cash := r.Cash
		// excess is how far an order leaves its instrument above the target, in yuan.
		excess := func(o Order, change decimal.Decimal) float64 {
			require.NotEqual(t, halted, o.Symbol)
			if size := sizes[o.Symbol]; r.Targets[o.Symbol] > 0 {
				require.GreaterOrEqual(t, o.Quantity.InexactFloat64(), size[0])
				require.True(t, o.Quantity.Mod(decimal.NewFromFloat(size[1])).IsZero())
			}
			return r.Held[o.Symbol].Add(change).Mul(o.Price).InexactFloat64() - r.Targets[o.Symbol]*list.Total.InexactFloat64()
		}
		for _, o := range list.Sales {
			require.True(t, o.Quantity.LessThanOrEqual(r.Held[o.Symbol]))
			require.GreaterOrEqual(t, excess(o, o.Quantity.Neg()), -0.01)
			cash = cash.Add(o.Amount).Sub(o.Fee)
		}
		for _, o := range list.Purchases {
			require.LessOrEqual(t, excess(o, o.Quantity), 0.01)
			cash = cash.Sub(o.Amount).Sub(o.Fee)
			require.False(t, cash.IsNegative())
		}
		require.Equal(t, cash.String(), list.CashLeft.String())
	})
}
