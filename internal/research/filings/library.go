// Package filings keeps company filings and searches them by page. The
// documents live in the main database; the full-text index is derived from
// them, in the data directory, and may be deleted while nothing runs.
package filings

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/extract"
	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/model"
)

// Document describes a filing.
type Document struct {
	// Name is the file's name without its extension.
	Name    string
	Company string
	// Year is the fiscal year, or 0 if it is unknown.
	Year int
	// Type is such as 10K, 10Q-Q2, 8K-20230505, EARNINGS-Q4 or AR, or empty.
	Type string
	// Language is en or zh.
	Language string
	Pages    int
	// Version changes whenever the document is replaced.
	Version string
}

// StoredAt is when this version of the document was stored, in wall time.
func (d Document) StoredAt() time.Time { return versionTime(d.Version) }

// IsAnnual reports whether the document is an annual report of any form.
func (d Document) IsAnnual() bool { return lexicon.IsOfType(d.Type, "AR") }

// Company is an issuer with its filings.
type Company struct {
	Name string
	// Aliases are tickers, stock codes and other names.
	Aliases []string
	// Documents are in order of year, then name.
	Documents []Document
}

// Embeddings is an OpenAI-compatible embeddings endpoint.
type Embeddings struct{ BaseURL, APIKey, Model string }

// Options configure a Library. Only DB is required.
type Options struct {
	DB *model.DB
	// DataDir holds the index and the compiled PDF reader. If it is empty, both stay in memory.
	DataDir string
	// Aliases gives further names by company.
	Aliases map[string][]string
	// Embeddings, if set, adds semantic search.
	Embeddings Embeddings
	Wall       clock.Clock
	Logger     *slog.Logger
}

// Library is the filings of one database. It is safe for concurrent use, and
// sees what other processes ingest and remove.
type Library struct {
	options  Options
	db       *model.DB
	index    *index
	embedder *embedder // nil without an endpoint
	known    atomic.Pointer[catalogue]
}

// Open returns a Library. It does no work: the first search opens the index.
func Open(options Options) *Library {
	options.Wall = cmp.Or[clock.Clock](options.Wall, clock.Wall{})
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	embedder := newEmbedder(options.Embeddings, options.Wall)
	return &Library{options: options, db: options.DB, index: newIndex(options.DataDir), embedder: embedder}
}

// Close stops any embedding and releases the index.
func (l *Library) Close() error {
	if l.embedder != nil {
		l.embedder.close()
	}
	return l.index.close()
}

// Pages returns a document's pages from first to last, counted from 1, with
// their layout. A last of 0, or beyond the end, means the end.
func (l *Library) Pages(ctx context.Context, doc string, first, last int) ([]string, error) {
	if first < 1 || last != 0 && last < first {
		return nil, fault.Invalid.New("bad_page_range", "pages", "must start at 1 or later and not run backwards")
	}
	filing, err := l.filing(ctx, doc)
	if err != nil {
		return nil, err
	}
	if last == 0 || last > extract.MaxPages {
		last = extract.MaxPages
	}
	var pages []string
	err = l.pageRows(ctx).Where("name = ? AND page BETWEEN ? AND ?", filing.Name, min(first, extract.MaxPages+1), last).
		Pluck("body", &pages).Error
	if err == nil && len(pages) == 0 {
		err = fault.Invalid.New("page_out_of_range", "pages", "%s has %d pages", filing.Name, filing.Pages)
	}
	return pages, err
}

// syncIndex brings the index up to date, so that the next search need not.
func (l *Library) syncIndex(ctx context.Context) error {
	known, err := l.catalogue(ctx)
	if err == nil {
		_, err = l.index.sync(ctx, known, l.versionPages)
	}
	return err
}
