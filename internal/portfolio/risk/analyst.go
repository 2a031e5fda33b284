// Package risk values a portfolio and measures its risk on total returns.
package risk

import "wxadvisor/internal/market"

// Analyst analyses portfolios. It is safe for concurrent use.
type Analyst struct{ market *market.Service }

// NewAnalyst returns an Analyst on the market's prices.
func NewAnalyst(market *market.Service) *Analyst { return &Analyst{market: market} }
