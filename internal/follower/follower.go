// Package follower knows who follows the account, who they are to the firm, and
// what they have agreed to receive.
package follower

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Contact is what one callback shows about a person.
type Contact struct {
	OpenID string
	// At orders contacts: WeChat delivers callbacks in any order, and the latest wins.
	At time.Time
	// Status is left empty when the callback does not show it.
	Status model.FollowStatus
	// JoinedAt is set for the follow event itself, to when it arrived.
	JoinedAt time.Time
	// ReplyUntil is the end of the reply window it opened, if any.
	ReplyUntil time.Time
	Scene      string
}

// Record notes contacts, creating followers if need be. Their rows stay
// locked until tx ends, so one person's events apply one at a time.
func Record(tx *model.Tx, contacts ...Contact) error {
	byPerson := collect.Groups(contacts, func(contact Contact) string { return contact.OpenID })
	openids := slices.Sorted(maps.Keys(byPerson)) // locked in order, so that two transactions do not deadlock
	known, err := model.FindIn[model.Follower](tx.ForUpdate().Order("openid"), "openid", openids)
	if err != nil {
		return err
	}
	for i := range known {
		apply(&known[i], byPerson[known[i].OpenID])
		delete(byPerson, known[i].OpenID)
	}
	var added []model.Follower
	for _, openid := range openids {
		if own := byPerson[openid]; len(own) > 0 {
			row := model.Follower{OpenID: openid, Status: model.FollowUnknown, CreatedAt: model.MillisOf(own[0].At)}
			apply(&row, own)
			added = append(added, row)
		}
	}
	inserted, err := tx.InsertColumns("followers", len(added), columnsOf(added)...)
	if err != nil {
		return fmt.Errorf("create followers: %w", err)
	}
	if int(inserted) < len(added) {
		return Record(tx, contacts...) // another transaction has just created one; applying twice changes nothing
	}
	columns := columnsOf(known)
	return tx.UpsertColumns("followers", len(known), columns[:1], columns[1:]...)
}

func apply(row *model.Follower, contacts []Contact) {
	for _, contact := range contacts {
		if contact.Status != "" && contact.At.UnixNano() >= row.StatusAt {
			if contact.Status == model.Following && row.Status != model.Following {
				row.FollowedAt = model.MillisOf(contact.At)
			}
			row.FollowedAt = cmp.Or(model.MillisOf(contact.JoinedAt), row.FollowedAt)
			row.Status, row.StatusAt = contact.Status, contact.At.UnixNano()
		}
		row.Scene = cmp.Or(contact.Scene, row.Scene)
		row.ReplyUntil = max(row.ReplyUntil, model.MillisOf(contact.ReplyUntil))
	}
}

// columnsOf returns the openid, and then the other columns that a contact sets.
func columnsOf(rows []model.Follower) []model.Column {
	return []model.Column{
		model.Each("openid", func(i int) string { return rows[i].OpenID }),
		model.Each("status", func(i int) model.FollowStatus { return rows[i].Status }),
		model.Each("status_at", func(i int) int64 { return rows[i].StatusAt }),
		model.Each("followed_at", func(i int) model.Millis { return rows[i].FollowedAt }),
		model.Each("reply_until", func(i int) model.Millis { return rows[i].ReplyUntil }),
		model.Each("scene", func(i int) string { return rows[i].Scene }),
		model.Each("created_at", func(i int) model.Millis { return rows[i].CreatedAt }),
	}
}

// Learn notes a status that WeChat's API reported for known followers, in answer
// to a call begun at asked. A status from a later event is kept, and so is one
// from the same second, because WeChat stamps events only to the second.
func Learn(tx *model.Tx, openids []string, status model.FollowStatus, asked time.Time) error {
	_, err := learn(tx, openids, status, asked)
	return err
}

// learn also reports how many rows took the status.
func learn(tx *model.Tx, openids []string, status model.FollowStatus, asked time.Time) (int, error) {
	if len(openids) == 0 {
		return 0, nil
	}
	at := asked.Truncate(time.Second).UnixNano()
	changes := []model.Change{{Column: "status", To: status}, {Column: "status_at", To: at}}
	if status == model.Following {
		// This comes first because MySQL would otherwise test the new status.
		const ifReturned = "CASE WHEN status = ? THEN ? ELSE followed_at END"
		returned := gorm.Expr(ifReturned, model.NotFollowing, model.MillisOf(asked))
		changes = slices.Insert(changes, 0, model.Change{Column: "followed_at", To: returned})
	}
	outdated := tx.Table("followers").Where(model.In("openid", openids)).Where("status_at <= ?", at)
	result := model.Update(outdated, changes...)
	return int(result.RowsAffected), result.Error
}

// ReplyUntil returns the end of the person's window for customer-service
// messages, or the zero time if they never opened one.
func ReplyUntil(db *gorm.DB, openid string) (time.Time, error) {
	row, err := model.First[model.Follower](db.Select("reply_until").Where("openid = ?", openid))
	return row.ReplyUntil.Time(), err
}

// SetCustomerID gives a follower a customer id, or with nil takes theirs away.
func SetCustomerID(tx *model.Tx, openid string, customerID *string) error {
	return tx.Model(&model.Follower{OpenID: openid}).Update("customer_id", customerID).Error
}
