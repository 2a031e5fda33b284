package table

import (
	"cmp"

	"wxadvisor/internal/platform/fault"
)

const (
	defaultMaxBytes = 8 << 20
	defaultMaxRows  = 100_000
	// maxColumns does not count the empty cells at the end of a row.
	maxColumns = 1024
	// maxRowBytes bounds a row of text, which is split whole before its cells can be counted.
	maxRowBytes = 1 << 20
)

var (
	errLongRow error = fault.Say("row_too_long", "the row is longer than %d bytes, or a quotation mark is not closed", maxRowBytes)
	errWideRow error = fault.Say("too_many_columns", "the row has more than %d columns", maxColumns)
)

// sniffLimits end a trial reading after enough rows to judge it.
var sniffLimits = Limits{MaxBytes: defaultMaxBytes, MaxRows: 200}

// Limits bounds a table. Zero fields mean 8 MiB and 100,000 rows.
type Limits struct {
	MaxBytes int64
	MaxRows  int
	// SpareRows are allowed on top of MaxRows, for titles, the header and totals.
	SpareRows int
}

func (l Limits) withDefaults() Limits {
	return Limits{cmp.Or(l.MaxBytes, defaultMaxBytes), cmp.Or(l.MaxRows, defaultMaxRows), l.SpareRows}
}

func (l Limits) maxCells() int64 { return l.MaxBytes / 2 }

// maxUnpacked is how many bytes a workbook's parts may come to, and the text of its cells.
func (l Limits) maxUnpacked() int64 { return l.MaxBytes * 8 }

// usage counts what a file has produced so far, since a few bytes can stand for many cells.
type usage struct {
	limits      Limits
	rows        int
	cells, text int64
}

// count counts a row that was width cells wide before trimming.
func (b *usage) count(row Row, width int) error {
	if len(row.Cells) > 0 {
		b.rows++
	}
	b.cells += int64(width)
	for _, cell := range row.Cells {
		b.text += int64(len(cell))
	}
	switch {
	case b.rows > b.limits.MaxRows+b.limits.SpareRows:
		return fault.Say("too_many_rows", "the file has more than %d rows", b.limits.MaxRows)
	case len(row.Cells) > maxColumns:
		return row.At(errWideRow)
	case b.cells > b.limits.maxCells():
		return fault.Say("too_many_cells", "the file has more than %d cells", b.limits.maxCells())
	case b.text > b.limits.maxUnpacked():
		return fault.Say("cells_too_large", "the cells hold more than %d bytes of text", b.limits.maxUnpacked())
	}
	return nil
}
