// Package portfolio keeps what followers hold.
package portfolio

import (
	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
)

// Position is one holding.
type Position struct {
	Symbol market.Symbol
	Name   string
	// Quantity is in shares or fund units.
	Quantity decimal.Decimal
	// Cost is in yuan for one unit. It can be negative after profitable sales.
	Cost decimal.NullDecimal
}
