package entry

import (
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio"
)

// Apply makes the changes in book, and returns them as they turned out. It is
// meant for portfolio.Store.Edit, which discards the book on a Mistake.
func Apply(book *portfolio.Book, changes []Change) ([]Change, error) {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].applyTo(book)
	}
	switch {
	case len(book.Positions) > portfolio.MaxPositions:
		return nil, mistakef("持仓最多记录 %d 只，请先移除一些。", portfolio.MaxPositions)
	case len(book.Watchlist) > portfolio.MaxWatched:
		return nil, mistakef("自选最多 %d 只，请先移除一些。", portfolio.MaxWatched)
	}
	return changes, nil
}

func (c *Change) applyTo(book *portfolio.Book) {
	held := slices.IndexFunc(book.Positions, func(p portfolio.Position) bool { return p.Symbol == c.Symbol })
	watched := slices.Contains(book.Watchlist, c.Symbol)
	switch c.Action {
	case Hold:
		if c.KeepCost && held >= 0 {
			c.Cost = book.Positions[held].Cost
		}
		book.Set(c.position())
	case Clear:
		if c.Absent = held < 0; !c.Absent {
			book.Positions = slices.Delete(book.Positions, held, held+1)
		}
	case Watch:
		if !watched {
			book.Watchlist = append(book.Watchlist, c.Symbol)
		}
	case Unwatch:
		c.Absent = !watched
		book.Watchlist = slices.DeleteFunc(book.Watchlist, func(s market.Symbol) bool { return s == c.Symbol })
	}
}

func (c *Change) position() portfolio.Position {
	return portfolio.Position{Symbol: c.Symbol, Name: c.Name, Quantity: c.Quantity, Cost: c.Cost}
}
