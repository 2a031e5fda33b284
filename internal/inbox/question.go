package inbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market/names"
	"wxadvisor/model"
)

// This file answers what needs no write of its own: questions, the account's replies, and help.

// marketTime bounds the wait for prices, after which a reply does without.
const marketTime = 20 * time.Second

// Both run answerQuestion. They are apart so that a question for the feeds never waits behind the model.
var (
	questionJob = jobs.Kind[received]{Name: "question", Queue: jobs.Engine}
	lookUpJob   = jobs.Kind[received]{Name: "look_up", Queue: jobs.Holdings}
)

// errNotReady means that an answer cannot be given without waiting for an engine.
var errNotReady = errors.New("the answer is not ready")

// question is an event to be answered.
type question struct {
	received
	meaning
	// mayWait is false while WeChat is waiting.
	mayWait bool
}

// needsModel reports whether the rules' reading should be checked by the model. A backend gets such messages instead.
func (i *Inbox) needsModel(m meaning) bool {
	isOurs := m.verb != passOn && m.verb != sayImported && m.verb != optOut && m.verb != endPortfolio
	return m.reading.Unclear && i.Classifier != nil && isOurs
}

// answerQuestion may wait for the model and the feeds. If the model fails, or the
// follower's budget is spent, the rules' reading stands.
func (i *Inbox) answerQuestion(ctx context.Context, lease *jobs.Lease, r received) error {
	ctx = budget.For(ctx, r.Event.User())
	m, err := i.understand(ctx, r)
	if err == nil && i.needsModel(m) {
		m, err = i.classify(ctx, lease, r)
	}
	if err != nil {
		return err
	}
	if m.verb == askPortfolio {
		return i.answerPortfolio(ctx, lease, r.reply())
	}
	return i.deliverAnswer(ctx, lease, question{received: r, meaning: m, mayWait: true})
}

func (i *Inbox) classify(ctx context.Context, lease *jobs.Lease, r received) (meaning, error) {
	m, err := i.understandBy(ctx, r, func(text string, mentions []names.Mention, previous intent.Kind) intent.Reading {
		reading, err := i.Classifier.Read(ctx, text, mentions, previous)
		if err != nil {
			i.Logger.WarnContext(ctx, "the model did not classify a message", "error", err)
			return intent.Read(text, mentions, previous)
		}
		return reading
	})
	if err != nil {
		return m, err
	}
	if m.verb == passOn { // the callback has been answered, so the backend can no longer be asked
		m.verb = unrecognised
	}
	return m, lease.Write(ctx, func(tx *model.Tx) error {
		return i.Conversations.Reclassify(tx, r.Event.Key(), m.understanding())
	})
}

// deliverAnswer sends the answer's messages in order, each with a ledger row. The error may be a jobs.Snooze.
func (i *Inbox) deliverAnswer(ctx context.Context, lease *jobs.Lease, q question) error {
	if q.verb == sayDefault {
		var repeated []bool
		err := lease.Write(ctx, func(tx *model.Tx) (err error) {
			if err = follower.Record(tx, contactOf(q.received)); err == nil { // holds the follower's row
				repeated, err = findRepeats(tx, q.tap(q.verb))
			}
			return err
		})
		if err != nil || repeated[0] {
			return err
		}
	}
	messages, err := i.compose(ctx, q)
	if err == nil {
		err = i.Outbox.Ledger.AwaitCall(ctx, noticeOf(q.reply()))
	}
	for n := 0; n < len(messages) && err == nil; n++ {
		reply := q.reply()
		if n > 0 {
			reply = delivery.Reply{Origin: fmt.Sprint(reply.Origin, "/", n+1), OpenID: reply.OpenID}
		}
		err = i.deliverText(ctx, lease, reply, messages[n])
	}
	return err
}

// compose returns the messages that answer a question, or none for a verb that is answered elsewhere.
func (i *Inbox) compose(ctx context.Context, q question) ([]*compliance.Message, error) {
	switch q.verb {
	case sayImported, sayDefault:
		if !q.reading.IsComplaint {
			return q.imported, nil
		}
		acknowledgement, err := i.worded(ctx, "with_staff", q.reading)
		return append(acknowledgement, q.imported...), err
	case askInstruments:
		return i.composeInstruments(ctx, q)
	case askMarket:
		return i.composeMarket(ctx, q)
	case askMorning:
		return i.composeMorning(ctx, q)
	case askFiling:
		return i.composeFindings(ctx, q)
	case askStaff:
		return i.worded(ctx, "with_staff", q.reading)
	case unrecognised:
		if q.withStaff {
			return i.worded(ctx, "help", "with_staff")
		}
		return i.worded(ctx, "help", "short")
	case askHelp:
		return i.worded(ctx, "help", "")
	case bindHelp, askIfStop, unclearVoice: // each names its message
		return i.worded(ctx, string(q.verb), nil)
	}
	return nil, nil
}

// worded returns messages/NAME.txt as a whole answer.
func (i *Inbox) worded(ctx context.Context, name string, data any) ([]*compliance.Message, error) {
	return i.cleared(ctx, compliance.Draft{Template: name, Data: data})
}

func (i *Inbox) cleared(ctx context.Context, draft compliance.Draft) ([]*compliance.Message, error) {
	message, err := i.Gate.Reply(ctx, draft)
	if err != nil {
		return nil, err
	}
	return []*compliance.Message{message}, nil
}

// composeFindings follows a question that the filings cannot answer with what is known of its companies.
func (i *Inbox) composeFindings(ctx context.Context, q question) ([]*compliance.Message, error) {
	if len(q.instruments) == 0 && q.ambiguous != nil {
		return i.composeChoices(ctx, *q.ambiguous)
	}
	findings, err := i.Briefs.Ask(ctx, q.ofFilings, q.instruments)
	if err != nil {
		return nil, err
	}
	if len(findings) == 0 && len(q.instruments) > 0 {
		return i.composeInstruments(ctx, q)
	}
	return i.cleared(ctx, compliance.Draft{
		Template: "findings", Data: findings,
		Shorten: func(leftOut int) (any, bool) {
			return findings[:max(0, len(findings)-leftOut)], leftOut < len(findings)
		},
	})
}
