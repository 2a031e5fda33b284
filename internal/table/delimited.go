package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// sniffDelimiter picks the delimiter that gives the most rows of one width. The
// comma loses a tie, because it also occurs inside numbers.
func sniffDelimiter(text []byte) (best rune, bestScore int) {
	best = ','
	for _, delimiter := range "\t;|," {
		rows, _ := split(text, delimiter, sniffRows) // the rows before an error still count
		if score := commonestWidth(rows); score > bestScore {
			best, bestScore = delimiter, score
		}
	}
	return best, bestScore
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
	var previous int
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
		if row := newRow(line, cells); len(row.Cells) > 0 {
			row.stopsShort = len(cells) < previous && reader.InputOffset() == int64(len(text)) && text[len(text)-1] != '\n'
			previous = len(cells)
			rows = append(rows, row)
		}
	}
	return rows, nil
}
