package allocation

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/nav"
)

const (
	// The default band is the lesser of widestBand and bandShare of the weight.
	widestBand, bandShare = 0.05, 0.25
	// monthlyBand keeps a monthly rule from troubling followers with less than a point.
	monthlyBand = 0.01
)

// State is what a rule knows on the eve of Day.
type State struct {
	// Day is when a rebalance would fill. No bar of that day or later is read.
	Day market.Date
	// Held are the weights as they have drifted.
	Held nav.Weights
	// Pending are the targets of trades that have been carried forward. They count as made.
	Pending nav.Weights
	// Rebalanced is the day on which the last rebalance was due to fill, if there was one.
	Rebalanced market.Date
	// Bars are oldest first. A fixed mix needs none.
	Bars map[market.Symbol][]market.Bar
}

// expected returns the weights once the pending trades have been made.
func (s State) expected() nav.Weights {
	weights := nav.Weights{}
	maps.Copy(weights, s.Held)
	maps.Copy(weights, s.Pending)
	maps.DeleteFunc(weights, func(_ market.Symbol, weight float64) bool { return weight == 0 })
	return weights
}

// Cause is why a rebalance is due.
type Cause string

// The causes.
const (
	// Start is a portfolio that holds nothing.
	Start Cause = "start"
	// Members means that it holds something that the rule does not, or the reverse.
	Members Cause = "members"
	// Drift is a weight, or the cash, outside its band.
	Drift Cause = "drift"
	// Month is the first check of a month that finds a change.
	Month Cause = "month"
)

// Decision is what a rule makes of a State.
type Decision struct {
	// Weights are what the rule would hold.
	Weights nav.Weights
	// Cause is empty if no rebalance is due.
	Cause Cause

	rule Rule
	held nav.Weights
	// drifted is the instrument furthest outside its band, or "" for the cash.
	drifted market.Symbol
	// volatilities are InverseVolatility's, and mixVolatility is VolatilityTarget's.
	volatilities  map[market.Symbol]float64
	mixVolatility float64
}

// IsDue reports whether the rule calls for a rebalance.
func (d Decision) IsDue() bool { return d.Cause != "" }

// Decide applies the rule. It fails, with a fault, only if the bars cannot give a volatility.
func (r Rule) Decide(s State) (Decision, error) {
	d := Decision{Weights: maps.Clone(r.Weights), rule: r, held: s.expected()}
	if r.Kind != FixedMix {
		returns, err := r.returnsBefore(s.Day, s.Bars)
		if err != nil {
			return Decision{}, err
		}
		d.weigh(returns)
	}
	drifted, hasDrifted := r.furthestOut(d.held, d.Weights)
	switch {
	case len(d.held) == 0:
		d.Cause = Start
	case !slices.Equal(d.held.Symbols(), d.Weights.Symbols()):
		d.Cause = Members
	case hasDrifted && r.Kind != InverseVolatility:
		d.Cause, d.drifted = Drift, drifted
	case hasDrifted && s.Rebalanced.Month() < s.Day.Month():
		d.Cause = Month
	}
	return d, nil
}

func (d *Decision) weigh(returns dailyReturns) {
	if d.rule.Kind == VolatilityTarget {
		d.mixVolatility = volatility(returns.of(d.rule))
		d.Weights = scaled(d.rule.Weights, min(1, d.rule.Target/d.mixVolatility))
		return
	}
	inverses := nav.Weights{}
	d.volatilities = map[market.Symbol]float64{}
	for symbol, changes := range returns {
		d.volatilities[symbol] = volatility(changes)
		inverses[symbol] = 1 / d.volatilities[symbol]
	}
	d.Weights = scaled(inverses, 1/inverses.Sum())
}

// furthestOut returns the instrument that is furthest outside its band, or else "" if the cash is outside.
func (r Rule) furthestOut(held, target nav.Weights) (furthest market.Symbol, isOut bool) {
	most := slack
	for _, symbol := range target.Symbols() {
		if excess := math.Abs(held[symbol]-target[symbol]) - r.band(target[symbol]); excess > most {
			furthest, most = symbol, excess
		}
	}
	// The cash has the band of a whole portfolio: a quarter of no cash would be crossed by any dividend.
	return furthest, furthest != "" || math.Abs(held.Sum()-target.Sum()) > r.band(1)+slack
}

// band is how far a holding may stray from its target weight.
func (r Rule) band(target float64) float64 {
	if r.Kind == InverseVolatility {
		return monthlyBand
	}
	return cmp.Or(r.Band, min(widestBand, bandShare*target))
}

// Agree reports whether two sets of weights name the same instruments, and differ by no more than the
// rule's band, or the default one.
func (r Rule) Agree(a, b nav.Weights) bool {
	_, isOut := Rule{Band: r.Band}.furthestOut(a, b)
	return !isOut && slices.Equal(a.Symbols(), b.Symbols())
}
