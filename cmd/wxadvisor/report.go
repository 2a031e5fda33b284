package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"wxadvisor/internal/unreached"
	"wxadvisor/model"
)

func (p *process) reportCommand() *cobra.Command {
	var formatName, from, to, push, reason, side, output string
	command := &cobra.Command{
		Use:     "unreached",
		Short:   "List the people whom messages are not reaching, and why",
		Example: "  wxadvisor report unreached --from 2026-06-22 --side follower --output unreached.xlsx",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			filter, err := unreached.ParseFilter(from, to, push, reason, side)
			if err != nil {
				return err
			}
			format, err := reportFormat(formatName, output)
			if err != nil {
				return err
			}
			export := func(w io.Writer) error { return p.exportUnreached(command.Context(), w, filter, format) }
			if output != "" {
				return writeWhole(output, export)
			}
			if file, ok := p.stdout.(*os.File); ok && format == unreached.XLSX && isatty.IsTerminal(file.Fd()) {
				return errors.New("xlsx cannot be shown on a terminal: add --output FILE")
			}
			return export(p.stdout)
		},
	}
	flags := command.Flags()
	flags.StringVar(&formatName, "format", "", "csv, xlsx or json (default: the output's extension, or csv)")
	flags.StringVar(&from, "from", "", "count failures from this `DATE` in Shanghai, as in 2026-06-30")
	flags.StringVar(&to, "to", "", "count failures up to and including this `DATE`")
	flags.StringVar(&push, "push", "", "count only the failures of the push with this `ID`")
	flags.StringVar(&reason, "reason", "", "list only people with this reason `CODE`, as in not_following")
	flags.StringVar(&side, "side", "", "list only one `SIDE`: follower or ours")
	flags.StringVar(&output, "output", "", "write to `FILE` instead of standard output")
	return group("report", "Export reports", command)
}

func (p *process) exportUnreached(ctx context.Context, w io.Writer, filter unreached.Filter, format unreached.Format) error {
	db, err := model.Open(ctx, p.config.Database, p.config.DataDir)
	if err != nil {
		return err
	}
	return errors.Join(unreached.Export(ctx, w, db, filter, format), db.Close())
}

// reportFormat settles the format from the flag and the file's extension, which must not disagree.
func reportFormat(name, path string) (unreached.Format, error) {
	implied, err := unreached.ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if name == "" {
		if err != nil && path != "" {
			return "", fmt.Errorf("output: %s does not end in .csv, .xlsx or .json: add --format", path)
		}
		return cmp.Or(implied, unreached.CSV), nil
	}
	format, err := unreached.ParseFormat(name)
	if err == nil && implied != "" && implied != format {
		return "", fmt.Errorf("format: %s does not match the file name %s", format, path)
	}
	return format, err
}

// writeWhole replaces the file at path only once write has succeeded. The new
// file is readable by its owner alone.
func writeWhole(path string, write func(io.Writer) error) error {
	// Renaming would replace a link or a device, not write to it.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("output: %s is not a regular file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".wxadvisor-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(draft.Name(), path)
}
