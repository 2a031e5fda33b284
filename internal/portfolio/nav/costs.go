package nav

import "wxadvisor/internal/market"

// stampDutyHalved is the first day of the present rate.
const stampDutyHalved market.Date = "2023-08-28"

// Costs are what trading costs, besides stamp duty. There is no minimum fee, transfer fee or dividend tax,
// and cash earns nothing.
type Costs struct {
	// Commission is a fraction of each purchase and each sale.
	Commission float64
}

// StampDuty returns the fraction of a sale that is taxed on that day. Only stocks bear it.
func StampDuty(symbol market.Symbol, day market.Date) float64 {
	switch {
	case symbol.Kind() != market.KindStock:
		return 0
	case day < stampDutyHalved:
		return 0.001
	}
	return 0.0005
}
