package push

import (
	"context"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/model"
)

// Interrupted counts the pushes that CancelAfterRestore ended.
type Interrupted struct {
	Pushes int64
	// Corrections are those of the Pushes that correct a withdrawn view.
	Corrections int64
	// Unlisted are their recipients who had no ledger row yet, and are now unknown.
	Unlisted int64
}

// CancelAfterRestore cancels every unfinished push of a restored database, after
// delivery.StopAfterRestore. No worker may be running.
func CancelAfterRestore(
	ctx context.Context, db *model.DB, tx *model.Tx, now time.Time,
) (ended Interrupted, err error) {
	var ids []string
	final := []model.PushStatus{model.PushDone, model.PushCancelled, model.PushFailed}
	if err := tx.Model(&model.Push{}).Where("status NOT IN ?", final).Pluck("id", &ids).Error; err != nil {
		return ended, err
	}
	for _, id := range ids {
		push, err := load(tx.DB, id)
		if err != nil {
			return ended, err
		}
		if ended.Pushes++; push.spec.Corrects != "" {
			ended.Corrections++
		}
		unlisted, err := listTheRest(ctx, db, tx, push, now)
		if err != nil {
			return ended, err
		}
		ended.Unlisted += unlisted
		err = tx.Model(&push.Push).Select("status", "reason", "note", "held_until", "finished_at").Updates(model.Push{
			Status: model.PushCancelled, Reason: string(delivery.Restored), FinishedAt: model.MillisOf(now),
			Note: "it was unfinished in a backup that was restored, and may have gone out since",
		}).Error
		if err != nil {
			return ended, err
		}
	}
	return ended, nil
}

// listTheRest gives a row to each recipient of advice whom the copy had yet to list. The
// original may have gone on to send to them, and a withdrawal must be able to find them.
func listTheRest(ctx context.Context, db *model.DB, tx *model.Tx, push *stored, now time.Time) (int64, error) {
	if push.Listed || push.spec.Corrects != "" || delivery.Reason(push.Reason) == delivery.MarketClosed {
		return 0, nil
	}
	job, err := listJob.Payload(tx, push.ID)
	if err != nil {
		return 0, err
	}
	next, err := recipientsOf(ctx, db, push.spec, job.UserIDs, push.CreatedAt.Time())
	if err != nil {
		return 0, err
	}
	for after, total := push.ListedThrough, int64(0); ; {
		openids, err := next(after)
		if err != nil || len(openids) == 0 {
			return total, err
		}
		added, err := delivery.AddRestored(tx, now, push.ID, push.spec.MsgType, openids)
		if err != nil {
			return total, err
		}
		after, total = openids[len(openids)-1], total+added
	}
}
