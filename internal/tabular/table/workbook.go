package table

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"wxadvisor/internal/platform/fault"
)

const maxSheets = 256

var (
	errManySheets error = fault.Say("too_many_sheets", "the workbook has more than %d sheets", maxSheets)
	errFullRow    error = fault.Say("row_too_full", "a row holds more than %d bytes of text", maxRowBytes)
)

// workbook reads an xlsx file as a stream. excelize's own reader takes a damaged
// sheet for a shorter one, and needs memory for every distinct text.
type workbook struct {
	parts   archive
	texts   sharedTexts
	formats numberFormats
}

type sheetEntry struct{ name, part string }

// readWorkbook reads the values that cells store, however their formats round them.
func readWorkbook(content *io.SectionReader, out *sink) error {
	parts, err := openArchive(content, out.limits)
	if err != nil {
		return err
	}
	book := &workbook{parts: parts}
	defer book.texts.close()
	sheets, err := book.load(out.limits)
	if err != nil {
		return err
	}
	for _, sheet := range sheets {
		if err := book.readSheet(sheet.part, out); err != nil {
			return fmt.Errorf("sheet %.40q: %w", sheet.name, err)
		}
		out.endSheet(sheet.name)
	}
	return nil
}

// load reads what the sheets share, and returns those that are visible.
func (b *workbook) load(limits Limits) (visible []sheetEntry, err error) {
	links, err := b.parts.relations("")
	if err != nil {
		return nil, err
	}
	index := linked(links, "officeDocument", "xl/workbook.xml")
	if links, err = b.parts.relations(index); err != nil {
		return nil, err
	}
	listed := 0
	err = b.parts.walk(index, func(e element) error {
		switch {
		case e.name == "workbookPr" && e.parent == "workbook":
			b.formats.from1904 = isTrue(e.attribute("date1904"))
			return nil
		case e.name != "sheet":
			return nil
		case listed == maxSheets:
			return errManySheets
		}
		if listed++; !strings.Contains(strings.ToLower(e.attribute("state")), "hidden") {
			visible = append(visible, sheetEntry{fmt.Sprintf("%.255s", e.attribute("name")), links[e.attribute("id")].target})
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if listed == 0 {
		return nil, errUnreadable
	}
	if err := b.texts.load(b.parts, linked(links, "sharedStrings", "xl/sharedStrings.xml"), limits); err != nil {
		return nil, err
	}
	return visible, b.parts.walk(linked(links, "styles", "xl/styles.xml"), b.seeStyle)
}

func (b *workbook) seeStyle(e element) error {
	format, _ := strconv.Atoi(e.attribute("numFmtId"))
	switch code := e.attribute("formatCode"); {
	case e.name == "numFmt" && e.parent == "numFmts" && code != "":
		return b.formats.addFormat(format, code)
	case e.name == "xf" && e.parent == "cellXfs":
		return b.formats.addStyle(format)
	}
	return nil
}

func isTrue(value string) bool { return value == "1" || value == "true" }

func (b *workbook) readSheet(part string, out *sink) error {
	if b.parts[partName(part)] == nil {
		return errUnreadable
	}
	var (
		cells              []string
		value              richText
		line, column, size int
	)
	return b.parts.walk(part, func(e element) (err error) {
		switch {
		case e.name == "c" && e.parent == "row":
			if column, err = nextPlace(column, e.attribute("r"), columnOf, excelize.MaxColumns); err != nil {
				return err
			}
			text, err := b.text(e, value.take())
			if size += len(text); size > maxRowBytes {
				return errFullRow
			}
			if rest, whole := withoutCutEnd(text); whole {
				text = rest
			}
			if text != "" {
				cells = append(append(cells, make([]string, column-1-len(cells))...), text)
			}
			return err
		case e.name == "row" && e.parent == "sheetData":
			if line, err = nextPlace(line, e.attribute("r"), strconv.Atoi, excelize.TotalRows); err != nil {
				return err
			}
			row, width := newRow(line, cells), len(cells)
			cells, column, size = nil, 0, 0
			return out.add(row, width)
		}
		return value.see(e)
	})
}

// nextPlace returns the number of a row or column: the one that it states, or else the next.
func nextPlace(previous int, stated string, parse func(string) (int, error), last int) (place int, err error) {
	if place = previous + 1; stated != "" {
		place, err = parse(stated)
	}
	if err != nil || place <= previous || place > last {
		return 0, errUnreadable
	}
	return place, nil
}

func columnOf(cellName string) (int, error) {
	return excelize.ColumnNameToNumber(strings.TrimRight(cellName, "0123456789"))
}

// text returns a cell's value, given how the file stores it.
func (b *workbook) text(cell element, stored string) (string, error) {
	switch kind := cell.attribute("t"); {
	case stored == "":
		return "", nil
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(stored))
		if err != nil {
			return "", errUnreadable
		}
		return b.texts.at(i)
	case kind == "b":
		return truthOrError(isTrue(stored), false), nil
	case kind == "" || kind == "n":
		if number, err := strconv.ParseFloat(stored, 64); err == nil {
			style, _ := strconv.Atoi(cell.attribute("s"))
			return b.formats.text(number, style), nil
		}
	}
	return stored, nil // text, an error such as #N/A, or an ISO date
}
