package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/templates"
)

// ruleFlag reads a rule in JSON.
type ruleFlag struct{ *allocation.Rule }

func (f ruleFlag) Set(text string) error { return f.UnmarshalJSON([]byte(text)) }

func (ruleFlag) Type() string { return "JSON" }

func (p *Process) rulesCommand() *cobra.Command {
	var query rulebased.Query
	list := p.appCommand("proposals", "Show the rebalances that wait for an adviser", func(c call) error {
		p.warnIfNoWorker(c, "Nothing new is proposed without one.")
		proposals, err := c.Rules.Proposals(c.ctx, query)
		return show(p, proposals, err, p.printProposals)
	})
	list.Flags().StringVar(&query.Portfolio, "portfolio", "", "show the last 100 of the portfolio with this `NAME`, decided or not")

	approve := p.appCommand("approve ID", "Publish a proposal as your rebalance", func(c call) error {
		rebalance, err := c.Rules.Approve(c.ctx, c.actor, rulebased.Approval{ID: c.args[0]})
		if rebalance.PublishedAt.IsZero() {
			return p.confirm(err, "Submitted. Another adviser must run `wxadvisor review approve %s`.", rebalance.ID)
		}
		return p.confirm(err, "Published. It fills at the open of %s.", rebalance.FillsOn)
	})

	var note string
	decline := p.appCommand("decline ID", "Turn a proposal down", func(c call) error {
		err := c.Rules.Decline(c.ctx, c.actor, rulebased.Refusal{ID: c.args[0], Note: input.Note(note)})
		return p.confirm(err, "Declined. Its like is not proposed again for a month.")
	})
	decline.Flags().StringVar(&note, "note", "", "why, for your colleagues")

	return group("rules", "Decide what portfolios' rules propose, and replay a rule",
		p.withJSON(list, "print JSON"), approve, decline, p.replayRuleCommand())
}

func (p *Process) printProposals(proposals []rulebased.Proposal) {
	for _, proposal := range proposals {
		p.printf("%s\t%s\t%s\tuntil %s", proposal.ID, proposal.Portfolio, proposal.State, templates.Minute(proposal.ExpiresAt))
		for _, c := range proposal.Changes {
			p.printf("  %s %6.2f%% -> %6.2f%%  %s", c.Symbol, 100*c.Previous, 100*c.Target, c.Name)
		}
		p.printf("  %s", proposal.Reason)
	}
}

func (p *Process) replayRuleCommand() *cobra.Command {
	var in rulebased.ReplayRequest
	var commission float64
	var command *cobra.Command
	command = p.appCommand("replay", "Run a rule over past prices, apart from any record", func(c call) error {
		if command.Flags().Changed("commission") {
			in.Commission = &commission
		}
		replay, err := c.Rules.Replay(c.ctx, c.actor, in)
		return show(p, replay, err, p.printReplay)
	})
	command.Example = "  wxadvisor rules replay --portfolio steady --from 2025-07-01\n" +
		`  wxadvisor rules replay --rule '{"kind": "inverse_volatility", "symbols": ["510300", "511260"]}'`
	flags := p.withJSON(command, "print JSON, which adds the curves and each rebalance").Flags()
	flags.StringVar(&in.Portfolio, "portfolio", "", "take the rule, benchmark and commission of the portfolio with this `NAME`")
	flags.Var(ruleFlag{&in.Rule}, "rule", "a rule in `JSON`")
	flags.StringVar(&in.Benchmark, "benchmark", "", "the benchmark's `CODE` (default: the portfolio's, or sh000300)")
	flags.Float64Var(&commission, "commission", 0, "a `FRACTION` of each trade (default: the portfolio's, or 0.00025)")
	flags.StringVar(&in.From, "from", "", "the first `DATE` (default: as early as the prices allow)")
	flags.StringVar(&in.To, "to", "", "the last `DATE` (default: the last close)")
	return command
}

func (p *Process) printReplay(r rulebased.Replay) {
	p.printf("A replay, not a record. It must not be shown to clients.")
	if r.Simulated {
		p.printf("The prices are simulated.")
	}
	p.printf("%s from %s to %s: %d rebalances, which cost %.2f%% of the starting value.",
		r.Rule.Kind, r.NAV[1].Date, r.NAV[len(r.NAV)-1].Date, len(r.Rebalances), 100*r.Costs)
	if r.Undecided > 0 {
		p.printf("On %d days a suspension hid the volatility, and nothing was traded.", r.Undecided)
	}
	percent := func(fraction *float64) string {
		if fraction == nil {
			return "-"
		}
		return fmt.Sprintf("%.2f%%", 100**fraction)
	}
	row := func(name string, s nav.Stats) string {
		return fmt.Sprintf("%s\t%s\t%s\t%s\t%s",
			name, percent(&s.Return), percent(s.AnnualReturn), percent(s.Volatility), percent(&s.MaxDrawdown))
	}
	p.printTable([]string{
		"\treturn\ta year\tvolatility\tlargest fall", row("rule", r.Stats), row(string(r.Benchmark), r.BenchmarkStats),
	})
}
