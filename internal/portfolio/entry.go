package portfolio

import (
	"encoding/json"

	"wxadvisor/internal/market"
)

// Entry is a position as JSON. Its numbers are exact.
type Entry struct {
	Code     market.Symbol `json:"code" doc:"The instrument, such as sh510300, or of110022 for an open-end fund."`
	Quantity json.Number   `json:"quantity" doc:"Shares or fund units."`
	Cost     *json.Number  `json:"cost" required:"false" doc:"Yuan for one unit; null when unknown."`
}

// Entries returns the book's positions as JSON. It is never nil.
func (b *Book) Entries() []Entry {
	entries := make([]Entry, len(b.Positions))
	for i, position := range b.Positions {
		entries[i] = position.entry()
	}
	return entries
}

func (p Position) entry() Entry {
	entry := Entry{Code: p.Symbol, Quantity: json.Number(p.Quantity.String())}
	if p.Cost.Valid {
		entry.Cost = new(json.Number(p.Cost.Decimal.String()))
	}
	return entry
}
