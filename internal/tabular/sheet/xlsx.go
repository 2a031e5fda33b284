package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// textFormat is Excel's built-in "@", under which a cell stays text even when it is edited.
const textFormat = 49

// WriteXLSX writes the table as a workbook of text cells, exactly as given, under
// a frozen header. Rows past Excel's limit go on further sheets. A large table
// waits in a temporary file, and w gets nothing until the last row has been read.
func WriteXLSX(w io.Writer, table Table) error { return writeXLSX(w, table, excelize.TotalRows) }

func writeXLSX(w io.Writer, table Table, rowsPerSheet int) (err error) {
	b := &workbook{table: table, file: excelize.NewFile()}
	defer func() { err = errors.Join(err, b.file.Close()) }()
	if err := b.addStyles(); err != nil {
		return err
	}
	if err := b.startSheet(); err != nil {
		return err
	}
	err = table.eachRow(func(cells []string) error {
		if b.rows == rowsPerSheet {
			if err := b.sheet.Flush(); err != nil {
				return err
			}
			if err := b.startSheet(); err != nil {
				return err
			}
		}
		return b.addRow(cells, b.textStyle)
	})
	if err != nil {
		return err
	}
	if err := b.sheet.Flush(); err != nil {
		return err
	}
	return b.file.Write(w)
}

// workbook is an xlsx file being written.
type workbook struct {
	table                  Table
	file                   *excelize.File
	headerStyle, textStyle int

	sheet *excelize.StreamWriter
	// rows counts those on the current sheet, with its header.
	rows int
}

func (b *workbook) addStyles() (err error) {
	if b.textStyle, err = b.file.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return err
	}
	b.headerStyle, err = b.file.NewStyle(&excelize.Style{
		NumFmt: textFormat,
		Font:   &excelize.Font{Bold: true},
		Fill:   excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E7ECF2"}},
	})
	return err
}

func (b *workbook) startSheet() (err error) {
	name := cmp.Or(b.table.Name, "Sheet1")
	if b.sheet == nil {
		err = b.file.SetSheetName(b.file.GetSheetName(0), name)
	} else {
		name = fmt.Sprintf("%s (%d)", name, b.file.SheetCount+1)
		_, err = b.file.NewSheet(name)
	}
	if err != nil {
		return fmt.Errorf("sheet %q: %w", name, err)
	}
	if b.sheet, err = b.file.NewStreamWriter(name); err != nil {
		return err
	}
	for i, column := range b.table.Columns {
		if column.Width == 0 {
			continue
		}
		if err := b.sheet.SetColWidth(i+1, i+1, column.Width); err != nil {
			return err
		}
	}
	frozenHeader := excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := b.sheet.SetPanes(&frozenHeader); err != nil {
		return err
	}
	b.rows = 0
	return b.addRow(b.table.titles(), b.headerStyle)
}

func (b *workbook) addRow(cells []string, style int) error {
	values := make([]any, len(cells))
	for i, cell := range cells {
		if overflows(cell) {
			return fmt.Errorf("a cell under %q is longer than Excel's %d characters",
				b.table.Columns[i].Title, excelize.TotalCellChars)
		}
		values[i] = excelize.Cell{StyleID: style, Value: cell}
	}
	b.rows++
	return b.sheet.SetRow(fmt.Sprint("A", b.rows), values)
}

// overflows reports whether excelize would silently cut the cell short.
func overflows(cell string) bool {
	return len(cell) > excelize.TotalCellChars && len(utf16.Encode([]rune(cell))) > excelize.TotalCellChars
}
