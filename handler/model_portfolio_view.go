package handler

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/chart"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/portfolio/tradelist"
)

// offersView is what pages/model_portfolios.html shows.
type offersView struct {
	Rows []offerRow
	// Refusal keeps the follower from every portfolio, and Refused from the one that they asked for.
	Refusal, Refused subscription.Refusal
}

type offerRow struct {
	subscription.Offer
	Address string
}

// modelPortfolioView is what pages/model_portfolio.html shows.
type modelPortfolioView struct {
	subscription.Page
	// Address is the page's own, and ListAddress that of the follower's list.
	Address, ListAddress string
	// Figures and the charts cover the whole record. They are empty until it has a second day.
	Figures          []figure
	Growth, Drawdown template.HTML
	Form             fundsForm
	Trades           *tradesView
}

type figure struct{ Name, Portfolio, Benchmark string }

func newModelPortfolioView(page subscription.Page, benchmarkName string) modelPortfolioView {
	view := modelPortfolioView{Page: page}
	if len(page.NAV) < 2 {
		return view
	}
	add := func(name, format string, ours, theirs *float64) {
		if ours != nil && theirs != nil {
			view.Figures = append(view.Figures, figure{name, fmt.Sprintf(format, 100**ours), fmt.Sprintf(format, 100**theirs)})
		}
	}
	ours, theirs := page.Stats, page.BenchmarkStats
	add("成立以来收益", "%+.2f%%", &ours.Return, &theirs.Return)
	add("年化收益", "%+.2f%%", ours.AnnualReturn, theirs.AnnualReturn)
	add("最大回撤", "%.2f%%", &ours.MaxDrawdown, &theirs.MaxDrawdown)
	add("年化波动", "%.2f%%", ours.Volatility, theirs.Volatility)

	series := func(name string, curve []nav.Point, origin float64) chart.Series {
		return chart.Series{Name: name, Values: collect.Map(curve, func(p nav.Point) float64 { return p.Value - origin })}
	}
	dates := collect.Map(page.NAV, func(p nav.Point) string { return string(p.Date) })
	view.Growth = chart.Plot{Title: "模拟组合与基准的累计收益", Labels: dates, Format: axisPercent, Series: []chart.Series{
		series("模拟组合", page.NAV, 1), series("业绩基准："+cmp.Or(benchmarkName, string(page.Benchmark)), page.BenchmarkNAV, 1),
	}}.Line()
	falls := []chart.Series{series("", nav.Drawdowns(page.NAV), 0)}
	view.Drawdown = chart.Plot{Title: "回撤", Height: 130, Labels: dates, Series: falls, Format: axisPercent}.Area()
	return view
}

type tradesView struct {
	tradelist.List
	Rows  []orderRow
	Skips []string
	// PricedAt is the time of the oldest price in Rows.
	PricedAt time.Time
}

type orderRow struct {
	tradelist.Order
	Name   string
	IsSale bool
}

var skipReasons = map[tradelist.Cause]string{
	tradelist.NoPrice:     "暂无最新行情，相应资金留作现金",
	tradelist.Suspended:   "已停牌或退市，暂时无法交易",
	tradelist.Unsuitable:  "目前的风险等级与您不匹配，不建议买入",
	tradelist.UnderALot:   "与目标的差额不足最小交易数量",
	tradelist.NoCash:      "剩余资金不足最小交易数量及其费用",
	tradelist.UnderItsFee: "卖出所得不足以支付费用",
}

func newTradesView(trades subscription.Trades) *tradesView {
	view := &tradesView{List: trades.List}
	name := func(symbol market.Symbol) string { return cmp.Or(trades.Quotes[symbol].Name, symbol.Code()) }
	for i, order := range slices.Concat(trades.Sales, trades.Purchases) {
		view.Rows = append(view.Rows, orderRow{order, name(order.Symbol), i < len(trades.Sales)})
		if at := trades.Quotes[order.Symbol].Time; i == 0 || at.Before(view.PricedAt) {
			view.PricedAt = at
		}
	}
	for _, skip := range trades.Skipped {
		view.Skips = append(view.Skips, "未列入 "+name(skip.Symbol)+"："+skipReasons[skip.Cause]+"。")
	}
	return view
}
