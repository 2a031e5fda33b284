package nav

import (
	"math"

	"wxadvisor/internal/market"
)

const (
	// dust is the share of the net value below which a difference is rounding error.
	dust = 1e-12
	// maxRounds bounds the search for the value after costs. Each round shrinks the error by the rate of the costs.
	maxRounds = 50
)

// Fill is a trade at a day's open.
type Fill struct {
	Date   market.Date   `json:"date"`
	Symbol market.Symbol `json:"symbol"`
	// Units is negative for a sale.
	Units      float64 `json:"units"`
	Price      float64 `json:"price"`
	Commission float64 `json:"commission"`
	StampDuty  float64 `json:"stamp_duty"`
}

// Cause is why a trade could not be made.
type Cause string

// The causes.
const (
	Suspended Cause = "suspended"
	LimitUp   Cause = "limit_up"
	LimitDown Cause = "limit_down"
	// AwaitsCash is of a purchase that needs the proceeds of a carried sale.
	AwaitsCash Cause = "awaits_cash"
)

// Label returns the cause in Chinese.
func (c Cause) Label() string {
	return map[Cause]string{Suspended: "停牌", LimitUp: "涨停", LimitDown: "跌停", AwaitsCash: "等待卖出资金"}[c]
}

// Carried is a trade that is left for the next open.
type Carried struct {
	Symbol market.Symbol `json:"symbol"`
	Cause  Cause         `json:"cause"`
}

// order is the trade that takes one instrument to its target.
type order struct {
	symbol market.Symbol
	amount float64 // negative for a sale
	// blocked is empty if it can be made.
	blocked Cause
}

// plan is the pending trades, for one estimate of the net value after them.
type plan struct {
	orders []order
	// afforded is the share of each purchase that the cash covers.
	afforded float64
	cost     float64
	// saleWaits says that more cash is to come.
	saleWaits bool
}

// trade makes the pending trades that can be made. The positions must be priced at the open.
func (b *Book) trade(day market.Date, sessions map[market.Symbol]session, costs Costs) (fills []Fill, carried []Carried) {
	// The targets are shares of the value after costs, and the costs depend on the targets.
	var p plan
	before := b.Value()
	for range maxRounds {
		estimate := p.cost
		if p = b.plan(before-estimate, day, sessions, costs); math.Abs(p.cost-estimate) < dust*before/1000 {
			break
		}
	}

	left := Weights{}
	for _, o := range p.orders {
		cause := o.blocked
		if cause == "" && o.amount > 0 && p.afforded < 1 {
			if o.amount *= p.afforded; p.saleWaits {
				cause = AwaitsCash
			}
		}
		if o.blocked == "" && (o.amount < 0 || o.amount > dust*before) {
			fills = append(fills, b.fill(day, o, sessions[o.symbol].Open, costs))
		}
		if cause != "" {
			left[o.symbol], carried = b.Pending[o.symbol], append(carried, Carried{o.symbol, cause})
		}
	}
	if b.Pending = left; b.Cash < dust*before {
		b.Cash = 0
	}
	return fills, carried
}

func (b *Book) plan(value float64, day market.Date, sessions map[market.Symbol]session, costs Costs) plan {
	p, cash, purchases := plan{afforded: 1}, b.Cash, 0.0
	for _, symbol := range b.Pending.Symbols() {
		held, target := b.Positions[symbol], b.Pending[symbol]
		o := order{symbol: symbol, amount: target*value - held.Units*held.Price}
		switch s, trades := sessions[symbol]; {
		case target > 0 && math.Abs(o.amount) < dust*value:
			continue
		case !trades:
			o.blocked = Suspended
		case o.amount > 0 && s.limitUp:
			o.blocked = LimitUp
		case o.amount < 0 && s.limitDown:
			o.blocked = LimitDown
		case o.amount > 0:
			purchases += o.amount
		default:
			cost := -o.amount * (costs.Commission + StampDuty(symbol, day))
			cash, p.cost = cash-o.amount-cost, p.cost+cost
		}
		p.orders, p.saleWaits = append(p.orders, o), p.saleWaits || o.blocked != "" && o.amount < 0
	}
	if needed := purchases * (1 + costs.Commission); needed > cash+dust*value {
		p.afforded = cash / needed
	}
	p.cost += purchases * p.afforded * costs.Commission
	return p
}

func (b *Book) fill(day market.Date, o order, price float64, costs Costs) Fill {
	f := Fill{
		Date: day, Symbol: o.symbol, Units: o.amount / price, Price: price,
		Commission: math.Abs(o.amount) * costs.Commission, StampDuty: max(0, -o.amount) * StampDuty(o.symbol, day),
	}
	b.Cash -= o.amount + f.Commission + f.StampDuty
	if b.Pending[o.symbol] == 0 {
		delete(b.Positions, o.symbol)
	} else {
		b.Positions[o.symbol] = Position{Units: b.Positions[o.symbol].Units + f.Units, Price: price}
	}
	return f
}
