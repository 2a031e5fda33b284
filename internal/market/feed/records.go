package feed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/market"
)

const (
	// ReferenceIndex trades whenever the market does and is never suspended.
	ReferenceIndex market.Symbol = "sh000001"
	// SampleETF is large, long-lived and priced every trading day.
	SampleETF market.Symbol = "sh510300"
	// SampleFund is such an open-end fund.
	SampleFund market.Symbol = "of110022"
)

// Quotes serves a feed that answers with a text record for each symbol. A batch
// that cannot be fetched fails them all; a record that cannot be parsed, only its own quote.
func Quotes(
	ctx context.Context, at market.Session, symbols []market.Symbol,
	fetch func(context.Context, []market.Symbol) (map[market.Symbol]string, error),
	parse func(market.Symbol, string) (market.Quote, error),
) (map[market.Symbol]market.Quote, error) {
	quotes := make(map[market.Symbol]market.Quote)
	for batch := range slices.Chunk(symbols, market.QuotesPerRequest) {
		records, err := fetch(ctx, batch)
		if err != nil {
			return nil, err
		}
		for symbol, record := range records {
			q, err := parse(symbol, record)
			quotes[symbol] = ApplySession(at, q, err)
		}
	}
	return quotes, nil
}

// Keys names the symbols as a feed of records does, with fundPrefix before an open-end fund's code.
func Keys(symbols []market.Symbol, fundPrefix string) []string {
	keys := make([]string, len(symbols))
	for i, symbol := range symbols {
		if keys[i] = string(symbol); symbol.Kind() == market.KindFund {
			keys[i] = fundPrefix + symbol.Code()
		}
	}
	return keys
}

// Records finds each symbol's record under prefix and its key, and leaves out the empty ones.
func Records(
	variables map[string]string, prefix string, symbols []market.Symbol, keys []string,
) map[market.Symbol]string {
	records := map[market.Symbol]string{}
	for i, symbol := range symbols {
		if record := variables[prefix+keys[i]]; record != "" {
			records[symbol] = record
		}
	}
	return records
}

// Layout gives the positions of the fields in a listed instrument's record. Status is the last.
type Layout struct{ Name, Last, PrevClose, Open, High, Low, Volume, Status int }

// Read returns a record's name and prices, and its volume in the feed's own unit.
func (l Layout) Read(symbol market.Symbol, fields []string) (q market.Quote, volume float64, err error) {
	if len(fields) <= l.Status {
		return q, 0, fmt.Errorf("the record has only %d fields", len(fields))
	}
	q = market.Quote{Symbol: symbol, Name: strings.TrimSpace(fields[l.Name])}
	err = Numbers(fields, map[int]*float64{
		l.Last: &q.Price, l.PrevClose: &q.PrevClose, l.Open: &q.Open, l.High: &q.High, l.Low: &q.Low, l.Volume: &volume,
	})
	return q, volume, err
}
