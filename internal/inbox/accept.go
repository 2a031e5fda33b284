package inbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	// batchSize is the most callbacks that share a commit.
	batchSize = 256
	// lateAfter is the age of an event at which WeChat has surely stopped waiting for its answer.
	// It waits 15 s over its resends; the rest allows for the two clocks.
	lateAfter = time.Minute
)

// arrival is a callback on its way to being stored.
type arrival struct {
	received
	key  string
	verb verb
	// strategy, if set, asks the batch for the common strategy as the answer. If the
	// follower's is their own, the batch sets isPersonal instead, and stores nothing.
	strategy   strategy.RequestType
	isPersonal bool
	// answer is nil unless it was ready in time.
	answer *compliance.Message
	// gone is closed once nobody waits for the answer.
	gone <-chan struct{}

	// The commit sets admitted if the answer may go, and earlier if another copy of the callback had one.
	admitted *delivery.Admitted
	earlier  *model.Delivery
}

// Accept durably stores an event that needs it. If the answer is ready, it then calls respond, which must hand
// that to WeChat. After an error, WeChat should be made to send the event again.
func (i *Inbox) Accept(ctx context.Context, event wechat.Event, respond func(wechat.Reply) error) error {
	if event.IsReceipt() {
		return i.Outbox.Receipts.Accept(ctx, event)
	}
	if !isHandled(event) || !wechat.ValidOpenID(event.User()) {
		return nil
	}
	a := &arrival{received: received{Event: event, At: i.Wall.Now()}, key: event.Key(), gone: ctx.Done()}
	ctx = urgency.Mark(logging.WithTrace(ctx, a.key))
	if i.PassiveReplies && a.At.Sub(time.Unix(event.CreateTime, 0)) < lateAfter {
		a.verb = i.words.interpret(event).verb
		a.strategy = strategyTypes[a.verb]
	}
	err := i.arrivals.Submit(ctx, a)
	if err == nil && a.isPersonal {
		a.answer = i.composePersonal(ctx, request{Reply: a.reply(), Type: a.strategy})
		a.strategy, a.isPersonal = "", false
		err = i.arrivals.Submit(ctx, a)
	}
	if err == nil && a.earlier != nil && i.PassiveReplies {
		a.admitted, err = i.admitAgain(ctx, a.earlier)
	}
	if err != nil {
		return err
	}
	i.Logger.InfoContext(ctx, "callback stored", "type", event.MsgType, "event", event.Event, "answered", a.admitted != nil)
	if a.admitted == nil {
		return nil
	}
	if err := respond(i.Outbox.Passive.Reply(*a.admitted)); err != nil {
		return err
	}
	i.Outbox.Passive.Confirm(*a.admitted, a.At)
	return nil
}

// commit stores a batch of callbacks in one transaction: each with its answer, or else as a job.
func (i *Inbox) commit(ctx context.Context, batch []*arrival) error {
	if err := i.composeCommon(ctx, batch); err != nil { // their jobs will meet it again, and handle it
		i.Logger.DebugContext(ctx, "no answers at once", "error", err)
	}
	if batch = slices.DeleteFunc(slices.Clone(batch), func(a *arrival) bool { return a.isPersonal }); len(batch) == 0 {
		return nil
	}
	byKey := collect.Groups(batch, func(a *arrival) string { return a.key })
	distinct := slices.DeleteFunc(slices.Clone(batch), func(a *arrival) bool { return byKey[a.key][0] != a })
	var earlier map[string]model.Delivery
	var admitted map[string]delivery.Admitted
	err := i.DB.Write(ctx, func(tx *model.Tx) (err error) {
		ready := slices.DeleteFunc(slices.Clone(distinct), func(a *arrival) bool { return a.answer == nil || a.isGone() })
		// This locks the followers, so a copy of the callback on another replica sees what this one does.
		contacts := collect.Map(ready, func(a *arrival) follower.Contact { return contactOf(a.received) })
		if err := follower.Record(tx, contacts...); err != nil {
			return err
		}
		if earlier, err = i.Outbox.Passive.Earlier(tx, keysOf(distinct)); err != nil {
			return err
		}
		isBegun := func(a *arrival) bool { return earlier[a.key].ID != 0 }
		if admitted, err = i.admit(tx, slices.DeleteFunc(ready, isBegun)); err != nil {
			return err
		}
		var queued []jobs.Job
		for _, a := range distinct {
			if _, answered := admitted[a.key]; !answered && !isBegun(a) {
				queued = append(queued, eventJob.New(a.key, a.received))
			}
		}
		return i.Jobs.Add(tx, queued...)
	})
	for _, a := range batch {
		if answer, answered := admitted[a.key]; answered {
			a.admitted = &answer
		} else if row := earlier[a.key]; row.Detail == model.PassiveReply {
			a.earlier = &row
		}
	}
	return err
}

// admit gives the ledger the answers that nothing unusual stands in the way of. It leaves
// to the event's job a repeated tap, someone who was erased, and a copy of an event that has a job.
func (i *Inbox) admit(tx *model.Tx, ready []*arrival) (map[string]delivery.Admitted, error) {
	queued, queuedErr := eventJob.States(tx, keysOf(ready))
	erased, erasedErr := follower.Erased(tx.DB, openidsOf(ready))
	if err := cmp.Or(queuedErr, erasedErr); err != nil {
		return nil, err
	}
	ready = slices.DeleteFunc(ready, func(a *arrival) bool {
		return queued[a.key] != "" || slices.Contains(erased, a.Event.From)
	})
	repeated, err := findRepeats(tx, collect.Map(ready, func(a *arrival) model.Tap { return a.tap(a.verb) })...)
	if err != nil {
		return nil, err
	}
	var replies []delivery.PassiveReply
	for n, a := range ready {
		if !repeated[n] {
			replies = append(replies, delivery.PassiveReply{Reply: a.reply(), Message: a.answer})
		}
	}
	return i.Outbox.Passive.Admit(tx, replies)
}

func (a *arrival) isGone() bool {
	select {
	case <-a.gone:
		return true
	default:
		return false
	}
}

func openidsOf(arrivals []*arrival) []string {
	return collect.Map(arrivals, func(a *arrival) string { return a.Event.User() })
}

func keysOf(arrivals []*arrival) []string {
	return collect.Map(arrivals, func(a *arrival) string { return a.key })
}
