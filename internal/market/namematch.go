package market

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/collect"
)

// rank says how well a name matches a query; lower is better.
type rank int

const (
	rankBuiltIn rank = iota // exact, in wellKnownNames; first because one feed gives an ETF its index's name
	rankExact
	rankNickname
	rankPrefix
	rankSubstring
	rankSuggested // by a feed, as for pinyin initials
)

type match struct {
	Instrument
	rank rank
}

func rankOf(in Instrument, folded string) rank {
	switch name := fold(in.Name); {
	case name == folded && in.Name == wellKnownNames[in.Symbol]:
		return rankBuiltIn
	case name == folded:
		return rankExact
	case strings.HasPrefix(name, folded):
		return rankPrefix
	case strings.Contains(name, folded):
		return rankSubstring
	}
	return rankSuggested
}

// matchName returns the best matches, even beside the error of a failed search.
// Feeds are searched only when no known name is exact.
func (s *Service) matchName(ctx context.Context, folded string) (matches []match, failure error) {
	add := func(found []Instrument, worst rank) {
		for _, in := range found {
			if r := rankOf(in, folded); r <= worst {
				matches = append(matches, match{in, r})
			}
		}
	}
	for symbol, name := range wellKnownNames {
		add([]Instrument{{symbol, name}}, rankSubstring)
	}
	add(s.storedMatches(ctx, folded), rankSubstring)
	for _, source := range s.sources {
		if directory, ok := source.(Directory); ok {
			found, err := callSource(ctx, s, source, directory.Instruments)
			add(found, rankSubstring)
			failure = cmp.Or(failure, err)
		}
	}
	if slices.ContainsFunc(matches, func(m match) bool { return m.rank <= rankExact }) {
		return bestMatches(matches), failure
	}
	if s.nicknames != nil {
		if meant := s.nicknames.Stocks(ctx, folded); len(meant) > 0 {
			return collect.Map(meant, func(in Instrument) match { return match{in, rankNickname} }), nil
		}
	}
	result, err := s.searches.get(ctx, folded, func(ctx context.Context) searchResult { return s.search(ctx, folded) })
	add(result.found, rankSuggested)
	return bestMatches(matches), cmp.Or(err, result.err, failure)
}

// Nicknames knows what people call stocks other than by their listed names.
type Nicknames interface {
	// Stocks returns those that the whole of name means.
	Stocks(ctx context.Context, name string) []Instrument
}

// UseNicknames makes Find and Resolve take nicknames. It must come before any other use of the Service.
func (s *Service) UseNicknames(nicknames Nicknames) { s.nicknames = nicknames }

// bestMatches orders the matches and keeps one for each instrument.
func bestMatches(matches []match) []match {
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Symbol, b.Symbol))
	})
	seen := map[Symbol]bool{}
	for _, m := range matches {
		if m.Symbol.Kind().IsListedFund() {
			seen[OffExchange.symbol(m.Symbol.Code())] = true // feeds list it as a fund too
		}
	}
	var kept []match
	for _, m := range matches {
		if !seen[m.Symbol] && len(kept) < maxFound {
			seen[m.Symbol], kept = true, append(kept, m)
		}
	}
	return kept
}

type searchResult struct {
	found []Instrument
	err   error
}

func searchResultTTL(_ string, r searchResult) time.Duration {
	if r.err != nil {
		return 0
	}
	return searchTTL
}

// search takes the answer of the first source that can give one.
func (s *Service) search(ctx context.Context, folded string) (result searchResult) {
	for _, source := range s.sources {
		if searcher, ok := source.(Searcher); ok {
			result.found, result.err = callSource(ctx, s, source, func(ctx context.Context) ([]Instrument, error) {
				return searcher.Search(ctx, folded)
			})
			if result.err == nil {
				break
			}
		}
	}
	return result
}

// fold normalises a name: feeds have 万  科Ａ for 万科A.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || !unicode.IsPrint(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, width.Fold.String(name))
}
