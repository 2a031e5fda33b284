package names

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/hanzi"
)

// span is a range of a folded text's characters.
type span struct{ from, to int }

// folded is a text in simplified characters, half width and lower case. It has no asterisks, and spaces only where
// they separate numbers or Latin words.
type folded struct {
	original, text string
	// offsets has where each character starts in text, and then its length. origins has the same in original.
	offsets, origins []int
}

func fold(original string) folded {
	size := utf8.RuneCountInString(original) + 1
	f := folded{original: original, offsets: make([]int, 0, size), origins: make([]int, 0, size)}
	var text strings.Builder
	text.Grow(len(original))
	write := func(r rune, origin int) {
		f.offsets, f.origins = append(f.offsets, text.Len()), append(f.origins, origin)
		text.WriteRune(r)
	}
	last, skipped := rune(0), false
	for at, r := range original {
		r = foldRune(r)
		if r == ' ' || r == '*' || r != '\n' && !unicode.IsPrint(r) {
			skipped = true
			continue
		}
		if skipped && isLatin(last) && isLatin(r) && !strings.EqualFold(original[at:min(at+3, len(original))], "etf") {
			write(' ', at)
		}
		write(r, at)
		last, skipped = r, false
	}
	f.text, f.offsets = text.String(), append(f.offsets, text.Len())
	return f
}

func foldRune(r rune) rune {
	if narrow := width.LookupRune(r).Folded(); narrow != 0 {
		r = narrow
	}
	return unicode.ToLower(hanzi.Simplify(r))
}

func (f folded) len() int             { return len(f.origins) }
func (f folded) slice(s span) string  { return f.text[f.offsets[s.from]:f.offsets[s.to]] }
func (f folded) before(s span) string { return f.text[:f.offsets[s.from]] }
func (f folded) after(s span) string  { return f.text[f.offsets[s.to]:] }

// written returns a span as it was before folding.
func (f folded) written(s span) string {
	last := f.origins[s.to-1]
	_, size := utf8.DecodeRuneInString(f.original[last:])
	return f.original[f.origins[s.from] : last+size]
}

// splitsLatin reports whether the place before a character is inside a number or a Latin word.
func (f folded) splitsLatin(at int) bool {
	return at > 0 && at < f.len() && isLatin(rune(f.text[f.offsets[at]-1])) && isLatin(rune(f.text[f.offsets[at]]))
}

func isLatin(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }
