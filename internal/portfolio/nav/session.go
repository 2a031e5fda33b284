package nav

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"wxadvisor/internal/market"
)

// session is an instrument's trading day.
type session struct {
	market.Bar
	// action took effect before the open.
	action market.Action
	// limitUp and limitDown say that it opened at a price limit.
	limitUp, limitDown bool
}

// sessionOn reports false if the history has no bar of that day.
func sessionOn(day market.Date, symbol market.Symbol, history []market.Bar) (session, bool) {
	i, found := slices.BinarySearchFunc(history, day, func(b market.Bar, d market.Date) int { return cmp.Compare(b.Date, d) })
	if !found {
		return session{}, false
	}
	s := session{Bar: history[i], action: market.Action{Units: 1}}
	if i == 0 {
		return s, true
	}
	previous := history[i-1]
	s.action = actionOf(symbol, previous, s.Bar)
	reference := (previous.Close - s.action.Cash) / s.action.Units
	s.limitUp = s.Open == s.High && s.opensAtLimit(symbol, reference, +1)
	s.limitDown = s.Open == s.Low && s.opensAtLimit(symbol, reference, -1)
	return s, true
}

// actionOf recovers the dividend and the split that a bar's total return counts.
func actionOf(symbol market.Symbol, previous, bar market.Bar) market.Action {
	const roundingError = 1e-12 // of the price
	units := bar.Units
	if units == 0 {
		units = 1
		// The source may not tell a split from a dividend.
		if drop := bar.Drop(previous); max(drop, 1/drop) >= market.MinInferredSplit {
			units = market.InferUnits(symbol, previous.Close, previous.Close/drop)
		}
	}
	worth := (1 + bar.Return) * previous.Close
	switch cash := worth - units*bar.Close; {
	case math.Abs(cash) < roundingError*worth:
		return market.Action{Units: units}
	case cash < 0: // the ratio was rounded up, and nobody pays for a split
		return market.Action{Units: worth / bar.Close}
	default:
		return market.Action{Cash: cash, Units: units}
	}
}

// opensAtLimit reports whether the open is a limit price above (+1) or below (-1) the adjusted previous close.
func (s session) opensAtLimit(symbol market.Symbol, reference, side float64) bool {
	tick := 0.001
	if symbol.Kind() == market.KindStock {
		tick = 0.01
	}
	ticks := func(price float64) float64 { return math.Round(price/tick + 1e-6) } // half up, despite binary error
	reference = ticks(reference) * tick
	return slices.ContainsFunc(possibleLimits(symbol, s.High == s.Low), func(limit float64) bool {
		price := reference * (1 + side*limit)
		if symbol.Exchange() == market.Beijing { // either neighbouring tick, so as not to depend on how it rounds
			return math.Abs(s.Open-price) < 0.99*tick
		}
		return ticks(s.Open) == ticks(price)
	})
}

// possibleLimits returns the daily limits that an instrument may have. Its code does not show that a fund follows
// a 20% board, or that a stock is under special treatment; that 5% is presumed only of a day at one price.
func possibleLimits(symbol market.Symbol, onePrice bool) []float64 {
	switch kind, code := symbol.Kind(), symbol.Code(); {
	case kind.IsListedFund():
		return []float64{0.1, 0.2}
	case kind == market.KindConvertible:
		return []float64{0.2}
	case kind != market.KindStock:
		return nil
	case symbol.Exchange() == market.Beijing:
		return []float64{0.3}
	case strings.HasPrefix(code, "68"), strings.HasPrefix(code, "30"):
		return []float64{0.2}
	case onePrice:
		return []float64{0.05, 0.1}
	}
	return []float64{0.1}
}
