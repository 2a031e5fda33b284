package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"wxadvisor/internal/access"
	"wxadvisor/internal/ops/backup"
)

func (p *Process) backupCommand() *cobra.Command {
	var replace bool
	const short = "Copy the embedded database to a file, even while serving"
	command := newCommand("backup FILE", short, func(ctx context.Context, args []string) error {
		if p.Config.Database != "" {
			return errors.New("backup is for the embedded database, and `database` is set: " +
				"use pg_dump or mysqldump, as docs/backup.md shows")
		}
		if err := p.RequireInstallation(ctx); err != nil {
			return err
		}
		logBackup := func() error { return p.logAction(ctx, access.Backup, args[0]) }
		err := p.Installation().Take(ctx, args[0], replace, logBackup)
		return p.confirm(err, "Wrote and verified %s. It holds clients' data unencrypted, and not the configuration.", args[0])
	})
	command.Flags().BoolVar(&replace, "replace", false, "overwrite an earlier backup of that name")
	return command
}

func (p *Process) restoreCommand() *cobra.Command {
	var replace, inPlace bool
	command := &cobra.Command{
		Use:   "restore {FILE | --in-place}",
		Short: "Put a backup into data_dir, with sending stopped",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case inPlace == (len(args) == 1):
				return errors.New("give either a backup FILE or --in-place")
			case inPlace:
				return p.withApp(command.Context(), nil, p.restoreInPlace)
			case p.Config.Database != "":
				return errors.New("restore FILE is for the embedded database, and `database` is set: " +
					"load the dump, then run `wxadvisor restore --in-place` before any `serve`, as docs/backup.md shows")
			}
			done, err := p.Installation().Restore(command.Context(), args[0], replace)
			if done.KeptIn != "" {
				p.printf("The database that was there is kept in %s.", done.KeptIn)
			}
			if err != nil {
				return err
			}
			p.printf("Restored the backup taken at %s.", done.TakenAt.Format(time.RFC3339))
			p.explainQuarantine(done.Interrupted, done.KeptDecisions)
			return nil
		},
	}
	command.Flags().BoolVar(&replace, "replace", false, "move an existing database aside, and keep it")
	command.Flags().BoolVar(&inPlace, "in-place", false, "make the configured database safe to serve, after loading a dump or a disk snapshot")
	command.MarkFlagsMutuallyExclusive("replace", "in-place")
	return command
}

func (p *Process) restoreInPlace(c call) error {
	if running, err := c.Jobs.HasWorkers(c.ctx); err != nil {
		return err
	} else if running {
		return errors.New("a `wxadvisor serve` has used the database in the last ten seconds: stop every replica, and try again")
	}
	ended, err := p.Installation().Quarantine(c.ctx, c.DB, "in place")
	return show(p, ended, err, func(ended backup.Interrupted) { p.explainQuarantine(ended, false) })
}

func (p *Process) explainQuarantine(ended backup.Interrupted, keptDecisions bool) {
	decisions := "Repeat later opt-outs, erasures, withdrawals and changes to logins."
	if keptDecisions {
		decisions = "Repeat later withdrawals. Later opt-outs, erasures and changes to logins were kept."
	}
	p.printf(`Sending is stopped. What was unfinished may have gone out since, and will not be sent:
  pushes cancelled: %d, of which corrections: %d
  messages now unknown: %d
Schedules already due today will not fire, nor will today's price alerts if the market has opened.
Everyone is logged out of the console, and unused binding codes are void.

Whatever happened after the backup is lost. Before `+"`wxadvisor sending resume`"+`:
  1. Make sure that the original is no longer running.
  2. %s
  3. Run `+"`wxadvisor push list --status held`"+`, and cancel any push that a caller has repeated.`,
		ended.Pushes, ended.Corrections, ended.Messages, decisions)
}
