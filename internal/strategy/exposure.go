package strategy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/pace"
)

// Thresholds of the warnings on a portfolio, in percent. They are round numbers, not fitted.
const (
	largeShare        = 30 // of a holding whose view is add
	dominantShare     = 50 // of any holding
	volatilePortfolio = 25
	portfolioDrawdown = 20
)

// splitNoticeDays is how long after a split strategies mention it.
const splitNoticeDays = 30

// How the warnings on a holding end, whether or not it has a view.
const (
	dominantEnding = "，持仓集中度较高，请注意分散风险。"
	splitEnding    = "近期发生拆分、送转或合并，您的持仓数量和成本已相应折算，请与账户核对。"
)

// IsAboutHolding reports a risk tip that concerns what the follower holds, and no view.
func IsAboutHolding(tip string) bool {
	return strings.HasSuffix(tip, dominantEnding) || strings.HasSuffix(tip, splitEnding)
}

// exposure is a portfolio without its size or its owner.
type exposure struct {
	// weights are in percent. There are none unless every holding has a price,
	// since leaving one out would overstate the others.
	weights map[market.Symbol]float64
	risk    *portfolioRisk
	// largest is the zero share unless every holding has a price or, failing that, a cost.
	largest share
	// splits are the latest of each holding that was carried over any.
	splits []namedSplit
}

// share is one holding's part of a portfolio, in percent.
type share struct {
	symbol market.Symbol
	name   string
	weight float64
}

type namedSplit struct {
	name string
	day  market.Date
}

// portfolioRisk is how today's weights fared over the last Days trading days, in percent.
type portfolioRisk struct {
	Days               int
	Return, Volatility float64
	MaxDrawdown        float64 // not negative
}

func (b book) exposure() (e exposure) {
	var total float64
	for _, h := range b.holdings {
		if total += h.size(); h.splitOn != "" {
			e.splits = append(e.splits, namedSplit{h.label(), h.splitOn})
		}
	}
	if b.partial || total == 0 || slices.ContainsFunc(b.holdings, func(h holding) bool { return h.size() <= 0 }) {
		return e
	}
	weights := make(map[market.Symbol]float64, len(b.holdings))
	for _, h := range b.holdings {
		if weights[h.symbol] += 100 * h.size() / total; weights[h.symbol] > e.largest.weight {
			e.largest = share{h.symbol, h.label(), weights[h.symbol]}
		}
	}
	if !slices.ContainsFunc(b.holdings, func(h holding) bool { return h.price <= 0 }) {
		e.weights = weights
	}
	return e
}

// riskOf is best effort: nil without weights, enough history, or an answer within wait.
func (s *Service) riskOf(ctx context.Context, wait time.Duration, sc scope) *portfolioRisk {
	if len(sc.exposure.weights) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	ctx, _ = pace.Begin(ctx) // its longer histories must not delay other followers' views
	a, err := analyzePortfolio(ctx, s.tools, sc.exposure.weights, sc.slot.Date())
	if err != nil {
		s.log.DebugContext(ctx, "strategy goes without risk figures", "error", err)
	}
	if a.Return == nil || a.Volatility == nil || a.MaxDrawdown == nil {
		return nil
	}
	return &portfolioRisk{
		Days: a.Returns, Return: round2(*a.Return * 100),
		Volatility: round2(*a.Volatility * 100), MaxDrawdown: round2(*a.MaxDrawdown * -100),
	}
}

// top3 is the three largest weights together.
func (e exposure) top3() (sum float64) {
	for _, weight := range tail(slices.Sorted(maps.Values(e.weights)), 3) {
		sum += weight
	}
	return sum
}

// warnings concern the whole portfolio, whichever of its instruments have views.
func (e exposure) warnings(views []*view, today market.Date) []string {
	var tips []string
	dominant := e.largest.weight > dominantShare
	for _, v := range views {
		if weight := e.weights[v.evidence.Code]; v.action == Add && weight >= largeShare {
			tips = append(tips, fmt.Sprintf("%s已占您持仓市值的%.1f%%，加仓会进一步提高持仓集中度，请谨慎。", v.evidence.Name, weight))
			dominant = dominant && v.evidence.Code != e.largest.symbol
		}
	}
	switch {
	case dominant && len(e.weights) > 0:
		tips = append(tips, fmt.Sprintf("%s占您持仓市值的%.1f%%", e.largest.name, e.largest.weight)+dominantEnding)
	case dominant:
		tips = append(tips, e.largest.name+"占您持仓的一半以上（暂无行情的按成本估算）"+dominantEnding)
	}
	for _, split := range e.splits {
		if today.DaysSince(split.day) <= splitNoticeDays {
			tips = append(tips, split.name+splitEnding)
		}
	}
	if r := e.risk; r != nil && r.Volatility > volatilePortfolio {
		tips = append(tips, fmt.Sprintf("按当前持仓比例回溯，组合近%d个交易日的年化波动率为%.1f%%，波动较大。", r.Days, r.Volatility))
	}
	if r := e.risk; r != nil && r.MaxDrawdown > portfolioDrawdown {
		tips = append(tips, fmt.Sprintf("按当前持仓比例回溯，组合近%d个交易日的最大回撤为%.1f%%，请确认自己能够承受。", r.Days, r.MaxDrawdown))
	}
	return tips
}
