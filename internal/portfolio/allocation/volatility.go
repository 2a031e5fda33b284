package allocation

import (
	"cmp"
	"math"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/nav"
)

// dailyReturns are each instrument's total returns on the same days.
type dailyReturns map[market.Symbol][]float64

// returnsBefore takes the window's trading days, the last of which is before day. One on which
// an instrument was suspended counts as no change.
func (r Rule) returnsBefore(day market.Date, bars map[market.Symbol][]market.Bar) (dailyReturns, error) {
	recent := map[market.Symbol][]market.Bar{}
	var days []market.Date
	for _, symbol := range r.Instruments() {
		end, _ := slices.BinarySearchFunc(bars[symbol], day, func(b market.Bar, d market.Date) int {
			return cmp.Compare(b.Date, d)
		})
		if end <= r.Window { // a first bar has no return
			return nil, fault.Refused.New("rule_lacks_history", "",
				"%s has %d days of prices before %s, and the rule needs %d", symbol, end, day, r.Window+1)
		}
		recent[symbol] = bars[symbol][end-r.Window : end]
		for _, bar := range recent[symbol] {
			days = append(days, bar.Date)
		}
	}
	slices.Sort(days)
	days = slices.Compact(days)
	days = days[len(days)-r.Window:]

	all := dailyReturns{}
	for _, symbol := range r.Instruments() {
		returns, traded := make([]float64, len(days)), 0
		for _, bar := range recent[symbol] {
			if i, found := slices.BinarySearch(days, bar.Date); found {
				returns[i], traded = bar.Return, traded+1
			}
		}
		// A long suspension looks like calm, and would earn the largest weight.
		if 2*traded < len(days) || volatility(returns) < slack {
			return nil, fault.Refused.New("rule_lacks_movement", "",
				"%s hardly traded in the %d days before %s, so its volatility is unknown", symbol, r.Window, day)
		}
		all[symbol] = returns
	}
	return all, nil
}

// of returns the daily returns of a mix that keeps its weights.
func (d dailyReturns) of(rule Rule) []float64 {
	mixed := make([]float64, rule.Window)
	for _, symbol := range rule.Instruments() {
		for i, change := range d[symbol] {
			mixed[i] += rule.Weights[symbol] * change
		}
	}
	return mixed
}

// volatility is the annualised sample deviation.
func volatility(returns []float64) float64 {
	var mean, squares float64
	for _, change := range returns {
		mean += change / float64(len(returns))
	}
	for _, change := range returns {
		squares += (change - mean) * (change - mean)
	}
	return math.Sqrt(squares / float64(len(returns)-1) * nav.TradingYear)
}
