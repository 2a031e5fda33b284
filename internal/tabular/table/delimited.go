package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
)

// guardingTab stands at the edge of a cell that another delimiter ends, to keep a spreadsheet from reading a number.
var guardingTab = regexp.MustCompile(`(?m)(?:^|[,;|])[ ="']*\t+|\t+[ "]*(?:[,;|]|$)`)

// sniffDelimiter picks the delimiter that gives the most rows of one width. The
// comma loses a tie, because it also occurs inside numbers.
func sniffDelimiter(text *io.SectionReader, sample []byte) (best rune, bestScore int) {
	best = ','
	delimiters := ";|,"
	if !bytes.ContainsAny(sample, delimiters) || bytes.ContainsRune(guardingTab.ReplaceAll(sample, nil), '\t') {
		delimiters = "\t" + delimiters
	}
	for _, delimiter := range delimiters {
		trial := newTrial(sniffLimits)
		_ = split(text, delimiter, trial) // the rows before an error still count
		if score := trial.commonestWidth(); score > bestScore {
			best, bestScore = delimiter, score
		}
	}
	return best, bestScore
}

// split tolerates stray quotes, as in ="000001", only when the text is not strictly valid.
func split(text *io.SectionReader, delimiter rune, out *sink) error {
	_, malformed := errors.AsType[*csv.ParseError](splitQuoted(text, delimiter, newTrial(out.limits), false))
	return splitQuoted(text, delimiter, out, malformed)
}

func splitQuoted(text *io.SectionReader, delimiter rune, out *sink, lazy bool) error {
	source := &io.LimitedReader{R: fromStart(text)}
	buffered := bufio.NewReader(source) // which the csv.Reader shares, and does not read ahead of
	reader := csv.NewReader(buffered)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, lazy
	reader.TrimLeadingSpace = delimiter != '\t' // it would swallow empty cells
	last, _ := io.ReadAll(io.NewSectionReader(text, max(text.Size()-1, 0), 1))

	for line, emptyLines, previous := 1, 0, 0; ; line++ {
		source.N = math.MaxInt64
		skipped := skipEmptyLines(buffered) // so that they do not count towards the row's length
		line, emptyLines = line+skipped, emptyLines+skipped

		start := reader.InputOffset()
		source.N = maxRowBytes + 1
		cells, err := reader.Read()
		switch {
		case reader.InputOffset()-start > maxRowBytes:
			return Row{Line: line}.At(errLongRow)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		// An unclosed quote would silently take the following rows into its cell.
		case lazy && slices.ContainsFunc(cells, func(c string) bool { return strings.Contains(c, "\n") }):
			return Row{Line: line}.At(fault.Say("quote_not_closed", "a quotation mark is not closed"))
		}
		if delimiter == '|' && len(cells) < previous {
			cells = withSwallowedPipes(cells, previous)
		}
		breaks := 0
		for _, cell := range cells {
			breaks += strings.Count(cell, "\n")
		}
		row := newRow(line, cells)
		row.width = len(cells)
		if line += breaks; len(row.Cells) > 0 {
			unterminated := reader.InputOffset()+int64(emptyLines) == text.Size() && string(last) != "\n"
			row.looksTruncated, previous = unterminated && len(cells) < previous, len(cells)
		}
		if err := out.add(row, len(row.Cells)); err != nil {
			return err
		}
	}
}

func skipEmptyLines(text *bufio.Reader) (count int) {
	for ; ; count++ {
		if next, err := text.Peek(1); err != nil || next[0] != '\n' {
			return count
		}
		_, _ = text.Discard(1)
	}
}
