package unreached

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// failures selects the failed and unreached ledger rows of the filter's days and push.
func failures(ctx context.Context, db *model.DB, filter Filter) *gorm.DB {
	first, last := market.PeriodMillis(filter.From, filter.To)
	query := db.Read(ctx).Where("missed_at BETWEEN ? AND ? AND channel <> ?", first, last, model.ChannelRobot)
	if filter.PushID != "" {
		return query.Table("deliveries").Where("origin = ?", filter.PushID)
	}
	return query.Table("deliveries" + byRecipient(db.Dialect()))
}

// byRecipient keeps a planner off the index of missed_at, through which every
// batch would read and sort all the failures there have ever been.
func byRecipient(dialect model.Dialect) string { return dialect.ForceIndex("deliveries_recipient") }

// candidates returns the next recipients, in order, with a failure that the
// filter could list. It may since have been cleared.
func candidates(ctx context.Context, db *model.DB, filter Filter, after string, limit int) ([]string, error) {
	query := failures(ctx, db, filter).Where("openid > ?", after)
	if filter.Side != "" {
		query = query.Where("(state = ?) = ?", model.Unreached, filter.Side == FollowerSide)
	}
	if filter.Reason != "" {
		query = query.Where("reason = ?", filter.Reason)
	}
	return model.Find[string](query.Distinct("openid").Order("openid").Limit(limit))
}

// examine returns, in the same order, those of openids who belong in the report.
// Its queries read one table each: given a join, planners scan a whole side of
// it for every batch.
func examine(ctx context.Context, db *model.DB, filter Filter, openids []string) (people []Person, err error) {
	type dated struct {
		OpenID     string `gorm:"column:openid"`
		CustomerID string
		At         model.Millis
	}
	followersQuery := db.Read(ctx).Table("followers").Select("openid, customer_id, followed_at AS at")
	deliveredQuery := db.Read(ctx).Table("deliveries"+byRecipient(db.Dialect())).Select("openid, MAX(sent_at) AS at").
		Where("state = ? AND channel <> ?", model.Delivered, model.ChannelRobot).Group("openid")
	failedQuery := failures(ctx, db, filter).Select("openid, state, reason, detail, missed_at")

	consents, consentsErr := follower.Consents(db.Read(ctx), openids...)
	followers, followersErr := model.FindIn[dated](followersQuery, "openid", openids)
	delivered, deliveredErr := model.FindIn[dated](deliveredQuery, "openid", openids)
	failed, failedErr := model.FindIn[failure](failedQuery, "openid", openids)

	openidOf := func(row dated) string { return row.OpenID }
	followed, lastDelivered := collect.By(followers, openidOf), collect.By(delivered, openidOf)
	failuresOf := collect.Groups(failed, func(f failure) string { return f.OpenID })
	var latest model.Millis
	latestErr := db.Read(ctx).Raw("SELECT COALESCE(MAX(created_at), 0) FROM deliveries").Scan(&latest).Error
	for _, openid := range openids {
		// A push's own report still shows which of its ids were wrong.
		if _, known := followed[openid]; !known && filter.PushID == "" &&
			slices.ContainsFunc(failuresOf[openid], func(f failure) bool { return f.isMistake(latest) }) {
			continue
		}
		h := history{
			customerID: followed[openid].CustomerID, followedAt: followed[openid].At,
			deliveredAt: lastDelivered[openid].At, consents: consents[openid], failures: failuresOf[openid],
		}
		if person, listed := h.person(); listed {
			people = append(people, person)
		}
	}
	if filter.PushID != "" {
		err = nameAsThen(db.Read(ctx), people)
	}
	return people, cmp.Or(consentsErr, followersErr, deliveredErr, failedErr, latestErr, err)
}

// nameAsThen gives people the customer ids that they had when they were missed.
// A push's own report is a record of that push, where the whole report says whom to call today.
func nameAsThen(db *gorm.DB, people []Person) error {
	bindings, err := client.BindingsOf(db, collect.Map(people, func(p Person) string { return p.OpenID }))
	for i, p := range people {
		people[i].CustomerID = client.CustomerAt(bindings[p.OpenID], p.OpenID, p.LastFailure)
	}
	return err
}
