package research

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/reasoning"
	"wxadvisor/internal/research/verify"
)

const (
	maxIssues = 20
	// criticEvidenceRunes is shared among the pages that a draft cites.
	criticEvidenceRunes = 12_000
)

// codeIssues lists, in words for the model, what was left out of its draft and what the gate refuses.
func (r *run) codeIssues() (issues []string) {
	for _, line := range r.report.passages(r.subject.Company) {
		for _, flaw := range line.Flaws() {
			issues = append(issues, fmt.Sprintf("%s：违反合规要求（%s）%s", line.Where, flaw.Check, flaw.Advice.In(fault.Chinese)))
		}
	}
	if len(r.report.citations()) == 0 {
		issues = append(issues, "全文没有可核实的数字或引文")
	}
	for _, omission := range r.report.LeftOut {
		if omission.Reason != verify.Replaced {
			issues = append(issues, fmt.Sprintf("「%s」已删去：%s", omission.Text, omission.Reason.Explain()))
		}
	}
	issues = slices.Compact(issues)
	return issues[:min(len(issues), maxIssues)]
}

// review asks the critic, who has no tools, about the text as followers would read it.
// Only a finished answer with one verdict can approve it.
func (r *run) review(ctx context.Context) error {
	r.report.Rounds++
	var excerpts []string
	cited := r.report.citations()
	for _, at := range cited {
		excerpts = append(excerpts, fmt.Sprintf("%s %.*s", at, criticEvidenceRunes/len(cited), r.source.Page(at)))
	}
	checklist, err := r.prompt("brief_critic.tmpl", r.subject)
	if err != nil {
		return err
	}
	material := encode(struct {
		Draft    string   `json:"draft"`
		Excerpts []string `json:"excerpts"`
	}{r.report.markdown(), excerpts})
	answer, err := r.opts.Model.Complete(ctx, llm.Prompt{System: checklist, User: material})
	if err != nil {
		return err
	}
	r.countTokens(answer, estimateTokens(checklist+material+answer.Text))

	var verdict struct {
		Approved *bool    `json:"approved"`
		Issues   []string `json:"issues"`
	}
	text := reasoning.Strip(answer.Text)
	_, object, _ := strings.Cut(text, "{") // a rejection may be wrapped in prose
	isAlone := json.Valid([]byte(strings.TrimPrefix(strings.Trim(text, "`"), "json")))
	switch err := json.NewDecoder(strings.NewReader("{" + object)).Decode(&verdict); {
	case answer.Truncated:
		return errors.New("the critic's answer was cut off; raise llm.max_tokens")
	case err != nil || verdict.Approved == nil || strings.Count(strings.ToLower(text), `"approved"`) != 1:
		return errors.New("the critic's answer is not the JSON that was asked for")
	case *verdict.Approved && !isAlone:
		return errors.New("the critic's approval comes with other words, which may take it back")
	}
	approved := *verdict.Approved && len(verdict.Issues) == 0
	if r.report.Approved, r.report.Rejected = approved, !approved; approved {
		return nil
	}
	if len(verdict.Issues) == 0 {
		verdict.Issues = []string{"审稿未通过，请对照写作要求逐项检查"}
	}
	r.report.Issues = verdict.Issues[:min(len(verdict.Issues), maxIssues)]
	return nil
}
