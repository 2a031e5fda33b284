package tradelist

import (
	"sort"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/nav"
)

// A real account pays these, although the portfolio's own record does not.
const (
	// leastCommission is brokers' usual minimum for one order on an exchange, in yuan.
	leastCommission = 5
	// transferFee is a fraction of each trade in a stock.
	transferFee = 0.00001
)

// fen is the decimal places of money.
const fen = 2

func (r Request) purchase(symbol market.Symbol, quantity decimal.Decimal) Order {
	return r.order(symbol, quantity, 0)
}

func (r Request) sale(symbol market.Symbol, quantity decimal.Decimal) Order {
	return r.order(symbol, quantity, nav.StampDuty(symbol, r.Day))
}

// order prices a trade that bears a tax of that fraction. Its fee is rounded up.
func (r Request) order(symbol market.Symbol, quantity decimal.Decimal, tax float64) Order {
	o := Order{Symbol: symbol, Quantity: quantity, Price: r.price(symbol)}
	if quantity.IsZero() {
		return o
	}
	o.Amount = quantity.Mul(o.Price).Round(fen)
	share := func(fraction float64) decimal.Decimal { return o.Amount.Mul(decimal.NewFromFloat(fraction)) }
	if o.Fee = share(r.Commission); symbol.Kind() != market.KindFund {
		o.Fee = decimal.Max(o.Fee, decimal.NewFromInt(leastCommission))
	}
	if symbol.Kind() == market.KindStock {
		o.Fee = o.Fee.Add(share(transferFee))
	}
	o.Fee = o.Fee.Add(share(tax)).RoundCeil(fen)
	return o
}

// cost is what a purchase takes from the cash.
func (o Order) cost() decimal.Decimal { return o.Amount.Add(o.Fee) }

// afford cuts the wanted purchases until the cash covers them and their fees. They share a
// shortage in proportion, and what rounding then leaves over goes back to them in turn.
func (r Request) afford(wanted []Order, cash decimal.Decimal) []Order {
	needed := decimal.Zero
	for _, want := range wanted {
		needed = needed.Add(want.cost())
	}
	if needed.LessThanOrEqual(cash) {
		return wanted
	}
	orders, left := make([]Order, len(wanted)), cash
	for i, want := range wanted {
		share, _ := cash.Mul(want.cost()).QuoRem(needed, fen)
		orders[i] = r.within(want, share)
		left = left.Sub(orders[i].cost())
	}
	for i, want := range wanted {
		budget := left.Add(orders[i].cost())
		orders[i] = r.within(want, budget)
		left = budget.Sub(orders[i].cost())
	}
	return orders
}

// within returns the largest part of a purchase that costs no more than budget. Its quantity may be zero.
func (r Request) within(want Order, budget decimal.Decimal) Order {
	lot := lotOf(want.Symbol)
	of := func(steps int) Order {
		return r.purchase(want.Symbol, lot.towardsZero(lot.step.Mul(decimal.NewFromInt(int64(steps)))))
	}
	return of(sort.Search(int(lot.stepsIn(want.Quantity).IntPart()), func(steps int) bool {
		return of(steps + 1).cost().GreaterThan(budget)
	}))
}
