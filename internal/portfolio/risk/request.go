package risk

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio"
)

const (
	// DefaultBenchmark is the CSI 300.
	DefaultBenchmark market.Symbol = "sh000300"
	// maxRiskFree catches a percentage given for a fraction.
	maxRiskFree = 0.2
	// weightTolerance lets three thirds be written 0.333 each.
	weightTolerance = 0.0011
)

// Request names a portfolio, by Positions or by Weights, and a window.
type Request struct {
	Positions []portfolio.Position
	// Weights are fractions that add up to 1, or percentages that add up to 100.
	Weights map[market.Symbol]float64
	// From is the base date: returns count from the last close on or before it.
	// It defaults to a year before To, and To to the last close.
	From, To market.Date
	// RiskFree is an annual rate: 0.02 means 2%.
	RiskFree float64
	// Benchmark defaults to the CSI 300.
	Benchmark market.Symbol
}

// withDefaults checks r and fills in its defaults.
func (r Request) withDefaults(lastClose market.Date) (Request, error) {
	var fromErr, toErr error
	r.From, fromErr = market.ParseBound("from", string(r.From))
	r.To, toErr = market.ParseBound("to", string(r.To))
	if err := cmp.Or(r.checkPortfolio(), fromErr, toErr); err != nil {
		return r, err
	}
	if !(math.Abs(r.RiskFree) <= maxRiskFree) {
		return r, fault.Invalid.New("bad_risk_free", "risk_free", "must be an annual fraction from -%v to %[1]v: write 2%% as 0.02", maxRiskFree)
	}
	var err error
	if r.Benchmark, err = market.ParseSymbol(string(cmp.Or(r.Benchmark, DefaultBenchmark))); err != nil {
		return r, fault.Invalid.New("bad_code", "benchmark", "%v", err)
	}
	r.To = min(cmp.Or(r.To, lastClose), lastClose)
	r.From = cmp.Or(r.From, market.DateOf(r.To.At(0, 0).AddDate(-1, 0, 0)))
	if r.From >= r.To {
		return r, fault.Invalid.New("window_empty", "from", "must be before %s, the last day of the window", r.To)
	}
	return r, nil
}

func (r Request) checkPortfolio() error {
	switch {
	case len(r.Positions) > 0 && len(r.Weights) > 0:
		return fault.Invalid.New("weights_with_positions", "weights", "cannot be given together with positions")
	case len(r.Positions) > portfolio.MaxPositions:
		return fault.Invalid.New("too_many", "positions", "at most %d", portfolio.MaxPositions)
	case len(r.Weights) > portfolio.MaxPositions:
		return fault.Invalid.New("too_many", "weights", "at most %d", portfolio.MaxPositions)
	case len(r.Weights) > 0:
		return checkWeights(r.Weights)
	}
	seen := map[market.Symbol]bool{}
	for _, position := range r.Positions {
		if err := position.Check(); err != nil {
			return fault.Invalid.New("bad_position", "positions", "%s: %v", position.Symbol, err)
		}
		if seen[position.Symbol] {
			return fault.Invalid.New("repeated_code", "positions", "%s is given twice", position.Symbol)
		}
		seen[position.Symbol] = true
	}
	return nil
}

func checkWeights(weights map[market.Symbol]float64) error {
	var total float64
	for _, symbol := range slices.Sorted(maps.Keys(weights)) {
		if !(weights[symbol] >= 0) {
			return fault.Invalid.New("bad_weight", "weights", "the weight of %s must be a number from 0 up", symbol)
		}
		total += weights[symbol]
	}
	if math.Abs(total-1) > weightTolerance && math.Abs(total/100-1) > weightTolerance {
		return fault.Invalid.New("bad_weight_total", "weights", "must add up to 1 or to 100, not %.6g", total)
	}
	return nil
}
