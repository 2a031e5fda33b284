package verify

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wxadvisor/internal/research/facts"
	"wxadvisor/internal/research/filings/mark"
)

// The figures that code derives from two extracted ones.
const (
	grossMargin     facts.Metric = "gross_margin"
	operatingMargin facts.Metric = "operating_margin"
	netMargin       facts.Metric = "net_margin"
	debtRatio       facts.Metric = "debt_ratio"
	freeCashFlow    facts.Metric = "free_cash_flow"
)

// metricNames lists what a draft may call each figure. Code prints the first.
var metricNames = map[facts.Metric][]string{
	facts.Revenue:           {"营业收入", "营业总收入", "总收入", "总营收", "营收", "收入", "净销售额", "销售额", "销售收入"},
	facts.GrossProfit:       {"毛利", "毛利润"},
	facts.OperatingIncome:   {"营业利润", "经营利润"},
	facts.NetIncome:         {"净利润", "净利", "净收益"},
	facts.NetIncomeToParent: {"归母净利润", "归属于母公司股东的净利润", "归属于母公司所有者的净利润", "归属于上市公司股东的净利润"},
	facts.DilutedEPS:        {"稀释每股收益", "稀释后每股收益", "摊薄每股收益", "每股收益", "eps"},
	facts.TotalAssets:       {"总资产", "资产总计", "资产总额"},
	facts.TotalLiabilities:  {"总负债", "负债合计", "负债总额"},
	facts.TotalEquity:       {"股东权益", "所有者权益", "净资产"},
	facts.Cash:              {"货币资金", "现金及现金等价物", "现金及等价物"},
	facts.OperatingCashFlow: {
		"经营现金流净额", "经营现金流", "经营性现金流", "经营活动现金流", "经营活动现金流量", "经营活动产生的现金流量",
	},
	facts.CapitalExpenditure: {"资本开支", "资本支出"},

	grossMargin: {"毛利率"}, operatingMargin: {"营业利润率", "经营利润率"}, netMargin: {"净利率", "净利润率"},
	debtRatio: {"资产负债率"}, freeCashFlow: {"自由现金流"},
}

// Name returns the Chinese name of a metric.
func Name(metric facts.Metric) string { return metricNames[metric][0] }

var (
	profits       = []facts.Metric{facts.OperatingIncome, facts.NetIncome, facts.NetIncomeToParent}
	currencyNames = map[string]string{
		"USD": "美元", "CNY": "元", "HKD": "港元", "EUR": "欧元", "JPY": "日元", "GBP": "英镑", "CHF": "瑞士法郎",
		"TWD": "新台币", "CAD": "加元", "AUD": "澳元", "SGD": "新加坡元", "KRW": "韩元",
	}
	yearDigits = regexp.MustCompile(`(?:19|20)\d\d`)
	partOfYear = regexp.MustCompile(`\b[369] months|\b(?:13|26|39) weeks|quarter|\d-[1-9]月|半年|季度`)
)

// figure is an extracted or derived value, for a year and perhaps the year before.
type figure struct {
	metric       facts.Metric
	year         int
	value, prior float64
	hasPrior     bool
	percent      bool
	currency     string
	// rows are the lines of the statements that it is read or derived from.
	rows []facts.Figure
	// formula is empty unless the figure is derived.
	formula string
}

// figuresOf takes each figure's year from its column's heading, so that a misnamed file cannot move it.
func figuresOf(statements facts.Statements, year int) (figures []*figure) {
	byMetric := map[facts.Metric]*figure{}
	for _, line := range statements.Figures {
		if partOfYear.MatchString(line.Period) {
			continue
		}
		headed, _ := strconv.Atoi(yearDigits.FindString(line.Period)) // 0 under a heading such as 本期
		f := &figure{
			metric: line.Metric, year: cmp.Or(headed, year), value: line.Value, currency: line.Currency,
			rows: []facts.Figure{line},
		}
		if line.Prior != nil {
			f.prior, f.hasPrior = line.Prior.Value, true
		}
		byMetric[f.metric], figures = f, append(figures, f)
	}
	for _, d := range []struct{ metric, a, b facts.Metric }{
		{grossMargin, facts.GrossProfit, facts.Revenue},
		{operatingMargin, facts.OperatingIncome, facts.Revenue},
		{netMargin, facts.NetIncome, facts.Revenue},
		{debtRatio, facts.TotalLiabilities, facts.TotalAssets},
		{freeCashFlow, facts.OperatingCashFlow, facts.CapitalExpenditure},
	} {
		if a, b := byMetric[d.a], byMetric[d.b]; a != nil && b != nil && b.value > 0 {
			figures = append(figures, derive(d.metric, a, b))
		}
	}
	return figures
}

