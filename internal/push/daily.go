package push

import (
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/delivery"
	"wxadvisor/model"
)

// admissionTerms adds to the spec's terms the rule of Spec.IsOnceADay.
func (p *stored) admissionTerms() delivery.Terms {
	terms := p.spec.terms()
	if p.spec.IsOnceADay() {
		terms.AlreadySent = p.sentAnotherNote
	}
	return terms
}

// sentAnotherNote returns those who may have got the day's note from another push. A note's slot is its day.
// It starts from the recipients' rows, which are indexed and few, where a day may have any number of pushes.
func (p *stored) sentAnotherNote(db *gorm.DB, openids []string) (served []string, _ error) {
	since := model.MillisOf(p.CreatedAt.Time().Add(-24*time.Hour - clockSkew))
	rows, err := model.Find[model.Delivery](db.Table("deliveries").Select("deliveries.openid, deliveries.origin").
		Joins("JOIN pushes ON pushes.id = deliveries.origin").
		Where("deliveries.openid IN ? AND deliveries.created_at >= ?", openids, since).
		Where("deliveries.origin <> ? AND pushes.slot = ?", p.ID, p.Slot).
		Where("deliveries.state IN ? OR deliveries.doubted = ?", mayHaveArrived, true))
	if err != nil {
		return nil, err
	}
	reachedBy := map[string][]string{}
	for _, row := range rows {
		reachedBy[row.Origin] = append(reachedBy[row.Origin], row.OpenID)
	}
	others, err := model.FindIn[model.Push](db.Model(&model.Push{}), "id", slices.Sorted(maps.Keys(reachedBy)))
	if err != nil {
		return nil, err
	}
	for _, row := range others {
		other, err := decode(row)
		if err != nil {
			return nil, err
		}
		if other.spec.IsOnceADay() {
			served = append(served, reachedBy[other.ID]...)
		}
	}
	return served, nil
}
