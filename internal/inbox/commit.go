package inbox

import (
	"cmp"
	"context"
	"slices"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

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
		if err := i.keepMessages(tx, distinct); err != nil {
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

// keepMessages gives the conversations what followers wrote, less any binding code, which is a credential.
func (i *Inbox) keepMessages(tx *model.Tx, arrivals []*arrival) error {
	var messages []conversation.Incoming
	for _, a := range arrivals {
		if !isMessage(a.Event) {
			continue
		}
		message := conversation.Incoming{Key: a.key, Event: a.Event, At: a.At, Understanding: a.understanding()}
		if a.verb == bindCode {
			message.Event.Content = "绑定 ****"
		}
		messages = append(messages, message)
	}
	return i.Conversations.Keep(tx, messages...)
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
	limited := slices.DeleteFunc(slices.Clone(ready), func(a *arrival) bool { return repeatWithin[a.verb] == 0 })
	repeated, err := findRepeats(tx, collect.Map(limited, func(a *arrival) model.Tap { return a.tap(a.verb) })...)
	if err != nil {
		return nil, err
	}
	var replies []delivery.PassiveReply
	for _, a := range ready {
		if at := slices.Index(limited, a); at < 0 || !repeated[at] {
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
