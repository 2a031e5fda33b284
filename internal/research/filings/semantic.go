package filings

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"wxadvisor/internal/platform/clock"
)

func (l *Library) vectorsOf(ctx context.Context, s searchedDocument) ([][]float32, error) {
	if vectors, ok := l.embedder.vectors.Get(s.Version); ok {
		return vectors, nil
	}
	var encoded []string
	err := l.vectorRows(ctx, s.Version).Order("page").Pluck("embedding", &encoded).Error
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(encoded))
	for i, text := range encoded {
		if vectors[i], err = decodeVector(text); err != nil {
			return nil, fmt.Errorf("the vector of %s p.%d: %w", s.Name, i+1, err)
		}
	}
	if len(vectors) == s.Pages {
		l.embedder.vectors.Add(s.Version, vectors)
	} else {
		l.embedInBackground()
	}
	return vectors, nil
}

// semanticScores scores the pages nearest in meaning to text, by rowid, from 0 to 1.
// Without a working endpoint it returns nil, and the search goes by words alone.
func (l *Library) semanticScores(ctx context.Context, text string, documents []searchedDocument) map[int64]float64 {
	e := l.embedder
	if e == nil || e.wall.Now().UnixMilli() < e.pausedUntil.Load() {
		return nil
	}
	scores, err := l.cosines(ctx, text, documents)
	if err != nil {
		if ctx.Err() == nil {
			e.pausedUntil.Store(e.wall.Now().Add(pauseAfterFailure).UnixMilli())
			l.options.Logger.WarnContext(ctx, "filings are searched by their words alone", "error", err)
		}
		return nil
	}
	// Models differ in how far apart their cosines lie, so the nearest are spread over the whole range.
	sorted := slices.Sorted(maps.Values(scores))
	for row, cosine := range scores {
		if floor, best := sorted[max(0, len(sorted)-1-neighbours)], sorted[len(sorted)-1]; cosine > floor {
			scores[row] = (cosine - floor) / (best - floor)
		} else {
			delete(scores, row)
		}
	}
	return scores
}

func (l *Library) cosines(ctx context.Context, text string, documents []searchedDocument) (map[int64]float64, error) {
	query, err := l.embedder.embedQuestion(ctx, text)
	if err != nil {
		return nil, err
	}
	cosines := map[int64]float64{}
	for _, s := range documents {
		vectors, err := l.vectorsOf(ctx, s)
		if err != nil {
			return nil, err
		}
		for at, vector := range vectors {
			if len(vector) != len(query) {
				return nil, fmt.Errorf("model %s now gives %d dimensions, not %d: name the new model in the configuration",
					l.embedder.model, len(query), len(vector))
			}
			cosines[s.row(at+1)] = dot(vector, query)
		}
	}
	return cosines, nil
}

// embedInBackground embeds what is missing, as after a change of model, while
// searches go on. One such run goes at a time, until the Library is closed.
func (l *Library) embedInBackground() {
	e := l.embedder
	if !e.background.TryLock() {
		return
	}
	go func() {
		defer e.background.Unlock()
		if err := l.Embed(e.lifetime, func(int, int) {}); err != nil && e.lifetime.Err() == nil {
			l.options.Logger.Warn("some filings have no vectors yet", "error", err)
			_ = clock.Sleep(e.lifetime, pauseAfterFailure) // closing ends the pause early
		}
	}()
}
