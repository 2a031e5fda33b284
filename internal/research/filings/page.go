package filings

import (
	"context"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/lexicon"
)

// Page is one page of a document, for a person to read.
type Page struct {
	Document
	// Number counts from 1.
	Number int
	Lines  []Line
}

// Line is a line of a page with its layout.
type Line struct {
	Text string
	// Matches says that it has over half as many of the question's phrases as the best line on the page.
	Matches bool
}

// Page returns a page with the lines marked that bear on question, which may be empty.
func (l *Library) Page(ctx context.Context, doc string, number int, question string) (Page, error) {
	filing, err := l.filing(ctx, doc)
	if err != nil {
		return Page{}, err
	}
	if question != "" {
		if err := checkQuestion(question); err != nil {
			return Page{}, err
		}
	}
	bodies, err := l.Pages(ctx, filing.Name, number, number)
	if err != nil {
		return Page{}, fault.Rename(err, "pages", "page")
	}
	names := append(strings.Split(filing.Aliases, "\n"), filing.Company)
	asked := lexicon.ParseQuestion(question, map[string][]string{filing.Company: names})
	return Page{Document: documentOf(filing), Number: number, Lines: markLines(bodies[0], asked)}, nil
}

func markLines(body string, question lexicon.Question) []Line {
	texts := strings.Split(strings.Trim(body, "\n"), "\n")
	phrases, counts := slices.Concat(question.Words, question.Related), make([]int, len(texts))
	for i, text := range texts {
		counts[i] = len(phrasesIn(text, phrases))
	}
	lines, best := make([]Line, len(texts)), slices.Max(counts)
	for i, text := range texts {
		lines[i] = Line{Text: text, Matches: 2*counts[i] > best}
	}
	return lines
}
