package follower

import (
	"fmt"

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
