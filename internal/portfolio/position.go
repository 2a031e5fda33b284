// Package portfolio keeps what followers hold.
package portfolio

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
)

// Position is one holding.
type Position struct {
	Symbol market.Symbol
	Name   string
	// Quantity is in shares or fund units.
	Quantity decimal.Decimal
	// Cost is in yuan for one unit. It can be negative after profitable sales.
	Cost decimal.NullDecimal

	// The Store sets the rest when it reads a book.

	// Entered is set if the follower gave the amounts, and not the firm.
	Entered bool
	// Splits are those since the amounts were given, which Quantity and Cost already count.
	Splits []market.Split
	// SplitsUnchecked is set if the market could not say whether there were more.
	SplitsUnchecked bool
	// Jumped is set if there very likely was one, so that the cost cannot be held against the price.
	Jumped bool
}

// Check reports a position that cannot be real.
func (p Position) Check() error {
	fits := func(d decimal.Decimal) bool {
		return d.Exponent() >= -12 && d.Exponent() <= 12 && d.Abs().LessThan(decimal.New(1, 13))
	}
	switch {
	case p.Quantity.IsNegative() || !fits(p.Quantity):
		return fault.Invalid.New("quantity_out_of_range", "",
			"the quantity must be from 0 to 13 digits, with at most 12 decimals")
	case p.Cost.Valid && !fits(p.Cost.Decimal):
		return fault.Invalid.New("cost_out_of_range", "", "the cost must have at most 13 digits and 12 decimals")
	case utf8.RuneCountInString(p.Name) > 64:
		return fault.Invalid.New("position_name_too_long", "", "the name is longer than 64 characters")
	}
	return nil
}

// Entry is a position as JSON. Its numbers are exact.
type Entry struct {
	Code     market.Symbol `json:"code" doc:"The instrument, such as sh510300, or of110022 for an open-end fund."`
	Quantity json.Number   `json:"quantity" doc:"Shares or fund units."`
	Cost     *json.Number  `json:"cost" required:"false" doc:"Yuan for one unit; null when unknown."`
	Note     string        `json:"note,omitempty" doc:"Says, in Chinese, that the amounts were carried over a split. Ignored in a request."`
}

// Entries returns the book's positions as JSON. It is never nil.
func (b *Book) Entries() []Entry { return collect.Map(b.Positions, Position.entry) }

func (p Position) entry() Entry {
	entry := Entry{Code: p.Symbol, Quantity: json.Number(p.Quantity.String()), Note: p.SplitNote()}
	if p.Cost.Valid {
		entry.Cost = new(json.Number(p.Cost.Decimal.String()))
	}
	return entry
}
