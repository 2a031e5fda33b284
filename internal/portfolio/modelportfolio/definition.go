package modelportfolio

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/model"
)

// DefaultCommission is the usual rate, and what a door gives a Definition that names none.
const DefaultCommission = 0.00025

// UsualBenchmark is the CSI 300.
const UsualBenchmark market.Symbol = "sh000300"

const (
	maxName  = 32
	maxTitle = 20 // what a template message's field holds
	maxTiers = 20
	maxTier  = 32
	// maxCommission is the most that a broker may charge.
	maxCommission = 0.003
)

var validName = regexp.MustCompile(`^[\pL\d][\pL\d_-]{0,31}$`)

// Definition is what an adviser says of a portfolio.
type Definition struct {
	Name        string          `json:"-" path:"name" doc:"The portfolio's name: up to 32 letters, digits, - and _."`
	Title       string          `json:"title" doc:"What followers call it, in up to 20 characters."`
	Risk        client.Risk     `json:"risk" doc:"R1 to R5. It may hold nothing that is rated higher."`
	Benchmark   market.Symbol   `json:"benchmark" doc:"An index or a fund, such as sh000300."`
	Commission  float64         `json:"commission,omitempty" default:"0.00025" doc:"The fraction of each trade that is charged, from 0 to 0.003."`
	Tiers       []string        `json:"tiers,omitempty" doc:"The service tiers that may follow it. Without any, all may."`
	Description string          `json:"description,omitempty" doc:"What it is for, in up to 500 characters of Chinese."`
	Rule        allocation.Rule `json:"rule,omitzero" required:"false" doc:"The rule by which it proposes its own rebalances."`
	// Version is set only in a request.
	Version string `json:"version,omitempty" max:"64" doc:"The portfolio's version as you read it, or none for a new one. If it has changed since, the answer is 409."`
}

func definitionOf(row model.ModelPortfolio) Definition {
	return Definition{
		Name: row.Name, Title: row.Title, Risk: client.RiskOf(row.Risk), Benchmark: market.Symbol(row.Benchmark),
		Commission: row.Commission, Tiers: row.Tiers.V, Description: row.Description, Rule: ruleOf(row),
	}
}

// parse returns the definition as it is stored, or the first mistake that shows without looking anything up.
func (d Definition) parse() (model.ModelPortfolio, error) {
	benchmark, badBenchmark := parseSymbol("benchmark", string(d.Benchmark))
	tiers, badTiers := parseTiers(d.Tiers)
	row := model.ModelPortfolio{
		Name: d.Name, Title: strings.TrimSpace(d.Title), Risk: d.Risk.Level(), Benchmark: string(benchmark),
		Commission: d.Commission, Tiers: model.JSON[[]string]{V: tiers}, Description: tidy(d.Description), Rule: d.Rule.String(),
	}
	var err error
	switch {
	case !validName.MatchString(row.Name):
		err = fault.Invalid.New("bad_portfolio_name", "name",
			"must be 1 to %d letters, digits, - or _, and start with a letter or a digit", maxName)
	case row.Title == "":
		err = required("title")
	case utf8.RuneCountInString(row.Title) > maxTitle:
		err = tooLong("title", maxTitle)
	case strings.Contains(row.Title, "\n"):
		err = fault.Invalid.New("bad_portfolio_title", "title", "must be one line")
	case row.Risk == 0:
		err = fault.Invalid.New("bad_rating", "risk", "must be R1 to R5")
	case strings.TrimSpace(string(d.Benchmark)) == "":
		err = required("benchmark")
	}
	return row, cmp.Or(input.CheckFilled(d), err, CheckCommission(row.Commission), badBenchmark, badTiers)
}

// CheckCommission refuses a rate that no broker may charge.
func CheckCommission(rate float64) error {
	if rate >= 0 && rate <= maxCommission {
		return nil
	}
	return fault.Invalid.New("bad_commission", "commission",
		"must be a fraction from 0 to %v, as in 0.00025 for 0.025%%", maxCommission)
}

func parseSymbol(field, typed string) (market.Symbol, error) {
	symbol, err := market.ParseSymbol(typed)
	if err != nil {
		return "", fault.Invalid.New("bad_code", field, "%v", err)
	}
	return symbol, nil
}

// tidy trims prose, and undoes the line ends of a browser's form.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

func required(field string) error { return fault.Invalid.New("required", field, "is required") }

func tooLong(field string, limit int) error {
	return fault.Invalid.New("too_long", field, "is longer than %d characters", limit)
}
