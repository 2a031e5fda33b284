package filings

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/extract"
)

// Formats are the extensions of the files that can be read.
const Formats = ".txt .md .markdown .htm .html .xhtml .pdf"

var errUnknownFormat = fault.Invalid.New("unreadable_file.format", "", "it is not a file of a known format (%s)", Formats)

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func hasKnownFormat(path string) bool {
	return slices.Contains(strings.Fields(Formats), extension(path))
}

// documentName is the name under which a file is stored.
func documentName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func sameNameAs(earlier string) error {
	return fault.Conflict.New("duplicate_document_name", "", "it has the same name as %s", earlier)
}

// checkFile refuses a file that is not worth reading into memory. size is in bytes.
func checkFile(path string, size int64) error {
	if !hasKnownFormat(path) {
		return errUnknownFormat
	}
	return extract.CheckSize(size)
}

func (l *Library) pdfReader() *extract.PDFReader {
	if l.options.DataDir == "" {
		return &extract.PDFReader{}
	}
	return &extract.PDFReader{CacheDir: filepath.Join(l.options.DataDir, "pdfium-cache")}
}

func (in incoming) pages(ctx context.Context, pdf *extract.PDFReader) ([]string, error) {
	switch extension(in.filename) {
	case ".pdf":
		return pdf.Read(ctx, in.data)
	case ".htm", ".html", ".xhtml":
		return extract.HTML(in.data)
	}
	return extract.Text(in.data)
}
