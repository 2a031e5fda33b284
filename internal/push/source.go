package push

import (
	"context"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/model"
)

// Source writes what the pushes of a topic say. This package never looks inside.
type Source interface {
	// Prepare checks what a spec asks to have said. An empty slot means the current one.
	Prepare(ctx context.Context, spec Spec, slot string) (Content, error)
	// Advice returns what each of openids is to be told, in order. A single empty
	// openid asks for a sample, which is about nobody's holdings.
	Advice(ctx context.Context, push model.Push, spec Spec, openids []string) ([]Item, error)
}

// OwnSource is a Source that takes a caller's own content. Only such a one may set Content.Own.
type OwnSource interface {
	Source
	// SavePage stores a caller's own content as advisers are to review it, and returns the page's id.
	SavePage(tx *model.Tx, own string) (string, error)
	// Release is told that a caller's own content is to go out, with its approver if it needed one. It may refuse.
	Release(tx *model.Tx, own string, spec Spec, approver string) error
	// Message returns the Spec.Message and Spec.Author that would give a caller's own content again.
	Message(own string) (message, author string, err error)
}

// ViewSource is a Source whose advice shows views, which may be withdrawn.
type ViewSource interface {
	// MayShow returns those of openids whose advice in a push could show the view. It writes nothing.
	MayShow(
		ctx context.Context, push model.Push, spec Spec, view model.StrategyView, openids []string,
	) ([]string, error)
}

// Content is what a push will say.
type Content struct {
	// Slot is the edition of the views that every recipient gets.
	Slot string
	// StaleIn is how long it stays fit to send. Policy.Lifetime is the least that it gets.
	StaleIn time.Duration
	// Own is the caller's own content, encoded. It is empty when the Source writes it.
	Own            string
	Contradictions []compliance.Contradiction
}

// Item is one recipient's advice.
type Item struct {
	Advice compliance.Advice
	// NotReady keeps Advice from being sent. With AwaitingReview or AwaitingPrices the recipient
	// waits, with NoStrategy they are failed, and with any other reason they are skipped.
	NotReady delivery.Reason
}

// ownSource returns the Source of a push that has a caller's own content.
func (s store) ownSource(spec Spec) OwnSource { return s.Sources[spec.RequestType].(OwnSource) }

// compose returns each row's message: the one it was sent before if it is in doubt,
// and otherwise what the gate makes of its advice. It fails the rows that have no
// advice and leaves out those that must wait for it. If only those are left, waitOf
// reads the reason from the error.
func (w *Worker) compose(
	ctx context.Context, lease *jobs.Lease, push *stored, rows []*model.Delivery,
) ([]delivery.Outgoing, error) {
	resends, fresh, err := w.resends(ctx, rows)
	if err != nil || len(fresh) == 0 {
		return resends, err
	}
	items, err := w.advise(ctx, push, delivery.OpenIDs(fresh))
	if err != nil {
		return nil, err
	}
	var ready, unserved []*model.Delivery
	var keptBack []delivery.Outcome
	var advice []compliance.Advice
	var wait error
	for i, item := range items {
		switch item.NotReady {
		case "":
			ready, advice = append(ready, fresh[i]), append(advice, item.Advice)
		case AwaitingReview:
			wait = compliance.ErrAwaitsReview
		case AwaitingPrices:
			wait = errAwaitsPrices
		case NoStrategy:
			unserved = append(unserved, fresh[i])
		default:
			keptBack = append(keptBack, delivery.End(fresh[i], model.Skipped, item.NotReady))
		}
	}
	messages, err := w.Gate.Advice(ctx, w.routeOf(push.spec), delivery.OpenIDs(ready), advice)
	if fault.Refused.Is(err) { // it was accepted under an earlier release's checks
		unserved, err = append(unserved, ready...), nil
	}
	if err == nil {
		err = w.record(ctx, lease, append(keptBack, delivery.EndAll(unserved, model.Failed, NoStrategy)...))
	}
	if err != nil {
		return nil, err
	}
	outgoing := resends
	for i, message := range messages {
		outgoing = append(outgoing, delivery.Outgoing{Row: ready[i], Message: message})
	}
	if len(outgoing) == 0 {
		return nil, wait
	}
	return outgoing, nil
}

// maxAwaited is how many pushes to one person count as awaited at once. More are a caller's loop over its clients.
const maxAwaited = 2

// advise asks the Source. A caller's push to one person goes ahead of bulk work, since the caller waits for it.
func (w *Worker) advise(ctx context.Context, push *stored, openids []string) ([]Item, error) {
	if spec := push.spec; spec.Named == 1 && !spec.Unprompted && !spec.Scheduled {
		defer w.awaited.Add(-1)
		if w.awaited.Add(1) <= maxAwaited {
			ctx = urgency.Mark(ctx)
		}
	}
	return w.Sources[push.spec.RequestType].Advice(ctx, push.Push, push.spec, openids)
}

// resends sorts the rows in doubt, with the messages that they were sent, from the rest.
func (w *Worker) resends(
	ctx context.Context, rows []*model.Delivery,
) (resends []delivery.Outgoing, fresh []*model.Delivery, err error) {
	sent := map[string]*compliance.Message{}
	for _, row := range rows {
		if row.State == model.Queued {
			fresh = append(fresh, row)
			continue
		}
		if sent[row.MessageID] == nil && row.Channel == model.ChannelTemplate { // no other is sent again
			if sent[row.MessageID], err = compliance.Load(w.DB.Read(ctx), row.Channel, row.MessageID); err != nil {
				return nil, nil, err
			}
		}
		resends = append(resends, delivery.Outgoing{Row: row, Message: sent[row.MessageID]})
	}
	return resends, fresh, nil
}

func (s store) routeOf(spec Spec) compliance.Route {
	route := compliance.Route{Channel: spec.MsgType}
	if robot := s.Outbox.Sender.Robots().Find(spec.Robot); robot != nil {
		route.MaxBytes = robot.MaxBytes()
	}
	return route
}

func (w *Worker) record(ctx context.Context, lease *jobs.Lease, outcomes []delivery.Outcome) error {
	if len(outcomes) == 0 {
		return nil
	}
	return lease.Write(ctx, func(tx *model.Tx) error { return w.Outbox.Ledger.Record(tx, outcomes...) })
}
