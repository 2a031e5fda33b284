// Package research writes, stores and publishes investment briefs whose every
// figure and fact is taken from a page of a company's filings.
package research

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"wxadvisor/internal/research/filings/mark"
	"wxadvisor/internal/research/verify"
	"wxadvisor/model"
)

// Mode is how a brief gets its evidence.
type Mode string

// The modes.
const (
	// Agent lets the model choose which tools to call.
	Agent Mode = "agent"
	// Retrieve gathers the evidence first, for models without tool calling.
	Retrieve Mode = "retrieve"
	// FactSheet uses no model. It is what any request gives when none is configured.
	FactSheet Mode = "facts"
)

// Request asks for a brief.
type Request struct {
	Company string `json:"company" doc:"A name, ticker or stock code of a company whose filings have been ingested."`
	Year    string `json:"year,omitempty" doc:"The fiscal year. The default is the latest with an annual report."`
	Mode    Mode   `json:"mode,omitempty" enum:"agent,retrieve,facts" doc:"agent (the default) lets the model call tools; retrieve is for models that cannot; facts uses no model."`
}

// Brief is a request for a brief, with its status and result.
type Brief struct {
	ID           string            `json:"id"`
	Company      string            `json:"company"`
	Year         int               `json:"year,omitempty"`
	Mode         Mode              `json:"mode" enum:"agent,retrieve,facts"`
	Status       model.BriefStatus `json:"status" enum:"queued,running,done,failed"`
	Error        string            `json:"error,omitempty" doc:"Why it failed."`
	CreatedAt    time.Time         `json:"created_at"`
	PublishedAt  time.Time         `json:"published_at,omitzero" required:"false"`
	AwaitsReview bool              `json:"awaits_review,omitempty" doc:"Whether it is published once an adviser approves it."`
	// Report, Markdown and HTML are set once it is done, except in a List.
	Report   *Report `json:"report,omitempty"`
	Markdown string  `json:"markdown,omitempty"`
	HTML     string  `json:"-"`
}

// AIWritten reports whether a model wrote the text.
func (b Brief) AIWritten() bool { return b.Mode != FactSheet }

// Title names the company, the year and the kind of brief.
func (b Brief) Title() string {
	kind := "投资简报"
	if !b.AIWritten() {
		kind = "事实摘要"
	}
	if b.Year == 0 {
		return b.Company + " " + kind
	}
	return fmt.Sprintf("%s %d财年%s", b.Company, b.Year, kind)
}

// Report is a brief's text, and the record of how it was made.
type Report struct {
	Text
	Grounded bool   `json:"grounded,omitempty" doc:"Whether code wrote every fact in it. Briefs of earlier releases are not."`
	Calls    []Call `json:"tool_calls,omitempty"`
	Model    string `json:"model,omitempty"`
	Steps    int    `json:"steps" doc:"Turns of the research model."`
	Tokens   int    `json:"tokens" doc:"Of the researcher and the critic; estimated where the endpoint does not say."`
	Rounds   int    `json:"rounds" doc:"Reviews by the critic."`
	Approved bool   `json:"approved" doc:"Whether the critic approved this text. A model's brief is not published otherwise."`
	Rejected bool   `json:"rejected,omitempty" doc:"Whether the critic's last verdict was against it."`
	// Issues are what the last review left open. Followers never see them.
	Issues []string `json:"issues,omitempty"`
}

// Call is one use of a tool.
type Call struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	Error     string `json:"error,omitempty"`
}

func (t *Text) spans() iter.Seq[verify.Span] {
	return func(yield func(verify.Span) bool) {
		for _, block := range t.Blocks {
			for _, line := range block.Lines {
				for _, cell := range line {
					for _, span := range cell {
						if !yield(span) {
							return
						}
					}
				}
			}
		}
	}
}

// Unverified returns what an earlier release marked in the text.
func (t *Text) Unverified() []verify.Span {
	return t.spansWhere(func(span verify.Span) bool { return span.Doubt != "" })
}

// CitationNumber returns the place, from 1, of the text's first citation of the same page for the same excerpts.
func (t *Text) CitationNumber(citation verify.Span) int {
	return 1 + slices.IndexFunc(t.spansWhere(isCitation), func(span verify.Span) bool {
		return span.Text == citation.Text && slices.Equal(span.Excerpts, citation.Excerpts)
	})
}

// Excerpts returns what the citation with that number cites on a page. It is nothing if it cites another.
func (t *Text) Excerpts(number int, on verify.Citation) []mark.Excerpt {
	for i, span := range t.spansWhere(isCitation) {
		if at, _ := span.Citation(); i+1 == number && at == on {
			return span.Excerpts
		}
	}
	return nil
}

func isCitation(span verify.Span) bool { return span.Doc != "" }

// Verified counts the figures that come from the filings.
func (t *Text) Verified() int {
	return len(t.spansWhere(func(span verify.Span) bool { return span.Figure && span.Doubt == "" }))
}

func (t *Text) spansWhere(keep func(verify.Span) bool) (spans []verify.Span) {
	for span := range t.spans() {
		if keep(span) {
			spans = append(spans, span)
		}
	}
	return spans
}
