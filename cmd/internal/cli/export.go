package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/tabular/sheet"
)

// exportCommand returns a command that writes what download makes, with the flags --output and
// --format. It has set format, to fallback if neither flag gives one, by the time download is called.
func (p *Process) exportCommand(
	use, short string, format *string, fallback sheet.Format, download func(call) (sheet.Download, error),
) *cobra.Command {
	var output string
	command := p.appCommand(use, short, func(c call) error {
		file, err := download(c)
		switch {
		case err != nil:
			return err
		case output != "":
			return writeWhole(output, file.Write, os.Rename)
		}
		return file.Write(p.Stdout)
	})
	flags := command.Flags()
	flags.StringVar(format, "format", "", fmt.Sprintf("csv, xlsx or json (default: the output's extension, or %s)", fallback))
	flags.StringVar(&output, "output", "", "write to `FILE` instead of standard output")
	return checkFirst(command, func() error { return p.prepareExport(format, output, fallback) })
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
