package filings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/model"
)

// catalogue is an immutable snapshot of the filings, grouped by company.
type catalogue struct {
	filings   []model.Filing
	companies []Company
	// byKey finds a company's position by the key of any of its names.
	byKey map[string]int
}

func (l *Library) catalogue(ctx context.Context) (*catalogue, error) {
	var filings []model.Filing
	if err := l.db.Read(ctx).Order("fiscal_year, name").Find(&filings).Error; err != nil {
		return nil, fmt.Errorf("listing filings: %w", err)
	}
	known := l.known.Load()
	if known == nil || !slices.Equal(known.filings, filings) {
		known = newCatalogue(filings, l.options.Aliases)
		l.known.Store(known)
	}
	return known, nil
}

func newCatalogue(filings []model.Filing, configured map[string][]string) *catalogue {
	synonyms := lexicon.WellKnownCompanies()
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		synonyms = append(synonyms, append([]string{name}, configured[name]...))
	}
	synonymsByKey := map[string][]string{}
	for _, names := range synonyms {
		for _, name := range names {
			key := lexicon.CompanyKey(name)
			synonymsByKey[key] = append(synonymsByKey[key], names...)
		}
	}
	c := &catalogue{filings: filings, byKey: map[string]int{}}
	for _, filing := range filings {
		names := strings.FieldsFunc(filing.Aliases, func(r rune) bool { return r == '\n' })
		names = slices.Insert(names, 0, filing.Company)
		for _, name := range slices.Clone(names) {
			names = append(names, synonymsByKey[lexicon.CompanyKey(name)]...)
		}
		c.add(filing, names)
	}
	return c
}

// add puts a document under an existing company if the filing's company is one of that company's
// names, or the reverse, and otherwise under a new one. A shared alias does not merge companies.
func (c *catalogue) add(filing model.Filing, names []string) {
	at, found := c.byKey[lexicon.CompanyKey(filing.Company)]
	for i := 0; !found && i < len(names); i++ {
		key := lexicon.CompanyKey(names[i])
		at, found = c.byKey[key]
		found = found && lexicon.CompanyKey(c.companies[at].Name) == key
	}
	if !found {
		at = len(c.companies)
		c.companies = append(c.companies, Company{Name: filing.Company})
	}
	company := &c.companies[at]
	for _, name := range names {
		key := lexicon.CompanyKey(name)
		if _, taken := c.byKey[key]; !taken && key != "" {
			c.byKey[key] = at
		}
		if name != company.Name && !slices.Contains(company.Aliases, name) {
			company.Aliases = append(company.Aliases, name)
		}
	}
	document := documentOf(filing)
	document.Company = company.Name
	company.Documents = append(company.Documents, document)
}

func documentOf(f model.Filing) Document {
	return Document{
		Name: f.Name, Company: f.Company, Year: f.FiscalYear, Type: f.Type, Language: f.Language, Pages: f.Pages,
		Version: f.Version,
	}
}

func (c *catalogue) company(name string) (Company, error) {
	if len(name) > maxNameBytes {
		return Company{}, fault.Invalid.New("too_many_bytes", "company", "is longer than %d bytes", maxNameBytes)
	}
	key := lexicon.CompanyKey(name)
	if at, ok := c.byKey[key]; ok {
		return c.companies[at], nil
	}
	words, ticker := lexicon.SplitTicker(name)
	if at, ok := c.byKey[lexicon.CompanyKey(ticker)]; ok {
		if other, named := c.byKey[lexicon.CompanyKey(words)]; !named || other == at {
			return c.companies[at], nil
		}
	}
	if len(c.companies) == 0 {
		return Company{}, fault.NotFound.New("no_filings", "", "company not found: %q; there are no filings yet", name)
	}
	return Company{}, fault.NotFound.New("company_not_found", "",
		"company not found: %q; nearest: %s", name, strings.Join(c.nearest(key), ", "))
}

// nearest names the three companies with a name most like key.
func (c *catalogue) nearest(key string) []string {
	similarity := map[string]float64{}
	for other, at := range c.byKey {
		name := c.companies[at].Name
		similarity[name] = max(similarity[name], lexicon.Similarity(key, other))
	}
	names := slices.SortedFunc(maps.Keys(similarity), func(a, b string) int {
		return cmp.Or(cmp.Compare(similarity[b], similarity[a]), cmp.Compare(a, b))
	})
	return names[:min(3, len(names))]
}

func (c Company) clone() Company {
	return Company{Name: c.Name, Aliases: slices.Clone(c.Aliases), Documents: slices.Clone(c.Documents)}
}

// Company finds a company by any of its names, whatever the case, spacing or
// legal form. Otherwise it returns a fault.NotFound with the nearest names.
func (l *Library) Company(ctx context.Context, name string) (Company, error) {
	known, err := l.catalogue(ctx)
	if err != nil {
		return Company{}, err
	}
	company, err := known.company(name)
	return company.clone(), err
}

// Companies lists the companies by name.
func (l *Library) Companies(ctx context.Context) ([]Company, error) {
	known, err := l.catalogue(ctx)
	if err != nil {
		return nil, err
	}
	companies := make([]Company, len(known.companies))
	for i, company := range known.companies {
		companies[i] = company.clone()
	}
	slices.SortFunc(companies, func(a, b Company) int { return cmp.Compare(a.Name, b.Name) })
	return companies, nil
}

// Documents lists the documents by company, year and name.
func (l *Library) Documents(ctx context.Context) (documents []Document, err error) {
	companies, err := l.Companies(ctx)
	for _, company := range companies {
		documents = append(documents, company.Documents...)
	}
	return documents, err
}

// filing finds a document by its exact name, or else by its name in any letter case.
func (l *Library) filing(ctx context.Context, name string) (model.Filing, error) {
	known, err := l.catalogue(ctx)
	if err != nil {
		return model.Filing{}, err
	}
	if filing, ok := known.filing(name); ok {
		return filing, nil
	}
	for _, filing := range known.filings {
		if strings.EqualFold(filing.Name, name) {
			return filing, nil
		}
	}
	return model.Filing{}, fault.NotFound.New("document_not_found", "", "document not found: %.190q", name)
}

func (c *catalogue) filing(name string) (model.Filing, bool) {
	at := slices.IndexFunc(c.filings, func(f model.Filing) bool { return f.Name == name })
	if at < 0 {
		return model.Filing{}, false
	}
	return c.filings[at], true
}