func derive(metric facts.Metric, a, b *figure) *figure {
	f := &figure{
		metric: metric, year: a.year, currency: a.currency, percent: metric != freeCashFlow,
		hasPrior: a.hasPrior && b.prior > 0, rows: slices.Concat(a.rows, b.rows),
	}
	sign, apply := "−", func(a, b float64) float64 { return a - b }
	if f.percent {
		sign, apply = "÷", func(a, b float64) float64 { return a / b * 100 }
	}
	if f.value = apply(a.value, b.value); f.hasPrior {
		f.prior = apply(a.prior, b.prior)
	}
	f.formula = fmt.Sprintf("%s：%s %s %s %s %s",
		Name(metric), Name(a.metric), inFull(a.value), sign, Name(b.metric), inFull(b.value))
	return f
}

func (s *Source) figure(metric facts.Metric) *figure {
	if i := slices.IndexFunc(s.figures, func(f *figure) bool { return f.metric == metric }); i >= 0 {
		return s.figures[i]
	}
	return nil
}

// growth is the change in percent. There is none from or to a loss, where it would mislead.
func (f *figure) growth() (float64, bool) {
	if f.percent || f.prior <= 0 || f.value <= 0 {
		return 0, false
	}
	return (f.value - f.prior) / f.prior * 100, true
}

func (f *figure) format(value float64) string {
	format, unit := "%.2f", 1.0
	switch size := math.Abs(value); {
	case f.percent:
		return fmt.Sprintf("%.2f%%", value)
	case size >= 1e8:
		format, unit = "%.2f亿", 1e8
	case size >= 1e4:
		format, unit = "%.2f万", 1e4
	case size > 0 && size < 0.1:
		format = "%.4f"
	}
	return message.NewPrinter(language.Chinese).Sprintf(format, value/unit) +
		cmp.Or(currencyNames[f.currency], f.currency)
}

// inFull writes a value in whole units, so that a reader can repeat a calculation.
func inFull(value float64) string {
	return strings.TrimSuffix(strings.TrimRight(message.NewPrinter(language.Chinese).Sprintf("%.4f", value), "0"), ".")
}

func (f *figure) title(year int) string {
	if year <= 0 {
		return Name(f.metric)
	}
	return fmt.Sprintf("%d财年%s", year, Name(f.metric))
}

func (f *figure) amount(value float64) []Span {
	spans := []Span{{Text: f.format(value), Figure: true}}
	if value < 0 && slices.Contains(profits, f.metric) {
		return appendText(spans, "（亏损）")
	}
	return spans
}

func (f *figure) change() []Span {
	switch growth, ok := f.growth(); {
	case !ok:
		return nil
	case growth > 0:
		return []Span{{Text: "增长"}, {Text: fmt.Sprintf("%.2f%%", growth), Figure: true}}
	case growth < 0:
		return []Span{{Text: "下降"}, {Text: fmt.Sprintf("%.2f%%", -growth), Figure: true}}
	}
	return []Span{{Text: "持平"}}
}

// mention is a draft's reference to a figure, or to its value of the year before.
type mention struct {
	*figure
	ofPrior bool
}

// citations cites each of the figure's pages once, for the amounts that the statement rests on.
func (m mention) citations() (spans []Span) {
	var pages []Citation
	amounts := map[Citation][]mark.Excerpt{}
	for _, row := range m.rows {
		at := Citation{row.Doc, row.Page}
		pages = append(pages, at)
		if !m.ofPrior {
			amounts[at] = append(amounts[at], mark.Excerpt{Text: row.Printed, Line: row.Line})
		}
		if m.hasPrior && row.Prior != nil {
			amounts[at] = append(amounts[at], mark.Excerpt{Text: row.Prior.Printed, Line: row.Line})
		}
	}
	for _, at := range slices.Compact(pages) {
		spans = append(spans, Span{Text: " "}, at.span(amounts[at]...))
	}
	return spans
}

// statement gives the figure's year, name, value and page, so that it is true whatever surrounds it.
func (m mention) statement() []Span {
	if m.ofPrior {
		return slices.Concat([]Span{{Text: m.title(m.year-1) + "："}}, m.amount(m.prior), m.citations())
	}
	spans := append([]Span{{Text: m.title(m.year) + "："}}, m.amount(m.value)...)
	if m.hasPrior {
		spans = append(appendText(spans, "，上年"), m.amount(m.prior)...)
	}
	if change := m.change(); change != nil {
		spans = append(appendText(spans, "，"), change...)
	}
	return append(spans, m.citations()...)
}

// Figures returns a statement of every figure.
func (r *Reading) Figures() (statements [][]Span) {
	for _, f := range r.source.figures {
		r.noteCalculations(f)
		statements = append(statements, mention{figure: f}.statement())
	}
	return statements
}
