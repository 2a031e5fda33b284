package filings

import (
	"cmp"
	"context"
	"slices"

	"wxadvisor/internal/filings/lexicon"
)

// What each kind of evidence adds to a page's score, at most.
const (
	wordsWeight   = 1.0
	relatedWeight = 0.6
	sectionWeight = 1.0
)

// candidate is a page with its score.
type candidate struct {
	*source
	page  int
	score float64
}

// rank orders the pages that have anything to do with the question.
func (l *Library) rank(ctx context.Context, question lexicon.Question, sources []source) ([]candidate, error) {
	ids := make([]int64, len(sources))
	for i, s := range sources {
		ids[i] = s.id
	}
	words, err := l.index.match(ctx, ids, question.Words)
	if err != nil {
		return nil, err
	}
	var ranked []candidate
	for i := range sources {
		s := &sources[i]
		for at := range s.sections {
			if score := words[s.id*pageSpan+int64(at+1)]; score > 0 {
				ranked = append(ranked, candidate{s, at + 1, score})
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return ranked, nil
}
