// Package tradelist works out the orders that would bring someone's holdings to a model
// portfolio's weights. It is pure, and places no trade.
package tradelist

import (
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/nav"
)

// Request is what someone has, and where it should go.
type Request struct {
	// Targets are shares of Cash and Held together. A holding that they leave out is sold.
	Targets nav.Weights
	Held    map[market.Symbol]decimal.Decimal
	// Cash is in yuan, and not negative.
	Cash   decimal.Decimal
	Quotes map[market.Symbol]market.Quote
	// Unsuitable are the instruments that this person may not be advised to buy.
	Unsuitable []market.Symbol
	// Commission is a fraction of each trade. Day decides the stamp duty.
	Commission float64
	Day        market.Date
}

// List is the orders, and what they leave. Amounts are in yuan.
type List struct {
	// Total is the value that the targets are shares of.
	Total decimal.Decimal
	// Sales come first, since they pay for Purchases.
	Sales, Purchases []Order
	Skipped          []Skip
	Fees             decimal.Decimal
	// CashLeft is never negative.
	CashLeft decimal.Decimal
}

// Order is one trade at the latest price.
type Order struct {
	Symbol market.Symbol
	// Quantity is positive, and for a sale never more than is held.
	Quantity           decimal.Decimal
	Price, Amount, Fee decimal.Decimal
}

// Skip is an instrument that is off its target and gets no order.
type Skip struct {
	Symbol market.Symbol
	Cause  Cause
}

// Cause is why an instrument gets no order.
type Cause string

// The causes.
const (
	NoPrice    Cause = "no_price"
	Suspended  Cause = "suspended"
	Unsuitable Cause = "unsuitable"
	UnderALot  Cause = "under_a_lot"
	NoCash     Cause = "no_cash"
	// UnderItsFee is of a sale that would cost more than it brings.
	UnderItsFee Cause = "under_its_fee"
)

// UnpricedError names a holding without a price. The total is then unknown, and so is every target.
type UnpricedError struct{ Symbol market.Symbol }

func (e UnpricedError) Error() string { return "no price for the holding " + string(e.Symbol) }

// Make returns the list. Each difference is rounded towards zero, so no order passes its
// target. The only error is an UnpricedError.
func Make(r Request) (List, error) {
	list := List{Total: r.Cash, CashLeft: r.Cash}
	symbols := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(r.Targets.Symbols(), maps.Keys(r.Held)))))
	for _, symbol := range symbols {
		if r.Held[symbol].IsPositive() && !r.isPriced(symbol) {
			return List{}, UnpricedError{symbol}
		}
		list.Total = list.Total.Add(r.Held[symbol].Mul(r.price(symbol)))
	}
	var wanted []Order
	for _, symbol := range symbols {
		switch change, cause := r.change(symbol, list.Total); {
		case cause != "":
			list.Skipped = append(list.Skipped, Skip{symbol, cause})
		case change.IsPositive():
			wanted = append(wanted, r.purchase(symbol, change))
		case change.IsNegative():
			list.sell(r.sale(symbol, change.Neg()))
		}
	}
	for _, order := range r.afford(wanted, list.CashLeft) {
		list.buy(order)
	}
	return list, nil
}

// change returns how many units to buy or, if negative, to sell.
func (r Request) change(symbol market.Symbol, total decimal.Decimal) (decimal.Decimal, Cause) {
	held, weight := r.Held[symbol], decimal.NewFromFloat(r.Targets[symbol])
	if !r.isPriced(symbol) {
		if weight.IsZero() {
			return decimal.Zero, ""
		}
		return decimal.Zero, NoPrice
	}
	const places = 8
	target, _ := total.Mul(weight).QuoRem(r.price(symbol), places)
	gap := target.Sub(held)
	switch state, rounded := r.Quotes[symbol].State, lotOf(symbol).towardsZero(gap); {
	case gap.IsZero():
		return gap, ""
	case state == market.StateSuspended || state == market.StateDelisted:
		return decimal.Zero, Suspended
	case weight.IsZero(): // an odd remainder can be sold in one go
		return gap, ""
	case gap.IsPositive() && slices.Contains(r.Unsuitable, symbol):
		return decimal.Zero, Unsuitable
	case rounded.IsZero():
		return decimal.Zero, UnderALot
	default:
		return rounded, ""
	}
}

// isPriced is false for a stale price too, which would size an order wrongly without showing it.
func (r Request) isPriced(symbol market.Symbol) bool {
	quote := r.Quotes[symbol]
	return quote.Price > 0 && quote.State != market.StateStale
}

func (r Request) price(symbol market.Symbol) decimal.Decimal {
	return decimal.NewFromFloat(r.Quotes[symbol].Price)
}

func (l *List) sell(o Order) {
	if !o.Amount.GreaterThan(o.Fee) {
		l.Skipped = append(l.Skipped, Skip{o.Symbol, UnderItsFee})
		return
	}
	l.Sales, l.Fees, l.CashLeft = append(l.Sales, o), l.Fees.Add(o.Fee), l.CashLeft.Add(o.Amount).Sub(o.Fee)
}

func (l *List) buy(o Order) {
	if o.Quantity.IsZero() {
		l.Skipped = append(l.Skipped, Skip{o.Symbol, NoCash})
		return
	}
	l.Purchases, l.Fees, l.CashLeft = append(l.Purchases, o), l.Fees.Add(o.Fee), l.CashLeft.Sub(o.cost())
}
