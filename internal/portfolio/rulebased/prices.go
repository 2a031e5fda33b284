package rulebased

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
)

const maxFetches = 8

// prices are the histories of some instruments.
type prices struct {
	bars      map[market.Symbol][]market.Bar
	names     map[market.Symbol]string
	simulated bool
	// behind are the instruments whose bars end before the last close.
	behind []market.Symbol
}

// fetch returns up to so many days of each instrument, or a fault that names one that has none.
func (s *Service) fetch(ctx context.Context, symbols []market.Symbol, days int) (prices, error) {
	histories, failures := make([]market.History, len(symbols)), make([]error, len(symbols))
	var fetches errgroup.Group
	fetches.SetLimit(maxFetches)
	for i, symbol := range symbols {
		fetches.Go(func() error {
			histories[i], failures[i] = s.Market.Bars(ctx, symbol, days)
			return ctx.Err()
		})
	}
	if err := fetches.Wait(); err != nil {
		return prices{}, err
	}
	p := prices{bars: map[market.Symbol][]market.Bar{}, names: map[market.Symbol]string{}}
	for i, symbol := range symbols {
		switch h, err := histories[i], failures[i]; {
		case errors.Is(err, market.ErrUnknownSymbol), err == nil && len(h.Bars) == 0:
			return prices{}, fault.Invalid.New("no_bars", "", "no market source has bars for %s", symbol)
		case err != nil:
			return prices{}, pricesLate(symbol)
		default:
			p.bars[symbol], p.names[symbol] = h.Bars, cmp.Or(h.Name, symbol.Code())
			p.simulated = p.simulated || h.Simulated
			if s.Market.IsBehind(ctx, h) {
				p.behind = append(p.behind, symbol)
			}
		}
	}
	return p, nil
}

func pricesLate(symbol market.Symbol) error {
	return fault.Conflict.New("rule_prices_late", "", "no market source has the latest prices of %s; try again later", symbol)
}
