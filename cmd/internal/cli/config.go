package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/configs"
)

// defaultConfigFile is read from the working folder when no file is named.
const defaultConfigFile = "config.yaml"

// prepare runs before a command. It loads the configuration, and settles whether
// the command may create the database.
func (p *Process) prepare(command *cobra.Command, _ []string) error {
	if onlyPrintsHelp(command) {
		return nil
	}
	path := p.namedConfig()
	if path == "" {
		// A file that is there but cannot be read is an error, not a reason to use the defaults.
		if _, err := os.Lstat(defaultConfigFile); !errors.Is(err, fs.ErrNotExist) {
			path = defaultConfigFile
		}
	}
	if err := p.loadConfig(path); err != nil {
		return err
	}
	p.MayCreate = setsUp(command) && p.isConfigured()
	return nil
}

// namedConfig returns the file that --config or else WXADVISOR_CONFIG names, if either does.
func (p *Process) namedConfig() string { return cmp.Or(p.configFlag, p.getenv("WXADVISOR_CONFIG")) }

// loadConfig adopts the file at path, if that is not empty, and the environment's settings.
func (p *Process) loadConfig(path string) error {
	config, err := configs.Load(path, p.Environ)
	if err != nil {
		return err
	}
	p.ConfigPath = path
	p.Configure(config, p.Stderr)
	return nil
}

// isConfigured reports whether anything says which installation is meant. If
// nothing does, the command was probably run from the wrong folder.
func (p *Process) isConfigured() bool {
	return cmp.Or(p.ConfigPath, p.Config.Database, p.Config.WeChat.AppID, p.getenv("WXADVISOR_DATA_DIR")) != ""
}

// setsUp reports whether command may come before the first `serve`, and so create
// the database. Any other command that opens one needs it to exist.
func setsUp(command *cobra.Command) bool {
	switch commandName(command) {
	case "serve", "staff add", "account import", "followers sync", "followers import", "holdings import",
		"clients set", "clients import", "ratings set", "ratings import", "filings ingest":
		return true
	case "mcp":
		gateway, _ := command.Flags().GetBool("gateway")
		return !gateway
	case "rehearse":
		dryRun, _ := command.Flags().GetBool("dry-run")
		return dryRun
	}
	return false
}

func onlyPrintsHelp(command *cobra.Command) bool {
	first, _, _ := strings.Cut(commandName(command), " ")
	return first == "help" || first == "completion" || first == cobra.ShellCompRequestCmd
}

func (p *Process) getenv(name string) string {
	for _, variable := range slices.Backward(p.Environ) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
