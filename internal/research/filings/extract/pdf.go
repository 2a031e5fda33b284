package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"wxadvisor/internal/platform/fault"
)

const (
	// pdfMemoryPages of 64 KiB make 1 GiB.
	pdfMemoryPages = 1 << 14
	// A page with less text is blank, or a picture with a page number or a stamp.
	minPageText = 20
)

// PDFReader reads PDFs with PDFium, in a WebAssembly sandbox that has no files.
// It starts at the first PDF. It is not safe for concurrent use.
type PDFReader struct {
	// CacheDir, if set, keeps the compiled PDFium, which saves seconds at each start.
	CacheDir string
	// Progress, if set, is called before each page.
	Progress func(done, total int)
	pool     pdfium.Pool
}

// Close frees the sandbox.
func (r *PDFReader) Close() error {
	if r.pool == nil {
		return nil
	}
	return r.pool.Close()
}

func (r *PDFReader) start() (err error) {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(pdfMemoryPages).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if r.CacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(r.CacheDir)
		if err != nil {
			return err
		}
		config = config.WithCompilationCache(cache)
	}
	r.pool, err = webassembly.Init(webassembly.Config{
		MaxIdle: 1, MaxTotal: 1, RuntimeConfig: config, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig: wazero.NewFSConfig(), // the default mounts the whole disk
	})
	return err
}

// Read returns the text of each page, with its lines rebuilt from the characters' positions.
func (r *PDFReader) Read(ctx context.Context, data []byte) ([]string, error) {
	if r.pool == nil {
		if err := r.start(); err != nil {
			return nil, fmt.Errorf("starting the PDF reader: %w", err)
		}
	}
	instance, err := r.pool.GetInstance(time.Minute)
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	defer instance.Close()
	document, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) {
		return nil, fault.Invalid.New("pdf_locked", "", "the PDF needs a password")
	}
	if err != nil {
		return nil, fault.Invalid.New("pdf_broken", "", "it is a broken PDF, or not a PDF")
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document.Document})
	if err != nil || count.PageCount < 1 || count.PageCount > MaxPages {
		return nil, fault.Invalid.New("pdf_page_count", "", "the PDF must have 1 to %d pages", MaxPages)
	}
	pages := make([]string, count.PageCount)
	tidy := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x02", "-", "\f", "\n", "\u00a0", " ")
	withText, size := 0, 0
	for i := range pages {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.Progress != nil {
			r.Progress(i, len(pages))
		}
		at := &requests.PageByIndex{Document: document.Document, Index: i}
		page, err := instance.GetPageTextStructured(&requests.GetPageTextStructured{
			Page: requests.Page{ByIndex: at}, Mode: requests.GetPageTextStructuredModeChars,
		})
		if err != nil {
			return nil, fault.Invalid.New("pdf_page_broken", "", "the PDF is broken at page %d", i+1)
		}
		pages[i] = tidy.Replace(layOut(glyphsOf(page)))
		if size += len(pages[i]); size > MaxFileBytes {
			return nil, fault.Invalid.New("too_much_text", "", "it has more than %d MiB of text", MaxFileBytes>>20)
		}
		if len(strings.Join(strings.Fields(pages[i]), " ")) >= minPageText {
			withText++
		}
	}
	if withText*5 < len(pages) {
		return nil, fault.Invalid.New("pdf_scanned", "", "it is a scanned PDF, with text on %d of %d pages: run OCR on it first", withText, len(pages))
	}
	return checked(pages)
}

func glyphsOf(page *responses.GetPageTextStructured) []glyph {
	glyphs := make([]glyph, 0, len(page.Chars))
	for _, c := range page.Chars {
		at := c.PointPosition
		for _, char := range c.Text {
			glyphs = append(glyphs, glyph{box{at.Left, at.Right, at.Bottom, at.Top}, char, c.Angle})
		}
	}
	return glyphs
}
