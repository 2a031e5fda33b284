package inbox

import (
	"context"
	"errors"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/inbox/entry"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/portfolio"
	"wxadvisor/model"
)

// editResult is what became of a typed edit: its changes, or why there were none.
type editResult struct {
	Reply   delivery.Reply `json:"reply"`
	Changes []entry.Change `json:"changes,omitempty"`
	Mistake entry.Mistake  `json:"mistake,omitempty"`
}

// The reply is a job of its own, so that a retried send never repeats the edit.
var (
	editJob    = jobs.Kind[received]{Name: "edit", Queue: jobs.Holdings}
	confirmJob = jobs.Kind[editResult]{Name: "confirm", Queue: jobs.Taps}
)

const errOvertaken = entry.Mistake("您随后发送的消息已修改了同一品种，以后发的为准。如仍需修改，请重新发送。")

func (i *Inbox) edit(ctx context.Context, lease *jobs.Lease, r received) error {
	changes, err := i.applyEdit(ctx, lease, r)
	mistake, mistaken := errors.AsType[entry.Mistake](err)
	if err != nil && !mistaken {
		return err
	}
	return lease.Write(ctx, func(tx *model.Tx) error {
		if err := i.Jobs.Add(tx, confirmJob.New(r.Event.Key(), editResult{r.reply(), changes, mistake})); err != nil {
			return err
		}
		return lease.Finish(tx)
	})
}

func (i *Inbox) applyEdit(ctx context.Context, lease *jobs.Lease, r received) (applied []entry.Change, err error) {
	entries, err := entry.Parse(r.Event.Content)
	if err != nil {
		return nil, err
	}
	seen, err := i.Holdings.Book(ctx, r.Event.User())
	if err != nil {
		return nil, err
	}
	changes, err := entry.Resolve(ctx, i.Market, seen, entries)
	if err != nil {
		return nil, err
	}
	if err := lease.Write(ctx, func(tx *model.Tx) error { return claimSubjects(tx, r, changes) }); err != nil {
		return nil, err
	}
	_, err = i.Holdings.Edit(ctx, r.Event.User(), func(book *portfolio.Book) (err error) {
		if !book.UpdatedAt.Equal(seen.UpdatedAt) {
			return jobs.Snooze{Until: i.Wall.Now()} // a later message may have got in since the claim
		}
		applied, err = entry.Apply(book, changes)
		return err
	})
	return applied, err
}

// claimSubjects records the message as the last to edit its instruments, unless
// a later one has. Jobs run in any order, and more than once.
func claimSubjects(tx *model.Tx, r received, changes []entry.Change) error {
	if err := follower.Record(tx, contactOf(r)); err != nil { // holds the follower's row
		return err
	}
	// WeChat's stamp has only seconds; within one, the order is that of arrival.
	stamp := time.Unix(r.Event.CreateTime, 0)
	sentAt := stamp.Add(min(max(r.At.Sub(stamp)/4, 0), 999*time.Millisecond))
	for _, change := range changes {
		claim := model.Tap{
			OpenID: r.Event.User(), Command: change.Subject(), EventKey: r.Event.Key(),
			TappedAt: model.MillisOf(sentAt),
		}
		last, err := follower.LastTaps(tx, claim)
		if err != nil {
			return err
		}
		if last[0].TappedAt > claim.TappedAt {
			return errOvertaken
		}
		if err := follower.SaveTaps(tx, claim); err != nil {
			return err
		}
	}
	return nil
}

func (i *Inbox) confirm(ctx context.Context, lease *jobs.Lease, result editResult) error {
	draft := compliance.Draft{Template: "edited", Data: result.Changes}
	if result.Mistake != "" {
		draft = compliance.Draft{Template: "edit_refused", Data: string(result.Mistake)}
	}
	return i.sayLinked(ctx, lease, result.Reply, draft)
}
