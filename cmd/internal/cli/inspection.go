package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/inspection"
	"wxadvisor/internal/report/auditlog"
	"wxadvisor/internal/tabular/sheet"
)

func (p *Process) inspectionCommand() *cobra.Command {
	return group("inspection", "Prove what the whole desk did", p.exportInspectionCommand(), p.verifyInspectionCommand())
}

func (p *Process) exportInspectionCommand() *cobra.Command {
	var request inspection.Request
	command := p.appCommand("export FILE", "Write the firm's records of a period to a new zip file", func(c call) error {
		path := c.args[0]
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists; give another name", path)
		}
		file, err := c.Inspection.Export(c.ctx, c.actor, request)
		if err == nil {
			err = writeWhole(path, file.Write, renameIfFree)
		}
		if err != nil {
			return err
		}
		p.sayf("Wrote %s. It holds clients' data unencrypted.", path)
		report, err := verifyExport(c.ctx, path)
		return p.showReport(report, err, "Keep the manifest's checksum apart from the file.")
	})
	command.Example = "  wxadvisor inspection export 2026-q2.zip --from 2026-04-01 --to 2026-06-30"
	command.Flags().StringVar(&request.From, "from", "", "the first `DATE` in Shanghai (default: the beginning)")
	command.Flags().StringVar(&request.To, "to", "", "the last `DATE` (default: today)")
	return p.withJSON(command, "print the manifest and its checksum as JSON")
}

func (p *Process) verifyInspectionCommand() *cobra.Command {
	var vouch bool
	command := newCommand("verify FILE", "Check an export for changes", func(ctx context.Context, args []string) error {
		report, err := verifyExport(ctx, args[0])
		if err != nil || !vouch {
			return p.showReport(report, err, "The export is consistent. To rule out that all of it was rewritten, "+
				"compare the manifest's checksum\nwith a copy kept elsewhere, or add --installation.")
		}
		return p.withApp(ctx, args, func(c call) error {
			report, err := c.Inspection.Vouch(ctx, c.actor, report)
			return p.showReport(report, err, "The export is exactly what this installation recorded making.")
		})
	})
	command.Flags().BoolVar(&vouch, "installation", false, "also check it against the configured installation's audit log")
	command.PersistentPreRunE = func(command *cobra.Command, args []string) error {
		if !vouch { // an inspector has no configuration, or another program's config.yaml
			return nil
		}
		return p.prepare(command, args)
	}
	return p.withJSON(command, "print the manifest and the problems as JSON")
}

func verifyExport(ctx context.Context, path string) (inspection.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return inspection.Report{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return inspection.Report{}, err
	}
	report, err := inspection.Verify(ctx, file, info.Size())
	if err != nil {
		return report, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

// showReport prints a report, and fails if it has problems. It quotes the manifest's words, which may be forged.
func (p *Process) showReport(report inspection.Report, err error, ifSound string) error {
	err = show(p, report, err, func(r inspection.Report) {
		m := r.Manifest
		p.printf("firm %q, from %q to %q, exported by %q at %s", m.Firm, cmp.Or(m.From, "the beginning"), m.To, m.ExportedBy, m.ExportedAt.Format(time.RFC3339))
		p.printf("manifest sha256: %s", r.ManifestSHA256)
		p.printf("audit chain before: %d %q", m.Chain.Before.Sequence, m.Chain.Before.Hash)
		p.printf("audit chain at end: %d %q", m.Chain.End.Sequence, m.Chain.End.Hash)
		for _, problem := range r.Problems {
			p.printf("FAIL %s", problem.Message)
		}
		if len(r.Problems) == 0 {
			p.printf("%s", ifSound)
		}
	})
	if len(report.Problems) > 0 {
		return cmp.Or(err, errors.New("the export does not verify"))
	}
	return err
}

func (p *Process) printVerdict(v audit.Verdict) {
	for _, found := range v.Breaks {
		p.printf("FAIL %s", found.Text().Message)
	}
	for _, run := range v.Late {
		p.printf("WARN %s. A crash or a restore then would explain it; otherwise it was added by hand", run)
	}
	if v.Adopted.Last > 0 {
		p.printf("NOTE %s, when the chain began. That should be when you upgraded", v.Adopted)
	}
	p.printf("Checked %d entries. The chain ends at %s", v.Entries, v.End.Kept())
	switch {
	case !v.Intact || v.Entries == 0:
	case v.Kept.Sequence > 0:
		p.printf("Entries 1 to %d are as they were when that end was kept.", v.Kept.Sequence)
	default:
		p.printf("A chain that was cut or rebuilt passes too. Keep this end elsewhere, and give it to --kept next time.")
	}
}

func (p *Process) auditCommand() *cobra.Command {
	var check audit.Check
	verify := p.appCommand("verify", "Check the chain of hashes, and print its end", func(c call) error {
		verdict, err := c.Audit.Verify(c.ctx, c.actor, check)
		err = show(p, verdict, err, p.printVerdict)
		if !verdict.Intact {
			return cmp.Or(err, errors.New("the audit log's chain is broken"))
		}
		return err
	})
	verify.Flags().StringVar(&check.Kept, "kept", "", "also require the end of an earlier check, as `SEQUENCE:HASH`")

	var query auditlog.Query
	export := p.exportCommand("export", "Export the entries that match, newest first", &query.Format, sheet.CSV,
		func(c call) (sheet.Download, error) {
			return auditlog.Service{Log: c.Audit}.Export(c.ctx, c.actor, query)
		})
	flags := export.Flags()
	flags.StringVar(&query.Actor, "actor", "", "only those of this login or API key `NAME`")
	flags.StringVar(&query.Action, "action", "", "only this action `CODE`, as in push.start")
	flags.StringVar(&query.Subject, "subject", "", "only those about this `ID` or name")
	flags.StringVar(&query.From, "from", "", "the first `DATE` in Shanghai, as in 2026-06-30")
	flags.StringVar(&query.To, "to", "", "the last `DATE`")
	return group("audit", "Verify or export the audit log", p.withJSON(verify, "print the result as JSON"), export)
}
