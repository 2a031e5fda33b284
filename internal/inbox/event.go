package inbox

import (
	"context"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// handleEvent applies an event and replies to it. It never waits for an engine or a feed.
func (i *Inbox) handleEvent(ctx context.Context, lease *jobs.Lease, r received) error {
	m, err := i.understand(ctx, r)
	if err != nil {
		return err
	}
	c := m.command
	var repeated []bool
	var stale bool
	var outcome client.Outcome
	err = lease.Write(ctx, func(tx *model.Tx) (err error) {
		if err := follower.Record(tx, contactOf(r)); err != nil {
			return err
		}
		if outcome, stale, err = i.applyToClient(tx, r, c); err != nil || stale {
			return err
		}
		switch c.verb {
		case askClosing, askIntraday, askPortfolio:
			if m.reading.Kind == "" { // a question in their own words is no double tap
				repeated, err = findRepeats(tx, r.tap(c.verb))
			}
		case optIn, optOut, closedAccount:
			err = i.choose(tx, r, c)
		case joinPortfolio, endPortfolio:
			err = i.choosePortfolios(tx, r, c)
		}
		return err
	})
	if err != nil {
		return err
	}
	reply := r.reply()
	if stale {
		return i.Outbox.Ledger.Abandon(ctx, lease, reply)
	}
	if slices.Contains(repeated, true) {
		// A rerun may look like a repeat of a later tap. It still finishes a reply that it has begun.
		if row, err := i.Outbox.Ledger.Find(ctx, reply); err != nil || row.ID == 0 {
			return err
		}
	}

	return i.answerEvent(ctx, lease, question{received: r, meaning: m}, outcome)
}

// answerEvent replies to an event that has been applied, or leaves that to a job that may wait.
func (i *Inbox) answerEvent(ctx context.Context, lease *jobs.Lease, q question, outcome client.Outcome) error {
	r, c, reply := q.received, q.command, q.reply()
	if i.needsModel(q.meaning) {
		return i.handOver(ctx, lease, questionJob.New(reply.Origin, r), reply)
	}
	switch c.verb {
	case askInstruments, askFiling:
		return i.handOver(ctx, lease, questionJob.New(reply.Origin, r), reply)
	case askMarket, askMorning:
		return i.handOver(ctx, lease, lookUpJob.New(reply.Origin, r), reply)
	case askClosing, askIntraday:
		return i.answerIfReady(ctx, lease, request{Reply: reply, Type: strategyTypes[c.verb]})
	case askPortfolio:
		return i.handOver(ctx, lease, portfolioJob.New(reply.Origin, reply), reply)
	case askWatchlist:
		return i.handOver(ctx, lease, watchlistJob.New(reply.Origin, reply), reply)
	case askBrief:
		return i.answerBrief(ctx, lease, reply, c.company)
	case listPortfolios:
		return i.answerOffers(ctx, lease, reply)
	case showPortfolio, joinPortfolio:
		return i.answerOffer(ctx, lease, reply, c.portfolios[0].Name)
	case askHowToEnd:
		return i.answerHowToEnd(ctx, lease, reply, c.portfolios)
	case endPortfolio:
		return i.answerEnded(ctx, lease, reply, c)
	case editBook:
		return i.handOver(ctx, lease, editJob.New(reply.Origin, r), reply)
	case optIn:
		return i.say(ctx, lease, reply, "subscribed", titles(c.topics))
	case optOut:
		return i.say(ctx, lease, reply, "unsubscribed", titles(c.topics))
	case bindCode, askErasure, confirmErase:
		return i.say(ctx, lease, reply, string(outcome), nil)
	case welcome:
		topics, err := follower.Subscriptions(i.DB.Read(ctx), reply.OpenID)
		if err != nil {
			return err
		}
		return i.say(ctx, lease, reply, "welcome", titles(topics))
	}
	return i.deliverAnswer(ctx, lease, q)
}

func contactOf(r received) follower.Contact {
	event := r.Event
	contact := follower.Contact{OpenID: event.User(), At: r.orderedTime(), Status: model.Following}
	if window := event.ReplyWindow(); window > 0 {
		contact.ReplyUntil = time.Unix(event.CreateTime, 0).Add(window)
	}
	switch event.Event {
	case wechat.EventSubscribe:
		contact.JoinedAt, contact.Scene = r.At, strings.TrimPrefix(event.EventKey, "qrscene_")
	case wechat.EventScan:
		contact.Scene = event.EventKey
	case wechat.EventUnsubscribe, wechat.EventAuthCancelled:
		contact.Status = model.NotFollowing
	}
	if _, isSecret := bindingCode(event); isSecret {
		contact.Scene = ""
	}
	contact.Scene = wechat.CutBytes(contact.Scene, 128)
	return contact
}

// choose records an opt-in or opt-out. Closing the WeChat account opts out of everything, and deletes their data.
func (i *Inbox) choose(tx *model.Tx, r received, c command) error {
	choice := follower.Choice{
		OpenID: r.Event.User(), Topics: c.topics, Granted: c.verb == optIn, Source: "message", At: r.orderedTime(),
	}
	switch r.Event.Event {
	case wechat.EventClick:
		choice.Source = "menu"
	case wechat.EventAuthCancelled:
		choice.Source = "account_closed"
		if err := i.Clients.DeleteWorkingData(tx, choice.OpenID); err != nil {
			return err
		}
	}
	return follower.Choose(tx, choice)
}

func titles(topics []follower.Topic) string {
	names := collect.Map(topics, follower.Topic.Title)
	return strings.Join(names, "、")
}
