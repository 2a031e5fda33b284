// Package lexicon knows the language of filings, in English and Chinese: their
// words, types and sections, the line items behind common ratios, and how
// companies are named. The word lists are in its YAML files.
package lexicon

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Terms splits text into what is indexed: English words in lower case and
// without their endings, numbers without separators, and each pair of
// neighbouring Chinese characters.
func Terms(text string) (terms []string) {
	scan([]rune(strings.ToLower(norm.NFKC.String(text))), func(term string, _, _ int) { terms = append(terms, term) })
	return terms
}

// Term is a term and the bytes of the text that it was read from.
type Term struct {
	Text       string
	Start, End int
}

// LocateTerms is Terms with their places. It also reads on where a line ends within Chinese words.
func LocateTerms(text string) (terms []Term) {
	var runes []rune
	var starts, ends []int // of each rune's origin
	for start, end := 0, 0; start < len(text); start = end {
		end += max(1, norm.NFKC.NextBoundaryInString(text[start:], true))
		for _, r := range norm.NFKC.String(text[start:end]) {
			runes, starts, ends = append(runes, unicode.ToLower(r)), append(starts, start), append(ends, end)
			if isHan(r) {
				last := len(runes) - 1
				from := last - lineBreakAfterHan(runes[:last])
				runes = slices.Delete(runes, from, last)
				starts, ends = slices.Delete(starts, from, last), slices.Delete(ends, from, last)
			}
		}
	}
	scan(runes, func(term string, start, end int) { terms = append(terms, Term{term, starts[start], ends[end-1]}) })
	return terms
}

// lineBreakAfterHan returns the length of the spacing that ends runes, if it follows Chinese and has a line break.
func lineBreakAfterHan(runes []rune) int {
	end := len(runes)
	for end > 0 && unicode.IsSpace(runes[end-1]) {
		end--
	}
	if end == 0 || !isHan(runes[end-1]) || !slices.Contains(runes[end:], '\n') {
		return 0
	}
	return len(runes) - end
}

// scan calls found with each term of normalised text, and the positions of its runes.
func scan(runes []rune, found func(term string, start, end int)) {
	isLetterAt := func(i int) bool { return i < len(runes) && unicode.IsLetter(runes[i]) && !isHan(runes[i]) }
	for i := 0; i < len(runes); {
		start := i
		switch r := runes[i]; {
		case isHan(r):
			for i++; i < len(runes) && isHan(runes[i]); i++ {
				found(string(runes[i-1:i+1]), i-1, i+1)
			}
			if i == start+1 {
				found(string(r), start, i)
			}
		case unicode.IsDigit(r):
			for i < len(runes) && (unicode.IsDigit(runes[i]) || isSeparator(runes[i:])) {
				i++
			}
			found(strings.ReplaceAll(strings.ReplaceAll(string(runes[start:i]), ",", ""), ".", "p"), start, i)
		case unicode.IsLetter(r):
			// An ampersand within a word, as in R&D, is part of it.
			for isLetterAt(i) || isLetterAt(i+1) && runes[i] == '&' {
				i++
			}
			if word := strings.ReplaceAll(string(runes[start:i]), "&", "n"); word != "s" {
				found(stem(word), start, i)
			}
		default:
			i++
		}
	}
}

func isHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

// isSeparator reports whether rest, which follows a digit, continues the number.
func isSeparator(rest []rune) bool {
	return len(rest) > 1 && (rest[0] == ',' || rest[0] == '.') && unicode.IsDigit(rest[1])
}

// stem removes inflections only, so that "operating" and "operations" stay apart.
func stem(word string) string {
	switch n := len(word); {
	case n > 4 && strings.HasSuffix(word, "ies"):
		return word[:n-3] + "y"
	case n > 5 && strings.HasSuffix(word, "ing"):
		return word[:n-3]
	case n > 4 && strings.HasSuffix(word, "ed"):
		return word[:n-2]
	case n > 3 && word[n-1] == 's' && word[n-2] != 's':
		word = word[:n-1]
	}
	if len(word) > 3 {
		return strings.TrimSuffix(word, "e")
	}
	return word
}

// Phrase returns text's terms with a space between each.
func Phrase(text string) string { return strings.Join(Terms(text), " ") }
