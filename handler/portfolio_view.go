package handler

import (
	"cmp"
	"html/template"
	"math"
	"slices"
	"strconv"

	"wxadvisor/internal/inbox/entry"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/chart"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/risk"
)

// portfolioView is what pages/portfolio.html shows.
type portfolioView struct {
	risk.Analysis
	// Rows are all the positions, priced or not, the largest first.
	Rows                         []holdingRow
	Watchlist                    []market.Quote
	Allocation, Growth, Drawdown template.HTML
	// Add and Watch are the forms under the two lists.
	Add, Watch editForm
	// Saved names the section that was just edited.
	Saved string
}

type holdingRow struct {
	portfolio.Position
	// Priced is the zero Holding without a price.
	Priced risk.Holding
	Form   editForm
}

func newPortfolioView(
	book portfolio.Book, analysis risk.Analysis, watched []market.Quote, refused editForm,
) portfolioView {
	view := portfolioView{Analysis: analysis, Watchlist: watched, Allocation: allocationChart(analysis.Holdings)}
	view.Growth, view.Drawdown = historyCharts(analysis)
	view.Simulated = view.Simulated || slices.ContainsFunc(watched, func(q market.Quote) bool { return q.Simulated })
	for _, position := range book.Positions {
		row := holdingRow{Position: position, Form: editForm{Quantity: position.Quantity.String()}}
		if position.Cost.Valid {
			row.Form.Cost = position.Cost.Decimal.String()
		}
		if refused.Action == changeAction && refused.Instrument == string(position.Symbol) {
			row.Form, refused = refused, editForm{}
		}
		i := slices.IndexFunc(analysis.Holdings, func(h risk.Holding) bool { return h.Symbol == position.Symbol })
		if i >= 0 {
			row.Priced, row.Name = analysis.Holdings[i], analysis.Holdings[i].Name
		}
		view.Rows = append(view.Rows, row)
	}
	slices.SortStableFunc(view.Rows, func(a, b holdingRow) int { return cmp.Compare(b.Priced.Weight, a.Priced.Weight) })
	if entry.Action(refused.Action).OnWatchlist() {
		view.Watch = refused
	} else {
		view.Add = refused
	}
	return view
}

func allocationChart(holdings []risk.Holding) template.HTML {
	var parts []chart.Slice
	for _, holding := range holdings {
		if len(parts) < chart.Colours {
			parts = append(parts, chart.Slice{Name: holding.Name, Value: holding.Weight})
			continue
		}
		rest := &parts[len(parts)-1]
		rest.Name, rest.Value = "其他", rest.Value+holding.Weight
	}
	return chart.Donut("持仓分布", parts)
}

func historyCharts(analysis risk.Analysis) (growth, drawdown template.HTML) {
	var dates []string
	ours, theirs, falls := chart.Series{Name: "当前组合"}, chart.Series{}, chart.Series{}
	for _, point := range analysis.Series {
		benchmark := math.NaN()
		if point.Benchmark > 0 {
			benchmark, theirs.Name = point.Benchmark-1, analysis.BenchmarkName
		}
		dates = append(dates, string(point.Date))
		ours.Values, theirs.Values = append(ours.Values, point.Value-1), append(theirs.Values, benchmark)
		falls.Values = append(falls.Values, point.Drawdown)
	}
	return chart.Plot{Title: "组合与基准的累计收益", Labels: dates, Series: []chart.Series{ours, theirs}, Format: axisPercent}.Line(),
		chart.Plot{Title: "回撤", Height: 130, Labels: dates, Series: []chart.Series{falls}, Format: axisPercent}.Area()
}

func axisPercent(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1e6)/1e4, 'f', -1, 64) + "%"
}
