package market

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/platform/fault"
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
		return nil, fault.Say("query_too_long", "a code or name is at most %d bytes long", maxQueryBytes)
	}
	folded := fold(query)
	if len(folded) == codeDigits && strings.Trim(folded, "0123456789") == "" {
		return s.findByDigits(ctx, folded)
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
		return "", fault.Say("not_a_code_or_name",
			"%q is not an instrument code or a known name: write it like 510300 or sh510300", typed)
	case len(matches) == 1 && err == nil, // a failed search may have hidden other matches
		matches[0].rank <= rankExact && (len(matches) == 1 || matches[0].rank < matches[1].rank):
		return matches[0].Symbol, nil
	}
	choices := make([]error, len(matches))
	for i, m := range matches {
		choices[i] = fault.Say("code_with_name", "%s (%s)", m.Symbol, m.Name)
	}
	return "", fault.Say("code_ambiguous", "%q has no one clear match: write %s", typed, fault.Choices(choices...))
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

// findByDigits returns the listed instruments and the open-end fund that six
// digits may name. Quotes show which of them exist.
func (s *Service) findByDigits(ctx context.Context, code string) ([]Instrument, error) {
	listed := bareChoices(code)
	if len(listed) == 1 && listed[0].Kind().IsListedFund() {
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
