// Package facts reads the figures of the consolidated statements, and the
// risks a company names, out of a filing's pages, in English or Chinese. It
// uses no model, and what it cannot find it reports as a gap.
package facts

// Metric names a line of the statements, whatever a company calls it.
type Metric string

// The metrics that are looked for.
const (
	Revenue         Metric = "revenue"
	GrossProfit     Metric = "gross_profit"
	OperatingIncome Metric = "operating_income"
	// NetIncome includes the share of non-controlling interests.
	NetIncome Metric = "net_income"
	// NetIncomeToParent is printed only by companies that have such interests.
	NetIncomeToParent Metric = "net_income_to_parent"
	DilutedEPS        Metric = "diluted_eps"
	TotalAssets       Metric = "total_assets"
	TotalLiabilities  Metric = "total_liabilities"
	// TotalEquity includes non-controlling interests where such a total is printed.
	TotalEquity       Metric = "total_equity"
	Cash              Metric = "cash"
	OperatingCashFlow Metric = "operating_cash_flow"
	// CapitalExpenditure has a positive Value however the outflow is printed.
	CapitalExpenditure Metric = "capital_expenditure"
)

// Amount is one cell of a statement.
type Amount struct {
	Printed string  `json:"printed" doc:"The number as printed, in the figure's unit; parentheses mean negative."`
	Value   float64 `json:"value" doc:"The number in whole units of the currency."`
	Period  string  `json:"period" doc:"The year in the column's heading, after the length of an interim period: 2024, or 3 months 2024."`
}

// Figure is one line of a statement, and where to find it.
type Figure struct {
	Metric Metric `json:"metric"`
	Label  string `json:"label" doc:"The line's name in the filing; Chinese is simplified."`
	// Printed, Value and Period are the latest period's Amount.
	Printed  string  `json:"printed" doc:"The number as printed, in the unit; parentheses mean negative."`
	Value    float64 `json:"value" doc:"The number in whole units of the currency."`
	Period   string  `json:"period" doc:"The year in the column's heading."`
	Unit     string  `json:"unit" doc:"What the printed number counts: ones, thousands, millions and so on, or per share."`
	Currency string  `json:"currency,omitempty" doc:"ISO 4217 code; absent when the statement does not show it."`
	Prior    *Amount `json:"prior,omitempty" doc:"The period before, from the same line."`
	Doc      string  `json:"doc"`
	Page     int     `json:"page"`
	Line     int     `json:"line" doc:"Where on the page the amounts are, in lines of its text from 1."`
}

// Statements is what one document's consolidated statements say. Every metric
// is either among the figures or among the gaps.
type Statements struct {
	Figures []Figure `json:"figures"`
	Gaps    []Metric `json:"gaps" doc:"Metrics that the statements do not print, or that could not be read. They are unknown, not zero."`
	// GapsReason is set when figures were found but could not be given.
	GapsReason string `json:"gaps_reason,omitempty"`
}

// Figure returns the figure for a metric, and false for a gap.
func (s Statements) Figure(metric Metric) (Figure, bool) {
	for _, figure := range s.Figures {
		if figure.Metric == metric {
			return figure, true
		}
	}
	return Figure{}, false
}

// Category is a kind of risk, such as "competition" or "supply_chain".
type Category string

// Passage is a quotation from a filing.
type Passage struct {
	Doc  string `json:"doc"`
	Page int    `json:"page"`
	Text string `json:"passage"`
}

// RiskFlag is what a filing says about one category of risk.
type RiskFlag struct {
	Category Category  `json:"category"`
	Mentions int       `json:"mentions" doc:"How many statements of risk fall in the category. It measures attention, not severity."`
	Passages []Passage `json:"passages" doc:"The most telling statements first."`
}
