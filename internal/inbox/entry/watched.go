package entry

import (
	"context"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio"
)

// Watched returns a quote for each line of the watchlist, so that it can be
// shown and edited. Those that did not come in time have no price.
func Watched(ctx context.Context, prices *market.Service, book portfolio.Book) []market.Quote {
	quotes, err := prices.Quotes(ctx, book.Watchlist)
	if err == nil {
		return quotes
	}
	quotes = make([]market.Quote, len(book.Watchlist))
	for i, symbol := range book.Watchlist {
		quotes[i] = market.Quote{Symbol: symbol, State: market.StateUnknown, Err: err}
	}
	return quotes
}
