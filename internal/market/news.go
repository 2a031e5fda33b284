package market

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/width"
)

const (
	// MaxNews is the most headlines that News returns.
	MaxNews = 10

	newsTTL = 2 * time.Minute
	// storyLife is how long after a story the same words still retell it.
	storyLife = 24 * time.Hour
	// decisive characters change a title's meaning by being there: negations and magnitudes.
	decisive = "不未无非没否万亿"
)

var (
	// columnLabel is a publisher's tag before a title, as in 【快讯】 or 公告精编丨.
	columnLabel = regexp.MustCompile(`^(?:【[^】]*】|\[[^\]]*\]|[^丨|]{1,10}[丨|])`)
	titleToken  = regexp.MustCompile(`-?\d+(?:\.\d+)?|[a-z]+|\pL`)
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
		return s.askNewsSources(ctx, func(ctx context.Context, source NewsSource) ([]Headline, error) {
			if source, ok := source.(CompanyNewsSource); ok && len(names) > 0 {
				return source.CompanyNews(ctx, names)
			}
			return nil, nil
		})
	})
}

// News returns the newest headlines of all sources, newest first, each story
// once and none later than the business clock. It is best effort: without a
// working source the list is empty, and the only error is the context's.
func (s *Service) News(ctx context.Context, symbol Symbol, limit int) ([]Headline, error) {
	return s.latestNews(ctx, string(symbol), limit, func(ctx context.Context) []Headline { return s.loadNews(ctx, symbol) })
}

func (s *Service) latestNews(ctx context.Context, key string, limit int, load func(context.Context) []Headline) ([]Headline, error) {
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
	name := wellKnownNames[symbol]
	if quotes, err := s.Quotes(ctx, []Symbol{symbol}); err == nil {
		name = cmp.Or(quotes[0].Name, name)
	}
	return s.askNewsSources(ctx, func(ctx context.Context, source NewsSource) ([]Headline, error) {
		return source.News(ctx, symbol, name)
	})
}

type newsQuestion func(context.Context, NewsSource) ([]Headline, error)

func (s *Service) askNewsSources(ctx context.Context, ask newsQuestion) []Headline {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	found := make([][]Headline, len(s.newsSources))
	var asking sync.WaitGroup
	for i, source := range s.newsSources {
		asking.Go(func() {
			var err error
			if found[i], err = askForNews(ctx, source, ask); err != nil {
				s.log.Warn("news source failed", "source", source.Name(), "error", err)
			}
		})
	}
	asking.Wait()
	return slices.SortedStableFunc(slices.Values(slices.Concat(found...)), func(a, b Headline) int { return b.Time.Compare(a.Time) })
}

// askForNews makes one attempt: news is not worth a retry that might bring a ban.
func askForNews(ctx context.Context, source NewsSource, ask newsQuestion) (_ []Headline, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return ask(ctx, source)
}

// sameStory allows for punctuation, column labels, rounding, and a few characters
// that only one title has. It never allows one character in place of another: by
// any measure of similarity, 增持 and 减持 would be the same news.
func (h Headline) sameStory(other Headline) bool {
	if h.URL == other.URL {
		return true
	}
	if h.Time.Sub(other.Time).Abs() >= storyLife {
		return false
	}
	a, b := tokensOf(h.Title), tokensOf(other.Title)
	for spare := min(len(a), len(b)) / 4; len(a)+len(b) > 0 && spare >= 0; {
		switch {
		case len(a) > 0 && len(b) > 0 && sameToken(a[0], b[0]):
			if a, b = a[1:], b[1:]; len(a)+len(b) == 0 {
				return true
			}
		case startsWithFiller(a, b):
			if a, spare = a[1:], spare-1; len(a) == 0 {
				return spare >= 0
			}
		case startsWithFiller(b, a):
			a, b = b, a
		default:
			return false
		}
	}
	return false
}

func tokensOf(title string) []string {
	return titleToken.FindAllString(columnLabel.ReplaceAllString(strings.ToLower(width.Fold.String(title)), ""), -1)
}

// startsWithFiller reports whether a has one harmless character before it goes on as b does.
func startsWithFiller(a, b []string) bool {
	if len(a) == 0 || a[0][0] <= 'z' || strings.Contains(decisive, a[0]) {
		return false
	}
	return len(a) == 1 && len(b) == 0 || len(a) > 1 && len(b) > 0 && sameToken(a[1], b[0])
}

// sameToken takes a number for equal to its rounding, as 158 is to 157.64.
func sameToken(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	if a == b || errA != nil || errB != nil {
		return a == b
	}
	_, decimalsA, _ := strings.Cut(a, ".")
	_, decimalsB, _ := strings.Cut(b, ".")
	scale := math.Pow10(min(len(decimalsA), len(decimalsB)))
	return math.Round(x*scale) == math.Round(y*scale)
}
