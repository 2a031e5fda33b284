package allocation

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/sim/testenv/property"
)

const (
	shares market.Symbol = "sh510300"
	bonds  market.Symbol = "sh511260"
	gold   market.Symbol = "sh518880"
	today  market.Date   = "2026-06-30"

	inverse = `{"kind": "inverse_volatility", "symbols": ["510300", "511260"]}`
)

type history = map[market.Symbol][]market.Bar

func parse(t *testing.T, text string) (rule Rule) {
	require.NoError(t, json.Unmarshal([]byte(text), &rule))
	return rule
}

// swinging returns 100 bars up to yesterday, of which any 60 have that annual volatility.
func swinging(annual float64) (bars []market.Bar) {
	step := annual / math.Sqrt(nav.TradingYear*60.0/59)
	for ago := 100; ago > 0; ago-- {
		step = -step
		bars = append(bars, market.Bar{Date: today.AddDays(-ago), Return: step})
	}
	return bars
}

func decide(t *testing.T, rule string, s State) Decision {
	s.Day = today
	decision, err := parse(t, rule).Decide(s)
	require.NoError(t, err)
	return decision
}

func TestAFixedMixIsDueOnlyOutsideItsBands(t *testing.T) {
	const mix = `{"kind": "fixed_mix", "weights": {"510300": 0.6, "511260": 0.3, "518880": 0.1}`
	for _, c := range []struct {
		more string
		held nav.Weights
		want Cause
		says string
	}{
		{"", nil, Start, "建立持仓"},
		{"", nav.Weights{shares: 0.65, bonds: 0.25, gold: 0.1}, "", ""},
		{"", nav.Weights{shares: 0.651, bonds: 0.26, gold: 0.089}, Drift, "沪深300ETF的权重为65.1%，偏离规则所定的60%"},
		{"", nav.Weights{shares: 0.59, bonds: 0.284, gold: 0.126}, Drift, "518880的权重为12.6%"},
		{`, "band": 0.1`, nav.Weights{shares: 0.68, bonds: 0.28, gold: 0.04}, "", ""},
		{"", nav.Weights{shares: 0.58, bonds: 0.29, gold: 0.1}, "", ""},
		{"", nav.Weights{shares: 0.56, bonds: 0.28, gold: 0.1}, Drift, "现金的权重为6%，偏离规则所定的0%"},
		{"", nav.Weights{shares: 0.6, bonds: 0.29, gold: 0.1, "sh600519": 0.01}, Members, "不一致"},
	} {
		decision := decide(t, mix+c.more+"}", State{Held: c.held})
		assert.Equal(t, c.want, decision.Cause, c.held)
		assert.Equal(t, nav.Weights{shares: 0.6, bonds: 0.3, gold: 0.1}, decision.Weights)
		assert.Contains(t, decision.Reason(map[market.Symbol]string{shares: "沪深300ETF"}), c.says)
	}
}

func TestCarriedTradesAreNotCalledForAgain(t *testing.T) {
	waiting := State{Held: nav.Weights{gold: 0.6, bonds: 0.4}, Pending: nav.Weights{gold: 0, shares: 0.6}}
	assert.False(t, decide(t, `{"kind": "fixed_mix", "weights": {"510300": 0.6, "511260": 0.4}}`, waiting).IsDue())
}

func TestInverseVolatilityRebalancesOnceAMonth(t *testing.T) {
	s := State{
		Held: nav.Weights{shares: 0.3, bonds: 0.7}, Rebalanced: "2026-05-29",
		Bars: history{shares: swinging(0.2), bonds: swinging(0.05)},
	}
	decision := decide(t, inverse, s)
	assert.Equal(t, nav.Weights{shares: 0.2, bonds: 0.8}, decision.Weights)
	assert.Equal(t, Month, decision.Cause)
	assert.Contains(t, decision.Reason(nil), "510300为20%，511260为5%")

	s.Rebalanced = "2026-06-01"
	assert.False(t, decide(t, inverse, s).IsDue())
	s.Rebalanced, s.Held = "2026-05-29", nav.Weights{shares: 0.205, bonds: 0.795}
	assert.False(t, decide(t, inverse, s).IsDue(), "half a point is not worth a message")
}

