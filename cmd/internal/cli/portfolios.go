package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
)

// shownRebalances is how many `portfolios show` prints as text.
const shownRebalances = 5

func (p *Process) portfoliosCommand() *cobra.Command {
	list := p.appCommand("list", "Show each portfolio's last recorded net value", func(c call) error {
		portfolios, err := c.ModelPortfolios.List(c.ctx)
		return show(p, portfolios, err, func(portfolios []modelportfolio.Summary) {
			for _, s := range portfolios {
				p.printPortfolioSummary(s)
			}
		})
	})
	one := p.appCommand("show NAME", "Show a portfolio's record, holdings and latest rebalances", func(c call) error {
		portfolio, err := c.ModelPortfolios.Get(c.ctx, c.args[0])
		return show(p, portfolio, err, p.printPortfolio)
	})
	return group("portfolios", "Define model portfolios, rebalance them and read their records",
		p.withJSON(list, "print JSON"), p.withJSON(one, "print JSON, with every day and every rebalance"),
		p.setPortfolioCommand(), p.rebalanceCommand(), p.confirmMovesCommand())
}

func (p *Process) confirmMovesCommand() *cobra.Command {
	var day, codes string
	command := p.appCommand("confirm NAME --day DATE --codes CODES",
		"Record a move beyond the price limits as real, which cannot be taken back", func(c call) error {
			in := modelportfolio.Confirmation{Name: c.args[0], Day: day, Codes: input.Split(codes)}
			portfolio, err := c.ModelPortfolios.ConfirmMoves(c.ctx, c.actor, in)
			return show(p, portfolio, err, p.printPortfolio)
		})
	requiredFlag(command, &day, "day", "the `DATE` at which the record waits")
	requiredFlag(command, &codes, "codes", "the `CODES` of all that day's moves, separated by commas")
	return p.withJSON(command, "print JSON")
}

func (p *Process) setPortfolioCommand() *cobra.Command {
	var d modelportfolio.Definition
	var tiers string
	command := p.appCommand("set NAME --title TITLE --risk R3 --benchmark CODE",
		"Create a portfolio, or replace its whole definition", func(c call) error {
			d.Name, d.Tiers = c.args[0], input.Split(tiers)
			summary, err := c.ModelPortfolios.Put(c.ctx, c.actor, d)
			return show(p, summary, err, p.printPortfolioSummary)
		})
	flags := command.Flags()
	flags.StringVar(&d.Title, "title", "", "what followers call it")
	flags.StringVar((*string)(&d.Risk), "risk", "", "its `RATING`, R1 to R5")
	flags.StringVar((*string)(&d.Benchmark), "benchmark", "", "the `CODE` of an index or a fund, such as sh000300")
	flags.Float64Var(&d.Commission, "commission", modelportfolio.DefaultCommission, "the `FRACTION` of each trade that is charged")
	flags.StringVar(&tiers, "tiers", "", "the service `TIERS` that may follow it, separated by commas (default: all)")
	flags.StringVar(&d.Description, "description", "", "what it is for, in Chinese")
	flags.Var(ruleFlag{&d.Rule}, "rule", "the rule by which it proposes rebalances, in `JSON` (default: none)")
	versionFlag(command, &d.Version)
	return p.withJSON(command, "print JSON")
}

func (p *Process) rebalanceCommand() *cobra.Command {
	var r modelportfolio.Rebalancing
	var weights string
	var dryRun bool
	command := p.appCommand("rebalance NAME --weights WEIGHTS --reason TEXT",
		"Publish new weights, which fill at the next open and cannot be taken back", func(c call) error {
			object, err := weightsObject(weights)
			if err != nil {
				return err
			}
			if err := input.NewBinder(&r).Text("weights", object); err != nil {
				return err
			}
			if r.Name = c.args[0]; dryRun {
				draft, err := c.ModelPortfolios.Check(c.ctx, c.actor, r)
				return show(p, draft.Rebalance, err, p.printRebalance)
			}
			rebalance, err := c.ModelPortfolios.Publish(c.ctx, c.actor, r)
			if err == nil {
				p.warnIfNoWorker(c, "Subscribers are told once one is.")
			}
			return show(p, rebalance, err, p.printRebalance)
		})
	requiredFlag(command, &weights, "weights",
		"every target, as in 510300=0.4,511260=0.5; the rest is cash, so 510300=0 sells everything")
	flags := command.Flags()
	flags.StringVar(&r.Reason, "reason", "", "why, for followers, in Chinese")
	flags.StringVar(&r.IdempotencyKey, "idempotency-key", "", "a `KEY` that makes a repeat find the same rebalance")
	flags.BoolVar(&dryRun, "dry-run", false, "check it and show the weights before and after, but publish nothing")
	versionFlag(command, &r.Version)
	return p.withJSON(command, "print JSON")
}

