package subscription

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/tradelist"
)

// Page is a portfolio for a follower who may have it.
type Page struct {
	modelportfolio.Portfolio
	IsSubscribed, OptedIn bool
	// Own are the follower's holdings that any rebalance has named, since they may have missed a sale. Outside are their others.
	Own, Outside []portfolio.Position

	openid string
}

// Page returns a portfolio's page, or a RefusedError.
func (s *Service) Page(ctx context.Context, openid, name string) (Page, error) {
	if _, err := s.admit(s.DB.Read(ctx), openid, name); err != nil {
		return Page{}, err
	}
	record, recordErr := s.Portfolios.Get(ctx, name)
	offer, optedIn, offerErr := s.Offer(ctx, openid, name)
	book, bookErr := s.Holdings.Book(ctx, openid)
	page := Page{Portfolio: record, IsSubscribed: offer.IsSubscribed(), OptedIn: optedIn, openid: openid}
	var changes []modelportfolio.Change
	for _, r := range record.Rebalances {
		changes = append(changes, r.Changes...)
	}
	if len(record.Rebalances) == 0 {
		page.Description = "" // in review mode it is approved only with the first rebalance
	}
	for _, position := range book.Positions {
		if slices.ContainsFunc(changes, func(c modelportfolio.Change) bool { return c.Symbol == position.Symbol }) {
			page.Own = append(page.Own, position)
		} else {
			page.Outside = append(page.Outside, position)
		}
	}
	return page, cmp.Or(recordErr, offerErr, bookErr)
}

// Funds are what a follower would follow a portfolio with.
type Funds struct {
	// Cash is in yuan.
	Cash decimal.Decimal
	// WithOwn adds the page's Own holdings, and WithOutside its Outside ones, which are then sold.
	WithOwn, WithOutside bool
}

// Trades is a trade list, with the quotes that it was worked out from.
type Trades struct {
	tradelist.List
	Quotes map[market.Symbol]market.Quote
}

// Trades returns the orders that would take the funds to the last rebalance's targets, of which
// the page must have one. The error may be a tradelist.UnpricedError.
func (s *Service) Trades(ctx context.Context, page Page, funds Funds) (Trades, error) {
	r := tradelist.Request{
		Targets: page.Rebalances[0].Targets(), Held: map[market.Symbol]decimal.Decimal{}, Cash: funds.Cash,
		Commission: page.Commission, Day: market.DateOf(s.Market.Now()),
	}
	var held []portfolio.Position
	if funds.WithOwn {
		held = append(held, page.Own...)
	}
	if funds.WithOutside {
		held = append(held, page.Outside...)
	}
	for _, position := range held {
		r.Held[position.Symbol] = position.Quantity
	}
	quotes, err := s.Market.Quotes(ctx, slices.AppendSeq(r.Targets.Symbols(), maps.Keys(r.Held)))
	if err != nil {
		return Trades{}, err
	}
	r.Quotes = collect.By(quotes, func(q market.Quote) market.Symbol { return q.Symbol })
	if r.Unsuitable, err = s.unsuitable(ctx, page.openid, r.Targets.Symbols()); err != nil {
		return Trades{}, err
	}
	list, err := tradelist.Make(r)
	return Trades{list, r.Quotes}, err
}

// unsuitable returns the targets that the follower may not be advised to buy, since a rating can change after publication.
func (s *Service) unsuitable(ctx context.Context, openid string, targets []market.Symbol) ([]market.Symbol, error) {
	known, clientsErr := s.clientsOf(s.DB.Read(ctx), openid)
	risks, risksErr := client.RiskLevels(s.DB.Read(ctx), targets)
	return slices.DeleteFunc(targets, func(symbol market.Symbol) bool {
		return risks[symbol] <= known.terms[openid].Grade.Level() && (risks[symbol] > 0 || !s.RequireClient)
	}), cmp.Or(clientsErr, risksErr)
}
