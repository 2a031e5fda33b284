package filings

import (
	"slices"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/research/filings/lexicon"
)

const (
	passageRunes = 1200
	// longLine is where a paragraph on one line is cut, so that part of it can be chosen.
	longLine = 400
)

// passage returns the consecutive lines of a page that have most of the question's phrases.
// On a tie it takes the first, which has a table's heading and units.
func passage(page string, question lexicon.Question) string {
	lines := compactLines(page)
	phrases := slices.Concat(question.Words, question.Related)
	found := make([][]int, len(lines))
	for i, line := range lines {
		found[i] = phrasesIn(line, phrases)
	}
	var best []string
	bestScore := -1.0
	for start := range lines {
		seen := make([]float64, len(phrases))
		score, size, end := 0.0, 0, start
		for ; end < len(lines); end++ {
			if size += utf8.RuneCountInString(lines[end]) + 1; size > passageRunes {
				break
			}
			for _, p := range found[end] {
				seen[p]++
				score += 1 / (seen[p] * seen[p]) // repeats add little
			}
		}
		if score > bestScore {
			best, bestScore = lines[start:end], score
		}
	}
	return strings.Join(best, "\n")
}

// phrasesIn returns the positions of the phrases that a line has.
func phrasesIn(line string, phrases []string) (found []int) {
	terms := " " + lexicon.Phrase(line) + " "
	for p, phrase := range phrases {
		if strings.Contains(terms, " "+phrase+" ") {
			found = append(found, p)
		}
	}
	return found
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
