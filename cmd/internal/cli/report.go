package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
	var output string
	var query unreached.Query
	const short = "List the people whom messages are not reaching, and why"
	command := p.appCommand("unreached", short, func(c call) error {
		file, err := c.Unreached.Download(c.ctx, c.actor, query)
		return p.export(output, file, err)
	})
	command.Example = "  wxadvisor report unreached --from 2026-06-22 --side follower --output unreached.xlsx"
	flags := command.Flags()
	flags.StringVar(&query.Format, "format", "", "csv, xlsx or json (default: the output's extension, or csv)")
	flags.StringVar(&query.From, "from", "", "count failures from this `DATE` in Shanghai, as in 2026-06-30")
	flags.StringVar(&query.To, "to", "", "count failures up to and including this `DATE`")
	flags.StringVar(&query.Push, "push", "", "count only the failures of the push with this `ID`")
	flags.StringVar(&query.Reason, "reason", "", "list only people with this reason `CODE`, as in not_following")
	flags.StringVar(&query.Side, "side", "", "list only one `SIDE`: follower or ours")
	flags.StringVar(&query.Audience, "audience", "", "list only the members of the audience with this `NAME`")
	flags.StringVar(&output, "output", "", "write to `FILE` instead of standard output")
	return checkFirst(command, func() error {
		_, badFilter := query.Filter()
		return cmp.Or(p.prepareExport(&query.Format, output, sheet.CSV), badFilter)
	})
}

func (p *Process) unopenedCommand() *cobra.Command {
	var output string
	var query unopened.Query
	command := p.appCommand("unopened", "List the people who get messages and never open them", func(c call) error {
		file, err := c.Unopened.Download(c.ctx, c.actor, query)
		return p.export(output, file, err)
	})
	command.Example = "  wxadvisor report unopened --days 30 --min-messages 5 --output unopened.xlsx"
	flags := command.Flags()
	flags.StringVar(&query.Format, "format", "", "csv, xlsx or json (default: the output's extension, or csv)")
	flags.StringVar(&query.Days, "days", "", "look at the last `N` days (default 30)")
	flags.StringVar(&query.MinMessages, "min-messages", "", "list only those who got at least `N` messages (default 1)")
	flags.StringVar(&query.Audience, "audience", "", "list only the members of the audience with this `NAME`")
	flags.BoolVar(&query.ClientsOnly, "clients-only", false, "list only those who have a customer id")
	flags.StringVar(&output, "output", "", "write to `FILE` instead of standard output")
	return checkFirst(command, func() error { return p.prepareExport(&query.Format, output, sheet.CSV) })
}

func (p *Process) recordCommand() *cobra.Command {
	var output string
	var request record.Request
	command := p.appCommand("export --user ID", "Export all that a client was told, with its grounds", func(c call) error {
		file, err := c.Records.Export(c.ctx, c.actor, request)
		return p.export(output, file, err)
	})
	requiredFlag(command, &request.UserID, "user", "a customer `ID`, or one openid")
	flags := command.Flags()
	flags.StringVar(&request.From, "from", "", "the first `DATE` in Shanghai, as in 2026-06-30")
	flags.StringVar(&request.To, "to", "", "the last `DATE`")
	flags.StringVar(&request.Format, "format", "", "json, xlsx or csv (default: the output's extension, or json)")
	flags.StringVar(&output, "output", "", "write to `FILE` instead of standard output")
	return group("record", "Prove what a client was told",
		checkFirst(command, func() error { return p.prepareExport(&request.Format, output, sheet.JSON) }))
}

// prepareExport checks --output and sets name, the value of --format, from itself and the extension
// of path, which must not disagree. With neither, it is fallback.
func (p *Process) prepareExport(name *string, path string, fallback sheet.Format) error {
	implied, noExtension := sheet.ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	format, err := sheet.ParseFormat(cmp.Or(*name, string(implied), string(fallback)))
	switch {
	case err != nil:
		return err
	case *name == "" && noExtension != nil && path != "":
		return fmt.Errorf("output: %s does not end in .csv, .xlsx or .json: add --format", path)
	case implied != "" && implied != format:
		return fmt.Errorf("format: %s does not match the file name %s", format, path)
	case format == sheet.XLSX && path == "" && isTerminal(p.Stdout):
		return errors.New("xlsx cannot be shown on a terminal: add --output FILE")
	}
	// Renaming would replace a link or a device, not write to it.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("output: %s is not a regular file", path)
	}
	*name = string(format)
	return nil
}

// export writes file to path or, if that is empty, to standard output, unless making it has failed with err.
func (p *Process) export(path string, file sheet.Download, err error) error {
	switch {
	case err != nil:
		return err
	case path != "":
		return writeWhole(path, file.Write, os.Rename)
	}
	return file.Write(p.Stdout)
}
