package delivery

import (
	"time"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// Restored is the reason of whatever was unfinished in a backup.
// The original may have gone on to send them.
const Restored Reason = "restored"

// idsPerMilli is more ledger rows than any installation writes in a millisecond,
// and keeps ids within the 53 bits that JSON's readers hold exactly.
const idsPerMilli = 100

// StopAfterRestore stops sending, and makes unknown every open row and the owed
// replies, so that resuming repeats nothing. It counts those rows. No worker may be running.
func StopAfterRestore(tx *model.Tx, now time.Time, owed []Reply) (int64, error) {
	at := model.MillisOf(now)
	stopped := Switch{Stopped: true, By: "restore", Reason: "restored from a backup", At: at.InShanghai()}
	if err := stopSwitch.Save(tx, stopped); err != nil {
		return 0, err
	}
	if err := skipLostIDs(tx, at); err != nil {
		return 0, err
	}
	if err := openReplies(tx, owed, at); err != nil {
		return 0, err
	}
	open, err := model.Find[model.DeliveryTotal](tx.Where(openRows).Where("recipients > 0"))
	if err != nil {
		return 0, err
	}
	for _, total := range open {
		movesOf(tx).move(bucket{origin: total.Origin, state: total.State}, model.Unknown, Restored, total.Recipients)
	}
	rows := model.Update(tx.Table("deliveries").Where(openRows),
		model.Change{Column: "state", To: model.Unknown}, model.Change{Column: "reason", To: Restored},
		model.Change{Column: "due_at", To: 0}, model.Change{Column: "settled_at", To: at})
	return rows.RowsAffected, rows.Error
}

// AddRestored adds rows like those that StopAfterRestore closed, which must have run.
func AddRestored(tx *model.Tx, now time.Time, origin string, channel model.Channel, openids []string) (int64, error) {
	at := model.MillisOf(now)
	added, err := tx.InsertColumns("deliveries", len(openids),
		model.Each("openid", func(i int) string { return openids[i] }),
		model.Same("origin", origin), model.Same("channel", channel), model.Same("state", model.Unknown),
		model.Same("reason", string(Restored)), model.Same("settled_at", at), model.Same("created_at", at))
	movesOf(tx).add(bucket{origin, model.Unknown, Restored}, int(added))
	return added, err
}

// RestoreTimes returns when each restore was made, which is the SettledAt of the rows that it closed.
func RestoreTimes(db *gorm.DB) ([]model.Millis, error) {
	// These are the rows that skipLostIDs left.
	marks := db.Table("deliveries").Where("openid = '' AND reason = ?", Restored)
	return model.Find[model.Millis](marks.Select("settled_at"))
}

// openReplies gives each reply the row that it would write next, so that its job finds that closed.
func openReplies(tx *model.Tx, replies []Reply, at model.Millis) error {
	for _, reply := range replies {
		row := model.Delivery{
			Origin: reply.Origin, OpenID: reply.OpenID, Channel: model.ChannelText, State: model.Queued, CreatedAt: at,
		}
		var text model.Delivery
		if err := tx.Where(&row, "origin", "openid", "channel").Find(&text).Error; err != nil {
			return err
		}
		if Reason(text.Reason) == WindowClosed {
			row.Channel = model.ChannelTemplate
		}
		if _, err := tx.InsertMissing(&row); err != nil {
			return err
		}
	}
	return nil
}

// skipLostIDs moves the ledger's ids past any that the original gave out after the
// backup. A private link names its row by id, so a reused one would show a follower
// somebody else's strategy. SQLite counts on from its highest row, hence a row.
func skipLostIDs(tx *model.Tx, at model.Millis) error {
	var highest int64
	if err := tx.Raw("SELECT COALESCE(MAX(id), 0) FROM deliveries").Scan(&highest).Error; err != nil {
		return err
	}
	mark := model.Delivery{
		ID: max(highest+1, int64(at)*idsPerMilli), Origin: model.NewID(), Channel: model.ChannelRobot,
		State: model.Skipped, Reason: string(Restored), SettledAt: at, CreatedAt: at,
	}
	if err := tx.Create(&mark).Error; err != nil || tx.Name() != string(model.Postgres) {
		return err
	}
	return tx.Exec("SELECT setval(pg_get_serial_sequence('deliveries', 'id'), ?)", mark.ID).Error
}
