package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/llm"
)

// DefaultPromptBudget is in characters. It leaves room for the answer in a context of 4096 tokens.
const DefaultPromptBudget = 3000

type llmEngine struct {
	client *llm.Client
	prompt *promptTemplate
	budget int
}

// NewLLMEngine returns the engine that asks a chat model, with the prompt in
// prompts/strategy.tmpl of templates. No prompt exceeds promptBudget characters;
// zero means DefaultPromptBudget. A budget too small for one instrument is refused.
func NewLLMEngine(client *llm.Client, templates fs.FS, promptBudget int) (Engine, error) {
	prompt, err := loadPrompt(templates, promptFile)
	if err != nil {
		return nil, err
	}
	e := &llmEngine{client: client, prompt: prompt, budget: cmp.Or(promptBudget, DefaultPromptBudget)}

	largest := largestSingleQuestion()
	if _, err := prompt.render(largest, maxExtras); err != nil {
		return nil, err
	}
	bare, err := prompt.render(largest, 0)
	switch {
	case err != nil:
		return nil, err
	case !strings.Contains(strings.ToLower(bare.System+bare.User), "json"):
		return nil, fmt.Errorf("%s must ask for json by that word, or endpoints refuse JSON mode", promptFile)
	case size(bare) > e.budget:
		return nil, fmt.Errorf("the prompt budget is %d characters, and one instrument needs %d", e.budget, size(bare))
	}
	return e, nil
}

// Fits implements Engine. It counts no news, which is trimmed before a batch
// is split, and leaves room for a correction.
func (e *llmEngine) Fits(q Question) bool {
	q.Problems = longestProblems()
	prompt, err := e.prompt.render(q, 0)
	return err == nil && size(prompt) <= e.budget
}

// Answer implements Engine.
func (e *llmEngine) Answer(ctx context.Context, q Question) (Reply, error) {
	completion, err := e.complete(ctx, q, maxExtras)
	if errors.Is(err, llm.ErrPromptTooLong) {
		if completion, err = e.complete(ctx, q, 0); errors.Is(err, llm.ErrPromptTooLong) {
			err = fmt.Errorf("%w; lower the prompt budget", err)
		}
	}
	if err != nil {
		return Reply{}, err
	}
	return Reply{
		Text:          completion.Text,
		Truncated:     completion.Truncated,
		AIWritten:     true,
		Engine:        "llm",
		PromptVersion: e.prompt.version,
		Model:         completion.Model,
	}, nil
}

// complete asks with as many extras for each instrument as the budget allows.
func (e *llmEngine) complete(ctx context.Context, q Question, extras int) (llm.Completion, error) {
	for ; extras >= 0; extras-- {
		prompt, err := e.prompt.render(q, extras)
		if err != nil {
			return llm.Completion{}, err
		}
		if size(prompt) <= e.budget {
			return e.client.Complete(ctx, prompt)
		}
	}
	return llm.Completion{}, fmt.Errorf("the prompt exceeds its budget of %d characters", e.budget)
}

func size(p llm.Prompt) int { return utf8.RuneCountInString(p.System) + utf8.RuneCountInString(p.User) }
