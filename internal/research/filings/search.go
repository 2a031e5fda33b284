package filings

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/internal/research/filings/mark"
	"wxadvisor/model"
)

const (
	maxQueryRunes = 2000
	defaultLimit  = 5
	maxLimit      = 100
)

// Query is a question. Company, Year and Type, if set, restrict the documents;
// companies, years and types named in Text only favour some.
type Query struct {
	Text    string
	Company string
	Year    int
	Type    string
	// Limit is 5 if not positive, and 100 at most.
	Limit int
}

// Hit is a page that answers a Query.
type Hit struct {
	Doc string
	// Page counts from 1.
	Page int
	// Passage is the page's best 1,200 characters or so.
	Passage string
	// Score is from 0 to 1. It orders the hits of one query.
	Score   float64
	Company string
	Year    int
	Type    string

	matched matchedPage
}

// Snippet is worked out on demand, since only the console shows one.
func (h Hit) Snippet() Snippet { return h.matched.snippet() }

// Snippet is a few lines of a page for a person to skim, with the question's words and related phrases marked.
type Snippet []mark.Run

// HasMatch is false for a page that was found only by its section or its meaning.
func (s Snippet) HasMatch() bool {
	return slices.ContainsFunc(s, func(run mark.Run) bool { return run.IsMarked })
}

// searchedDocument is a document that a search covers.
type searchedDocument struct {
	Document
	indexEntry
}

// Search returns the best pages, best first. It first brings the index up to
// date, which takes a moment after an ingest on another machine.
func (l *Library) Search(ctx context.Context, query Query) ([]Hit, error) {
	if err := checkQuestion(query.Text); err != nil {
		return nil, err
	}
	if query.Limit <= 0 {
		query.Limit = defaultLimit
	}
	known, err := l.catalogue(ctx)
	if err != nil {
		return nil, err
	}
	companies := known.companies
	if query.Company != "" {
		company, err := known.company(query.Company)
		if err != nil {
			return nil, err
		}
		companies = []Company{company}
	}
	entries, err := l.index.sync(ctx, known, l.versionPages)
	if err != nil {
		return nil, err
	}
	var documents []searchedDocument
	names := map[string][]string{}
	wantedType := lexicon.FilingType(query.Type)
	for _, company := range companies {
		names[company.Name] = append([]string{company.Name}, company.Aliases...)
		for _, d := range company.Documents {
			isOfType := wantedType == "" || lexicon.IsOfType(d.Type, wantedType)
			if isOfType && (query.Year == 0 || d.Year == query.Year) {
				documents = append(documents, searchedDocument{d, entries[d.Version]})
			}
		}
	}
	question := lexicon.ParseQuestion(query.Text, names)
	ranked, err := l.rank(ctx, question, documents, l.semanticScores(ctx, query.Text, documents))
	if err != nil {
		return nil, err
	}
	return l.hits(ctx, question, ranked[:min(query.Limit, maxLimit, len(ranked))])
}

func checkQuestion(text string) error {
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > maxQueryRunes {
		return fault.Invalid.New("bad_query", "query", "must be 1 to %d characters", maxQueryRunes)
	}
	return nil
}

func (l *Library) hits(ctx context.Context, question lexicon.Question, ranked []candidate) ([]Hit, error) {
	hits := make([]Hit, 0, len(ranked))
	for _, c := range ranked {
		var bodies []string
		err := l.db.Read(ctx).Model(&model.FilingPage{}).Where("version = ? AND page = ?", c.Version, c.page).
			Pluck("body", &bodies).Error
		if err != nil {
			return nil, fmt.Errorf("reading a page: %w", err)
		}
		if len(bodies) == 1 { // or else the document has just been replaced
			page := matchPage(bodies[0], question)
			hits = append(hits, Hit{
				Doc: c.Name, Page: c.page, Passage: page.passage(), Score: c.score, matched: page,
				Company: c.Company, Year: c.Year, Type: c.Type,
			})
		}
	}
	return hits, nil
}
