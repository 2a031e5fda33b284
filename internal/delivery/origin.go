package delivery

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// This file is the Ledger's work on all the rows of one origin.

// Add adds queued rows or, given a reason, rows that are skipped from the start. Their origin has Totals.
func (l Ledger) Add(tx *model.Tx, origin string, channel model.Channel, openids []string, skip Reason) error {
	row, now := model.Delivery{State: model.Queued}, l.now()
	columns := []model.Column{model.Each("openid", func(i int) string { return openids[i] })}
	if skip != "" {
		change{state: model.Skipped, reason: skip}.applyTo(&row, now)
		columns = append(columns, model.Same("settled_at", row.SettledAt), model.Same("missed_at", row.MissedAt))
		tx.AfterCommit(func() { l.metrics.Deliveries(string(channel), string(row.State), row.Reason, len(openids)) })
	}
	columns = append(columns, model.Same("origin", origin), model.Same("channel", channel),
		model.Same("state", row.State), model.Same("reason", row.Reason), model.Same("created_at", now))
	added, err := tx.InsertColumns("deliveries", len(openids), columns...)
	if err != nil {
		return fmt.Errorf("add ledger rows: %w", err)
	}
	movesOf(tx).add(bucket{origin, row.State, skip}, int(added))
	return nil
}

// OpenRows selects the rows that Add gave an origin and that are still to be sent. It leaves
// out the columns that are not read before they are written.
func OpenRows(db *gorm.DB, origin string) *gorm.DB {
	return db.Model(&model.Delivery{}).
		Select("id, origin, openid, channel, state, message_id, attempts, doubted, due_at, sent_at, TRUE AS totalled").
		Where("origin = ?", origin).Where(openRows)
}

// SkipWaiting closes an origin's OpenRows, except those whose call may be in flight.
func (l Ledger) SkipWaiting(ctx context.Context, origin string, reason Reason) error {
	const batch = 2000
	const waiting = "(state = 'queued' OR state = 'sending' AND (due_at > 0 OR sent_at < ?))"
	abandoned := model.MillisOf(l.wall.Now().Add(-resendWindow - time.Minute))
	for after := ""; ; {
		var rows []*model.Delivery
		err := l.db.Read(ctx).Select("id", "openid").Where("origin = ? AND openid > ?", origin, after).
			Where(waiting, abandoned).Order("openid").Limit(batch).Find(&rows).Error
		if err != nil || len(rows) == 0 {
			return err
		}
		after = rows[len(rows)-1].OpenID
		err = l.db.Write(ctx, func(tx *model.Tx) error {
			var locked []*model.Delivery
			err := tx.ForUpdate().Select("id, origin, channel, state, attempts, TRUE AS totalled").
				Where(idIn(rows)).Where(waiting, abandoned).Find(&locked).Error
			if err != nil {
				return err
			}
			return l.Record(tx, EndAll(locked, model.Skipped, reason)...)
		})
		if err != nil {
			return err
		}
	}
}
