// Package facts keeps untrue statements about the market from followers.
//
// Code writes every factual sentence (say.go). Of a model's text, only the clauses made
// wholly of the words of opinion survive (opinion.go, sift.go); its statements of fact are
// read only to learn which facts it cites, and whether the evidence contradicts it
// (claim.go). So a statement that is misread costs a clause or a second request, and is never sent.
package facts

import (
	"fmt"
	"slices"
)

// Kind is what a fact measures.
type Kind int

// The kinds of fact. All but Price and VolumeRatio are in percent.
const (
	Price      Kind = iota + 1
	Return          // signed
	AverageGap      // signed distance above a moving average
	Volatility
	Drawdown // not negative
	VolumeRatio
	// LargestWeight is that of a portfolio's largest holding.
	LargestWeight
	// Weight is a holding's target in a rebalance.
	Weight
)

// Windows of a Return that follow the calendar.
const (
	WeekToDate  = -2
	MonthToDate = -3
)

// Fact is one true figure.
type Fact struct {
	Kind Kind
	// Days is the window in trading days; the day's own return has 1.
	Days  int
	Value float64
}

// Key is the name by which a model cites the fact.
func (f Fact) Key() string {
	switch {
	case f.Kind == Return && f.Days == 1:
		return "change_pct"
	case f.Kind == Return:
		return fmt.Sprintf("return_%dd", f.Days)
	case f.Kind == AverageGap:
		return fmt.Sprintf("ma%d_gap", f.Days)
	}
	return map[Kind]string{
		Price: "price", Volatility: "volatility", Drawdown: "drawdown", VolumeRatio: "volume_ratio",
	}[f.Kind]
}

// Subject is an instrument or a portfolio that a text may speak of.
type Subject struct {
	// Names start with the one that followers read.
	Names []string
	// Facts may hold several of one kind and window. A statement is true if it agrees with any.
	Facts []Fact
	// Day is the date that the facts are of, as in 6月30日.
	Day string
	// Direction is the firm's view: add, reduce or hold. It is empty if there is none.
	Direction string
	// Drift is how far, in percent, the price may have moved since the text's author looked.
	Drift float64
	// Quotations are the sentences in which code quotes its headlines.
	Quotations []string
}

// find returns the facts of a kind over days, or over any window if days is 0.
func (s Subject) find(kind Kind, days int) []Fact {
	return slices.DeleteFunc(slices.Clone(s.Facts), func(f Fact) bool {
		return f.Kind != kind || days != anyWindow && f.Days != days
	})
}

// Evidence is what a text is held against.
type Evidence struct {
	// All are the subjects that the text may name.
	All []Subject
	// About is the one of them that it speaks of when it names none. Without it, that is all of them.
	About *Subject
}

func (e Evidence) unnamed() []Subject {
	if e.About != nil {
		return []Subject{*e.About}
	}
	return e.All
}