func TestAVolatilityTargetScalesDownAndNeverBorrows(t *testing.T) {
	const rule = `{"kind": "volatility_target", "weights": {"510300": 1}, "target": 0.1}`
	rough := State{Held: nav.Weights{shares: 0.5}, Bars: history{shares: swinging(0.25)}}
	decision := decide(t, rule, rough)
	assert.Equal(t, nav.Weights{shares: 0.4}, decision.Weights)
	assert.Equal(t, Drift, decision.Cause)

	rough.Held[shares] = 0.44
	assert.False(t, decide(t, rule, rough).IsDue())
	assert.Equal(t, nav.Weights{shares: 1}, decide(t, rule, State{Bars: history{shares: swinging(0.04)}}).Weights)

	opposed := swinging(-0.1)
	hedged := decide(t, `{"kind": "volatility_target", "weights": {"510300": 0.5, "511260": 0.5}, "target": 0.05}`,
		State{Bars: history{shares: swinging(0.3), bonds: opposed}})
	assert.Equal(t, nav.Weights{shares: 0.25, bonds: 0.25}, hedged.Weights, "the mix's volatility is 10%, not the mean of 20%")
}

func TestVolatilityIsNotGuessed(t *testing.T) {
	for code, bars := range map[string][][]market.Bar{
		"rule_lacks_history":  {nil, swinging(0.05)[40:]},
		"rule_lacks_movement": {swinging(0), swinging(0.05)[:65]},
	} {
		for _, thin := range bars {
			_, err := parse(t, inverse).Decide(State{Day: today, Bars: history{shares: swinging(0.2), bonds: thin}})
			require.ErrorContains(t, err, string(bonds))
			assert.Equal(t, code, fault.Of(err).Code)
		}
	}
}

func TestWeightsAreWholeAndIgnoreTheFuture(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		past, all := history{}, history{}
		for i := range rapid.IntRange(2, MaxSymbols).Draw(t, "instruments") {
			symbol := market.Symbol(fmt.Sprint("sh", 600000+i))
			past[symbol] = swinging(rapid.Float64Range(0.01, 1).Draw(t, "volatility"))
			all[symbol] = append(slices.Clone(past[symbol]), market.Bar{Date: today, Return: 0.1})
		}
		rule := Rule{Kind: InverseVolatility, Symbols: slices.Sorted(maps.Keys(past)), Window: DefaultWindow}
		blind, err := rule.Decide(State{Day: today, Bars: past})
		require.NoError(t, err)
		informed, err := rule.Decide(State{Day: today, Bars: all})
		require.NoError(t, err)
		assert.Equal(t, blind, informed)
		assert.InDelta(t, 1, blind.Weights.Sum(), 1e-12)
	})
}

func TestARuleIsCheckedAndSurvivesStorage(t *testing.T) {
	for text, want := range map[string]string{
		`{"kind": "trend"}`:                                                       "rule.kind: must be",
		`{"weights": {"510300": 1}}`:                                              "rule.kind: must be",
		`{"kind": "fixed_mix"}`:                                                   "needs 1 to 50 instruments",
		`{"kind": "fixed_mix", "targets": {}}`:                                    "unknown field",
		`{"kind": "fixed_mix", "weights": {"510300": 60}}`:                        "0.1 means 10%",
		`{"kind": "fixed_mix", "weights": {"510300": -0.1}}`:                      "0.1 means 10%",
		`{"kind": "fixed_mix", "weights": {"510300": 0.7, "511260": 0.4}}`:        "110%",
		`{"kind": "fixed_mix", "weights": {"510300": 0.1, "sh510300": 0.1}}`:      "twice",
		`{"kind": "fixed_mix", "weights": {"510300": 1}, "band": 5}`:              "rule.band",
		`{"kind": "fixed_mix", "weights": {"510300": 1}, "target": 0.1}`:          "no use for target",
		`{"kind": "volatility_target", "weights": {"510300": 1}}`:                 "rule.target",
		`{"kind": "inverse_volatility", "symbols": ["510300"]}`:                   "needs 2 to 50",
		`{"kind": "inverse_volatility", "symbols": "510300,abc"}`:                 "not an instrument code",
		`{"kind": "inverse_volatility", "symbols": "510300,511260", "window": 5}`: "rule.window",
	} {
		err := json.Unmarshal([]byte(text), new(Rule))
		assert.ErrorContains(t, err, want, text)
		assert.NotNil(t, fault.Of(err), text)
	}
	assert.True(t, parse(t, `{}`).IsZero())

	rule := parse(t, inverse)
	assert.Equal(t, rule, parse(t, rule.String()))
}
