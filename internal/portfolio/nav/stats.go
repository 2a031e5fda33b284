package nav

import "math"

const (
	// TradingYear is the number of days by which a daily deviation is annualised, as in a follower's risk figures.
	TradingYear = 252
	// minReturns is the fewest daily returns of which a volatility is given.
	minReturns = 20
	daysInYear = 365
)

// Stats are a curve's figures over its whole length, as fractions.
type Stats struct {
	Return float64 `json:"return"`
	// AnnualReturn is nil for a curve of under a year, which may not be annualised.
	AnnualReturn *float64 `json:"annual_return,omitempty"`
	// MaxDrawdown is the largest fall from a peak: zero or negative.
	MaxDrawdown float64 `json:"max_drawdown"`
	// Volatility is the annualised sample deviation of the daily returns. It is nil with fewer than 20.
	Volatility *float64 `json:"volatility,omitempty"`
}

// StatsOf measures a curve that has a point for each trading day, oldest first.
func StatsOf(curve []Point) (stats Stats) {
	if len(curve) == 0 {
		return stats
	}
	first, last := curve[0], curve[len(curve)-1]
	stats.Return = last.Value/first.Value - 1
	if days := last.Date.DaysSince(first.Date); days >= daysInYear {
		annual := math.Pow(1+stats.Return, daysInYear/float64(days)) - 1
		stats.AnnualReturn = &annual
	}
	for _, p := range Drawdowns(curve) {
		stats.MaxDrawdown = min(stats.MaxDrawdown, p.Value)
	}
	if n := float64(len(curve) - 1); n >= minReturns {
		var sum, squares float64
		for i, p := range curve[1:] {
			r := p.Value/curve[i].Value - 1
			sum, squares = sum+r, squares+r*r
		}
		volatility := math.Sqrt(max(0, squares-sum*sum/n) / (n - 1) * TradingYear)
		stats.Volatility = &volatility
	}
	return stats
}

// Drawdowns returns each day's fall from the highest value so far: zero or negative.
func Drawdowns(curve []Point) []Point {
	falls, peak := make([]Point, len(curve)), 0.0
	for i, p := range curve {
		peak = max(peak, p.Value)
		falls[i] = Point{p.Date, p.Value/peak - 1}
	}
	return falls
}
