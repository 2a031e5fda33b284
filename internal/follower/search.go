package follower

import (
	"context"
	"fmt"
	"unicode/utf8"

	"wxadvisor/model"
)

// Listed is a follower in a list.
type Listed struct {
	model.Follower
	OptedIn []Topic
}

// Search returns up to limit people whose openid or customer id starts with
// prefix, which is case-sensitive and may be empty. They are in the order of
// their openids, starting behind after.
func Search(ctx context.Context, db *model.DB, prefix, after string, limit int) ([]Listed, error) {
	query := db.Read(ctx).Where("openid > ?", after).Order("openid").Limit(limit)
	if n := utf8.RuneCountInString(prefix); n > 0 {
		// The databases agree on neither LIKE's case nor the order of customer ids.
		query = query.Where("SUBSTR(openid, 1, ?) = ? OR SUBSTR(customer_id, 1, ?) = ?", n, prefix, n, prefix)
	}
	var rows []model.Follower
	if err := query.Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("search followers: %w", err)
	}
	openids := make([]string, len(rows))
	for i, row := range rows {
		openids[i] = row.OpenID
	}
	optedIn := map[string][]Topic{}
	for _, topic := range AllTopics() {
		agreed, err := OptedIn(db.Read(ctx), topic, openids)
		if err != nil {
			return nil, fmt.Errorf("read consents: %w", err)
		}
		for _, openid := range agreed {
			optedIn[openid] = append(optedIn[openid], topic)
		}
	}
	found := make([]Listed, len(rows))
	for i, row := range rows {
		found[i] = Listed{row, optedIn[row.OpenID]}
	}
	return found, nil
}

// Profile is what is stored about an openid.
type Profile struct {
	model.Follower
	// Choices has the latest change on each topic that has one, and Changes all of them, newest first.
	Choices map[Topic]*model.ConsentChange
	Changes []model.ConsentChange
}

// ProfileOf reads a profile without asking WeChat. A stranger's status is unknown.
func ProfileOf(ctx context.Context, db *model.DB, openid string) (Profile, error) {
	p := Profile{Follower: model.Follower{Status: model.FollowUnknown}, Choices: map[Topic]*model.ConsentChange{}}
	if err := db.Read(ctx).Where("openid = ?", openid).Find(&p.Follower).Error; err != nil {
		return Profile{}, fmt.Errorf("read a follower: %w", err)
	}
	if err := db.Read(ctx).Where("openid = ?", openid).Order("id DESC").Find(&p.Changes).Error; err != nil {
		return Profile{}, fmt.Errorf("read consents: %w", err)
	}
	for i, change := range p.Changes {
		if topic := Topic(change.Topic); p.Choices[topic] == nil {
			p.Choices[topic] = &p.Changes[i]
		}
	}
	return p, nil
}
