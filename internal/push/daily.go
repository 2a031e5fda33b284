package push

import (
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

// admissionTerms adds to the spec's terms that a follower is pushed one morning note a day,
// however many audiences they are in. A test that staff send themselves is outside the rule.
func (p *stored) admissionTerms() delivery.Terms {
	terms := p.spec.terms()
	if terms.Topic == follower.Morning && !p.spec.Test {
		terms.AlreadySent = p.sentAnotherNote
	}
	return terms
}

// sentAnotherNote returns those who may have got the day's note from another push. A note's slot is its day.
func (p *stored) sentAnotherNote(db *gorm.DB, openids []string) ([]string, error) {
	since := model.MillisOf(p.CreatedAt.Time().Add(-24*time.Hour - clockSkew))
	return model.Find[string](db.Table("deliveries").Select("deliveries.openid").
		Joins("JOIN pushes ON pushes.id = deliveries.origin").
		Where("deliveries.openid IN ? AND deliveries.created_at >= ?", openids, since).
		Where("deliveries.channel = ? AND deliveries.origin <> ?", model.ChannelTemplate, p.ID).
		Where("deliveries.state IN ? OR deliveries.doubted = ?", mayHaveArrived, true).
		Where("pushes.slot = ? AND pushes.request LIKE ?", p.Slot, `%"request_type":"`+string(follower.Morning)+`"%`).
		Where("pushes.request NOT LIKE ?", `%"test":true%`))
}
