package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// successorTTL is how long a match between an old code and a new one is kept.
const successorTTL = 24 * time.Hour

// oldBeijingPrefixes start the codes that Beijing's exchange gave up for 920 codes in 2025.
// Feeds still answer for them, with the prices of the day before the change.
var oldBeijingPrefixes = []string{"bj43", "bj83", "bj87"}

// PossibleSuccessors lists the codes that an old Beijing code may have become, and is empty for any other.
// A company kept its last three digits unless another had them, in which case the first of the three changed.
func (s Symbol) PossibleSuccessors() []Symbol {
	if !s.isRetired() {
		return nil
	}
	codes := make([]Symbol, 10)
	for digit := range codes {
		codes[digit] = Symbol(fmt.Sprintf("bj920%d%s", digit, s.Code()[4:]))
	}
	return codes
}

func (s Symbol) isRetired() bool {
	return hasAnyPrefix(string(s), oldBeijingPrefixes) && s.wellFormed()
}

// successor is the code under which feeds now quote an instrument.
type successor struct {
	symbol Symbol
	err    error // wraps ErrUnknownSymbol or ErrUnavailable
}

func successorCacheTTL(_ Symbol, found successor) time.Duration {
	switch {
	case isFailure(found.err):
		return 0
	case found.err != nil:
		return freshFor
	}
	return successorTTL
}

// feedCodes returns the code by which to ask a feed for each symbol.
func (s *Service) feedCodes(ctx context.Context, symbols ...Symbol) map[Symbol]successor {
	codes := make(map[Symbol]successor, len(symbols))
	var retired []Symbol
	for _, symbol := range symbols {
		if codes[symbol] = (successor{symbol: symbol}); symbol.isRetired() {
			retired = append(retired, symbol)
		}
	}
	if len(retired) == 0 {
		return codes
	}
	found, err := s.successors.getAll(ctx, retired, s.findSuccessors)
	for i, symbol := range retired {
		if codes[symbol] = (successor{err: s.asUnavailable("feeds", err)}); err == nil {
			codes[symbol] = found[i]
		}
	}
	return codes
}

// findSuccessors takes a new code only if a feed gives it the old one's name.
// The digits alone may be another company's.
func (s *Service) findSuccessors(ctx context.Context, retired []Symbol) []successor {
	at := s.sessionOrPresumed(ctx)
	found := slices.Repeat([]successor{{err: ErrUnknownSymbol}}, len(retired))
	for _, source := range s.sources {
		var asked []Symbol
		for i, old := range retired {
			if found[i].err != nil {
				asked = append(append(asked, old), old.PossibleSuccessors()...)
			}
		}
		if !isFeed(source) || len(asked) == 0 {
			continue
		}
		slices.Sort(asked)
		quotes, err := callSource(ctx, s, source, func(ctx context.Context) (map[Symbol]Quote, error) {
			return source.Quotes(ctx, at, slices.Compact(slices.Clone(asked)))
		})
		for i, old := range retired {
			name := companyName(quotes[old].Name)
			matches := slices.DeleteFunc(old.PossibleSuccessors(), func(code Symbol) bool {
				return name == "" || companyName(quotes[code].Name) != name
			})
			if len(matches) == 1 {
				found[i] = successor{symbol: matches[0]}
			} else if found[i].err != nil {
				found[i].err = cmp.Or(err, found[i].err)
			}
		}
	}
	return found
}

// companyName drops a feed's remark, such as (已切换), and the marks of an ex-date.
func companyName(name string) string {
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "（", "("), "(")
	for _, mark := range exDateMarks {
		name = strings.TrimPrefix(name, mark)
	}
	return fold(name)
}

// sourceQuotes asks a source for quotes. A feed is never asked for the price of a retired code.
func (s *Service) sourceQuotes(
	ctx context.Context, source Source, at Session, symbols []Symbol,
) (map[Symbol]Quote, error) {
	ask := func(symbols []Symbol) (map[Symbol]Quote, error) {
		return callSource(ctx, s, source, func(ctx context.Context) (map[Symbol]Quote, error) {
			return source.Quotes(ctx, at, slices.Clone(symbols))
		})
	}
	if !isFeed(source) || !slices.ContainsFunc(symbols, Symbol.isRetired) {
		return ask(symbols)
	}
	codes := s.feedCodes(ctx, symbols...)
	var asked []Symbol
	for _, code := range codes {
		if code.err == nil {
			asked = append(asked, code.symbol)
		}
	}
	slices.Sort(asked)
	var (
		found map[Symbol]Quote
		err   error
	)
	if len(asked) > 0 {
		found, err = ask(slices.Compact(asked))
	}
	quotes := make(map[Symbol]Quote, len(symbols))
	for symbol, code := range codes {
		if q, ok := found[code.symbol]; ok {
			quotes[symbol] = q
		} else if isFailure(code.err) {
			quotes[symbol] = Quote{State: StateUnknown, Err: code.err}
		}
	}
	return quotes, err
}
