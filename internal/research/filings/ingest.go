package filings

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/extract"
	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/model"
)

const (
	maxNameBytes = 190
	maxTypeBytes = 32

	// A filing's digest is digestBytes of the file's SHA-256, then readerEdition. Raise the
	// edition when files give better pages or labels, so that ingesting them again reads them again.
	digestBytes   = 28
	readerEdition = "-2"
)

// Labels say whose filing a document is. Those left empty are read from the
// file's name, or else from its cover.
type Labels struct {
	Company string
	Year    int
	Type    string
}

// ParseYear reads a fiscal year as it was typed. Nothing gives 0.
func ParseYear(text string) (int, error) {
	year, err := strconv.Atoi(cmp.Or(text, "0"))
	if err != nil {
		return 0, fault.Invalid.New("bad_year", "year", "must be a year such as 2024")
	}
	return year, nil
}

func (l Labels) validate() error {
	switch {
	case l.Company != "" && (!isName(l.Company) || lexicon.CompanyKey(l.Company) == ""):
		return fault.Invalid.New("bad_company", "company", "must be a name of at most %d bytes", maxNameBytes)
	case l.Year != 0 && (l.Year < 1900 || l.Year > 2099):
		return fault.Invalid.New("year_out_of_range", "year", "must be from 1900 to 2099")
	case len(l.Type) > maxTypeBytes || l.Type != "" && !isName(l.Type):
		return fault.Invalid.New("too_many_bytes", "type", "must be text of at most %d bytes", maxTypeBytes)
	}
	return nil
}

func isName(name string) bool {
	return name != "" && len(name) <= maxNameBytes && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, unicode.IsControl)
}

// Outcome is what became of a file.
type Outcome string

// The outcomes of ingesting a file.
const (
	Added     Outcome = "added"
	Replaced  Outcome = "replaced"
	Unchanged Outcome = "unchanged"
	Skipped   Outcome = "skipped"
)

// IngestText stores text, whose pages end with form feeds, under a name such
// as APPLE_2024_10K. Repeating it changes nothing.
func (l *Library) IngestText(ctx context.Context, name, text string) error {
	_, _, err := l.ingest(ctx, incoming{filename: name + ".txt", data: []byte(text), mayReplace: true}, nil)
	return err
}

// incoming is a file to be stored.
type incoming struct {
	filename string
	data     []byte
	labels   Labels
	// mayReplace lets it take the place of a different file of the same name.
	mayReplace bool
}

// ingest reads the file's pages only if they are needed. An error that concerns this document alone is a fault.
func (l *Library) ingest(ctx context.Context, in incoming, pdf *extract.PDFReader) (Document, Outcome, error) {
	name, given := documentName(in.filename), in.labels
	if !isName(name) {
		return Document{}, Skipped, fault.Invalid.New("bad_document_name", "",
			"its name must be UTF-8 of 1 to %d bytes", maxNameBytes)
	}
	known, err := l.catalogue(ctx)
	if err != nil {
		return Document{}, Skipped, err
	}
	file := fmt.Sprintf("%.*x", digestBytes, sha256.Sum256(in.data))
	digest := file + readerEdition
	given.Type = lexicon.FilingType(given.Type)
	old, exists := known.filing(name)
	stored := Labels{old.Company, old.FiscalYear, old.Type}
	sameFile := strings.HasPrefix(old.Digest, file)
	if old.Digest == digest && given.or(stored) == stored {
		return documentOf(old), Unchanged, nil
	}
	if exists && !sameFile && !in.mayReplace {
		return Document{}, Skipped, fault.Conflict.New("document_exists", "",
			"a different file is stored as %s: rename this one, or choose to replace that", name)
	}
	pages, err := in.pages(ctx, pdf)
	if err != nil {
		return Document{}, Skipped, err
	}
	if sameFile {
		given = given.or(chosenLabels(old, pages))
	}
	labels, aliases := identify(name, pages, given)
	if exists {
		if !sameFile && labels.Company != "" && !known.sameCompany(old.Company, append(aliases, labels.Company)) {
			return Document{}, Skipped, fault.Conflict.New("document_name_taken", "",
				"%s is a filing of %s: rename this file, or remove that document", name, old.Company)
		}
		labels = labels.or(stored)
	}
	if labels.Company == "" {
		return Document{}, Skipped, fault.Invalid.New("company_unknown", "",
			"its company is not in its name or on its cover: give the company, or name the file like APPLE_2024_10K")
	}
	if err := labels.validate(); err != nil {
		return Document{}, Skipped, err
	}
	filing := model.Filing{
		Name: name, Digest: digest, Company: labels.Company, Aliases: strings.Join(aliases, "\n"),
		FiscalYear: labels.Year, Type: labels.Type, Language: language(pages), Pages: len(pages),
	}
	outcome := Added
	if exists {
		outcome = Replaced
	}
	return documentOf(filing), outcome, l.store(ctx, filing, pages)
}

// chosenLabels returns a stored filing's labels, less a company that was misread from its cover.
func chosenLabels(old model.Filing, pages []string) Labels {
	labels := Labels{old.Company, old.FiscalYear, old.Type}
	_, names := readCover(pages)
	if slices.Contains(strings.Split(old.Aliases, "\n"), old.Company) && !slices.Contains(names, old.Company) {
		labels.Company = ""
	}
	return labels
}

// sameCompany reports whether any of names is a name of the company.
func (c *catalogue) sameCompany(company string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		at, ok := c.byKey[lexicon.CompanyKey(name)]
		return ok && at == c.byKey[lexicon.CompanyKey(company)]
	})
}
