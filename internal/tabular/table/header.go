package table

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/fault"
)

// Column describes a column by its headings. They match whatever their case,
// width, spacing and punctuation, and a unit in brackets may follow.
type Column struct {
	Name     string
	Aliases  []string
	Optional bool
	// Usual, if it is set, is the one alias that an error offers for a missing column.
	Usual string
	// Ranked lets a file have several of the headings. The one listed first is read.
	Ranked bool
	// FallsBack has the other headings of a Ranked column read too, by Header.Choices.
	FallsBack bool
}

// Header locates columns in the rows below it.
type Header struct {
	Row
	index map[string]int
	// fallbacks are the places of a column's other headings, in order of rank.
	fallbacks map[string][]int
}

func matchHeader(row Row, columns []Column) (header Header, missing []Column, err error) {
	header = Header{Row: row, index: map[string]int{}, fallbacks: map[string][]int{}}
	for _, column := range columns {
		found := column.find(row)
		switch {
		case len(found) > 1:
			err = row.At(fault.Say("column_twice",
				"columns %d and %d could both be %s: remove one", found[0]+1, found[1]+1, column.Name))
		case len(found) == 1:
			header.index[column.Name] = found[0]
			if column.FallsBack {
				header.fallbacks[column.Name] = column.findAll(row)[1:]
			}
		case !column.Optional:
			missing = append(missing, column)
		}
	}
	return header, missing, err
}

// Cell returns a row's value in the named column, or "" if it has none.
func (h Header) Cell(row Row, column string) string {
	if i, ok := h.index[column]; ok && i < len(row.Cells) {
		return row.Cells[i]
	}
	return ""
}

// Choices returns a row's values in the named column and in those that it falls back on, best first.
func (h Header) Choices(row Row, column string) []string {
	values := []string{h.Cell(row, column)}
	for _, i := range h.fallbacks[column] {
		if i < len(row.Cells) {
			values = append(values, row.Cells[i])
		}
	}
	return values
}

// Unread returns the headings that belong to no column.
func (h Header) Unread() (headings []string) {
	read := slices.Collect(maps.Values(h.index))
	for _, places := range h.fallbacks {
		read = append(read, places...)
	}
	for i, heading := range h.Cells {
		if heading != "" && !slices.Contains(read, i) {
			headings = append(headings, heading)
		}
	}
	return headings
}

// Heading returns the named column's heading as the file writes it, or "" if it has no such column.
func (h Header) Heading(column string) string { return h.Cell(h.Row, column) }

// Values returns every row's value in each of the named columns.
func (h Header) Values(rows []Row, columns ...string) []string {
	values := make([]string, 0, len(rows)*len(columns))
	for _, row := range rows {
		for _, column := range columns {
			values = append(values, h.Cell(row, column))
		}
	}
	return values
}

// Unit returns what follows the column's heading in brackets, in lower case.
func (h Header) Unit(column string) string {
	_, unit := splitHeading(h.Heading(column))
	return unit
}

func (c Column) headings() []string { return append([]string{c.Name}, c.Aliases...) }

// wanted tells someone whose file lacks the column how to head it.
func (c Column) wanted() string {
	if c.Usual != "" {
		return c.Usual + " (" + c.Name + ")"
	}
	return strings.Join(c.headings(), "/")
}

// find returns the indexes of the cells that head the column.
func (c Column) find(row Row) (found []int) {
	headings := c.headings()
	for i, heading := range headings {
		headings[i] = fold(heading)
	}
	best := len(headings)
	for i, cell := range row.Cells {
		name, _ := splitHeading(cell)
		switch rank := slices.Index(headings, name); {
		case rank < 0:
		case !c.Ranked || rank == best:
			found = append(found, i)
		case rank < best:
			found, best = []int{i}, rank
		}
	}
	return found
}

// findAll returns the indexes of the cells that have any of the column's headings, in order of rank.
func (c Column) findAll(row Row) (found []int) {
	for _, heading := range c.headings() {
		found = append(found, Column{Name: heading}.find(row)...)
	}
	return found
}

// Heads reports whether a cell of row is one of the column's headings.
func (c Column) Heads(row Row) bool { return len(c.find(row)) > 0 }

// Index returns the place of the first cell of row that heads the column, or -1.
func (c Column) Index(row Row) int {
	if found := c.find(row); len(found) > 0 {
		return found[0]
	}
	return -1
}

func splitHeading(cell string) (name, unit string) {
	cell = width.Fold.String(cell)
	if at := strings.IndexAny(cell, "([【"); at >= 0 {
		return fold(cell[:at]), fold(cell[at:])
	}
	return fold(cell), ""
}

// fold keeps letters, digits and the percent sign, which changes a heading's meaning.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
