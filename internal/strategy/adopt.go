package strategy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/reasoning"
	"wxadvisor/internal/strategy/answer"
	"wxadvisor/model"
)

const (
	maxCallersTips = 10
	// maxWords is more characters than a message that passes the gate can have.
	maxWords     = 40_000
	messageField = "message"
)

// CallerEngine is the engine on record for a caller's own directions.
const CallerEngine = "caller"

// Adopted is a caller's own strategy, with the evidence on the instruments that it advises on.
type Adopted struct {
	Strategy
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Message is a caller's own words: an answer as a model would give it, or plain prose.
type Message struct {
	Type RequestType
	Slot Slot
	Text string
	// Author is the caller, as the audit log names them. It may be empty.
	Author string
	// Mentioned are the instruments that Text names.
	Mentioned []market.Instrument
}

// Checks are what the gate needs to judge an adopted message.
type Checks struct {
	Passages       []compliance.Passage
	Contradictions []compliance.Contradiction
}

// Adopt makes a strategy of a caller's message. It calls no engine. A message that cannot be read is a fault.Invalid.
func (s *Service) Adopt(ctx context.Context, m Message) (Adopted, Checks, error) {
	parsed, err := readMessage(m.Text)
	if err != nil {
		return Adopted{}, Checks{}, err
	}
	adopted := Adopted{Strategy: Strategy{
		Type: m.Type, Slot: m.Slot, DataTime: m.Slot.start(), Summary: parsed.Summary, RiskTips: parsed.RiskTips,
		AIWritten: true, ByCaller: true, Author: m.Author, Simulated: s.simulated,
	}}
	var symbols []market.Symbol
	for i, given := range parsed.Suggestions {
		suggestion, err := s.suggestionOf(given, m.Slot)
		if err == nil && suggestion.Code != "" && slices.Contains(symbols, suggestion.Code) {
			err = fault.Say("two_suggestions", "%s has two suggestions", suggestion.Code)
		}
		if err != nil {
			return Adopted{}, Checks{}, fault.Invalid.New("bad_suggestion", messageField, "suggestions[%d]: %v", i, err)
		}
		if adopted.Suggestions = append(adopted.Suggestions, suggestion); suggestion.Code != "" {
			symbols = append(symbols, suggestion.Code)
		}
	}
	adopted.Headline = oneLine(adopted.Summary, compliance.CallerSummary.MaxLength())
	if adopted.Headline == "" {
		adopted.Headline = fmt.Sprintf("共%d条观点", len(adopted.Suggestions))
	} else if runes := []rune(adopted.Headline); len(runes) > maxHeadlineLength {
		adopted.Headline = string(runes[:maxHeadlineLength-1]) + "…"
	}
	checks, err := s.ground(ctx, &adopted, symbols, m.Mentioned)
	return adopted, checks, err
}

func readMessage(message string) (answer.Answer, error) {
	message = reasoning.Strip(message)
	parsed, err := answer.Parse(message)
	if errors.Is(err, answer.ErrNoAnswer) && !strings.Contains(message, "{") {
		parsed, err = answer.Answer{Summary: message}, nil
	}
	parsed.Summary = answer.WithoutMarkdown(parsed.Summary)
	for i, suggestion := range parsed.Suggestions {
		parsed.Suggestions[i].Reason = answer.WithoutMarkdown(suggestion.Reason)
	}
	for i, tip := range parsed.RiskTips {
		parsed.RiskTips[i] = answer.WithoutMarkdown(tip)
	}
	parsed.Suggestions = slices.DeleteFunc(parsed.Suggestions, answer.Suggestion.IsEmpty)
	parsed.RiskTips = slices.DeleteFunc(parsed.RiskTips, func(tip string) bool { return tip == "" })
	switch {
	case err != nil:
		return parsed, fault.Invalid.New("bad_message", messageField, "%v", err)
	case parsed.Summary == "" && len(parsed.Suggestions) == 0:
		return parsed, fault.Invalid.New("empty_message", messageField, "has neither a summary nor suggestions")
	case len(parsed.Suggestions) > MaxCodes || len(parsed.RiskTips) > maxCallersTips:
		return parsed, fault.Invalid.New("message_too_large", messageField,
			"may have at most %d suggestions and %d risk tips", MaxCodes, maxCallersTips)
	}
	return parsed, nil
}

// WordsOf returns the prose of a caller's message, without JSON's escapes. It is empty if that cannot be read.
func WordsOf(message string) string {
	parsed, err := readMessage(message)
	if err != nil {
		return ""
	}
	reasons := collect.Map(parsed.Suggestions, func(s answer.Suggestion) string { return s.Reason })
	texts := slices.Concat([]string{parsed.Summary}, reasons, parsed.RiskTips)
	return fmt.Sprintf("%.*s", maxWords, strings.Join(texts, "\n"))
}

// Passages returns the words of a caller's own strategy, for the gate to check.
func (s Strategy) Passages() []compliance.Passage {
	passages := []compliance.Passage{{Kind: compliance.CallerSummary, Where: "summary", Text: s.Summary}}
	add := func(list string, i int, text string) {
		where := fmt.Sprintf("%s[%d]", list, i)
		passages = append(passages, compliance.Passage{Kind: compliance.CallerItem, Where: where, Text: text})
	}
	for i, suggestion := range s.Suggestions {
		add("suggestions", i, suggestion.Reason)
	}
	for i, tip := range s.RiskTips {
		add("risk_tips", i, tip)
	}
	return passages
}

func (s *Service) suggestionOf(given answer.Suggestion, slot Slot) (Suggestion, error) {
	if given.Code == "" && given.Action == "" {
		return Suggestion{Reason: given.Reason}, nil
	}
	symbol, err := market.ParseSymbol(given.Code)
	if err != nil {
		return Suggestion{}, err
	}
	if given.Action == "" {
		return Suggestion{}, fault.Say("action_missing", "action must be add, reduce or hold")
	}
	// The same advice given twice is one view, so that it is scored once.
	id := model.HashID(CallerEngine, string(slot), string(symbol), given.Action, given.Reason, fmt.Sprint(s.simulated))
	return Suggestion{Code: symbol, Action: Action(given.Action), Reason: given.Reason, ViewID: id}, nil
}

// AsMessage returns the message that Adopt would make this strategy of.
func (s Strategy) AsMessage() (string, error) {
	given := answer.Answer{Summary: s.Summary, RiskTips: s.RiskTips, Suggestions: []answer.Suggestion{}}
	for _, suggestion := range s.Suggestions {
		given.Suggestions = append(given.Suggestions, answer.Suggestion{
			Code: string(suggestion.Code), Action: string(suggestion.Action), Reason: suggestion.Reason,
		})
	}
	encoded, err := json.Marshal(given)
	return string(encoded), err
}
