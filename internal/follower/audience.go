package follower

import (
	"context"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// GoneStatuses returns those of people who cannot be sent anything.
func GoneStatuses() []model.FollowStatus {
	return []model.FollowStatus{model.NotFollowing, model.BadOpenID}
}

// Statuses returns the last known follow status of those of openids who have a record.
func Statuses(db *gorm.DB, openids []string) (map[string]model.FollowStatus, error) {
	rows, err := model.FindIn[model.Follower](db.Select("openid", "status"), "openid", openids)
	known := make(statuses, len(rows))
	for _, row := range rows {
		known[row.OpenID] = row.Status
	}
	return known, err
}

// OptedIn returns those of openids who have agreed to the topic.
func OptedIn(db *gorm.DB, topic Topic, openids []string) ([]string, error) {
	return model.FindIn[string](whoChose(db, topic, true), "openid", openids)
}

// OptedOut returns those of openids who have refused the topic.
func OptedOut(db *gorm.DB, topic Topic, openids []string) ([]string, error) {
	return model.FindIn[string](whoChose(db, topic, false), "openid", openids)
}

func whoChose(db *gorm.DB, topic Topic, granted bool) *gorm.DB {
	return db.Table("consents").Select("openid").Where("topic = ? AND granted = ?", topic, granted)
}

// Subscribers returns up to limit openids that have opted in to the topic,
// following or not, in the database's order and starting behind after.
func Subscribers(ctx context.Context, db *model.DB, topic Topic, after string, limit int) ([]string, error) {
	next := whoChose(db.Read(ctx), topic, true).Where("openid > ?", after)
	return model.Find[string](next.Order("openid").Limit(limit))
}

// ConsentCounts say where people stand on one topic.
type ConsentCounts struct {
	OptedIn int
	// NotFollowing are those of OptedIn last known not to follow, or to have a bad openid.
	NotFollowing int
	OptedOut     int
	// NoChoice follow the account and have chosen neither way.
	NoChoice int
}

// CountConsents counts the choices made on a topic.
func CountConsents(ctx context.Context, db *model.DB, topic Topic) (ConsentCounts, error) {
	return model.First[ConsentCounts](db.Read(ctx).Raw(`
		SELECT COUNT(CASE WHEN c.granted THEN 1 END) AS opted_in,
		       COUNT(CASE WHEN c.granted AND f.status IN ? THEN 1 END) AS not_following,
		       COUNT(CASE WHEN NOT c.granted THEN 1 END) AS opted_out,
		       (SELECT COUNT(*) FROM followers WHERE status = ?) - COUNT(CASE WHEN f.status = ? THEN 1 END) AS no_choice
		FROM consents c LEFT JOIN followers f ON f.openid = c.openid
		WHERE c.topic = ?`, GoneStatuses(), model.Following, model.Following, topic))
}

// CountConsentsAmong is CountConsents for a selection of followers (f).
func CountConsentsAmong(followers *gorm.DB, topic Topic) (ConsentCounts, error) {
	return model.First[ConsentCounts](followers.
		Joins("LEFT JOIN consents c ON c.topic = ? AND c.openid = f.openid", topic).
		Select(`COUNT(CASE WHEN c.granted THEN 1 END) AS opted_in,
			COUNT(CASE WHEN c.granted AND f.status IN ? THEN 1 END) AS not_following,
			COUNT(CASE WHEN NOT c.granted THEN 1 END) AS opted_out,
			COUNT(CASE WHEN c.granted IS NULL AND f.status = ? THEN 1 END) AS no_choice`, GoneStatuses(), model.Following))
}
