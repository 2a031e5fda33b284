package allocation

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"wxadvisor/internal/market"
)

// maxNamed keeps the reason of a wide portfolio short.
const maxNamed = 6

// Reason tells followers, in Chinese, why the rebalance is due. It states only what was measured.
// An instrument that names lacks is given by its code.
func (d Decision) Reason(names map[market.Symbol]string) string {
	name := func(symbol market.Symbol) string { return cmp.Or(names[symbol], symbol.Code()) }
	return d.measured(name) + d.trigger(name) + "本次调整由既定规则算出，不含对市场走势的预测。"
}

func (d Decision) measured(name func(market.Symbol) string) string {
	switch d.rule.Kind {
	case InverseVolatility:
		var each []string
		for _, symbol := range d.rule.Symbols[:min(len(d.rule.Symbols), maxNamed)] {
			each = append(each, name(symbol)+"为"+percent(d.volatilities[symbol]))
		}
		if len(d.rule.Symbols) > maxNamed {
			each = append(each, "其余从略")
		}
		return fmt.Sprintf("按波动率倒数规则，波动越大的品种权重越低。近%d个交易日的年化波动率：%s。",
			d.rule.Window, strings.Join(each, "，"))
	case VolatilityTarget:
		return fmt.Sprintf("按目标波动率规则，基础配置近%d个交易日的年化波动率为%s，规则设定为%s，对应的持仓比例为%s。",
			d.rule.Window, percent(d.mixVolatility), percent(d.rule.Target), percent(d.Weights.Sum()))
	}
	return "按固定比例规则，各品种保持既定权重。"
}

func (d Decision) trigger(name func(market.Symbol) string) string {
	switch {
	case d.Cause == Start:
		return "现按规则建立持仓。"
	case d.Cause == Members:
		return "现有持仓的品种与规则不一致，现予调整。"
	case d.Cause == Month:
		return "现作月度再平衡。"
	case d.drifted == "":
		return fmt.Sprintf("现金的权重为%s，偏离规则所定的%s已超出容忍区间，现作再平衡。",
			percent(max(0, 1-d.held.Sum())), percent(max(0, 1-d.Weights.Sum())))
	}
	return fmt.Sprintf("%s的权重为%s，偏离规则所定的%s已超出容忍区间，现作再平衡。",
		name(d.drifted), percent(d.held[d.drifted]), percent(d.Weights[d.drifted]))
}

func percent(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1e4)/100, 'f', -1, 64) + "%"
}
