package market

import (
	"context"
	"slices"
	"time"
)

const (
	// MaxNews is the most headlines that News returns.
	MaxNews = 10

	newsTTL = 2 * time.Minute
)

// News returns the newest headlines from the first source that has any, newest
// first and none later than the business clock. It is best effort: without a
// working source the list is empty, and the only error is the context's.
func (s *Service) News(ctx context.Context, symbol Symbol, limit int) ([]Headline, error) {
	headlines, err := s.news.get(ctx, symbol, func(ctx context.Context) []Headline {
		for _, source := range s.newsSources {
			found, err := ask(ctx, s, source.Name(), func(ctx context.Context) ([]Headline, error) {
				return source.News(ctx, symbol, MaxNews)
			})
			if err == nil && len(found) > 0 {
				return found
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	now := s.business.Now()
	headlines = slices.DeleteFunc(slices.Clone(headlines), func(h Headline) bool { return h.Time.After(now) })
	slices.SortStableFunc(headlines, func(a, b Headline) int { return b.Time.Compare(a.Time) })
	return headlines[:min(len(headlines), max(limit, 0), MaxNews)], nil
}
