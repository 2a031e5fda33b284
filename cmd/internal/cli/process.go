// Package cli holds the commands of wxadvisor.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/configs"
	"wxadvisor/internal/platform/clock"
)

// Main runs this process's command line and exits. An empty version is taken from what Go recorded of the build.
func Main(version string) {
	if version != "" {
		app.Version = version
	} else if info, ok := debug.ReadBuildInfo(); ok {
		app.Version = builtVersion(info)
	}
	redis.SetLogger(silentRedis{}) // its errors reach us as values, and are logged there
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	p := &Process{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ(), Env: app.Env{Wall: clock.Wall{}},
	}
	os.Exit(p.Run(ctx, os.Args[1:]))
}

type silentRedis struct{}

func (silentRedis) Printf(context.Context, string, ...any) {}

// Process is what a command is given from outside.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        []string

	// Env needs only its clock. The rest is set before any command runs.
	app.Env

	configFlag string // the value of --config
	login      string // the value of --as
	asJSON     bool   // the value of --json
}

// Run runs one command line and returns its exit status.
func (p *Process) Run(ctx context.Context, args []string) int {
	p.Configure(configs.Default(), p.Stderr)
	root := &cobra.Command{
		Use:               "wxadvisor",
		Short:             "An investment-advisory desk behind a WeChat Official Account",
		Version:           app.Version,
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: p.prepare,
	}
	root.PersistentFlags().StringVar(&p.configFlag, "config", "",
		"the YAML configuration `FILE` (default: $WXADVISOR_CONFIG, or else ./config.yaml)")
	root.PersistentFlags().StringVar(&p.login, "as", "", "your `LOGIN`, for the record; its role then applies")
	root.AddCommand(
		p.initCommand(), p.demoCommand(), p.serveCommand(), p.simulateCommand(), p.mcpCommand(),
		p.doctorCommand(), p.rehearseCommand(), p.backupCommand(), p.restoreCommand(), p.menuCommand(),
		p.accountCommand(), p.audiencesCommand(), p.schedulesCommand(), p.rulesCommand(),
		p.staffCommand(), p.followersCommand(), p.clientsCommand(), p.ratingsCommand(), p.holdingsCommand(),
		p.subscriptionsCommand(),
		p.pushCommand(), p.sendingCommand(), p.reviewCommand(), p.viewsCommand(), p.guardCommand(),
		p.portfoliosCommand(), p.auditCommand(), p.inspectionCommand(),
		p.reportCommand(), p.recordCommand(), p.backcheckCommand(), p.filingsCommand(), p.briefCommand(),
	)
	root.SetArgs(args)
	root.SetIn(p.Stdin)
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	if command, err := root.ExecuteContextC(ctx); err != nil {
		p.sayf("wxadvisor: %s", p.Redactor.Redact(inCommandTerms(command, err)))
		return 1
	}
	return 0
}

// builtVersion is what Go recorded of an unstamped build: the checkout's tag, or
// else its commit's time and hash, with +dirty if it had changes.
func builtVersion(info *debug.BuildInfo) string {
	if info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "dev"
	}
	return info.Main.Version
}
