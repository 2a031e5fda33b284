package watch

import (
	"context"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// editingPause is how long after a strategy about their holdings someone who
// goes on editing waits for the next.
const editingPause = 5 * time.Minute

func (w *Watcher) holdingsChanged(ctx context.Context, lease *jobs.Lease, change portfolio.Change) error {
	openids, err := follower.OpenIDsOf(ctx, w.DB, change.UserIDs)
	if err != nil {
		return err
	}
	const topic = follower.Topic(strategy.PositionChange)
	if openids, err = follower.OptedIn(w.DB.Read(ctx), topic, openids); err != nil {
		return err
	}
	if len(change.UserIDs) == 1 && len(openids) == 1 {
		if due, err := w.isDue(ctx, lease, change.Key, openids[0]); err != nil || !due {
			return err
		}
	}
	return w.start(ctx, "holdings", change.Key, push.Spec{UserIDs: openids, RequestType: topic, IncludePosition: true})
}

// isDue makes one message of a run of edits by hand. It reports false for a
// change that an earlier push has covered, and snoozes one that comes soon after.
func (w *Watcher) isDue(ctx context.Context, lease *jobs.Lease, key, openid string) (due bool, err error) {
	err = lease.Write(ctx, func(tx *model.Tx) error {
		now := w.Wall.Now()
		if err := follower.Record(tx, follower.Contact{OpenID: openid, At: now}); err != nil { // locks their row
			return err
		}
		tap := model.Tap{OpenID: openid, Command: portfolio.Changed.Name, EventKey: key, TappedAt: model.MillisOf(now)}
		lasts, err := follower.LastTaps(tx, tap)
		if err != nil {
			return err
		}
		last := lasts[0]
		if due = last.EventKey == key; due || last.TappedAt > lease.CreatedAt() {
			return nil
		}
		if next := last.TappedAt.Time().Add(editingPause); now.Before(next) {
			return jobs.Snooze{Until: next}
		}
		due = true
		return follower.SaveTaps(tx, tap)
	})
	return due, err
}
