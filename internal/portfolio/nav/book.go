// Package nav computes a model portfolio's net value from raw daily bars. It is pure, so the
// live record and a replay share one arithmetic.
//
// Amounts are in the net value's own unit: a book starts with 1 in cash, and holds fractional units.
package nav

import (
	"maps"
	"slices"

	"wxadvisor/internal/market"
)

// Weights are fractions of the net value, by instrument. What they leave is cash.
type Weights map[market.Symbol]float64

// Symbols returns the instruments in order.
func (w Weights) Symbols() []market.Symbol { return slices.Sorted(maps.Keys(w)) }

// Sum returns the share that is not cash. It adds in a fixed order, so every process gets the same bits.
func (w Weights) Sum() (sum float64) {
	for _, symbol := range w.Symbols() {
		sum += w[symbol]
	}
	return sum
}

// Position is a holding and its last raw close.
type Position struct {
	Units float64 `json:"units"`
	Price float64 `json:"price"`
}

// Book is a portfolio at a close. It survives a round trip through JSON exactly.
type Book struct {
	Cash      float64                    `json:"cash"`
	Positions map[market.Symbol]Position `json:"positions"`
	// Pending holds the targets that are still to be traded to. A target of 0 is a sale of everything.
	Pending Weights `json:"pending,omitempty"`
}

// NewBook returns a book of 1 in cash.
func NewBook() *Book { return &Book{Cash: 1, Positions: map[market.Symbol]Position{}} }

// Symbols returns, in order, the instruments whose bars the next Step needs.
func (b *Book) Symbols() []market.Symbol {
	symbols := slices.AppendSeq(b.Pending.Symbols(), maps.Keys(b.Positions))
	slices.Sort(symbols)
	return slices.Compact(symbols)
}

// Value returns the net value at the last prices.
func (b *Book) Value() float64 {
	value := b.Cash
	for _, symbol := range b.Symbols() {
		value += b.Positions[symbol].Units * b.Positions[symbol].Price
	}
	return value
}

// Weights returns the holdings' weights as they have drifted.
func (b *Book) Weights() Weights {
	weights, value := make(Weights, len(b.Positions)), b.Value()
	for symbol, p := range b.Positions {
		weights[symbol] = p.Units * p.Price / value
	}
	return weights
}

// Rebalance sets the targets for the next open, in place of any that are pending.
// A holding that they leave out is sold. They must not be negative or sum to more than 1.
func (b *Book) Rebalance(targets Weights) {
	b.Pending = make(Weights, len(targets))
	for symbol := range b.Positions {
		b.Pending[symbol] = 0
	}
	for symbol, weight := range targets {
		if weight > 0 {
			b.Pending[symbol] = weight
		}
	}
}

// Point is the net value at a day's close.
type Point struct {
	Date  market.Date `json:"date"`
	Value float64     `json:"value"`
}

// Day is what one trading day did to a book.
type Day struct {
	Point
	Fills []Fill `json:"fills,omitempty"`
	// Carried are the trades that wait for the next open.
	Carried []Carried `json:"carried,omitempty"`
}

// Step takes the book through a trading day: dividends and splits, the pending trades at the open, and the close.
// bars holds histories, oldest first, of which it reads that day's bar and the one before.
// An instrument with no bar that day is suspended, and keeps its last price.
func (b *Book) Step(day market.Date, bars map[market.Symbol][]market.Bar, costs Costs) Day {
	sessions := map[market.Symbol]session{}
	for _, symbol := range b.Symbols() {
		s, trades := sessionOn(day, symbol, bars[symbol])
		if !trades {
			continue
		}
		sessions[symbol] = s
		if p, held := b.Positions[symbol]; held {
			b.Cash += p.Units * s.action.Cash
			b.Positions[symbol] = Position{Units: p.Units * s.action.Units, Price: s.Open}
		}
	}

	fills, carried := b.trade(day, sessions, costs)

	for symbol, s := range sessions {
		if p, held := b.Positions[symbol]; held {
			b.Positions[symbol] = Position{Units: p.Units, Price: s.Close}
		}
	}
	return Day{Point: Point{day, b.Value()}, Fills: fills, Carried: carried}
}

// Run steps a new book through days, oldest first. Before each open it calls decide with that day and the book
// as of the close before, which decide must not change. decide returns new targets, or nil to leave the book alone.
func Run(
	bars map[market.Symbol][]market.Bar, days []market.Date, costs Costs, decide func(market.Date, *Book) Weights,
) []Day {
	book, record := NewBook(), make([]Day, len(days))
	for i, day := range days {
		if targets := decide(day, book); targets != nil {
			book.Rebalance(targets)
		}
		record[i] = book.Step(day, bars, costs)
	}
	return record
}
