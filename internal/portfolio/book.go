package portfolio

import (
	"cmp"
	"slices"

	"wxadvisor/internal/platform/fault"
)

// Set puts position in the book, in place of any of the same instrument.
func (b *Book) Set(position Position) {
	b.Positions = slices.DeleteFunc(b.Positions, func(p Position) bool { return p.Symbol == position.Symbol })
	b.Positions = append(b.Positions, position)
}

// sort puts the book in order, without empty positions.
func (b *Book) sort() {
	b.Positions = slices.DeleteFunc(b.Positions, func(p Position) bool { return p.Quantity.IsZero() })
	slices.SortFunc(b.Positions, func(x, y Position) int { return cmp.Compare(x.Symbol, y.Symbol) })
	slices.Sort(b.Watchlist)
	b.Watchlist = slices.Compact(b.Watchlist)
}

// tidy sorts the book, and checks what any way of editing it must respect.
func (b *Book) tidy() error {
	b.sort()
	switch {
	case len(b.Positions) > MaxPositions:
		return fault.Invalid.New("too_many.positions", "positions", "at most %d for one person", MaxPositions)
	case len(b.Watchlist) > MaxWatched:
		return fault.Invalid.New("too_many.instruments", "watchlist", "at most %d instruments", MaxWatched)
	}
	for _, position := range b.Positions {
		if err := position.Check(); err != nil {
			return fault.Invalid.New("bad_position", "positions", "%s: %v", position.Symbol, err)
		}
	}
	return nil
}
