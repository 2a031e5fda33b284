package follower

import (
	"fmt"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// Erased returns those of userIDs, openids or customer ids, whose data must not be used.
func Erased(db *gorm.DB, userIDs []string) (erased []string, err error) {
	if err := db.Model(&model.Erasure{}).Where("user_id IN ?", userIDs).Pluck("user_id", &erased).Error; err != nil {
		return nil, fmt.Errorf("read erasures: %w", err)
	}
	return erased, nil
}

// erasedAmong returns the erased ids of those in batch who have choices listed.
func erasedAmong(db *gorm.DB, batch []*person) (map[string]bool, error) {
	var ids []string
	for _, who := range batch {
		if len(who.choices) > 0 {
			ids = append(ids, who.openid, who.customerID)
		}
	}
	erased := map[string]bool{}
	for chunk := range slices.Chunk(ids, statementOpenIDs) {
		found, err := Erased(db, chunk)
		if err != nil {
			return nil, err
		}
		for _, id := range found {
			erased[id] = true
		}
	}
	return erased, nil
}

// keepOut ignores the choices listed for an erased person, whatever their date.
func (p *plan) keepOut(who *person) {
	if slices.ContainsFunc(who.choices, func(choice listedChoice) bool { return choice.granted }) {
		p.keptOut = append(p.keptOut, who.line)
	}
}
