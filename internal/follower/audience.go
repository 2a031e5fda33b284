package follower

import (
	"context"
	"fmt"

	"wxadvisor/model"
)

// Subscribers returns up to limit openids that have opted in to the topic,
// following or not, in the database's order and starting behind after.
func Subscribers(ctx context.Context, db *model.DB, topic Topic, after string, limit int) ([]string, error) {
	var openids []string
	err := db.Read(ctx).Model(&model.Consent{}).Where("topic = ? AND openid > ? AND granted = ?", topic, after, true).
		Order("openid").Limit(limit).Pluck("openid", &openids).Error
	if err != nil {
		return nil, fmt.Errorf("list subscribers: %w", err)
	}
	return openids, nil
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
	var counts ConsentCounts
	err := db.Read(ctx).Raw(`
		SELECT COUNT(CASE WHEN c.granted THEN 1 END) AS opted_in,
		       COUNT(CASE WHEN c.granted AND f.status IN ? THEN 1 END) AS not_following,
		       COUNT(CASE WHEN NOT c.granted THEN 1 END) AS opted_out,
		       (SELECT COUNT(*) FROM followers WHERE status = ?) - COUNT(CASE WHEN f.status = ? THEN 1 END) AS no_choice
		FROM consents c LEFT JOIN followers f ON f.openid = c.openid
		WHERE c.topic = ?`,
		[]model.FollowStatus{model.NotFollowing, model.BadOpenID}, model.Following, model.Following, topic).Scan(&counts).Error
	if err != nil {
		return ConsentCounts{}, fmt.Errorf("count consents: %w", err)
	}
	return counts, nil
}
