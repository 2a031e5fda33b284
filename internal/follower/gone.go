package follower

import (
	"gorm.io/gorm"

	"wxadvisor/model"
)

// CountGone counts those of openids who are known not to follow.
func CountGone(db *gorm.DB, openids []string) (int, error) {
	var gone int64
	err := db.Model(&model.Follower{}).
		Where("openid IN ? AND status IN ?", openids, []model.FollowStatus{model.NotFollowing, model.BadOpenID}).Count(&gone).Error
	return int(gone), err
}
