package strategy

import (
	"slices"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/market"
)

// view is the advice on one instrument in one slot.
type view struct {
	id         string
	action     Action
	reason     string
	evidence   Evidence
	commentary commentary
	aiWritten  bool
	simulated  bool
	// author is the caller or adviser who wrote it, and signature what followers are told of them.
	author, signature string
	// isSignal marks the output of the rules engine, which is worded as a trend signal and not as advice.
	isSignal bool
	// leftOut are the clauses of the engine's answer that followers are not shown.
	leftOut []string
	// earlier marks a view that stands in for its slot's, which is not approved.
	earlier bool
}

// commentary is what an answer said about all its instruments together.
type commentary struct {
	answerID    string
	instruments int
	summary     string // the engine's opinion, which may be empty
	riskTips    []string
}

// failure is why an instrument has no view. The values are stored.
type failure string

const (
	noData      failure = "no_data"
	latePrices  failure = "late_prices" // a close that the sources may yet give
	suspended   failure = "suspended"
	delisted    failure = "delisted"
	engineDown  failure = "engine_down"
	badAnswer   failure = "bad_answer"
	withdrawn   failure = "withdrawn"
	underReview failure = "under_review"
	rejected    failure = "rejected"
)

func (f failure) isEngines() bool { return f == engineDown || f == badAnswer }

// explain words the failure for a follower.
func (f failure) explain() string {
	switch f {
	case suspended:
		return "停牌，暂无行情"
	case delisted:
		return "已退市"
	case engineDown:
		return "分析服务暂时不可用"
	case withdrawn:
		return "本期观点已撤回"
	case underReview:
		return "观点审核中"
	case rejected:
		return "本期不提供观点"
	case badAnswer:
		return "分析结果未通过校验"
	default:
		return "行情数据不足"
	}
}

// outcome is a view, or the failure that stands in its place.
type outcome struct {
	view    *view
	failure failure
	// spent is the limit that kept one request from asking the engine. It is neither stored nor shared.
	spent budget.Spent
}

type outcomes map[market.Symbol]outcome

// missing returns the symbols without an outcome, in their order.
func (o outcomes) missing(symbols []market.Symbol) []market.Symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(symbol market.Symbol) bool {
		_, ok := o[symbol]
		return ok
	})
}

// overBudget counts the symbols that a spent budget left without a view, and names a limit that did.
func (o outcomes) overBudget(symbols []market.Symbol) (n int, spent budget.Spent) {
	for _, symbol := range symbols {
		if limit := o[symbol].spent; limit != "" {
			n, spent = n+1, limit
		}
	}
	return n, spent
}
