// Package answer reads the summary, suggestions and risk tips out of whatever
// a model or a caller wrote.
package answer

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/reasoning"
)

// MaxBytes is the longest text that Parse reads, reasoning included.
const MaxBytes = 256 << 10

// The errors of Parse. None of them quotes the text.
var (
	ErrTooLong  error = fault.Say("answer_too_long", "the answer is longer than 256 KiB")
	ErrCutOff   error = fault.Say("answer_cut_off", "the answer's JSON is cut off")
	ErrNoAnswer error = fault.Say("answer_missing", "there is no JSON object with a summary or suggestions")
)

// Answer is the content of a reply. Its texts are not checked yet.
type Answer struct {
	Summary     string       `json:"summary"`
	Suggestions []Suggestion `json:"suggestions"`
	RiskTips    []string     `json:"risk_tips,omitempty"`
}

// Suggestion is one piece of advice. One given as a plain string has only a Reason.
type Suggestion struct {
	// Code is spelt as the author spelt it.
	Code string `json:"code"`
	// Action is "add", "reduce", "hold", or empty if it is none of them.
	Action string `json:"action"`
	Reason string `json:"reason"`
	// Facts are the keys of the figures that it cites, and News the numbers of the headlines, from 1.
	Facts []string `json:"facts,omitempty"`
	News  []string `json:"news,omitempty"`
}

// IsEmpty reports whether it has no code, action or reason.
func (s Suggestion) IsEmpty() bool { return s.Code == "" && s.Action == "" && s.Reason == "" }

var embeddedCode = regexp.MustCompile(`(?i)(?:\b(?:sh|sz|bj)[.: ]?)?\d{6,}(?:\.[a-z]{2,4})?`)

// Parse finds the answer in text, past reasoning, prose, fences and wrappers,
// and repairs its punctuation. Of several answers the last counts. It never
// completes one that was cut off, since half a sentence can mean the opposite.
func Parse(text string) (Answer, error) {
	if len(text) > MaxBytes {
		return Answer{}, ErrTooLong
	}
	return find(reasoning.Strip(text), 0)
}

// About returns the suggestions on symbol, however its code is spelt. Bare
// digits that could name two instruments count only if no suggestion is exact.
func (a Answer) About(symbol market.Symbol) []Suggestion {
	var exact, byDigits []Suggestion
	for _, s := range a.Suggestions {
		code := width.Fold.String(s.Code)
		parsed, err := market.ParseSymbol(code)
		if within := embeddedCode.FindAllString(code, 2); err != nil && len(within) == 1 {
			code = within[0]
			parsed, err = market.ParseSymbol(code)
		}
		switch {
		case err == nil && parsed == symbol:
			exact = append(exact, s)
		case strings.TrimSpace(code) == symbol.Code():
			byDigits = append(byDigits, s)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return byDigits
}
