package filings

import (
	"slices"
	"strings"

	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/internal/research/filings/mark"
)

// match is a place where a text has one of a question's phrases.
type match struct {
	mark.Range
	phrase string
}

// matchesIn finds the question's words and related phrases, in order of their starts. One may run over a line break.
func matchesIn(text string, question lexicon.Question) (found []match) {
	byFirstTerm := map[string][]string{}
	for _, phrase := range slices.Concat(question.Words, question.Related) {
		first, _, _ := strings.Cut(phrase, " ")
		byFirstTerm[first] = append(byFirstTerm[first], phrase)
	}
	terms := lexicon.LocateTerms(text)
	for i, term := range terms {
		for _, phrase := range byFirstTerm[term.Text] {
			wanted := strings.Split(phrase, " ")
			here := terms[i:min(i+len(wanted), len(terms))]
			if slices.EqualFunc(here, wanted, func(t lexicon.Term, text string) bool { return t.Text == text }) {
				found = append(found, match{mark.Range{Start: term.Start, End: here[len(here)-1].End}, phrase})
			}
		}
	}
	return found
}

// startingIn returns the matches that start within a range.
func startingIn(matches []match, within mark.Range) []match {
	position := func(at int) int {
		i, _ := slices.BinarySearchFunc(matches, at, func(m match, at int) int { return m.Start - at })
		return i
	}
	return matches[position(within.Start):position(within.End)]
}

// weigh says how well a part of a page with these matches answers the question. Repeats add little.
func weigh(matches []match) (weight float64) {
	seen := map[string]int{}
	for _, m := range matches {
		seen[m.phrase]++
		n := seen[m.phrase]
		weight += 1 / float64(n*n)
	}
	return weight
}
