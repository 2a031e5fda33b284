package research

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/hanzi"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/research/filings/lexicon"
)

// LatestPublished returns the last brief published about a listed company, or nil if there is none.
func (s *Service) LatestPublished(ctx context.Context, company market.Instrument) (*Brief, error) {
	if company.Symbol.Kind() != market.KindStock {
		return nil, nil
	}
	held, err := s.opts.Library.Companies(ctx)
	found := issuers(held, []market.Instrument{company})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return s.lastPublished(ctx, found[0].Name, anyFiscalYear)
}

// NamesCompany reports whether text names a company whose filings are held, listed or not.
func (s *Service) NamesCompany(ctx context.Context, text string) (bool, error) {
	held, err := s.opts.Library.Companies(ctx)
	named, _ := cutCompanies(text, held, nil)
	return len(named) > 0, err
}

func namesOf(company filings.Company) []string {
	return append([]string{company.Name}, company.Aliases...)
}

// issuers returns those of held whose shares are among instruments, by code or else by name.
func issuers(held []filings.Company, instruments []market.Instrument) (found []filings.Company) {
	for _, in := range instruments {
		if in.Symbol.Kind() != market.KindStock { // an index may have a stock's digits
			continue
		}
		for _, name := range []string{in.Symbol.Code(), in.Name, strings.TrimRight(in.Name, "AＡ")} {
			key := lexicon.CompanyKey(name)
			isKey := func(name string) bool { return key != "" && lexicon.CompanyKey(name) == key }
			at := slices.IndexFunc(held, func(c filings.Company) bool { return slices.ContainsFunc(namesOf(c), isKey) })
			if at >= 0 {
				found = withCompanies(found, held[at])
				break
			}
		}
	}
	return found
}

func withCompanies(companies []filings.Company, more ...filings.Company) []filings.Company {
	for _, company := range more {
		if !slices.ContainsFunc(companies, func(c filings.Company) bool { return c.Name == company.Name }) {
			companies = append(companies, company)
		}
	}
	return companies
}

// cutCompanies returns those of held that a question is about, and the question without their names. They are the
// ones that it names. Only if it names none are they the issuers of instruments, which may come from earlier talk.
func cutCompanies(text string, held []filings.Company, instruments []market.Instrument) ([]filings.Company, string) {
	text = strings.Map(hanzi.Simplify, width.Fold.String(text))
	whole, index := text, names.NewIndex(instruments)
	var found []filings.Company
	cutHeld := func(except func(name string) bool) {
		for _, company := range held {
			if rest := lexicon.WithoutNames(text, slices.DeleteFunc(namesOf(company), except)); rest != text {
				found, text = withCompanies(found, company), rest
			}
		}
	}
	// A legal name may have a listed name inside it, and a listed name another company's short one.
	cutHeld(func(name string) bool { return !strings.HasSuffix(name, "公司") })
	for _, mention := range index.Scan(text) {
		if len(mention.Candidates) == 1 || len(issuers(held, mention.Candidates)) == len(mention.Candidates) {
			found = withCompanies(found, issuers(held, mention.Candidates)...)
		}
		text = strings.Replace(text, mention.Text, " ", 1)
	}
	cutHeld(func(string) bool { return false })
	if text == whole {
		found = issuers(held, instruments)
	}
	return found, strings.ToLower(text)
}
