package market

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

const (
	maxQueryBytes = 128
	maxFound      = 10
	searchTTL     = 10 * time.Minute
)

// Instrument is a symbol with its name, which is empty when no source gave one.
type Instrument struct {
	Symbol Symbol
	Name   string
}

// codeLike tells a mistyped code from a name with digits, such as 300ETF.
var codeLike = regexp.MustCompile(`^\d*$|\d{6}`)

// Find returns up to ten instruments that a code or a name may mean, best match
// first. Six bare digits give each of their meanings. No match is an empty list,
// or an error wrapping ErrUnavailable if a search that might have had one failed.
func (s *Service) Find(ctx context.Context, query string) ([]Instrument, error) {
	if len(query) > maxQueryBytes {
		return nil, fmt.Errorf("a code or name is at most %d bytes long", maxQueryBytes)
	}
	folded := fold(query)
	if len(folded) == codeDigits && strings.Trim(folded, "0123456789") == "" {
		return s.meanings(ctx, folded)
	}
	if symbol, err := ParseSymbol(query); err == nil {
		return s.describe(ctx, symbol)
	}
	if codeLike.MatchString(folded) {
		return nil, nil
	}
	matches, err := s.matchName(ctx, folded)
	if len(matches) == 0 {
		return nil, err
	}
	found := make([]Instrument, len(matches))
	for i, m := range matches {
		found[i] = m.Instrument
	}
	return found, nil
}

// Resolve is ParseSymbol that also takes a name with one clear match. Its errors
// list the candidates and, unless they wrap ErrUnavailable, are safe to show.
func (s *Service) Resolve(ctx context.Context, typed string) (Symbol, error) {
	folded := fold(typed)
	symbol, err := ParseSymbol(typed)
	if err == nil || len(typed) > maxQueryBytes || codeLike.MatchString(folded) {
		return symbol, err
	}
	matches, err := s.matchName(ctx, folded)
	switch {
	case len(matches) == 0 && err != nil:
		return "", err
	case len(matches) == 0:
		return "", fmt.Errorf("%q is not an instrument code or a known name: write it like 510300 or sh510300", typed)
	case len(matches) == 1 && err == nil, // a failed search may have hidden its rivals
		matches[0].fit <= fitExact && (len(matches) == 1 || matches[0].fit < matches[1].fit):
		return matches[0].Symbol, nil
	}
	choices := make([]string, len(matches))
	for i, m := range matches {
		choices[i] = fmt.Sprintf("%s (%s)", m.Symbol, m.Name)
	}
	return "", fmt.Errorf("%q has no one clear match: write %s", typed, strings.Join(choices, " or "))
}

func (s *Service) describe(ctx context.Context, symbol Symbol) ([]Instrument, error) {
	if name := cmp.Or(s.storedName(ctx, symbol), wellKnownNames[symbol]); name != "" {
		return []Instrument{{symbol, name}}, nil
	}
	quotes, err := s.Quotes(ctx, []Symbol{symbol})
	if err != nil {
		return nil, err
	}
	return []Instrument{{symbol, quotes[0].Name}}, nil
}

// meanings lets quotes decide between the listed instruments and the open-end
// fund that six digits may name.
func (s *Service) meanings(ctx context.Context, code string) ([]Instrument, error) {
	listed := bareChoices(code)
	if len(listed) == 1 && (listed[0].Kind() == KindETF || listed[0].Kind() == KindLOF) {
		return s.describe(ctx, listed[0]) // the fund of that code is the same one
	}
	quotes, err := s.Quotes(ctx, append(slices.Clone(listed), OffExchange.symbol(code)))
	if err != nil {
		return nil, err
	}
	var live, ended, presumed []Instrument
	for i, q := range quotes {
		in := Instrument{q.Symbol, q.Name}
		if in.Name == "" {
			in.Name = cmp.Or(s.storedName(ctx, q.Symbol), wellKnownNames[q.Symbol])
		}
		switch {
		case q.State == StateDelisted:
			ended = append(ended, in)
		case q.State != StateUnknown || in.Name != "" || len(listed) > 1:
			live = append(live, in)
		case isFailure(q.Err) && i < len(listed):
			live = append(live, in) // an outage must not turn a stock into a fund
		case isFailure(q.Err):
			err = q.Err
		case i < len(listed):
			presumed = append(presumed, in)
		}
	}
	if found := slices.Concat(live, ended); len(found) > 0 {
		return found, nil
	}
	if len(presumed) > 0 {
		return presumed, nil
	}
	return nil, err
}

// fit is how well a name answers a query; lower is better.
type fit int

const (
	fitBuiltIn fit = iota // exact, and ours: one feed calls an ETF by its index's name
	fitExact
	fitPrefix
	fitWithin
	fitSuggested // by a feed, as for pinyin initials
)

type match struct {
	Instrument
	fit fit
}

func fitOf(in Instrument, folded string) fit {
	switch name := fold(in.Name); {
	case name == folded && in.Name == wellKnownNames[in.Symbol]:
		return fitBuiltIn
	case name == folded:
		return fitExact
	case strings.HasPrefix(name, folded):
		return fitPrefix
	case strings.Contains(name, folded):
		return fitWithin
	}
	return fitSuggested
}

// matchName returns the best matches, even beside the error of a failed search.
// Feeds are searched only when no name at hand is exact.
func (s *Service) matchName(ctx context.Context, folded string) (matches []match, failure error) {
	add := func(found []Instrument, worst fit) {
		for _, in := range found {
			if f := fitOf(in, folded); f <= worst {
				matches = append(matches, match{in, f})
			}
		}
	}
	for symbol, name := range wellKnownNames {
		add([]Instrument{{symbol, name}}, fitWithin)
	}
	add(s.storedMatches(ctx, folded), fitWithin)
	for _, source := range s.sources {
		if directory, ok := source.(Directory); ok {
			found, err := ask(ctx, s, source, directory.Instruments)
			add(found, fitWithin)
			failure = cmp.Or(failure, err)
		}
	}
	if !slices.ContainsFunc(matches, func(m match) bool { return m.fit <= fitExact }) {
		result, err := s.searches.get(ctx, folded, func(ctx context.Context) searchResult { return s.search(ctx, folded) })
		add(result.found, fitSuggested)
		failure = cmp.Or(err, result.err, failure)
	}
	return best(matches), failure
}

// best orders the matches and keeps one for each instrument.
func best(matches []match) []match {
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.fit, b.fit), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Symbol, b.Symbol))
	})
	seen := map[Symbol]bool{}
	for _, m := range matches {
		if kind := m.Symbol.Kind(); kind == KindETF || kind == KindLOF {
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
			result.found, result.err = ask(ctx, s, source, func(ctx context.Context) ([]Instrument, error) {
				return searcher.Search(ctx, folded)
			})
			if result.err == nil {
				break
			}
		}
	}
	return result
}

// fold evens out how names are written: feeds have 万  科Ａ for 万科A.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || !unicode.IsPrint(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, width.Fold.String(name))
}
