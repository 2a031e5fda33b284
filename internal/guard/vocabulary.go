package guard

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"
)

// reach is how many characters of context a rule sees on each side of a match.
// The bound is what keeps Check linear on a clause of any length.
const reach = 40

// oneOf joins lists of patterns, separated by white space, into one group.
func oneOf(lists ...string) string {
	return "(?:" + strings.Join(strings.Fields(strings.Join(lists, " ")), "|") + ")"
}

// gap is a pattern for at most n arbitrary characters.
func gap(n int) string { return strings.Repeat(".?", n) }

// anywhere compiles lists to find their leftmost, longest entry in a text.
func anywhere(lists ...string) *regexp.Regexp {
	re := regexp.MustCompile(oneOf(lists...))
	re.Longest()
	return re
}

// opening, ending and entirely compile lists to match the start of a text, its
// end, and all of it.
func opening(lists ...string) *regexp.Regexp  { return anywhere("^" + oneOf(lists...)) }
func ending(lists ...string) *regexp.Regexp   { return anywhere(oneOf(lists...) + "$") }
func entirely(lists ...string) *regexp.Regexp { return anywhere("^" + oneOf(lists...) + "$") }

// A mention is a match with the text of its clause on either side, within reach.
type mention struct{ before, text, after string }

func (m mention) String() string { return m.before + m.text + m.after }

func mentions(re *regexp.Regexp, text string) iter.Seq[mention] {
	return func(yield func(mention) bool) {
		for _, at := range re.FindAllStringIndex(text, -1) {
			if !yield(mention{tail(text[:at[0]], reach), text[at[0]:at[1]], head(text[at[1]:], reach)}) {
				return
			}
		}
	}
}

// rewrite replaces each match of re with what replace makes of it.
func rewrite(re *regexp.Regexp, text string, replace func(mention) string) string {
	var out strings.Builder
	done := 0
	for _, at := range re.FindAllStringIndex(text, -1) {
		out.WriteString(text[done:at[0]])
		out.WriteString(replace(mention{tail(text[:at[0]], reach), text[at[0]:at[1]], head(text[at[1]:], reach)}))
		done = at[1]
	}
	return out.String() + text[done:]
}

// head returns the first n characters of s.
func head(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// tail returns the last n characters of s.
func tail(s string, n int) string {
	i := len(s)
	for ; i > 0 && n > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:i])
		i -= size
	}
	return s[i:]
}
