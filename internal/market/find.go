package market

import (
	"context"
	"strings"
)

// Instrument is a symbol with its name, which is empty when no source gave one.
type Instrument struct {
	Symbol Symbol
	Name   string
}

// Find returns the instruments that a code or a name may mean, best match first.
func (s *Service) Find(ctx context.Context, query string) ([]Instrument, error) {
	if symbol, err := ParseSymbol(query); err == nil {
		return []Instrument{{symbol, wellKnownNames[symbol]}}, nil
	}
	var found []Instrument
	for symbol, name := range wellKnownNames {
		if name == strings.TrimSpace(query) {
			found = append(found, Instrument{symbol, name})
		}
	}
	return found, ctx.Err()
}
