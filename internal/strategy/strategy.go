// Package strategy turns market data into checked advice.
//
// The unit of advice is the view: one direction and reason for one instrument
// in one slot, written once by an [Engine] and shared by every follower. A
// [Strategy] is composed in code from views and a follower's holdings, so an
// engine's cost grows with instruments and no model learns who is asking.
package strategy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
)

// RequestType is the occasion of a strategy.
type RequestType string

// The request types.
const (
	Closing        RequestType = "closing"
	Intraday       RequestType = "intraday"
	PositionChange RequestType = "position_change"
)

// ParseRequestType reads a request type, ignoring case and surrounding space.
func ParseRequestType(s string) (RequestType, error) {
	switch t := RequestType(strings.ToLower(strings.TrimSpace(s))); t {
	case Closing, Intraday, PositionChange:
		return t, nil
	default:
		return "", fmt.Errorf("request type %.40q is not closing, intraday or position_change", s)
	}
}

// Title is the type's name as followers read it.
func (t RequestType) Title() string { return follower.Topic(t).Title() }

// Action is the direction of a view.
type Action string

// The directions.
const (
	Add    Action = "add"
	Reduce Action = "reduce"
	Hold   Action = "hold"
)

// Label is the direction as followers read it.
func (a Action) Label() string {
	switch a {
	case Add:
		return "加仓"
	case Reduce:
		return "减仓"
	case Hold:
		return "持有"
	default:
		return ""
	}
}

// Request asks for one follower's strategy.
type Request struct {
	Type RequestType
	// Slot pins the request to one edition of the views. Empty means the current one.
	Slot Slot
	// Codes are the instruments to cover. Empty means the watchlist.
	Codes []market.Symbol
	// UserID is used only to look up holdings and the follower's own watchlist,
	// and only with IncludePosition.
	UserID          string
	IncludePosition bool
	// OnePerson tells BuildEach that its one user is the whole request, not the last
	// of a crowd, and so is served as by Build.
	OnePerson bool
	// CanWait, in review mode, asks for the slot's own views once they are
	// approved, rather than the latest approved ones.
	CanWait bool
}

// Suggestion is a view as one follower sees it.
type Suggestion struct {
	Code   market.Symbol `json:"code"`
	Name   string        `json:"name"`
	Action Action        `json:"action"`
	Reason string        `json:"reason"`
	Price  float64       `json:"price"`
	// ChangePct is the day's change in percent: 1.10 means 1.10%.
	ChangePct float64 `json:"change_pct"`
	Held      bool    `json:"held"`
	ViewID    string  `json:"view_id"`
	// Author is the caller or adviser who wrote the view, as the audit log names them.
	Author string `json:"author,omitempty"`
	// Signature is how followers were told of Author when it was written. Older views have none.
	Signature string `json:"signature,omitempty"`
	// Approver is the adviser who approved it, as they signed then. LoadSent sets it.
	Approver Author `json:"-"`
	// Signal marks the output of the rules engine: a trend signal, and not an adviser's or a model's judgement.
	Signal bool `json:"signal,omitempty"`
	// DataTime is set when the view is of an earlier slot than the strategy.
	DataTime time.Time `json:"data_time,omitzero"`
	// Withdrawal is the correction of a view that has since been taken back. LoadSent sets it.
	Withdrawal string `json:"-"`
}

// Omission is an instrument that was asked for and has no suggestion.
type Omission struct {
	Code market.Symbol `json:"code"`
	// Reason is in Chinese, for the follower.
	Reason string `json:"reason"`
}

// Successor is what suitability needs to know of a view that replaced another.
type Successor struct {
	Code   market.Symbol `json:"code"`
	Action Action        `json:"action"`
}

// Strategy is what a follower reads. Without suggestions it is a plain notice,
// held in Summary.
type Strategy struct {
	Type RequestType `json:"type"`
	Slot Slot        `json:"slot"`
	// DataTime is the time of the oldest price used, in Shanghai time.
	DataTime time.Time `json:"data_time"`
	Summary  string    `json:"summary"`
	// MarketReview opens a closing strategy, if its day has one. It is shared, and must not be changed.
	MarketReview *market.Review `json:"-"`
	// Headline has at most 20 characters, the size of a template field.
	Headline    string       `json:"headline"`
	Suggestions []Suggestion `json:"suggestions"`
	RiskTips    []string     `json:"risk_tips"`
	Omitted     []Omission   `json:"omitted"`
	// InProse are the directions that a caller's words give, other than those of its own suggestions.
	InProse []Suggestion `json:"in_prose,omitempty"`
	// AIWritten reports that a model wrote some of the text.
	AIWritten bool `json:"ai_written"`
	// ByCaller reports that the words came with the request, not from an engine.
	ByCaller bool `json:"by_caller,omitempty"`
	// Author is that caller, and Approver, which LoadSent sets, the adviser who approved their words.
	Author    string `json:"author,omitempty"`
	Signature string `json:"signature,omitempty"`
	Approver  Author `json:"-"`
	// Simulated reports that some of the prices were made up.
	Simulated bool `json:"simulated"`
	// Personal reports that it reflects one follower's holdings or watchlist, and
	// must be shown to no other.
	Personal bool `json:"personal,omitempty"`
	// Commentary reports that it is about the market and gives no advice.
	Commentary bool `json:"commentary,omitempty"`
	// Correction reports that it takes back a view sent before.
	Correction bool `json:"correction,omitempty"`
	// Corrected is the instrument of that view.
	Corrected market.Symbol `json:"corrected,omitempty"`
	// Explains is the id of that view, if Summary is only the explanation as it was submitted for review.
	Explains string `json:"explains,omitempty"`
	// Successor is set in a correction that points to the view which replaced it.
	Successor *Successor `json:"successor,omitempty"`
	// Rehearsal reports that it is a drill for a test user.
	Rehearsal bool `json:"rehearsal,omitempty"`
	// Pending reports that one of its views is still under review.
	Pending bool `json:"-"`
	// BudgetTip is the one of RiskTips, if any, that says what a spent budget of model calls left out.
	BudgetTip string `json:"-"`
	// PricesLate reports that it has no view because the closing prices have yet to come.
	PricesLate bool `json:"-"`
	// Rejected and Withdrawn report why it has no view, if that was the advisers' decision.
	Rejected, Withdrawn bool `json:"-"`
	// SummaryRecord is set when a model wrote Summary for this follower. Save
	// keeps it, and no other encoding does, since its raw text is unchecked.
	SummaryRecord *SummaryRecord `json:"-"`
}

// Title heads the strategy as followers read it.
func (s Strategy) Title() string {
	if s.Rehearsal {
		return "系统演练"
	}
	if s.Correction {
		return "观点更正"
	}
	return s.Type.Title()
}

// IsNotice reports whether it only says that there is nothing to give.
func (s Strategy) IsNotice() bool { return len(s.Suggestions) == 0 && !s.ByCaller && !s.Commentary }

// Views returns the directions that it gives, in suggestions or in prose.
func (s Strategy) Views() []Suggestion { return slices.Concat(s.Suggestions, s.InProse) }

// HasWithdrawal reports whether any of its views has been taken back.
func (s Strategy) HasWithdrawal() bool {
	return slices.ContainsFunc(s.Views(), func(view Suggestion) bool { return view.Withdrawal != "" })
}

// IsSigned reports whether it names an author or an approver of its own.
func (s Strategy) IsSigned() bool {
	return s.Author+s.Approver.Name != "" ||
		slices.ContainsFunc(s.Suggestions, func(view Suggestion) bool { return view.Author+view.Approver.Name != "" })
}
