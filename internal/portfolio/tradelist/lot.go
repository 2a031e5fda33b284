package tradelist

import (
	"strings"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
)

// lot is the sizes that an order may have: least or more, in multiples of step.
type lot struct{ least, step decimal.Decimal }

func lotOf(symbol market.Symbol) lot {
	one := decimal.NewFromInt(1)
	switch kind := symbol.Kind(); {
	case kind == market.KindFund:
		return lot{one, decimal.New(1, -2)}
	case kind == market.KindStock && symbol.Exchange() == market.Beijing:
		return lot{decimal.NewFromInt(100), one}
	case kind == market.KindStock && strings.HasPrefix(symbol.Code(), "68"): // the STAR Market
		return lot{decimal.NewFromInt(200), one}
	case kind == market.KindConvertible:
		return lot{decimal.NewFromInt(10), decimal.NewFromInt(10)}
	}
	return lot{decimal.NewFromInt(100), decimal.NewFromInt(100)}
}

// towardsZero returns the largest order within units, with its sign, or zero.
func (l lot) towardsZero(units decimal.Decimal) decimal.Decimal {
	if units.Abs().LessThan(l.least) {
		return decimal.Zero
	}
	return l.step.Mul(l.stepsIn(units))
}

func (l lot) stepsIn(units decimal.Decimal) decimal.Decimal {
	steps, _ := units.QuoRem(l.step, 0)
	return steps
}