// weightsObject rewrites CODE=WEIGHT pairs as the JSON object that the API takes, repeats included.
func weightsObject(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" || text[0] == '{' {
		return text, nil
	}
	var members []string
	for _, pair := range input.Split(text) {
		code, weight, _ := strings.Cut(pair, "=") // the binder refuses an empty weight
		members = append(members, fmt.Sprintf("%q:%q", strings.TrimSpace(code), weight))
	}
	if len(members) == 0 {
		return "", fault.Invalid.New("wrong_type.weights", "weights", "must be pairs such as 510300=0.4,511260=0.5")
	}
	return "{" + strings.Join(members, ",") + "}", nil
}

func (p *Process) printPortfolioSummary(s modelportfolio.Summary) {
	value := "not yet published"
	if s.Date != "" {
		value = fmt.Sprintf("%.4f on %s", s.Value, s.Date)
	}
	if s.Simulated {
		value += ", of simulated prices"
	}
	if s.BehindSince != "" {
		value += ", behind since " + string(s.BehindSince)
	}
	p.printf("%s\t%s\t%s\t%s", s.Name, s.Title, s.Risk, value)
}

func (p *Process) printPortfolio(portfolio modelportfolio.Portfolio) {
	p.printPortfolioSummary(portfolio.Summary)
	if delay := portfolio.Delay; delay != nil {
		p.sayf("The record waits at %s. %s.", delay.Day, delay.Cause)
	}
	if portfolio.StartedOn == "" {
		return
	}
	figures := func(name any, s nav.Stats) string {
		return fmt.Sprintf("%s\t%+.2f%%\t%.2f%%", name, 100*s.Return, 100*s.MaxDrawdown)
	}
	p.printTable([]string{
		"\nSINCE " + string(portfolio.StartedOn) + "\tRETURN\tLARGEST FALL",
		figures("portfolio", portfolio.Stats), figures(portfolio.Benchmark, portfolio.BenchmarkStats),
	})
	holdings := []string{"\nHOLDING\tWEIGHT\tNAME"}
	for _, h := range portfolio.Holdings {
		holdings = append(holdings, fmt.Sprintf("%s\t%.2f%%\t%s", h.Symbol, 100*h.Weight, h.Name))
	}
	p.printTable(append(holdings, fmt.Sprintf("cash\t%.2f%%\t", 100*portfolio.Cash)))
	for _, r := range portfolio.Rebalances[:min(shownRebalances, len(portfolio.Rebalances))] {
		p.printf("")
		p.printRebalance(r)
	}
}

func (p *Process) printRebalance(r modelportfolio.Rebalance) {
	switch {
	case r.Status == "":
		p.printf("Nothing is published. It would read:")
	case r.FillsOn == "":
		p.printf("%s\t%s", r.ID, r.Status)
	default:
		p.printf("%s\t%s\tfor the open of %s", r.ID, r.Status, r.FillsOn)
	}
	for _, line := range r.Words() {
		p.printf("  %s", line)
	}
	for _, carried := range r.Carried {
		p.printf("  carried forward: %s (%s)", carried.Symbol, carried.Cause)
	}
	if len(r.Unrated) > 0 {
		p.sayf("These have no risk rating, so none was checked: %s. `wxadvisor ratings set` gives one.",
			market.JoinSymbols(r.Unrated, ", "))
	}
}
