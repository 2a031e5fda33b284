// Package table reads tables as people save them. It goes by content, never by
// file name, and refuses what is ambiguous instead of guessing.
//
// Open turns a file of any format into sheets of rows, Layout.Find finds a sheet's
// header, and Table.Each streams the rows below it as often as the caller needs.
package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"wxadvisor/internal/platform/fault"
)

// Row is a row that is not blank.
type Row struct {
	Line  int      // where it starts in the file, or its row in a spreadsheet, from 1
	Cells []string // trimmed, without empty ones at the end

	width int
	spans []span // where the cells stand, if only padding separates them
	// looksTruncated marks a last row with no line break and fewer delimiters than the one before.
	looksTruncated bool
}

// Width is how many cells a row of delimited text was written with, counting empty ones. It is 0 in other formats.
func (r Row) Width() int { return r.width }

// At places err on the row's line.
func (r Row) At(err error) error { return fault.Say("bad_row", "line %d: %w", r.Line, err) }

// Errorf is At for an error that is read only in English.
func (r Row) Errorf(format string, args ...any) error { return r.At(fmt.Errorf(format, args...)) }

// newRow cleans cells in place. The row is blank if it is left with none.
func newRow(line int, cells []string) Row {
	for i, cell := range cells {
		cells[i] = clean(cell)
	}
	width := len(cells)
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if width > 2*len(cells) {
		cells = slices.Clone(cells) // so that the empty ones are freed
	}
	return Row{Line: line, Cells: cells}
}

var (
	// textFormula is ="007" or =T("007"), in any spacing.
	textFormula = regexp.MustCompile(`(?is)^[=＝][\s\pZ]*(?:["“](.*)["”]|T\s*\(\s*"(.*)"\s*\)|(\d+))$`)
	// markedText has the apostrophe that makes a cell text, or a mark that exports use in its place.
	markedText = regexp.MustCompile("^['‘’＇`][\\s\\pZ]*([0-9A-Za-z０-９].*?)['’]?$")
)

// clean removes padding, invisible characters, and the wrappers that keep a
// spreadsheet from turning a code into a number.
func clean(cell string) string {
	cell = trim(cell)
	for _, wrapper := range [...]*regexp.Regexp{textFormula, markedText} {
		if first, _ := utf8.DecodeRuneInString(cell); !strings.ContainsRune("=＝'‘’＇`", first) {
			break
		}
		if inner := wrapper.FindStringSubmatch(cell); inner != nil {
			cell = trim(strings.Join(inner[1:], ""))
		}
	}
	return cell
}

func trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Cc)
	})
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
