package filings

import (
	"slices"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/internal/research/filings/mark"
)

const (
	passageRunes = 1200
	// snippetBytes is in bytes, which weigh Chinese and English about equally.
	snippetBytes = 500
	// longLine is where a paragraph on one line is cut, so that part of it can be chosen.
	longLine = 400
)

// matchedPage is a page in compact lines, with where it has a question's phrases.
type matchedPage struct {
	text    string
	matches []match
}

func matchPage(page string, question lexicon.Question) matchedPage {
	text := strings.Join(compactLines(page), "\n")
	return matchedPage{text, matchesIn(text, question)}
}

// passage returns the consecutive lines that have most of the question's phrases.
// On a tie it takes the first, which has a table's heading and units.
func (p matchedPage) passage() string {
	lines := mark.Lines(p.text)
	var best mark.Range
	bestWeight := -1.0
	for i, first := range lines {
		window, size := first, 0
		for _, line := range lines[i:] {
			if size += utf8.RuneCountInString(p.text[line.Start:line.End]) + 1; size > passageRunes {
				break
			}
			window.End = line.End
		}
		if weight := weigh(p.within(window)); weight > bestWeight {
			best, bestWeight = window, weight
		}
	}
	return p.text[best.Start:best.End]
}

// within returns the matches that lie wholly in a window.
func (p matchedPage) within(window mark.Range) []match {
	return slices.DeleteFunc(slices.Clone(startingIn(p.matches, window)), func(m match) bool { return m.End > window.End })
}

// snippet returns the few lines that have most of the question's phrases, and marks them. The first line
// has one, unless the page has none: the snippet is then the page's opening.
func (p matchedPage) snippet() Snippet {
	lines := mark.Lines(p.text)
	var best mark.Range
	bestWeight := -1.0
	for i, first := range lines {
		starting := startingIn(p.matches, first)
		if len(starting) == 0 && len(p.matches) > 0 {
			continue
		}
		window := first
		for _, line := range lines[i+1:] {
			endsAMatch := len(starting) > 0 && line.Start < starting[len(starting)-1].End
			if line.End-first.Start > snippetBytes && !endsAMatch {
				break
			}
			window.End = line.End
		}
		if weight := weigh(p.within(window)); weight > bestWeight {
			best, bestWeight = window, weight
		}
	}
	return mark.Runs(p.text[best.Start:best.End], collect.Map(p.within(best), func(m match) mark.Range {
		return mark.Range{Start: m.Start - best.Start, End: m.End - best.Start}
	}))
}

// compactLines drops blank lines, and narrows the gaps between columns to two spaces.
func compactLines(page string) (lines []string) {
	for line := range strings.Lines(page) {
		var cells []string
		for cell := range strings.SplitSeq(line, "  ") {
			if cell = strings.TrimSpace(cell); cell != "" {
				cells = append(cells, cell)
			}
		}
		for rest := []rune(strings.Join(cells, "  ")); len(rest) > 0; {
			end := min(longLine, len(rest))
			for at := end; end < len(rest) && at > longLine/2; at-- {
				if strings.ContainsRune(" ，。；", rest[at-1]) { // never within a figure
					end = at
					break
				}
			}
			lines, rest = append(lines, string(rest[:end])), rest[end:]
		}
	}
	return lines
}
