// Package table reads tables as people save them. It goes by content, never by
// file name, and refuses what is ambiguous instead of guessing.
package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

const (
	defaultMaxBytes = 8 << 20
	defaultMaxRows  = 100_000
	// sniffRows is how many rows decide the delimiter.
	sniffRows = 200
)

// Limits bounds a table. Zero fields mean 8 MiB and 100,000 rows.
type Limits struct {
	MaxBytes int64
	MaxRows  int
}

// Row is a row that is not blank.
type Row struct {
	Line  int      // where it starts in the file, from 1
	Cells []string // trimmed, without empty ones at the end
}

// Errorf returns an error that names the row's line.
func (r Row) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", r.Line, fmt.Errorf(format, args...))
}

// Read returns the rows of delimited text in UTF-8, UTF-16 or GBK, separated by
// commas, tabs, semicolons or pipes. Title rows are kept; FindHeader skips them.
func Read(r io.Reader, limits Limits) ([]Row, error) {
	maxBytes, maxRows := cmp.Or(limits.MaxBytes, defaultMaxBytes), cmp.Or(limits.MaxRows, defaultMaxRows)
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > maxBytes {
		return nil, fmt.Errorf("the file is larger than %d bytes", maxBytes)
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))

	rows, err := split(text, sniffDelimiter(text), maxRows+1)
	if err != nil {
		return nil, err
	}
	if len(rows) > maxRows {
		return nil, fmt.Errorf("the file has more than %d rows", maxRows)
	}
	return rows, nil
}

// sniffDelimiter picks the delimiter that gives the most rows of one width. The
// comma loses a tie, because it also occurs inside numbers.
func sniffDelimiter(text []byte) rune {
	best, bestScore := ',', 0
	for _, delimiter := range "\t;|," {
		rows, _ := split(text, delimiter, sniffRows) // the rows before an error still count
		rowsOfWidth := map[int]int{}
		for _, row := range rows {
			if width := len(row.Cells); width > 1 {
				rowsOfWidth[width]++
				if rowsOfWidth[width] > bestScore {
					best, bestScore = delimiter, rowsOfWidth[width]
				}
			}
		}
	}
	return best
}

// split reads up to limit rows. It tolerates stray quotes, as in ="000001",
// only when the text is not strictly valid.
func split(text []byte, delimiter rune, limit int) ([]Row, error) {
	rows, err := splitQuoted(text, delimiter, limit, false)
	if err != nil {
		return splitQuoted(text, delimiter, limit, true)
	}
	return rows, nil
}

func splitQuoted(text []byte, delimiter rune, limit int, lazy bool) ([]Row, error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, lazy
	reader.TrimLeadingSpace = delimiter != '\t' // it would swallow empty cells

	var rows []Row
	for len(rows) < limit {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return rows, err
		}
		line, _ := reader.FieldPos(0)
		// An unclosed quote would silently take the following rows into its cell.
		if lazy && slices.ContainsFunc(cells, func(c string) bool { return strings.Contains(c, "\n") }) {
			return rows, Row{Line: line}.Errorf("a quotation mark is not closed")
		}
		for i, cell := range cells {
			cells[i] = clean(cell)
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 0 {
			rows = append(rows, Row{Line: line, Cells: cells})
		}
	}
	return rows, nil
}

// clean removes padding, invisible characters, and the wrappers that keep a
// spreadsheet from turning a code into a number.
func clean(cell string) string {
	trim := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Cc) })
	}
	cell = trim(cell)
	if inner, ok := strings.CutPrefix(cell, `="`); ok && strings.HasSuffix(inner, `"`) {
		return trim(strings.TrimSuffix(inner, `"`))
	}
	if len(cell) > 1 && cell[0] == '\'' && isDigit(rune(cell[1])) {
		return strings.TrimSuffix(cell[1:], "'")
	}
	return cell
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
