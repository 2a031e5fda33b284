package inbox

import (
	"context"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/wechat"
)

// This file works out what an event asks for. Opting out and our own commands come
// first, then the replies that the account had before, and then questions.

// meaning is what an event asks for.
type meaning struct {
	command
	// imported are the account's own replies, for sayImported and sayDefault.
	imported []*compliance.Message
	reading  intent.Reading
	// instruments are those that a question is about. The follower must choose among those of ambiguous.
	instruments []market.Instrument
	ambiguous   *names.Mention
	// ofFilings is the question for the filings, with what a follow-up left out.
	ofFilings string
	// withStaff is set for an unrecognised message in a conversation that a person has yet to finish.
	withStaff bool
}

func (m meaning) needsStaff() bool {
	return m.reading.Kind == intent.Human || m.reading.IsComplaint || m.withStaff
}

func (m meaning) understanding() conversation.Understanding {
	kind := string(m.reading.Kind)
	if m.verb == unrecognised || m.verb == sayDefault || m.verb == unclearVoice {
		kind = conversation.IntentUnanswered
	}
	return conversation.Understanding{
		Intent: kind, NeedsStaff: m.needsStaff(), IsComplaint: m.reading.IsComplaint,
		Symbols: collect.Map(m.instruments, func(in market.Instrument) market.Symbol { return in.Symbol }),
	}
}

// understand asks no model and no feed.
func (i *Inbox) understand(ctx context.Context, r received) (meaning, error) {
	return i.understandBy(ctx, r, intent.Read)
}

type reader func(text string, mentions []names.Mention, previous intent.Kind) intent.Reading

func (i *Inbox) understandBy(ctx context.Context, r received, read reader) (m meaning, err error) {
	text := wordsOf(r.Event)
	if m.command, err = i.readPortfolios(ctx, text, i.words.interpret(r.Event)); err != nil {
		return m, err
	}
	if text != "" && slices.Contains([]verb{unrecognised, optOut, askIfStop, endPortfolio}, m.verb) {
		if err := i.readQuestion(ctx, r, read, &m); err != nil {
			return m, err
		}
	}
	if m.verb == unrecognised && m.reading.Kind == intent.OptOut {
		m.command = command{verb: optOut, topics: m.reading.Topics}
	}
	switch {
	case m.verb == welcome:
		m.imported, err = i.Account.Welcome(ctx)
	case m.verb != unrecognised:
		return m, nil
	case r.Event.Event == wechat.EventClick:
		m.imported, err = i.Account.ForButton(ctx, r.Event.EventKey)
	case text != "":
		m.imported, err = i.Account.ForKeyword(ctx, text, r.Event.Key())
	}
	// A mere guess does not take a message from the firm's backend.
	isGuess := m.reading.Unclear && len(m.reading.Mentions) == 0
	switch verb, isQuestion := verbsOfQuestions[m.reading.Kind]; {
	case err != nil:
	case len(m.imported) > 0:
		if m.verb = sayImported; !m.reading.IsComplaint && m.reading.Unclear {
			m.reading = intent.Reading{}
		}
	case m.asksAboutPortfolio():
		m = meaning{command: command{verb: showPortfolio, portfolios: []subscription.Label{m.mayMean}}}
	case isQuestion && (!isGuess || !i.HasBackend):
		m.verb = verb
	case m.verb == unrecognised:
		err = i.fallBack(ctx, r, &m)
	}
	return m, err
}

var verbsOfQuestions = map[intent.Kind]verb{
	intent.Instrument: askInstruments, intent.Why: askInstruments, intent.Promise: askInstruments,
	intent.Market: askMarket, intent.Filing: askFiling, intent.Portfolio: askPortfolio,
	intent.Human: askStaff, intent.MaybeOptOut: askIfStop,
}

// wordsOf returns what the follower typed or said, if anything.
func wordsOf(event wechat.Event) string {
	if event.MsgType == wechat.TypeText {
		return event.Content
	}
	return event.Recognition
}

// fallBack decides what becomes of an event that nothing has recognised.
func (i *Inbox) fallBack(ctx context.Context, r received, m *meaning) (err error) {
	if !isMessage(r.Event) {
		if m.verb = askHelp; i.HasBackend {
			m.verb = passOn
		}
		return nil
	}
	if m.withStaff, err = i.Conversations.IsWithStaff(ctx, r.Event.User()); err != nil {
		return err
	}
	if i.HasBackend && !m.withStaff {
		m.verb = passOn
		return nil
	}
	if m.imported, err = i.Account.Default(ctx); len(m.imported) > 0 {
		m.verb = sayDefault
	}
	return err
}

func isMessage(event wechat.Event) bool { return event.MsgType != wechat.TypeEvent }
