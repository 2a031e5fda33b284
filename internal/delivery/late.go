package delivery

import (
	"time"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// The ledger has no index on when a row was sent, which every send would have to update. What
// was sent since some time is instead found among the rows added since a little before it.

// lateAfter is how long a reply's row may wait to be sent, as through an outage, without being noted as late.
const lateAfter = 10 * time.Minute

func noteLateReplies(tx *model.Tx, rows []*model.Delivery, now model.Millis) error {
	for _, row := range rows {
		if row.Totalled || now.Time().Sub(row.CreatedAt.Time()) <= lateAfter {
			continue
		}
		if _, err := tx.InsertMissing(&model.LateReply{SentAt: now, CreatedAt: row.CreatedAt}); err != nil {
			return err
		}
	}
	return nil
}

// OldestReply returns a time before which no reply's row was added that has been sent since the given one.
func OldestReply(db *gorm.DB, since model.Millis) (model.Millis, error) {
	onTime := model.MillisOf(since.Time().Add(-lateAfter))
	oldest, err := model.First[int64](
		db.Table("late_replies").Select("COALESCE(MIN(created_at), ?)", onTime).Where("sent_at >= ?", since))
	return min(model.Millis(oldest), onTime), err
}
