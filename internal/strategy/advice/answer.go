package advice

import (
	"context"
	"strings"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
)

// Answer is the reply to a question about instruments, as a compliance.Advice. Only its views are advice.
type Answer struct {
	// Declines opens it with a refusal to name a target or promise a gain.
	Declines    bool
	Instruments []Instrument
	// Note ends it.
	Note string
	// BriefID and BriefLink are those of the one brief that it links to, if any.
	BriefID   string
	BriefLink compliance.Link
	// Views is nil if none may be given.
	Views *Advice
}

// Instrument is one part of an Answer.
type Instrument struct {
	strategy.Snapshot
	HasBrief bool
}

// Buys lists the instruments that its views say to add.
func (a *Answer) Buys() []market.Symbol {
	if a.Views == nil {
		return nil
	}
	return a.Views.Buys()
}

// For keeps the figures, and fits the views to the reader.
func (a *Answer) For(_ context.Context, reader suitability.Reader) (compliance.Advice, error) {
	fitted := *a
	switch {
	case !reader.IsEligible():
		fitted.Views, fitted.BriefID, fitted.BriefLink = nil, "", compliance.Link{}
		fitted.Note = strings.TrimSpace(a.Note + "\n" + howToBecomeEligible(reader.Standing))
	case a.Views != nil && !a.Views.Strategy.IsNotice():
		fitted.Views = &Advice{Strategy: withinGrade(a.Views.Strategy, reader.WhyNotBuy), shared: a.Views.shared}
	}
	return &fitted, nil
}

// shownAnswer is the data of messages/instruments.txt.
type shownAnswer struct {
	Declines, Simulated bool
	Instruments         []shownInstrument
	RiskTips            []string
	Note                string
}

type shownInstrument struct {
	Instrument
	// View is nil if there is none, and NoView may then say why.
	View   *strategy.Suggestion
	NoView string
}

// Draft describes the message. If it has a view, it links to the views' page and is held back with them.
func (a *Answer) Draft() compliance.Draft {
	draft := compliance.Draft{RiskNotice: strategy.Strategy{}}
	if a.Views != nil && len(a.Views.Strategy.Suggestions) > 0 {
		draft = a.Views.Draft()
	}
	draft.Template, draft.Data, draft.Memo = "instruments", a.shown(0), nil
	draft.Shorten = func(step int) (any, bool) { return a.shown(step), step <= withoutReasons }
	draft.BriefID, draft.Link = a.BriefID, a.BriefLink
	return draft
}

// The steps by which an answer is shortened. Prices and directions always stay.
const (
	withOneHeadline = iota + 1
	withoutHeadlines
	withoutTips
	withoutReasons
)

func (a *Answer) shown(step int) shownAnswer {
	shown := shownAnswer{Declines: a.Declines, Note: a.Note}
	var views strategy.Strategy
	if a.Views != nil {
		views = *a.Views.Strategy
	}
	if step < withoutTips {
		shown.RiskTips = views.RiskTips
	}
	for _, in := range a.Instruments {
		part := shownInstrument{Instrument: in}
		if step >= withOneHeadline {
			part.News = in.News[:min(len(in.News), max(0, withoutHeadlines-step))]
		}
		for _, view := range views.Suggestions {
			if view.Code == in.Code {
				if part.View = &view; step >= withoutReasons {
					view.Reason = ""
				}
			}
		}
		for _, omitted := range views.Omitted {
			if omitted.Code == in.Code {
				part.NoView = omitted.Reason
			}
		}
		shown.Instruments, shown.Simulated = append(shown.Instruments, part), shown.Simulated || in.Simulated
	}
	return shown
}
