package facts

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/hanzi"
)

// line is a non-empty line of a page, with full-width forms folded to ASCII and Chinese simplified.
type line struct {
	page int // from 1
	// number is its place on the page, from 1, counting empty lines.
	number int
	text   string
	// spaced is the text with its indent and the spaces between its columns.
	spaced string
}

// row is a line of a table. Without cells it is a heading or a piece of a wrapped label.
type row struct {
	line
	label string
	cells []string
}

const number = `(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?`

var (
	withoutSpaces = strings.NewReplacer(" ", "").Replace

	isCell = regexp.MustCompile(`^(?:\(` + number + `\)|-?` + number + `|-+|不适用)$`).MatchString
	isYear = regexp.MustCompile(`^(?:19|20)\d\d$`).MatchString
	// isUnitHeading matches a line of signs such as $ $ or £000, which has no words.
	isUnitHeading = regexp.MustCompile(`^(?:[A-Z]{0,2}[$€£¥] ?(?:000)? ?)+$`).MatchString
	endsInMonth   = regexp.MustCompile(`(?i)\b` + month + `$`).MatchString

	cellNoise = strings.NewReplacer("US$", " ", "HK$", " ", "NT$", " ", "$", " ", "€", " ", "£", " ", "¥", " ", "*", "",
		"—", "-", "–", "-", "−", "-")
	swissThousands = regexp.MustCompile(`(\d)['’](\d{3})`)
	// hasDoubtfulPoint matches an amount whose point may mark thousands, as in much of Europe.
	hasDoubtfulPoint = regexp.MustCompile(`^[(-]?[1-9]\d{0,2}\.\d{3}\)?$`).MatchString
	spaceInBrackets  = regexp.MustCompile(`\(\s+(\d)|(\d)\s+\)`)
	// noteReference is a cell of a Chinese statement's notes column, such as 七、61.
	noteReference = regexp.MustCompile(`(?:^|\s)\(?[一二三四五六七八九十]+\)?[、.]?\s?\(?\d+\)?(?:\(\d+\))?(?:\s|$)`)
)

func linesOf(page int, text string) []line {
	var lines []line
	count := 0
	for spaced := range strings.Lines(strings.Map(hanzi.Simplify, width.Fold.String(text))) {
		count++
		if text := strings.Join(strings.Fields(spaced), " "); text != "" {
			lines = append(lines, line{page: page, number: count, text: text, spaced: spaced})
		}
	}
	return lines
}

func hasHan(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func rowsOf(lines []line) []row {
	var rows []row
	for _, l := range lines {
		for text := range strings.Lines(splitJoinedCells(l.text)) {
			part := l
			if text = strings.TrimSpace(text); text != l.text {
				part.text, part.spaced = text, text
			}
			r := settleNote(parseRow(part), rows)
			if r.label != "" || len(r.cells) > 1 || isYear(text) || isUnitHeading(text) {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

func parseRow(l line) row {
	text := spaceInBrackets.ReplaceAllStringFunc(cellNoise.Replace(l.text), withoutSpaces)
	for swissThousands.MatchString(text) {
		text = swissThousands.ReplaceAllString(text, "$1,$2")
	}
	if strings.Contains(text, "|") {
		return parseDelimited(l, text)
	}
	words := strings.Fields(noteReference.ReplaceAllString(text, " "))
	first := len(words)
	for first > 0 && isCell(words[first-1]) {
		first--
	}
	return row{line: l, label: strings.Join(words[:first], " "), cells: words[first:]}
}

// parseDelimited keeps empty cells, which tell the columns apart.
func parseDelimited(l line, text string) row {
	if strings.HasPrefix(text, "|") {
		text = strings.TrimSuffix(text[1:], "|") // a Markdown table's borders
	}
	cells := strings.Split(text, "|")
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	r := row{line: l, label: cells[0]}
	if slices.ContainsFunc(cells[1:], isCell) {
		r.cells = slices.DeleteFunc(cells[1:], func(cell string) bool { return cell != "" && !isCell(cell) })
	}
	return r
}

// isData reports whether the row has amounts. A heading that ends in dates or in units such as £000 has none.
func (r row) isData() bool {
	if len(r.cells) < 2 {
		return false
	}
	cells := r.cells
	if len(cells[0]) <= len("31") && endsInMonth(r.label) {
		cells = cells[1:]
	}
	return slices.ContainsFunc(cells, func(cell string) bool {
		return !isYear(cell) && strings.Trim(cell, "()") != "000" && strings.ContainsAny(cell, "0123456789")
	})
}

// parseAmount multiplies a cell by ten to the power, in decimal so that no
// binary rounding shows. It reports false for a blank or a dash.
func parseAmount(cell string, power int) (float64, bool) {
	digits := strings.NewReplacer(",", "", "(", "-", ")", "").Replace(cell)
	value, err := strconv.ParseFloat(digits+"e"+strconv.Itoa(power), 64)
	return value, err == nil
}
