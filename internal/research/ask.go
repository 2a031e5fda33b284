package research

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/research/facts"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/research/verify"
)

const (
	maxFindings      = 3
	maxPassageRunes  = 300
	maxQuestionRunes = 200
	pagesSearched    = 12
)

// Finding is a figure or a passage from an annual report.
type Finding struct {
	Company, Document string
	// Year is the report's. Page counts from 1.
	Year, Page int
	// Figure is worded by code and names its own year, as in 2024财年营业收入：1,741.44亿元. It is empty for a passage.
	Figure string
	// Passage is whole sentences of the report, in at most 300 characters.
	Passage string
}

// Ask answers a question from annual reports, with no model. It is about the companies that it names, or else about
// companies. There are at most three findings, and none if the reports for the year asked do not answer it, or if it
// has over 200 characters. With no year it is about the latest report.
func (s *Service) Ask(ctx context.Context, text string, companies []market.Instrument) ([]Finding, error) {
	if utf8.RuneCountInString(text) > maxQuestionRunes {
		return nil, nil
	}
	held, err := s.opts.Library.Companies(ctx)
	if err != nil {
		return nil, err
	}
	asked, rest := cutCompanies(text, held, companies)
	q, ok := readQuestion(rest, s.opts.Business.Now().In(clock.Shanghai).Year())
	if !ok {
		return nil, nil
	}
	var answers [][]Finding
	for _, company := range asked[:min(len(asked), maxFindings)] {
		years := q.years[:min(len(q.years), maxFindings)]
		if len(years) == 0 {
			years = []int{defaultYear(company.Documents)}
		}
		for _, year := range years {
			found, err := inquiry{s, q, company, year}.answer(ctx)
			if err != nil {
				return nil, err
			}
			answers = append(answers, found)
		}
	}
	return inTurns(answers), nil
}

// inTurns takes the first finding of each answer before the second of any.
func inTurns(answers [][]Finding) (findings []Finding) {
	for turn := range maxFindings {
		for _, answer := range answers {
			if turn < len(answer) && len(findings) < maxFindings {
				findings = append(findings, answer[turn])
			}
		}
	}
	return findings
}

// inquiry is a question about one company and year.
type inquiry struct {
	*Service
	question
	company filings.Company
	year    int
}

func (i inquiry) answer(ctx context.Context) ([]Finding, error) {
	switch {
	case len(i.metrics) > 0:
		return i.figures(ctx)
	case len(i.reports(i.year)) == 0:
		return nil, nil
	case i.wantsRisks:
		return i.risks(ctx)
	case i.query() != "":
		return i.passage(ctx)
	}
	return nil, nil
}

// reports names the company's annual reports for a year.
func (i inquiry) reports(year int) (names []string) {
	for _, d := range i.company.Documents {
		if d.Year == year && countsAsAnnual(d) {
			names = append(names, d.Name)
		}
	}
	return names
}

func (i inquiry) call(ctx context.Context, tool string, arguments toolArguments, result any) error {
	raw, err := i.opts.Tools.Call(ctx, tool, json.RawMessage(encode(arguments)))
	if err == nil {
		err = json.Unmarshal(raw, result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	return nil
}

// statements returns the fullest of the reports for a year.
func (i inquiry) statements(ctx context.Context, year int) (fullest facts.Statements, err error) {
	if len(i.reports(year)) == 0 {
		return fullest, nil
	}
	var result struct {
		Filings []facts.Statements `json:"filings"`
	}
	err = i.call(ctx, "compare_companies", toolArguments{Companies: []string{i.company.Name}, Year: year}, &result)
	for _, statements := range result.Filings {
		if len(statements.Figures) > len(fullest.Figures) {
			fullest = statements
		}
	}
	return fullest, err
}

// figures reads the year's report, or else the next, which has the year for comparison.
func (i inquiry) figures(ctx context.Context) (found []Finding, err error) {
	for year := i.year; year <= i.year+1 && len(found) == 0; year++ {
		statements, err := i.statements(ctx, year)
		if err != nil {
			return nil, err
		}
		source := verify.NewSource(verify.Filings{Year: year, Statements: statements})
		for _, metric := range i.metrics {
			if figure, at, ok := source.State(metric, i.year); ok {
				found = append(found,
					Finding{Company: i.company.Name, Document: at.Doc, Year: year, Page: at.Page, Figure: figure})
			}
		}
	}
	return found, nil
}

func (i inquiry) mayQuote(passage string) bool {
	return utf8.RuneCountInString(passage) <= maxPassageRunes && compliance.IsQuotable(passage) &&
		mayQuote(i.company.Name, passage)
}

// quote returns the first of passages that may be shown as it reads without invisible characters.
func (i inquiry) quote(at verify.Citation, passages ...string) []Finding {
	for _, passage := range collect.Map(passages, plainText) {
		if passage != "" && i.mayQuote(passage) {
			return []Finding{{Company: i.company.Name, Document: at.Doc, Year: i.year, Page: at.Page, Passage: passage}}
		}
	}
	return nil
}

// risks quotes one passage for each of the most discussed kinds of risk.
func (i inquiry) risks(ctx context.Context) (found []Finding, err error) {
	var result filingFacts
	err = i.call(ctx, "generate_risk_flags", toolArguments{Company: i.company.Name, Year: i.year}, &result)
	for _, flag := range result.Risks {
		for _, p := range flag.Passages {
			if quoted := i.quote(verify.Citation{Doc: p.Doc, Page: p.Page}, p.Text); quoted != nil {
				found = append(found, quoted...)
				break
			}
		}
	}
	return found, err
}

// passage quotes the opening of a section on the subject, or else a sentence that answers the question.
func (i inquiry) passage(ctx context.Context) ([]Finding, error) {
	source, pages, err := i.search(ctx)
	if err != nil {
		return nil, err
	}
	for _, at := range pages {
		if found := i.quote(at, source.Opening(at, i.isAnsweredUnder, maxPassageRunes)); found != nil {
			return found, nil
		}
	}
	answers := func(sentence string) bool { return i.isAnsweredBy(sentence, i.year) }
	for _, at := range pages {
		if found := i.quote(at, source.Sentences(at, answers)...); found != nil {
			return found, nil
		}
	}
	return nil, nil
}

// search returns the best pages of the year's reports, and a Source that holds them.
func (i inquiry) search(ctx context.Context) (_ *verify.Source, pages []verify.Citation, err error) {
	var result struct {
		Results []facts.Passage `json:"results"`
	}
	query := i.query() + " " + strconv.Itoa(i.year)
	arguments := toolArguments{Company: i.company.Name, Query: query, MaxResults: pagesSearched}
	if err := i.call(ctx, "search_financials", arguments, &result); err != nil {
		return nil, nil, err
	}
	read := verify.Filings{Year: i.year, Pages: map[string][]string{}, MayQuote: i.mayQuote}
	for _, hit := range result.Results {
		if !slices.Contains(i.reports(i.year), hit.Doc) {
			continue
		}
		pages = append(pages, verify.Citation{Doc: hit.Doc, Page: hit.Page})
		if read.Pages[hit.Doc] != nil {
			continue
		}
		if read.Pages[hit.Doc], err = i.opts.Library.Pages(ctx, hit.Doc, 1, 0); err != nil {
			return nil, nil, err
		}
	}
	read.Statements, err = i.statements(ctx, i.year) // so that a subsidiary's revenue is told from the company's
	return verify.NewSource(read), pages, err
}
