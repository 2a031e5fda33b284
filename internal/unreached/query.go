package unreached

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/clock"
	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

// failures selects, as d, the failed and unreached ledger rows of the filter's days and push.
func failures(ctx context.Context, db *model.DB, filter Filter) *gorm.DB {
	first, last := filter.period()
	query := db.Read(ctx).Where("d.missed_at BETWEEN ? AND ? AND d.channel <> ?", first, last, model.ChannelRobot)
	if filter.PushID != "" {
		return query.Table("deliveries AS d").Where("d.origin = ?", filter.PushID)
	}
	return query.Table("deliveries AS d" + byRecipient(db.Dialect()))
}

// byRecipient keeps a planner off the index of missed_at, through which every
// batch would read and sort all the failures there have ever been.
func byRecipient(dialect model.Dialect) string {
	switch dialect {
	case model.SQLite:
		return " INDEXED BY deliveries_recipient"
	case model.MySQL:
		return " FORCE INDEX (deliveries_recipient)"
	}
	return ""
}

// candidates returns the next recipients, in order, with a failure that the
// filter could list. It may since have been cleared.
func candidates(ctx context.Context, db *model.DB, filter Filter, after string, limit int) (openids []string, err error) {
	query := failures(ctx, db, filter).Where("d.openid > ?", after)
	if filter.Side != "" {
		query = query.Where("d.state = ?", filter.Side.state())
	}
	if filter.Reason != "" {
		query = query.Where("d.reason = ?", filter.Reason)
	}
	err = query.Distinct().Order("d.openid").Limit(limit).Pluck("d.openid", &openids).Error
	return openids, err
}

// examine returns, in the same order, those of openids who belong in the report.
func examine(ctx context.Context, db *model.DB, filter Filter, openids []string) ([]Person, error) {
	tallies, err := standingFailures(ctx, db, filter, openids)
	if err != nil || len(tallies) == 0 {
		return nil, err
	}
	var optedOut []string
	err = db.Read(ctx).Model(&model.Consent{}).Where("topic IN ? AND openid IN ?", follower.AllTopics(), openids).
		Group("openid").Having("MAX(CASE WHEN granted THEN 1 ELSE 0 END) = 0").Pluck("openid", &optedOut).Error
	if err != nil {
		return nil, err
	}
	for _, openid := range optedOut {
		delete(tallies, openid)
	}
	people := make([]Person, 0, len(tallies))
	for _, openid := range openids {
		if theirs := tallies[openid]; theirs != nil {
			people = append(people, personOf(theirs))
		}
	}
	return people, nil
}

// tally counts one person's standing failures of one kind.
type tally struct {
	openid, customerID       string
	state                    model.DeliveryState
	reason, detail           string
	first, last, lastSuccess model.Millis
	count                    int
}

// standingFailures tallies, by openid, the failures that nothing has cleared. A
// later delivery clears any; following again clears those on the follower's side.
func standingFailures(ctx context.Context, db *model.DB, filter Filter, openids []string) (map[string][]tally, error) {
	successes := db.Read(ctx).Table("deliveries"+byRecipient(db.Dialect())).
		Select("openid, MAX(CASE WHEN state = ? AND channel <> ? THEN sent_at ELSE 0 END) AS sent_at", model.Delivered, model.ChannelRobot).
		Where("openid IN ?", openids).Group("openid")
	rows, err := failures(ctx, db, filter).
		Select("d.openid, COALESCE(MAX(f.customer_id), ''), d.state, d.reason, d.detail, MIN(d.missed_at), MAX(d.missed_at), MAX(s.sent_at), COUNT(*)").
		Joins("JOIN (?) AS s ON s.openid = d.openid AND s.sent_at <= d.missed_at", successes).
		Joins("LEFT JOIN followers AS f ON f.openid = s.openid").
		Where("d.state <> ? OR COALESCE(f.followed_at, 0) <= d.missed_at", model.Unreached).
		Group("d.openid, d.state, d.reason, d.detail").Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	tallies := make(map[string][]tally, len(openids))
	for rows.Next() {
		var t tally
		if err := rows.Scan(&t.openid, &t.customerID, &t.state, &t.reason, &t.detail, &t.first, &t.last, &t.lastSuccess, &t.count); err != nil {
			return nil, err
		}
		tallies[t.openid] = append(tallies[t.openid], t)
	}
	return tallies, rows.Err()
}

// personOf merges one person's tallies. Their own side, if it stands, outranks ours.
func personOf(tallies []tally) Person {
	side := OurSide
	if slices.ContainsFunc(tallies, func(t tally) bool { return t.state == model.Unreached }) {
		side = FollowerSide
		tallies = slices.DeleteFunc(tallies, func(t tally) bool { return t.state != model.Unreached })
	}
	latest := slices.MaxFunc(tallies, func(a, b tally) int {
		return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.reason, b.reason), cmp.Compare(a.detail, b.detail))
	})
	first, count := latest.first, 0
	for _, t := range tallies {
		first, count = min(first, t.first), count+t.count
	}
	person := Person{
		OpenID: latest.openid, CustomerID: latest.customerID, Side: side,
		Reason: latest.reason, ReasonText: reasonText(latest.reason), Detail: latest.detail,
		FirstFailure: inShanghai(first), LastFailure: inShanghai(latest.last), Failures: count,
	}
	if latest.lastSuccess != 0 {
		person.LastSuccess = new(inShanghai(latest.lastSuccess))
	}
	return person
}

func inShanghai(at model.Millis) time.Time { return at.Time().In(clock.Shanghai) }
