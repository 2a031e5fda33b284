// Package advice presents strategies to the gate and to pushes: how one is worded,
// and what becomes of it for a reader who may not be told it all.
package advice

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/templates"
)

// Desk turns strategies into advice that the gate can judge. It is safe for concurrent use.
type Desk struct {
	DB         *model.DB
	Strategies *strategy.Service
	Gate       *compliance.Gate
	Market     *market.Service
	Names      *names.Directory
	// Watchlist is the firm's. Commentary covers it when a strategy has no figures that anyone may see.
	Watchlist []market.Symbol
	Wall      clock.Clock

	// common holds the last *Advice of CommonIfReady for each strategy.RequestType.
	common sync.Map
}

// Advice is a strategy as a compliance.Advice.
type Advice struct {
	Strategy *strategy.Strategy
	// pushID names the review of a caller's own strategy.
	pushID string
	shared *commentator
	memo   *compliance.Memo
}

// Of returns the advice of one strategy that an engine wrote.
func (d *Desk) Of(s strategy.Strategy) *Advice {
	return &Advice{Strategy: &s, shared: d.newCommentator()}
}

// CommonIfReady returns the advice of strategy.Service.CommonIfReady, or nil. The gate words one strategy once.
func (d *Desk) CommonIfReady(ctx context.Context, t strategy.RequestType) (*Advice, error) {
	built, err := d.Strategies.CommonIfReady(ctx, t)
	if err != nil || built == nil {
		return nil, err
	}
	common := &Advice{Strategy: built, shared: d.newCommentator(), memo: &compliance.Memo{}}
	if last, ok := d.common.Load(t); ok && last.(*Advice).Strategy == built {
		common.memo = last.(*Advice).memo
	}
	d.common.Store(t, common)
	return common, nil
}

// StillFits reports whether a follower may be sent a stored strategy again as it is.
func (d *Desk) StillFits(ctx context.Context, openid, strategyID string) (bool, error) {
	sent, err := strategy.Load(ctx, d.DB, strategyID)
	if err != nil || sent.Commentary {
		return true, err
	}
	advice := []compliance.Advice{d.Of(sent)}
	fitted, err := d.Gate.Fit(ctx, compliance.Route{Channel: model.ChannelText}, []string{openid}, advice)
	return slices.Equal(fitted, advice), err
}

// Buys lists the instruments that it says to add. A caller's free words could say so of any that they cover.
func (a *Advice) Buys() (symbols []market.Symbol) {
	if next := a.Strategy.Successor; next != nil && next.Action == strategy.Add {
		symbols = append(symbols, next.Code)
	}
	for _, suggestion := range a.Strategy.Suggestions {
		if suggestion.Action == strategy.Add || a.Strategy.ByCaller && suggestion.Code != "" {
			symbols = append(symbols, suggestion.Code)
		}
	}
	return symbols
}

// For gives an eligible client the advice within their grade, and anyone else market commentary.
func (a *Advice) For(ctx context.Context, reader suitability.Reader) (compliance.Advice, error) {
	s := a.Strategy
	switch {
	case s.Correction:
		return a.correctionFor(reader), nil
	case s.IsNotice(), s.Rehearsal: // a rehearsal was fitted before it was marked
		return a, nil
	case !reader.IsEligible():
		return a.shared.on(ctx, s, reader.Standing)
	}
	if s = withinGrade(s, reader.WhyNotBuy); s == a.Strategy {
		return a, nil
	}
	return &Advice{Strategy: s, pushID: a.pushID, shared: a.shared}, nil
}

// excerpt is a strategy with its last More suggestions left to the page.
type excerpt struct {
	strategy.Strategy
	More int
	// IsShort cuts the market review to a line.
	IsShort bool
}

// Draft describes the strategy's message.
func (a *Advice) Draft() compliance.Draft {
	s := *a.Strategy
	draft := compliance.Draft{
		Template: "strategy", Data: excerpt{Strategy: s}, RiskNotice: s, Card: a.card(),
		Page: s, AIWritten: s.AIWritten, Fixed: s.ByCaller, Memo: a.memo,
		Shorten: func(step int) (any, bool) {
			leftOut := step - 1 // the market review gives way before any view
			shown := excerpt{Strategy: s, More: leftOut, IsShort: true}
			shown.Suggestions = s.Suggestions[:max(0, len(s.Suggestions)-leftOut)]
			return shown, leftOut == 0 || len(shown.Suggestions) > 0
		},
	}
	switch {
	case s.Correction: // checked when the view was withdrawn
	case s.ByCaller:
		draft.Passages, draft.Approvals = s.Passages(), []string{a.pushID}
	default:
		for _, suggestion := range s.Suggestions {
			draft.Approvals = append(draft.Approvals, suggestion.ViewID)
		}
	}
	return draft
}

func (a *Advice) card() compliance.Card {
	s := a.Strategy
	card := compliance.Card{Title: s.Title(), Summary: s.Headline}
	if s.AIWritten {
		card.Title += "（AI生成）"
	}
	if s.Simulated {
		card.Title += "（模拟行情）"
	}
	at := s.DataTime
	if at.IsZero() {
		at = a.shared.desk.Market.Now().Truncate(time.Minute)
	}
	var codes []string
	if s.Corrected != "" {
		codes = append(codes, s.Corrected.Code())
	}
	for _, suggestion := range s.Suggestions {
		if suggestion.Code != "" {
			codes = append(codes, suggestion.Code.Code())
		}
	}
	card.Time, card.Codes = templates.Minute(at), cmp.Or(strings.Join(codes, ","), "-")
	return card
}

// TryTemplates words a sample on every channel, so that wording which cannot be sent is refused at start-up.
func TryTemplates(wording *compliance.Wording) error {
	sample := &Advice{Strategy: &strategy.Strategy{
		Type: strategy.Closing, Summary: "示例", Headline: "示例", RiskTips: []string{"示例"},
		Suggestions: []strategy.Suggestion{{Code: "sh510300", Name: "沪深300ETF", Action: strategy.Hold, Price: 1}},
		DataTime:    market.Date("2026-06-30").CloseTime(),
	}}
	for _, channel := range []model.Channel{model.ChannelText, model.ChannelTemplate} {
		_, err := wording.Word(compliance.Route{Channel: channel}, sample.Draft())
		if err != nil && !errors.Is(err, compliance.ErrNoTemplate) {
			return err
		}
	}
	return nil
}
