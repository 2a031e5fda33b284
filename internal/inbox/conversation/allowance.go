package conversation

import (
	"cmp"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const (
	// Allowance is how many customer-service messages WeChat takes after each message that a follower writes.
	Allowance = 5
	// allowanceSpent is WeChat's error code for one more, as the ledger keeps it.
	allowanceSpent = "45047"
)

var errAllowanceSpent = fault.Conflict.New("reply_allowance_spent", "",
	"WeChat allows %d replies after a follower's last message, and all have gone or are on their way; "+
		"reach them another way, or send this once they write again", Allowance)

// allowanceUsed counts the messages that have used the Allowance since the follower last wrote, or are about to.
// Answers to taps are left out, as a tap has an allowance of its own. One that came late has used this one
// unnoticed, so WeChat's word that it is spent counts as all of it.
func allowanceUsed(db *gorm.DB, c model.Conversation) (int, error) {
	const usesIt = "(d.state IN ? OR d.state IN ? AND (d.created_at >= ? OR d.sent_at >= ?))"
	args := []any{
		[]model.DeliveryState{model.Queued, model.Sending}, []model.DeliveryState{model.Delivered, model.Unknown}, c.LastAt, c.LastAt,
	}
	texts := func() *gorm.DB {
		return db.Table("deliveries d").Where("d.openid = ? AND d.channel = ?", c.OpenID, model.ChannelText)
	}
	// One statement counts a reply once, even as its job gives it a ledger row.
	byStaff, staffErr := model.Count(db.Table("staff_replies r").
		Joins("LEFT JOIN deliveries d ON d.origin = r.id AND d.openid = r.openid").
		Where("r.openid = ?", c.OpenID).Where("(d.id IS NULL AND r.refusal = '' OR "+usesIt+")", args...))
	automatic, automaticErr := model.Count(texts().Where("d.detail <> ?", model.PassiveReply).Where(usesIt, args...).
		Where("(EXISTS (SELECT 1 FROM follower_messages m WHERE m.event_key = SUBSTR(d.origin, 1, 32))" +
			" OR EXISTS (SELECT 1 FROM pushes p WHERE p.id = d.origin))"))
	refused, refusedErr := model.Count(texts().Where("d.detail = ? AND d.created_at >= ?", allowanceSpent, c.LastAt))
	return byStaff + automatic + min(refused, 1)*Allowance, cmp.Or(staffErr, automaticErr, refusedErr)
}
