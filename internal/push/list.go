package push

import (
	"context"
	"sort"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

// chunkSize is how many recipients one job sends to, and one transaction lists.
const chunkSize = 500

// listing is the job of giving each recipient a ledger row.
type listing struct {
	PushID  string   `json:"push_id"`
	UserIDs []string `json:"user_ids,omitempty"`
}

// nextChunk gives the chunk of a push's openids that follows a given one.
type nextChunk func(after string) ([]string, error)

func (w *Worker) recipients(ctx context.Context, push *stored, userIDs []string) (nextChunk, error) {
	spec := push.spec
	if spec.isBroadcast() || spec.Named > chunkSize {
		if err := w.DB.Analyse(ctx, "followers", "consents"); err != nil {
			w.Logger.WarnContext(ctx, "cannot refresh the database's statistics; the push may be slow", "error", err)
		}
	}
	if spec.Corrects != "" && spec.Retries == "" && spec.MsgType == model.ChannelTemplate && len(userIDs) == 0 {
		reached, err := w.Reached(ctx, spec.Corrects)
		return chunksOf(reached.OpenIDs), err
	}
	return recipientsOf(ctx, w.DB, spec, userIDs, push.CreatedAt.Time())
}

// recipientsOf lists the recipients of a push that started at a time.
func recipientsOf(ctx context.Context, db *model.DB, spec Spec, userIDs []string, started time.Time) (nextChunk, error) {
	switch {
	case spec.MsgType == model.ChannelRobot:
		return chunksOf([]string{spec.Robot}), nil
	case spec.isBroadcast() && spec.IsRestricted():
		return func(after string) ([]string, error) {
			return spec.Filter.Subscribers(db.Read(ctx), started, spec.RequestType, after, chunkSize)
		}, nil
	case spec.isBroadcast():
		return func(after string) ([]string, error) {
			return follower.Subscribers(ctx, db, spec.RequestType, after, chunkSize)
		}, nil
	case spec.Retries != "":
		return func(after string) ([]string, error) {
			rest := missed(db.Read(ctx).Table("deliveries"), spec).Where("openid > ?", after)
			return model.Find[string](rest.Select("openid").Order("openid").Limit(chunkSize))
		}, nil
	}
	openids, err := follower.OpenIDsOf(ctx, db, userIDs)
	return chunksOf(openids), err
}

func chunksOf(sorted []string) nextChunk {
	return func(after string) ([]string, error) {
		rest := sorted[sort.Search(len(sorted), func(i int) bool { return sorted[i] > after }):]
		return rest[:min(len(rest), chunkSize)], nil
	}
}

// addChunk adds the recipients' ledger rows and, unless they are skipped from the start, the job that sends to them.
func (w *Worker) addChunk(tx *model.Tx, push *stored, openids []string) error {
	push.Listed = len(openids) < chunkSize
	if len(openids) == 0 {
		return w.finishIfComplete(tx, push)
	}
	c := chunk{PushID: push.ID, After: push.ListedThrough, Through: openids[len(openids)-1]}
	skip := push.skipReason(w.now())
	push.ListedThrough = c.Through
	if err := w.Outbox.Ledger.Add(tx, push.ID, push.spec.MsgType, openids, skip); err != nil {
		return err
	}
	if skip != "" {
		return w.finishIfComplete(tx, push)
	}
	push.Chunks++
	return w.Jobs.Add(tx, chunkJob.New(push.ID+":"+model.HashID(c.After), c).In(push.placeOf(c, len(openids))))
}
