package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/fault"
)

var (
	// A cell may hold single spaces, as in the name "万 科Ａ".
	paddedCell = regexp.MustCompile(`\S+( \S+)*`)
	ruleLine   = regexp.MustCompile(`^[-=_─\s]*$`)
	// Padding beside a delimiter only decorates it.
	paddedDelimiter = regexp.MustCompile(`\t|[,;|]  |  [,;|]`)
)

// span is the screen columns that a cell occupies.
type span struct{ Start, End int }

// paddingScore rates padding as the separator, as sniffDelimiter rates the others.
func paddingScore(sample []byte) int {
	trial := newTrial(sniffLimits)
	_ = splitPadded(bytes.NewReader(sample), trial) // the rows before an error still count
	if 2*len(paddedDelimiter.FindAllIndex(sample, trial.rows)) >= trial.rows {
		return 0
	}
	return trial.commonestWidth()
}

// splitPadded reads rows whose cells stand two or more spaces apart.
func splitPadded(text io.Reader, out *sink) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxRowBytes)
	number := 1
	for ; lines.Scan(); number++ {
		line := lines.Bytes()
		if ruleLine.Match(line) {
			continue
		}
		var cells []string
		var spans []span
		read, column := 0, 0
		for _, at := range paddedCell.FindAllIndex(line, -1) {
			cell := string(line[at[0]:at[1]])
			start := column + at[0] - read
			read, column = at[1], start+screenWidth(cell)
			cells, spans = append(cells, cell), append(spans, span{start, column})
		}
		row := newRow(number, cells)
		row.spans = spans[:len(row.Cells)]
		if err := out.add(row, len(row.Cells)); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Row{Line: number}.At(errLongRow)
	}
	return lines.Err()
}

func screenWidth(text string) (columns int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns++
		}
		columns++
	}
	return columns
}

// rejoined joins the cells into which the spaces of a name such as "万  科Ａ" have split it.
func (r Row) rejoined(header Row) Row {
	const maxGaps = 16 // more than names explain, and each costs a copy of the row
	if len(r.Cells) > len(header.Cells)+maxGaps {
		return r
	}
	for i := 1; i < len(r.spans) && len(r.Cells) > len(header.Cells); i++ {
		before, _ := utf8.DecodeLastRuneInString(r.Cells[i-1])
		after, _ := utf8.DecodeRuneInString(r.Cells[i])
		startsColumn := slices.ContainsFunc(header.spans, func(heading span) bool {
			return heading.Start == r.spans[i].Start
		})
		if unicode.Is(unicode.Han, before) && unicode.IsLetter(after) && !startsColumn {
			r.Cells = slices.Concat(r.Cells[:i-1], []string{r.Cells[i-1] + " " + r.Cells[i]}, r.Cells[i+1:])
			r.spans = slices.Concat(r.spans[:i-1], []span{{r.spans[i-1].Start, r.spans[i].End}}, r.spans[i+1:])
			i--
		}
	}
	return r
}

// alignedWith restores a padded row's blank cells, which padding cannot show,
// from the headings that its other cells line up with.
func (r Row) alignedWith(header Row) (Row, error) {
	if len(r.spans) == 0 || len(r.Cells) >= len(header.Cells) {
		return r, nil
	}
	var cells []string
	for i, at := range r.spans {
		column := slices.IndexFunc(header.spans, func(heading span) bool {
			return heading.Start == at.Start || heading.End == at.End
		})
		switch {
		case column >= len(cells):
			cells = append(append(cells, make([]string, column-len(cells))...), r.Cells[i])
		case len(r.Cells) == 1: // a note
			return r, nil
		default:
			return r, r.At(fault.Say("cell_not_aligned",
				"%d cells under a header of %d, and cell %d lines up with no heading: save the file as xlsx or CSV",
				len(r.Cells), len(header.Cells), i+1))
		}
	}
	return Row{Line: r.Line, Cells: cells}, nil
}
