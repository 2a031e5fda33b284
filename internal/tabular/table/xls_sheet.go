package table

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
)

// xlsCell is a cell that is not empty. Its row and column count from 0.
type xlsCell struct {
	Row, Column int
	Text        string
}

// readSheet sorts a sheet's cells, which a file may list in any order, into rows.
func (b *xlsBook) readSheet(offset int64, out *sink) error {
	cells := spool.NewSorter(func(a, b xlsCell) int { return cmp.Or(a.Row-b.Row, a.Column-b.Column) })
	defer cells.Close()
	var size int64
	err := b.eachCell(offset, func(cell xlsCell) error {
		if size += int64(len(cell.Text)); size > b.limits.maxUnpacked() {
			return fault.Say("cells_too_large", "the cells hold more than %d bytes of text", b.limits.maxUnpacked())
		}
		return cells.Add(cell)
	})
	if err != nil {
		return err
	}
	var row []string
	line, rowBytes := 0, 0
	endRow := func() error { return out.add(newRow(line, row), len(row)) }
	err = cells.Sorted()(func(cell xlsCell) error {
		if cell.Row+1 != line {
			if err := endRow(); err != nil {
				return err
			}
			row, line, rowBytes = nil, cell.Row+1, 0
		}
		if rowBytes += len(cell.Text); rowBytes > maxRowBytes {
			return errFullRow
		} else if cell.Column < len(row) {
			return errUnreadable
		}
		text, whole := withoutCutEnd(cell.Text)
		if !whole {
			return Row{Line: line}.At(errLostCharacter)
		}
		row = append(append(row, make([]string, cell.Column-len(row))...), text)
		return nil
	})
	if err != nil {
		return err
	}
	return endRow()
}

func (b *xlsBook) eachCell(offset int64, visit func(xlsCell) error) (err error) {
	var at xlsCell
	add := func(text string) {
		if at.Text = text; text != "" && err == nil {
			err = visit(at)
		}
	}
	b.begin(offset)
	for depth := 1; depth > 0 && err == nil && b.next(); { // a chart is a sheet within the sheet
		switch {
		case isBOF(b.kind):
			depth++
		case b.kind == recEOF:
			depth--
		case depth > 1:
		case b.kind == recString: // the result of the formula before it
			add(b.text(b.uint16()))
		case b.kind == recString2:
			add(b.text(b.uint8()))
		case b.kind == recMulRK:
			for at.Row, at.Column = b.uint16(), b.uint16(); len(b.data) > 2 && b.err == nil; at.Column++ {
				style := b.uint16()
				add(b.formats.text(b.packedNumber(), style))
			}
		case cellValues[b.kind] != nil:
			at.Row, at.Column = b.uint16(), b.uint16()
			style := b.uint16()
			if b.kind <= recLabel2 || b.kind == recFormula && b.version == excel2 {
				style = -1
				b.skip(1) // Excel 2 has three bytes of attributes instead
			}
			add(cellValues[b.kind](b, style))
		default:
			err = b.readSetting()
		}
	}
	if b.err != nil {
		return damagedXLS(b.err)
	}
	return err
}

// cellValues read what follows the place and the style in each kind of cell.
var cellValues = map[int]func(b *xlsBook, style int) string{
	recNumber: (*xlsBook).number, recNumber2: (*xlsBook).number,
	recLabel: (*xlsBook).label, recRString: (*xlsBook).label,
	recFormula: (*xlsBook).result, recFormula3: (*xlsBook).result, recFormula4: (*xlsBook).result,
	recRK:       func(b *xlsBook, style int) string { return b.formats.text(b.packedNumber(), style) },
	recInteger2: func(b *xlsBook, _ int) string { return strconv.Itoa(b.uint16()) },
	recLabel2:   func(b *xlsBook, _ int) string { return b.text(b.uint8()) },
	recBoolErr:  func(b *xlsBook, _ int) string { return truthOrError(b.uint8() != 0, b.uint8() != 0) },
	recLabelSST: func(b *xlsBook, _ int) string {
		text, err := b.texts.at(int(b.uint32()))
		b.err = cmp.Or(b.err, err)
		return text
	},
}

func (b *xlsBook) number(style int) string {
	return b.formats.text(math.Float64frombits(b.uint64()), style)
}

func (b *xlsBook) label(int) string { return b.text(b.uint16()) }

// result returns what a formula last came to. If that is text, it follows in a record of its own.
func (b *xlsBook) result(style int) string {
	const notNumber, truth, failure = 0xFFFF, 1, 2
	switch bits := b.uint64(); {
	case bits>>48 != notNumber:
		return b.formats.text(math.Float64frombits(bits), style)
	case bits&0xFF == truth, bits&0xFF == failure:
		return truthOrError(bits>>16&0xFF != 0, bits&0xFF == failure)
	}
	return ""
}

func truthOrError(truth, isError bool) string {
	if isError {
		return "#VALUE!"
	}
	return strings.ToUpper(strconv.FormatBool(truth))
}
