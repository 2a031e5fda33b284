package strategy

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/llm"
)

const summaryPromptFile = "prompts/summary.tmpl"

// SummaryRecord says where a personal summary came from.
type SummaryRecord struct {
	PromptVersion string `json:"prompt_version"`
	Model         string `json:"model"`
	RawAnswer     string `json:"raw_answer"`
	// LeftOut are the clauses of it that the follower was not shown.
	LeftOut []string `json:"left_out,omitempty"`
}

// Summariser has a chat model write one follower's summary. The model sees
// weights, risk figures and the views, and never an id, a quantity or an amount.
type Summariser struct {
	client *llm.Client
	prompt *promptTemplate
	budget int
}

// summaryData is all that the template can see.
type summaryData struct {
	Slot Slot
	// Views are the largest holding first.
	Views    []weightedView
	Holdings int
	Top3     float64
	Risk     *portfolioRisk
	Problems string

	largest share // of all the holdings, with a view or without
}

type weightedView struct {
	Evidence
	Action Action
	Reason string
	// Weight is in percent, and 0 for an instrument that is not held.
	Weight float64
}

// NewSummariser returns a Summariser with the prompt in prompts/summary.tmpl of
// templates. promptBudget is as for NewLLMEngine.
func NewSummariser(client *llm.Client, templates fs.FS, promptBudget int) (*Summariser, error) {
	prompt, err := loadPrompt(templates, summaryPromptFile)
	if err != nil {
		return nil, err
	}
	m := &Summariser{client: client, prompt: prompt, budget: cmp.Or(promptBudget, DefaultPromptBudget)}
	largest := largestSingleQuestion()
	sample, err := m.render(summaryData{
		Slot: largest.Slot, Holdings: MaxCodes, Top3: 100, Risk: &portfolioRisk{}, Problems: largest.Problems[0],
		Views: []weightedView{{largest.Evidence[0], Hold, strings.Repeat("因", compliance.EngineView.MaxLength()), 100}},
	})
	if err != nil {
		return nil, err
	}
	if !strings.Contains(strings.ToLower(sample.System+sample.User), "json") {
		return nil, fmt.Errorf("%s must ask for json by that word, or endpoints refuse JSON mode", summaryPromptFile)
	}
	return m, nil
}

// render drops the last views until the prompt fits the budget.
func (m *Summariser) render(data summaryData) (llm.Prompt, error) {
	for ; len(data.Views) > 0; data.Views = data.Views[:len(data.Views)-1] {
		if prompt, err := m.prompt.execute(data); err != nil || size(prompt) <= m.budget {
			return prompt, err
		}
	}
	return llm.Prompt{}, fmt.Errorf("%s exceeds the prompt budget of %d characters with one instrument",
		summaryPromptFile, m.budget)
}

func (m *Summariser) ask(ctx context.Context, data summaryData) (llm.Completion, error) {
	prompt, err := m.render(data)
	if err != nil {
		return llm.Completion{}, err
	}
	return m.client.Complete(ctx, prompt)
}

// personalise adds to the summary of built the portfolio's shape, and the model's opinion of it.
func (s *Service) personalise(ctx context.Context, built *Strategy, sc scope, known outcomes) {
	if s.summariser == nil || len(sc.exposure.weights) == 0 || len(built.Suggestions) == 0 {
		return
	}
	if _, spent := known.overBudget(sc.symbols); spent != "" {
		return // the strategy says so already
	}
	data := summaryData{
		Slot: sc.slot, Holdings: len(sc.exposure.weights), Top3: sc.exposure.top3(), Risk: sc.exposure.risk,
		largest: sc.exposure.largest,
	}
	var views []*view
	for _, suggestion := range built.Suggestions {
		v := known[suggestion.Code].view
		views = append(views, v)
		weight := sc.exposure.weights[suggestion.Code]
		data.Views = append(data.Views, weightedView{v.evidence, v.action, v.reason, weight})
	}
	slices.SortStableFunc(data.Views, func(a, b weightedView) int { return cmp.Compare(b.Weight, a.Weight) })

	opening := overview(views) + data.stateFacts()
	release, err := s.summaryCalls.Take(ctx)
	if err != nil {
		return
	}
	defer release()
	for ask := 1; ask <= maxAsks; ask++ {
		completion, err := s.summariser.ask(ctx, data)
		if spent := budget.SpentIn(err); spent != "" {
			if ask == 1 {
				built.noteSpent("本次未生成持仓点评。", spent)
			}
			return
		}
		if err != nil {
			if ctx.Err() == nil {
				s.log.ErrorContext(ctx, "no personal summary", "slot", sc.slot, "error", err)
			}
			return
		}
		var result checked
		if parsed, ok := result.parse(completion.Text, completion.Truncated); ok {
			sifted := sift(compliance.EngineSummary, parsed.Summary, data.evidence())
			built.Summary, built.AIWritten = opening+sifted.Opinion, built.AIWritten || sifted.Opinion != ""
			built.SummaryRecord = &SummaryRecord{
				s.summariser.prompt.version, completion.Model, completion.Text, forTheRecord(sifted.LeftOut),
			}
			for _, wrong := range sifted.Contradictions {
				result.reject("summary", "figures", wrong.String())
			}
		}
		if len(result.advice) == 0 {
			return
		}
		s.log.WarnContext(ctx, "a personal summary failed its checks",
			"slot", sc.slot, "ask", ask, "checks", result.failed)
		data.Problems = oneLine(strings.Join(result.advice, "；"), maxProblemsLength)
	}
}

// stateFacts is the part of a personal summary that code writes.
func (d summaryData) stateFacts() string {
	text := fmt.Sprintf("您持有%d只标的", d.Holdings)
	if d.Holdings > 1 {
		text += fmt.Sprintf("，其中%s占%.1f%%", d.largest.name, d.largest.weight)
	}
	if d.Holdings > 3 {
		text += fmt.Sprintf("，前三大合计占%.1f%%", d.Top3)
	}
	return text + "。"
}

// evidence lets the model judge the whole portfolio's concentration in a clause about any of its instruments.
func (d summaryData) evidence() (e facts.Evidence) {
	for _, v := range d.Views {
		subject := v.subject(v.Action)
		subject.Facts = append(subject.Facts, facts.Fact{Kind: facts.LargestWeight, Value: d.largest.weight})
		e.All = append(e.All, subject)
	}
	return e
}
