// Package portfolio keeps what followers hold.
package portfolio

import (
	"errors"
	"unicode/utf8"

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

// Check reports a position that cannot be real.
func (p Position) Check() error {
	fits := func(d decimal.Decimal) bool {
		return d.Exponent() >= -12 && d.Exponent() <= 12 && d.Abs().LessThan(decimal.New(1, 13))
	}
	switch {
	case p.Quantity.IsNegative() || !fits(p.Quantity):
		return errors.New("the quantity must be from 0 to 13 digits, with at most 12 decimals")
	case p.Cost.Valid && !fits(p.Cost.Decimal):
		return errors.New("the cost must have at most 13 digits and 12 decimals")
	case utf8.RuneCountInString(p.Name) > 64:
		return errors.New("the name is longer than 64 characters")
	}
	return nil
}
