package mark

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/hanzi"
)

// Excerpt is what a page is cited for.
type Excerpt struct {
	Text string `json:"text" doc:"A quotation, or an amount as its statement prints it."`
	Line int    `json:"line,omitempty" doc:"The line of the page that has the amount, from 1. A quotation has none."`
}

// minPieceBytes is the least of a quotation that is marked by itself: four Chinese characters, or two words or so.
const minPieceBytes = 12

// Excerpts returns where a page has the excerpts. It leaves out those that the page does not have.
func Excerpts(page string, excerpts []Excerpt) (found []Range) {
	for _, e := range excerpts {
		if e.Line == 0 {
			found = append(found, quotation(page, e.Text)...)
		} else if at, ok := amount(page, e, found); ok {
			found = append(found, at)
		}
	}
	return found
}

// folded is some of a text's characters, in one width, case and script.
type folded struct {
	text string
	// origins has, for each byte of text, where its character stands in the original.
	origins []Range
}

func fold(original string, within Range, keep func(rune) bool) (f folded) {
	var text []byte
	for at := within.Start; at < within.End; {
		r, size := utf8.DecodeRuneInString(original[at:])
		if narrow := width.LookupRune(r).Folded(); narrow != 0 {
			r = narrow
		}
		if keep(r) {
			text = utf8.AppendRune(text, unicode.ToLower(hanzi.Simplify(r)))
		}
		for len(f.origins) < len(text) {
			f.origins = append(f.origins, Range{at, at + size})
		}
		at += size
	}
	f.text = string(text)
	return f
}

func (f folded) origin(start, end int) Range {
	return Range{f.origins[start].Start, f.origins[end-1].End}
}

// lettersOf drops spacing and punctuation, which quoting changes.
func lettersOf(text string) folded {
	return fold(text, Range{0, len(text)}, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// quotation finds a quotation whole or, as it may skip a page's header or begin with a heading from the
// page before, in pieces that make up over half of it.
func quotation(page, text string) (found []Range) {
	letters, quoted := lettersOf(page), lettersOf(text).text
	size := 0
	for _, piece := range sharedPieces(letters.text, Range{0, len(letters.text)}, quoted, min(minPieceBytes, len(quoted))) {
		found, size = append(found, letters.origin(piece.Start, piece.End)), size+piece.End-piece.Start
	}
	if 2*size <= len(quoted) {
		return nil
	}
	return found
}

// sharedPieces returns the longest piece of quoted that is within text, and likewise those before and after it.
func sharedPieces(text string, within Range, quoted string, least int) []Range {
	part := text[within.Start:within.End]
	var longest Range
	for start := range quoted {
		for end := start + longest.End - longest.Start + 1; end <= len(quoted); end++ {
			if end < len(quoted) && !utf8.RuneStart(quoted[end]) {
				continue
			}
			if !strings.Contains(part, quoted[start:end]) {
				break
			}
			longest = Range{start, end}
		}
	}
	piece := quoted[longest.Start:longest.End]
	if piece == "" || len(piece) < least {
		return nil
	}
	start := within.Start + strings.Index(part, piece)
	end := start + len(piece)
	return slices.Concat(
		sharedPieces(text, Range{within.Start, start}, quoted[:longest.Start], least),
		[]Range{{start, end}},
		sharedPieces(text, Range{end, within.End}, quoted[longest.End:], least),
	)
}

// amount finds an amount on its line, with its sign. It passes over the ranges taken, since two years
// may have one amount, and takes part of a longer number only if cells were extracted with no space between.
func amount(page string, e Excerpt, taken []Range) (found Range, ok bool) {
	lines := Lines(page)
	if e.Line < 1 || e.Line > len(lines) {
		return Range{}, false
	}
	cells := fold(page, lines[e.Line-1], func(r rune) bool { return !strings.ContainsRune(",'’", r) })
	digits := strings.ReplaceAll(strings.Trim(e.Text, "(-)"), ",", "")
	for start := range cells.text {
		if digits == "" || !strings.HasPrefix(cells.text[start:], digits) {
			continue
		}
		before, after := cells.text[:start], cells.text[start+len(digits):]
		isWhole := strings.TrimRight(before, numerals) == before && strings.TrimLeft(after, numerals) == after
		if strings.IndexAny(e.Text, "(-") == 0 {
			before, after = withoutSign(before, after)
		}
		at := cells.origin(len(before), len(cells.text)-len(after))
		if !slices.Contains(taken, at) && (isWhole || !ok) {
			if found, ok = at, true; isWhole {
				break
			}
		}
	}
	return found, ok
}

const numerals = "0123456789."

// withoutSign takes a negative amount's minus or brackets from the text around it.
func withoutSign(before, after string) (string, string) {
	opened, hasOpening := strings.CutSuffix(strings.TrimRight(before, " "), "(")
	closed, hasClosing := strings.CutPrefix(strings.TrimLeft(after, " "), ")")
	if hasOpening && hasClosing {
		return opened, closed
	}
	if last, size := utf8.DecodeLastRuneInString(before); strings.ContainsRune("-−–—", last) {
		return before[:len(before)-size], after
	}
	return before, after
}
