// Package intent works out what a follower asked. Read does so with no language model and no I/O: by rules, and where
// they find no request, by a small regression. A Classifier asks a model about the messages that Read is unsure of.
// Neither writes an answer, or logs.
package intent

import (
	"slices"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/market/names"
)

// Kind is what a message asks for.
type Kind string

// The kinds of message.
const (
	Instrument  Kind = "instrument"    // a stock's or a fund's price, or our view of it
	Market      Kind = "market"        // the market as a whole, its indices or its sectors
	Portfolio   Kind = "portfolio"     // the follower's own holdings
	Filing      Kind = "filing"        // what a company's report says
	Promise     Kind = "promise"       // a price target, a guaranteed gain or a sure winner
	Why         Kind = "why"           // the reason for the last answer
	OptOut      Kind = "opt_out"       // an end to the pushes
	MaybeOptOut Kind = "maybe_opt_out" // perhaps that, so the follower must be asked
	Human       Kind = "human"         // a person, or a complaint
	Other       Kind = "other"
)

// Reading is what a message was understood to ask.
type Reading struct {
	Kind Kind
	// Mentions are those that an Instrument, a Filing, a Promise or a Human means as instruments. There are none when
	// the message leaves them to the context, or names one that is not listed.
	Mentions []names.Mention
	// Topics are those that an OptOut stops.
	Topics []follower.Topic
	// IsComplaint may be set with Human and with OptOut.
	IsComplaint bool
	// Unclear means that the rules are unsure, or that the Kind is a guess, so a model may be asked.
	Unclear bool
	// IsUnlisted means that an Instrument with no Mentions has a subject of its own that we cannot identify, as in
	// 特斯拉股价, so the context's instruments must not stand in for it.
	IsUnlisted bool

	// guessedName is a model's words, which only Resolve reads.
	guessedName string
}

// Read tells what text asks. mentions are those that names.Index.Scan found in it, and previous is the Kind of the
// follower's last few minutes, or empty.
func Read(text string, mentions []names.Mention, previous Kind) Reading {
	return readWith(trained(), text, mentions, previous)
}

func readWith(r regression, text string, mentions []names.Mention, previous Kind) Reading {
	m := newMessage(text, mentions)
	if reading, ok := m.stop(); ok {
		return reading
	}
	meant := m.meant()
	if len(meant) == 0 && len(m.mentions) > 0 {
		// The doubtful names were ordinary words, which may be cues.
		m = newMessage(text, slices.DeleteFunc(slices.Clone(mentions), isDoubtfulSecurity))
	}
	isComplaint := m.complains()
	switch {
	case isComplaint || m.wantsPerson():
		return Reading{Kind: Human, Mentions: meant, IsComplaint: isComplaint}
	case bareWhy.in(m.core):
		return Reading{Kind: Why}
	case len(meant) > 0 && m.has(ownProfit):
		return Reading{Kind: Portfolio}
	case len(meant) > 0 && !m.onlyIllustratesMarket():
		return m.readNamed(meant, previous)
	}
	reading := m.readUnnamed(previous)
	if reading.Kind == Other {
		return m.guess(r, reading)
	}
	return reading
}

// readNamed reads a message about the instruments that it names.
func (m message) readNamed(meant []names.Mention, previous Kind) Reading {
	reading := Reading{Kind: Instrument, Mentions: meant}
	switch {
	case m.has(priceTarget), m.has(guarantee):
		reading.Kind = Promise
	case m.asksOfFiling(), previous == Filing && sameAgain.in(m.core):
		reading.Kind = Filing
	default:
		reading.Unclear = !m.hasCode() && !m.isAboutSecurity() && !m.standsAlone()
	}
	return reading
}

// readUnnamed reads a message that names no instrument of ours. The more specific cues come first.
func (m message) readUnnamed(previous Kind) Reading {
	switch {
	case m.isOutsideOurSubjects():
		return Reading{Kind: Other}
	case m.has(guarantee), m.has(sureWinner):
		return Reading{Kind: Promise}
	case m.has(ownHoldings) && !m.has(supposing), m.isInPredicament(inLoss):
		return Reading{Kind: Portfolio}
	case m.isAboutMarket():
		return Reading{Kind: Market, Unclear: m.has(generalQuestion) || m.isLong() && !m.has(marketMoves)}
	case m.has(priceTarget):
		return Reading{Kind: Promise, IsUnlisted: m.hasUnlistedSubject()}
	case m.hasUnlistedSubject():
		return Reading{Kind: Instrument, IsUnlisted: true, Unclear: true}
	}
	if kind, ok := m.followUp(previous); ok {
		return Reading{Kind: kind}
	}
	switch {
	case m.mayBeGrievance():
		return Reading{Kind: Human, Unclear: true}
	case m.isAboutOwnResult():
		return Reading{Kind: Portfolio, Unclear: !m.has(speaksOfSelf)}
	case m.has(generalQuestion):
		return Reading{Kind: Other}
	case m.hintsAtMarket():
		return Reading{Kind: Market, Unclear: true}
	}
	return Reading{Kind: Other, Unclear: m.core != "" && !smallTalk.in(m.core) && !m.has(everyday)}
}
