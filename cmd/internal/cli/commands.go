package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// newCommand returns a command that takes the arguments that use names before any
// flag, as in "set CODE RATING", "ingest PATH..." or "add LOGIN --role ROLE".
func newCommand(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, args []string) error { return run(command.Context(), args) },
	}
	positional, _, _ := strings.Cut(use, " --")
	if count := strings.Count(positional, " "); strings.HasSuffix(positional, "...") {
		command.Args = cobra.MinimumNArgs(count)
	} else if count > 0 {
		command.Args = cobra.ExactArgs(count)
	}
	return command
}

// group is a command that only holds others. Unlike cobra's default, it fails on an unknown one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	command.RunE = func(*cobra.Command, []string) error { return command.Help() }
	command.AddCommand(commands...)
	return command
}

// call is one run of a command, with the app open.
type call struct {
	*app.App
	ctx   context.Context
	actor access.Actor
	args  []string
}

// appCommand is newCommand for work that needs the app.
func (p *Process) appCommand(use, short string, run func(call) error) *cobra.Command {
	return newCommand(use, short, func(ctx context.Context, args []string) error { return p.withApp(ctx, args, run) })
}

// withApp opens the app for the length of run.
func (p *Process) withApp(ctx context.Context, args []string, run func(call) error) error {
	return p.WithApp(ctx, func(a *app.App) error {
		actor, err := p.identify(ctx, a.DB)
		if err != nil {
			return err
		}
		return run(call{a, ctx, actor, args})
	})
}

// identify returns who the command acts as.
func (p *Process) identify(ctx context.Context, db *model.DB) (actor access.Actor, err error) {
	if actor = (access.Actor{Door: access.CommandLine}); p.login != "" {
		actor, err = actor.As(ctx, db, p.login)
	}
	return actor, fault.Rename(err, "", "as")
}

// logAction authorises and logs what a command does outside the database.
func (p *Process) logAction(ctx context.Context, action access.Action, detail string) error {
	return p.WithDB(ctx, func(db *model.DB) error {
		actor, err := p.identify(ctx, db)
		if err != nil {
			return err
		}
		return audit.Log{DB: db, Wall: p.Wall}.Begin(ctx, actor, action, "", detail)
	})
}

// checkFirst makes command run check before it opens anything, after the checks that it has.
func checkFirst(command *cobra.Command, check func() error) *cobra.Command {
	earlier := command.PreRunE
	command.PreRunE = func(command *cobra.Command, args []string) error {
		if earlier != nil {
			if err := earlier(command, args); err != nil {
				return err
			}
		}
		return check()
	}
	return command
}

func (p *Process) requireAccount() error { return p.Config.RequireAccount() }

// withJSON gives command the --json flag, which show obeys.
func (p *Process) withJSON(command *cobra.Command, usage string) *cobra.Command {
	command.Flags().BoolVar(&p.asJSON, "json", false, usage)
	return command
}

// requiredFlag declares a text flag without which command fails.
func requiredFlag(command *cobra.Command, value *string, name, usage string) {
	command.Flags().StringVar(value, name, "", usage)
	_ = command.MarkFlagRequired(name) // fails only for an unknown flag
}

// versionFlag lets a command that edits say which version it saw.
func versionFlag(command *cobra.Command, seen *string) {
	command.Flags().StringVar(seen, "if-version", "", "fail if it has changed since this `VERSION`, which --json shows")
}

// warnIfNoWorker says what follows if no `serve` is there to act on what a command writes.
func (p *Process) warnIfNoWorker(c call, consequence string) {
	if running, err := c.Jobs.HasWorkers(c.ctx); err == nil && !running {
		p.sayf("No `wxadvisor serve` is running. %s", consequence)
	}
}

// commandName is the command's path without the program's name, as in "push list".
func commandName(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), command.Root().Name()+" ")
}

// flagOfField holds the flags that are not named after their field in the API.
var flagOfField = map[string]string{"request_type": "type", "target_codes": "codes", "user_id": "user"}

// inCommandTerms words err for the command line. A mistake names a field of the API, which
// here is a flag or, for "id", the command's argument, which needs no naming.
func inCommandTerms(command *cobra.Command, err error) string {
	mistake := fault.Of(err)
	if mistake == nil {
		return err.Error()
	}
	reworded := *mistake
	switch flag := cmp.Or(flagOfField[mistake.Field], strings.ReplaceAll(mistake.Field, "_", "-")); {
	case mistake.Field == "id":
		reworded.Field = ""
	case command.Flags().Changed(flag):
		reworded.Field = "--" + flag
	}
	return strings.Replace(err.Error(), mistake.Error(), reworded.Error(), 1)
}
