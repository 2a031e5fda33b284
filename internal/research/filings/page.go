package filings

import (
	"context"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/internal/research/filings/mark"
)

// Page is one page of a document, for a person to read.
type Page struct {
	Document
	// Number counts from 1.
	Number int
	// Text keeps the page's layout.
	Text []mark.Run
}

// Page returns a page with the excerpts marked, and the lines that bear on question. Either may be empty.
func (l *Library) Page(
	ctx context.Context, doc string, number int, question string, cited []mark.Excerpt,
) (Page, error) {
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
	body := bodies[0]
	marked := append(mark.Excerpts(body, cited), bestLines(body, asked)...)
	text := mark.Runs(body, marked)
	if len(text) > 0 {
		text[0].Text = strings.TrimLeft(text[0].Text, "\n") // only now, as an excerpt counts empty lines
	}
	return Page{Document: documentOf(filing), Number: number, Text: text}, nil
}

// bestLines returns the lines that have over half as many of the question's phrases as the best one.
// A line is extended to the end of a phrase that begins on it.
func bestLines(body string, question lexicon.Question) (best []mark.Range) {
	matches, lines := matchesIn(body, question), mark.Lines(body)
	counts := make([]int, len(lines))
	for i, line := range lines {
		phrases := map[string]bool{}
		for _, m := range startingIn(matches, line) {
			phrases[m.phrase], lines[i].End = true, max(lines[i].End, m.End)
		}
		counts[i] = len(phrases)
	}
	most := slices.Max(counts)
	for i, line := range lines {
		if 2*counts[i] > most {
			best = append(best, line)
		}
	}
	return best
}
