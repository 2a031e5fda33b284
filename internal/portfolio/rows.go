package portfolio

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// A book is read from two sets of rows, so that binding and unbinding move nothing. What the follower
// enters is kept under their openid, and what the firm imports under the id that it knows them by.
// Of two rows about one instrument, the one stated later counts.

// The values of model.Holding's Source.
const (
	fromFollower = "follower"
	fromFirm     = "firm"
)

// unsaved is the StatedAt of a row that save has yet to stamp.
const unsaved model.Millis = math.MaxInt64

// storedRows are some people's rows, and the known splits of what they hold.
type storedRows struct {
	byOwner map[string][]model.Holding
	splits  map[market.Symbol][]market.Split
}

func readRows(db *gorm.DB, owners []string) (storedRows, error) {
	distinct := slices.Compact(slices.Sorted(slices.Values(owners)))
	rows, err := model.FindIn[model.Holding](db.Order("symbol"), "owner", distinct)
	if err != nil {
		return storedRows{}, err
	}
	splits, err := readSplits(db, rows)
	return storedRows{collect.Groups(rows, func(row model.Holding) string { return row.Owner }), splits}, err
}

// records are what one Book is read from.
type records struct {
	// firm and own are the owners of new rows. They are the same for someone with one id.
	firm, own string
	rows      []model.Holding
	splits    map[market.Symbol][]market.Split
}

func bookOf(stored storedRows, who follower.Identity) (Book, error) {
	ids := slices.Compact(who.IDs())
	r := records{firm: ids[0], own: ids[len(ids)-1], splits: stored.splits}
	for _, id := range ids {
		r.rows = append(r.rows, stored.byOwner[id]...)
	}
	return r.book()
}

// isOwn reports a row that the follower entered. One of unknown source is theirs if it cannot be the firm's latest.
func (r records) isOwn(row model.Holding) bool {
	return row.Source == fromFollower || row.Source == "" && row.Owner != r.firm
}

// counting returns the row that counts for each instrument. A quantity of 0 hides the firm's.
func (r records) counting() map[string]model.Holding {
	latest := map[string]model.Holding{}
	for _, row := range r.rows { // the firm's come first
		rival, contested := latest[row.Symbol]
		switch {
		case row.Watched:
		case row.Amends == r.firm && !contested: // the firm has since removed what it amended
		case row.Amends != r.firm && row.Quantity == "0": // it cleared another customer's position
		case !contested || row.StatedAt > rival.StatedAt:
			latest[row.Symbol] = row
		}
	}
	return latest
}

func (r records) book() (Book, error) {
	book := Book{records: r}
	for _, row := range r.rows {
		if at := row.UpdatedAt.Time(); row.UpdatedAt != 0 && at.After(book.UpdatedAt) {
			book.UpdatedAt = at
		}
		if row.Watched {
			book.Watchlist = append(book.Watchlist, market.Symbol(row.Symbol))
		}
	}
	for row := range maps.Values(r.counting()) {
		position, err := positionIn(row)
		if err != nil {
			return Book{}, err
		}
		position.Entered = r.isOwn(row)
		book.Positions = append(book.Positions, position.carried(row, r.splits[position.Symbol]))
	}
	book.sort()
	return book, nil
}

func positionIn(row model.Holding) (position Position, err error) {
	position = Position{Symbol: market.Symbol(row.Symbol), Name: row.Name}
	if position.Quantity, err = decimal.NewFromString(row.Quantity); err == nil && row.Cost != "" {
		err = position.Cost.Scan(row.Cost)
	}
	if err != nil {
		return Position{}, fmt.Errorf("stored holding of %s: %w", row.Symbol, err)
	}
	return position, nil
}

// newRow states a position in place of was, which is the zero Position if it was not held.
func newRow(owner, source string, p, was Position) model.Holding {
	row := model.Holding{
		Owner: owner, Source: source, Symbol: string(p.Symbol), Name: p.Name, Quantity: p.Quantity.String(),
		StatedAt: unsaved,
	}
	if p.Cost.Valid {
		row.Cost = p.Cost.Decimal.String()
	}
	if was.Symbol != "" {
		row.EarlierQuantity = was.Quantity.String()
	}
	return row
}

// find returns the index of an owner's position, or -1.
func (r records) find(owner string, symbol market.Symbol) int {
	return slices.IndexFunc(r.rows, func(row model.Holding) bool {
		return !row.Watched && row.Symbol == string(symbol) && row.Owner == owner
	})
}

func (r *records) put(row model.Holding) {
	if i := r.find(row.Owner, market.Symbol(row.Symbol)); i >= 0 {
		r.rows[i] = row
	} else {
		r.rows = append(r.rows, row)
	}
}

// reread returns the book of rows that have been changed.
func (r records) reread() (Book, error) {
	slices.SortStableFunc(r.rows, func(a, b model.Holding) int {
		return cmp.Or(r.rank(a)-r.rank(b), cmp.Compare(a.Symbol, b.Symbol))
	})
	book, err := r.book()
	if err != nil {
		return Book{}, err
	}
	return book, book.tidy()
}

func (r records) rank(row model.Holding) int {
	if row.Owner == r.firm {
		return 0
	}
	return 1
}

// stamped returns the rows to store. A new row is always later than the one that it overrules.
func (r records) stamped(updatedAt, statedAt model.Millis) []model.Holding {
	rows := slices.Clone(r.rows)
	for i := range rows {
		row := &rows[i]
		if row.UpdatedAt = updatedAt; row.StatedAt != unsaved {
			continue
		}
		row.StatedAt = statedAt
		for _, rival := range r.rows {
			if rival.Symbol == row.Symbol && !rival.Watched && rival.StatedAt != unsaved {
				row.StatedAt = max(row.StatedAt, rival.StatedAt+1)
			}
		}
	}
	return rows
}

// equal reports whether two sets of records have the same rows, in whatever order.
func (r records) equal(other records) bool {
	found := make(map[model.Holding]bool, len(r.rows))
	for _, row := range r.rows {
		found[row] = true
	}
	isNew := func(row model.Holding) bool { return !found[row] }
	return len(r.rows) == len(other.rows) && !slices.ContainsFunc(other.rows, isNew)
}
