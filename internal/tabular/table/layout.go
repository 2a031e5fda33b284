package table

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
)

const (
	// MaxTitleRows is how far down a header is looked for.
	MaxTitleRows = 50
	// HandTypedColumns is the widest table in which people leave the last cells out.
	HandTypedColumns = 4
)

var (
	// ErrNoHeader is wrapped by the error for rows of which none names the required columns.
	ErrNoHeader error = fault.Say("no_header", "no header row has these columns")
	// ErrEmpty is the error for a file without rows.
	ErrEmpty error = fault.Say("file_empty", "the file is empty")

	errEnough = errors.New("enough rows have been read")
)

// Layout describes a kind of table.
type Layout struct {
	Columns []Column
	// IsTotal, if set, tells the rows that sum up others. They need not fit the columns.
	IsTotal func(Row) bool
}

var totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand|sub)?total(?:[:：]\d*)?|` +
	`(?:本页)?(?:[合总小共]计|汇总|总人?数)(?:人数|客户数)?[:：]?(?:\d+\p{Han}{0,3})?|共\d+\p{Han}{1,3})$`)

// IsLabelledTotal is a Layout.IsTotal for lists whose footer starts with a word such as 合计.
func IsLabelledTotal(row Row) bool {
	first := cmp.Or(row.Cells...)
	return totalLabel.MatchString(strings.Join(strings.Fields(first), ""))
}

// Kind is what a row below the header is.
type Kind int

// The kinds of row.
const (
	Data Kind = iota
	// Note is a row at the end that fills only one cell and does not start with a digit.
	// Where a row of data may look so too, only the caller can tell the two apart.
	Note
	// Comment is a row that starts with #.
	Comment
	// Total is a row that Layout.IsTotal tells.
	Total
)

// Table is a header and the rows below it.
type Table struct {
	Header
	// Titles are the rows above the header.
	Titles []Row
	// Size counts the rows of Data.
	Size int

	layout   Layout
	rows     spool.Seq[Row]
	lastData int // the line below which there are only notes
}

// Find finds the first row that names every required column, and checks that the rows below it fit.
func (l Layout) Find(rows spool.Seq[Row]) (*Table, error) {
	top, err := Top(rows)
	if err != nil {
		return nil, err
	}
	t := &Table{layout: l, rows: rows}
	if t.Header, t.Titles, err = l.findHeader(top); err != nil {
		return nil, err
	}
	var last Row
	seen := 0
	err = t.Each(func(row Row, kind Kind) error {
		if kind == Data || kind == Note {
			if seen++; kind == Data {
				last, t.Size = row, seen
			}
		}
		return nil
	})
	// After an interrupted download or copy, the last number may be only half there.
	if err == nil && last.looksTruncated && len(t.Cells) > HandTypedColumns {
		err = last.At(fault.Say("file_cut_short",
			"the file stops in the middle of this row; if the row is whole, end it with a line break"))
	}
	t.lastData = last.Line
	return t, err
}

// Top returns the rows among which a header is looked for.
func Top(rows spool.Seq[Row]) (top []Row, err error) {
	err = rows(func(row Row) error {
		if top = append(top, row); len(top) == MaxTitleRows {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return top, nil
	}
	return top, err
}

func (l Layout) findHeader(top []Row) (_ Header, titles []Row, _ error) {
	if len(top) == 0 {
		return Header{}, nil, ErrEmpty
	}
	var fewestMissing []Column
	for i, row := range top {
		header, missing, err := matchHeader(row, l.Columns)
		if len(missing) == 0 {
			return header, slices.Clone(top[:i]), err
		}
		if i == 0 || len(missing) < len(fewestMissing) {
			fewestMissing = missing
		}
	}
	wanted := collect.Map(fewestMissing, Column.wanted)
	return Header{}, nil, fault.Say("columns_missing", "%w: %s", ErrNoHeader, strings.Join(wanted, ", "))
}

// Each gives visit every row below the header, apart from repeats of the header. It can be called again.
func (t *Table) Each(visit func(Row, Kind) error) error {
	return t.rows(func(row Row) error {
		switch {
		case row.Line <= t.Line, slices.Equal(row.Cells, t.Cells):
			return nil
		case t.layout.IsTotal != nil && t.layout.IsTotal(row):
			return visit(row, Total)
		case strings.HasPrefix(row.Cells[0], "#"):
			return visit(row, Comment)
		}
		row = row.rejoined(t.Row)
		// Most likely an unquoted 1,234, which has shifted the cells after it.
		if len(row.Cells) > len(t.Cells) {
			return row.At(fault.Say("row_too_wide", "%d cells under a header of %d: quote values that contain the separator",
				len(row.Cells), len(t.Cells)))
		}
		row, err := row.alignedWith(t.Row)
		switch {
		case err != nil:
			return err
		case row.Line > t.lastData && len(row.Cells) == 1 && !isDigit(rune(row.Cells[0][0])):
			return visit(row, Note)
		}
		return visit(row, Data)
	})
}

// FindHeader is Layout.Find for rows that are in memory. It returns those of Data.
func FindHeader(rows []Row, columns ...Column) (_ Header, data []Row, _ error) {
	t, err := Layout{Columns: columns}.Find(spool.Of(rows))
	if err != nil {
		return Header{}, nil, err
	}
	err = t.Each(func(row Row, kind Kind) error {
		if kind == Data {
			data = append(data, row)
		}
		return nil
	})
	return t.Header, data, err
}
