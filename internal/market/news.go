package market

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// MaxNews is the most headlines that News returns.
	MaxNews = 10

	newsTTL = 2 * time.Minute
)

// NewsSource supplies headlines. It must be safe for concurrent use and return
// when its context ends.
type NewsSource interface {
	// Name is the source's name in the configuration.
	Name() string
	// News returns clean headlines about an instrument, in any order. The name is
	// empty if it is not known. A source that fails in part returns what it has
	// with the error.
	News(ctx context.Context, symbol Symbol, name string) ([]Headline, error)
}

// CompanyNewsSource is a NewsSource that also knows companies by name alone.
type CompanyNewsSource interface {
	// CompanyNews is like News for a company with these names, the main one first.
	CompanyNews(ctx context.Context, names []string) ([]Headline, error)
}

// CompanyNews is News for a company, listed anywhere, with these names, the main one first.
func (s *Service) CompanyNews(ctx context.Context, names []string, limit int) ([]Headline, error) {
	return s.latestNews(ctx, "company\n"+strings.Join(names, "\n"), limit, func(ctx context.Context) []Headline {
		found, _ := s.askNewsSources(ctx, func(ctx context.Context, source NewsSource) ([]Headline, error) {
			if source, ok := source.(CompanyNewsSource); ok && len(names) > 0 {
				return source.CompanyNews(ctx, names)
			}
			return nil, nil
		})
		return found
	})
}

// News returns the newest headlines of all sources, newest first, each story
// once and none later than the business clock. It is best effort: without a
// working source the list is empty, and the only error is the context's.
func (s *Service) News(ctx context.Context, symbol Symbol, limit int) ([]Headline, error) {
	return s.latestNews(ctx, string(symbol), limit, func(ctx context.Context) []Headline {
		return s.loadNews(ctx, symbol)
	})
}

func (s *Service) latestNews(
	ctx context.Context, key string, limit int, load func(context.Context) []Headline,
) ([]Headline, error) {
	all, err := s.news.get(ctx, key, load)
	if err != nil {
		return nil, err
	}
	now := s.business.Now()
	var kept []Headline
	for _, h := range all {
		if len(kept) < min(limit, MaxNews) && !h.Time.After(now) && !slices.ContainsFunc(kept, h.sameStory) {
			kept = append(kept, h)
		}
	}
	return kept, nil
}

func (s *Service) loadNews(ctx context.Context, symbol Symbol) []Headline {
	if len(s.newsSources) == 0 {
		return nil
	}
	name := s.nameInNews(ctx, symbol)
	found, _ := s.askNewsSources(ctx, func(ctx context.Context, source NewsSource) ([]Headline, error) {
		return source.News(ctx, symbol, name)
	})
	return found
}

// nameInNews returns the name by which headlines are searched. It is empty if none is known.
func (s *Service) nameInNews(ctx context.Context, symbol Symbol) string {
	if quotes, err := s.Quotes(ctx, []Symbol{symbol}); err == nil && quotes[0].Name != "" {
		return quotes[0].Name
	}
	return wellKnownNames[symbol]
}

type newsRequest func(context.Context, NewsSource) ([]Headline, error)

// askNewsSources returns the headlines of all sources, newest first, with the failures, which it has logged.
// It asks each only once: news is not worth a retry that might bring a ban.
func (s *Service) askNewsSources(ctx context.Context, request newsRequest) ([]Headline, error) {
	found, errs := make([][]Headline, len(s.newsSources)), make([]error, len(s.newsSources))
	var asking sync.WaitGroup
	for i, source := range s.newsSources {
		asking.Go(func() {
			found[i], errs[i] = tryOnce(ctx, s.timeout, func(ctx context.Context) ([]Headline, error) {
				return request(ctx, source)
			})
			if errs[i] != nil {
				s.logFailure("news source failed", source.Name(), errs[i])
			}
		})
	}
	asking.Wait()
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b Headline) int { return b.Time.Compare(a.Time) })
	return all, errors.Join(errs...)
}
