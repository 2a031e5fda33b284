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
	// basisPoints is how many steps a computed weight has.
	basisPoints = 10000
	// slack absorbs the rounding of sums of fractions.
	slack = 1e-9
)

// Rounded returns weights in whole basis points, with the same share in cash.
func Rounded(weights nav.Weights) nav.Weights { return scaled(weights, 1) }

// scaled multiplies weights by factor, and rounds them to basis points without changing
// their rounded total: the spare points go to the largest remainders.
func scaled(weights nav.Weights, factor float64) nav.Weights {
	points := map[market.Symbol]float64{}
	spare := math.Round(weights.Sum() * factor * basisPoints)
	for symbol, weight := range weights {
		points[symbol] = math.Floor(weight * factor * basisPoints)
		spare -= points[symbol]
	}
	remainder := func(symbol market.Symbol) float64 { return weights[symbol]*factor*basisPoints - points[symbol] }
	symbols := slices.SortedFunc(maps.Keys(weights), func(a, b market.Symbol) int {
		return cmp.Or(cmp.Compare(remainder(b), remainder(a)), cmp.Compare(a, b))
	})
	rounded := nav.Weights{}
	for rank, symbol := range symbols {
		if float64(rank) < spare {
			points[symbol]++
		}
		if points[symbol] > 0 {
			rounded[symbol] = points[symbol] / basisPoints
		}
	}
	return rounded
}
