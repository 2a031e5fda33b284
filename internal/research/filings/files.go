package filings

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/extract"
)

const maxFiles = 10_000

// Result is what became of one file.
type Result struct {
	Path     string
	Outcome  Outcome
	Document Document
	// Problem says why the file was skipped.
	Problem error
	// Done of Total files have been processed, this one included.
	Done, Total int
}

// Ingest stores files, and the files of known formats within folders, calling
// report after each. A file that cannot be used is skipped; each of the others
// is stored whole or not at all.
func (l *Library) Ingest(
	ctx context.Context, actor access.Actor, paths []string, labels Labels, report func(Result),
) error {
	if err := labels.validate(); err != nil {
		return err
	}
	files, err := listFiles(paths)
	if err != nil {
		return err
	}
	log := audit.Log{DB: l.db, Wall: l.options.Wall}
	if err := log.Begin(ctx, actor, access.IngestFilings, "", strings.Join(paths, " ")); err != nil {
		return err
	}
	if err := l.discardAbandoned(ctx); err != nil {
		return err
	}
	pdf := l.pdfReader()
	defer pdf.Close()
	taken := map[string]string{}
	for i, path := range files {
		result := Result{Path: path, Outcome: Skipped, Done: i + 1, Total: len(files)}
		name := documentName(path)
		if earlier, ok := taken[name]; ok {
			result.Problem = sameNameAs(earlier)
		} else {
			result.Document, result.Outcome, result.Problem = l.ingestPath(ctx, path, labels, pdf)
		}
		if result.Problem == nil {
			taken[name] = path
			err = l.syncIndex(ctx)
		} else if fault.Of(result.Problem) == nil {
			err = result.Problem
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		report(result)
	}
	return nil
}

func (l *Library) ingestPath(
	ctx context.Context, path string, labels Labels, pdf *extract.PDFReader,
) (Document, Outcome, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Document{}, Skipped, unreadable(err)
	}
	if !info.Mode().IsRegular() {
		return Document{}, Skipped, errUnknownFormat
	}
	if err := checkFile(path, info.Size()); err != nil {
		return Document{}, Skipped, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Document{}, Skipped, unreadable(err)
	}
	return l.ingest(ctx, incoming{filename: filepath.Base(path), data: data, labels: labels, mayReplace: true}, pdf)
}

func unreadable(cause error) error { return fault.Invalid.New("unreadable_file", "", "%v", cause) }

// listFiles expands folders, in order of name, leaving out what is hidden.
func listFiles(paths []string) (files []string, err error) {
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, root)
			continue
		}
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, indexEntry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", root, err)
			case len(files) > maxFiles:
				return fs.SkipAll
			case path != "." && strings.HasPrefix(indexEntry.Name(), "."):
				if indexEntry.IsDir() {
					return fs.SkipDir
				}
			case !indexEntry.IsDir() && hasKnownFormat(path):
				files = append(files, filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 || len(files) > maxFiles {
		return nil, fault.Invalid.New("file_count", "",
			"there must be 1 to %d files of a known format (%s)", maxFiles, Formats)
	}
	return files, nil
}
