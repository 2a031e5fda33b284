package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/research/filings"
)

func (p *Process) filingsCommand() *cobra.Command {
	return group("filings", "Keep and search company filings",
		p.filingsIngestCommand(), p.filingsSearchCommand(), p.filingsEvalCommand(),
		p.appCommand("list", "List the documents", p.listFilings),
		p.appCommand("remove DOCUMENT...", "Remove documents, named as in the list", p.removeFilings))
}

func (p *Process) filingsIngestCommand() *cobra.Command {
	var labels filings.Labels
	command := p.appCommand("ingest PATH...", "Add files and folders of text, Markdown, HTML and PDF", func(c call) error {
		outcomes := map[filings.Outcome]int{}
		update, clearLine := p.progress("ingesting")
		err := c.Library.Ingest(c.ctx, c.actor, c.args, labels, func(r filings.Result) {
			clearLine()
			if outcomes[r.Outcome]++; r.Problem != nil {
				p.sayf("skipped %s: %v", r.Path, r.Problem)
			} else if r.Outcome != filings.Unchanged {
				p.printf("%s %s (%s, %d pages)", r.Outcome, r.Document.Name, r.Document.Company, r.Document.Pages)
			}
			update(r.Done, r.Total)
		})
		clearLine()
		if err != nil {
			return err
		}
		added, replaced, unchanged := outcomes[filings.Added], outcomes[filings.Replaced], outcomes[filings.Unchanged]
		p.printf("%d added, %d replaced, %d unchanged, %d skipped", added, replaced, unchanged, outcomes[filings.Skipped])
		if added+replaced+unchanged == 0 {
			return errors.New("no file could be used")
		}
		return p.embedFilings(c)
	})
	command.Long = "Company, year and type come from the flags, else from a name like APPLE_2024_10K.txt, else from the cover.\n" +
		"A file has at most 100 MiB and 5,000 pages. One that cannot be used is named and skipped."
	command.Flags().StringVar(&labels.Company, "company", "", "the company's `NAME`")
	command.Flags().IntVar(&labels.Year, "year", 0, "the fiscal `YEAR`")
	command.Flags().StringVar(&labels.Type, "type", "", "the `TYPE`, such as 10K, 10Q-Q2 or AR")
	return command
}

// embedFilings only warns of a failing endpoint: the filings are searchable without it.
func (p *Process) embedFilings(c call) error {
	update, clearLine := p.progress("embedding")
	err := c.Library.Embed(c.ctx, update)
	clearLine()
	if err != nil && c.ctx.Err() == nil {
		p.sayf("warning: %s; pages without vectors are found by their words, and the next ingest resumes",
			p.Redactor.Redact(err.Error()))
	}
	return c.ctx.Err()
}

func (p *Process) listFilings(c call) error {
	documents, err := c.Library.Documents(c.ctx)
	rows := []string{"DOCUMENT\tCOMPANY\tYEAR\tTYPE\tLANGUAGE\tPAGES"}
	for _, d := range documents {
		year := "-"
		if d.Year != 0 {
			year = fmt.Sprint(d.Year)
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%d", d.Name, d.Company, year, d.Type, d.Language, d.Pages))
	}
	return show(p, rows, err, p.printTable)
}

func (p *Process) removeFilings(c call) error {
	for _, name := range c.args {
		if err := c.Library.Remove(c.ctx, c.actor, name, ""); err != nil {
			return err
		}
		p.printf("removed %s", name)
	}
	return nil
}

func (p *Process) filingsSearchCommand() *cobra.Command {
	var query filings.Query
	command := p.appCommand("search QUESTION...", "Show the pages that best answer a question", func(c call) error {
		query.Text = strings.Join(c.args, " ")
		hits, err := c.Library.Search(c.ctx, query)
		if err == nil && len(hits) == 0 {
			p.sayf("no page matches")
		}
		for _, hit := range hits {
			passage := strings.ReplaceAll(hit.Passage, "\n", "\n    ")
			p.printf("%s page %d (%.2f)\n    %s\n", hit.Doc, hit.Page, hit.Score, passage)
		}
		return err
	})
	command.Flags().StringVar(&query.Company, "company", "", "only this company, by any `NAME` or ticker")
	command.Flags().IntVar(&query.Year, "year", 0, "only this fiscal `YEAR`")
	command.Flags().StringVar(&query.Type, "type", "", "only this `TYPE`, such as 10K")
	command.Flags().IntVar(&query.Limit, "limit", 5, "how many pages, 100 at most")
	return command
}

func (p *Process) filingsEvalCommand() *cobra.Command {
	var listMisses bool
	const short = "Measure the search on questions whose evidence pages are known"
	command := p.appCommand("eval QUESTIONS.jsonl", short, func(c call) error {
		questions, err := readFile(c.args[0], filings.ReadQuestions)
		if err != nil {
			return err
		}
		if err := p.embedFilings(c); err != nil {
			return err
		}
		evaluation, err := c.Library.Evaluate(c.ctx, questions)
		if err == nil {
			p.printEvaluation(evaluation, listMisses)
		}
		return err
	})
	command.Long = `Each line is like {"question": "…", "company": "APPLE", "doc": "APPLE_2024_10K", "pages": [32]}.`
	command.Flags().BoolVar(&listMisses, "misses", false, "list the questions without an evidence page in the top 5")
	return command
}

func (p *Process) printEvaluation(evaluation filings.Evaluation, listMisses bool) {
	for _, answer := range evaluation {
		if answer.Problem != nil {
			p.sayf("line %d counts as a miss: %v", answer.Line, answer.Problem)
		} else if listMisses && (answer.Rank == 0 || answer.Rank > 5) {
			p.printf("missed line %d, %s %v: %s", answer.Line, answer.Doc, answer.Pages, answer.Question.Question)
		}
	}
	for _, k := range []int{1, 5, 10} {
		found := evaluation.Found(k)
		p.printf("recall@%d: %.1f%% (%d of %d)", k, 100*float64(found)/float64(len(evaluation)), found, len(evaluation))
	}
	p.printf("latency: p50 %.1f ms, p95 %.1f ms",
		1000*evaluation.Latency(0.5).Seconds(), 1000*evaluation.Latency(0.95).Seconds())
}
