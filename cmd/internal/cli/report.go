package cli

import (
	"github.com/spf13/cobra"

	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/report/unopened"
	"wxadvisor/internal/report/unreached"
	"wxadvisor/internal/tabular/sheet"
)

func (p *Process) reportCommand() *cobra.Command {
	return group("report", "Export reports", p.unreachedCommand(), p.unopenedCommand())
}

func (p *Process) unreachedCommand() *cobra.Command {
	var query unreached.Query
	const short = "List the people whom messages are not reaching, and why"
	command := p.exportCommand("unreached", short, &query.Format, sheet.CSV,
		func(c call) (sheet.Download, error) { return c.Unreached.Download(c.ctx, c.actor, query) })
	command.Example = "  wxadvisor report unreached --from 2026-06-22 --side follower --output unreached.xlsx"
	flags := command.Flags()
	flags.StringVar(&query.From, "from", "", "count failures from this `DATE` in Shanghai, as in 2026-06-30")
	flags.StringVar(&query.To, "to", "", "count failures up to and including this `DATE`")
	flags.StringVar(&query.Push, "push", "", "count only the failures of the push with this `ID`")
	flags.StringVar(&query.Reason, "reason", "", "list only people with this reason `CODE`, as in not_following")
	flags.StringVar(&query.Side, "side", "", "list only one `SIDE`: follower or ours")
	flags.StringVar(&query.Audience, "audience", "", "list only the members of the audience with this `NAME`")
	return checkFirst(command, func() error {
		_, err := query.Filter()
		return err
	})
}

func (p *Process) unopenedCommand() *cobra.Command {
	var query unopened.Query
	command := p.exportCommand("unopened", "List the people who get messages and never open them", &query.Format, sheet.CSV,
		func(c call) (sheet.Download, error) { return c.Unopened.Download(c.ctx, c.actor, query) })
	command.Example = "  wxadvisor report unopened --days 30 --min-messages 5 --output unopened.xlsx"
	flags := command.Flags()
	flags.StringVar(&query.Days, "days", "", "look at the last `N` days (default 30)")
	flags.StringVar(&query.MinMessages, "min-messages", "", "list only those who got at least `N` messages (default 1)")
	flags.StringVar(&query.Audience, "audience", "", "list only the members of the audience with this `NAME`")
	flags.BoolVar(&query.ClientsOnly, "clients-only", false, "list only those who have a customer id")
	return command
}

func (p *Process) recordCommand() *cobra.Command {
	var request record.Request
	command := p.exportCommand("export --user ID", "Export all that a client was told, with its grounds", &request.Format, sheet.JSON,
		func(c call) (sheet.Download, error) { return c.Records.Export(c.ctx, c.actor, request) })
	requiredFlag(command, &request.UserID, "user", "a customer `ID`, or one openid")
	flags := command.Flags()
	flags.StringVar(&request.From, "from", "", "the first `DATE` in Shanghai, as in 2026-06-30")
	flags.StringVar(&request.To, "to", "", "the last `DATE`")
	return group("record", "Prove what a client was told", command)
}
