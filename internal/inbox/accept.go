package inbox

import (
	"context"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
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
	meaning
	key string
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

// ForBackend says what the firm's own backend is to have of a callback.
type ForBackend int

// The backend's parts. One side answers each callback, never both.
const (
	NotForBackend ForBackend = iota
	BackendGetsCopy
	BackendAnswers
)

// Accept durably stores an event that needs it. If the answer is ready, it then calls respond, which must hand
// that to WeChat. After an error, WeChat should be made to send the event again.
func (i *Inbox) Accept(ctx context.Context, event wechat.Event, respond func(wechat.Reply) error) (ForBackend, error) {
	if event.IsReceipt() {
		return NotForBackend, i.Outbox.Receipts.Accept(ctx, event)
	}
	if !isHandled(event) || !wechat.ValidOpenID(event.User()) {
		return i.forBackend(event, passOn), nil
	}
	a := &arrival{received: received{Event: event, At: i.Wall.Now()}, key: event.Key(), gone: ctx.Done()}
	ctx = urgency.Mark(logging.WithTrace(ctx, a.key))
	if err := i.store(ctx, a); err != nil {
		return NotForBackend, err
	}
	i.Logger.InfoContext(ctx, "callback stored", "type", event.MsgType, "event", event.Event, "answered", a.admitted != nil)
	switch {
	case a.admitted != nil:
		if err := respond(i.Outbox.Passive.Reply(*a.admitted)); err != nil {
			return NotForBackend, err
		}
		i.Outbox.Passive.Confirm(*a.admitted, a.At)
	case i.goesToDesk(a): // its job sends the acknowledgement
		return NotForBackend, respond(wechat.Reply{Transfer: true})
	}
	return i.forBackend(event, a.verb), nil
}

// forBackend copies the events that tell who follows and what they opened, which need no answer from the backend.
func (i *Inbox) forBackend(event wechat.Event, v verb) ForBackend {
	switch {
	case !i.HasBackend:
		return NotForBackend
	case v == passOn:
		return BackendAnswers
	case event.Event == wechat.EventSubscribe && v != bindCode, v == noReply, v == closedAccount:
		return BackendGetsCopy
	}
	return NotForBackend
}

func (i *Inbox) goesToDesk(a *arrival) bool { return i.HasDesk && isMessage(a.Event) && a.needsStaff() }

// store commits the arrival, with its answer if that is ready.
func (i *Inbox) store(ctx context.Context, a *arrival) (err error) {
	if a.meaning, err = i.understand(ctx, a.received); err != nil {
		return err
	}
	isAwaited := a.At.Sub(time.Unix(a.Event.CreateTime, 0)) < lateAfter
	// A follow's response may wait for the backend's copy, and a hand-over's is the transfer.
	if i.PassiveReplies && isAwaited && a.Event.Event != wechat.EventSubscribe && !i.goesToDesk(a) {
		if a.strategy = strategyTypes[a.verb]; a.strategy == "" {
			a.answer = i.composeAtOnce(ctx, question{received: a.received, meaning: a.meaning})
		}
	}
	err = i.arrivals.Submit(ctx, a)
	if err == nil && a.isPersonal {
		a.answer = i.composePersonal(ctx, request{Reply: a.reply(), Type: a.strategy})
		a.strategy, a.isPersonal = "", false
		err = i.arrivals.Submit(ctx, a)
	}
	if err == nil && a.earlier != nil && i.PassiveReplies {
		a.admitted, err = i.admitAgain(ctx, a.received, a.earlier)
	}
	return err
}
