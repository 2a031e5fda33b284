package audience

import (
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Subscribers returns up to limit openids that match at now and have opted in to the
// topic, following or not, in the database's order and starting behind after.
func (f Filter) Subscribers(
	db *gorm.DB, now time.Time, topic follower.Topic, after string, limit int,
) ([]string, error) {
	next := f.Followers(db, now).Where(optedIn(topic)).Where("f.openid > ?", after)
	return model.Find[string](next.Select("f.openid").Order("f.openid").Limit(limit))
}

// Among returns, in order, those of openids who match at now.
func (f Filter) Among(db *gorm.DB, now time.Time, openids []string) ([]string, error) {
	return model.FindIn[string](f.Followers(db, now).Select("f.openid").Order("f.openid"), "f.openid", openids)
}

// Followers selects the followers (f) who match at now.
func (f Filter) Followers(db *gorm.DB, now time.Time) *gorm.DB {
	return db.Table("followers f").Where(f.condition(model.Dialect(db.Name()), now))
}

// condition is the SQL condition that a follower (f) matches at now. Nobody matches an empty filter.
func (f Filter) condition(dialect model.Dialect, now time.Time) clause.Expression {
	var all []any
	if len(f.Portfolios) > 0 {
		all = append(all, has("portfolio_subscriptions s WHERE s.portfolio IN ? AND s.openid = f.openid", f.Portfolios))
	}
	if len(f.Tags) > 0 {
		all = append(all, has(`follower_tags m
			WHERE m.openid = f.openid AND m.tag_id IN (SELECT id FROM tags WHERE name IN ?)`, f.Tags))
	}
	if onTerms, args := f.onTerms(now); len(onTerms) > 0 {
		// The terms of someone erased are kept as a record, and not used.
		all = append(all, has(`client_terms t WHERE t.customer_id = f.customer_id AND t.replaced_at = 0 AND `+
			strings.Join(onTerms, " AND ")+` AND `+client.NotErased, args...))
	}
	if len(f.Holders) > 0 {
		all = append(all, gorm.Expr("(? OR ?)", f.holdsUnder(dialect, "f.customer_id"), f.holdsUnder(dialect, "f.openid")))
	}
	if len(all) == 0 {
		return gorm.Expr("1 = 0")
	}
	return gorm.Expr("?"+strings.Repeat(" AND ?", len(all)-1), all...)
}

// onTerms returns the conditions on a client's terms (t), and their arguments.
func (f Filter) onTerms(now time.Time) (conditions []string, args []any) {
	add := func(isSet bool, condition string, with ...any) {
		if isSet {
			conditions, args = append(conditions, condition), slices.Concat(args, with)
		}
	}
	levels := collect.Map(f.Grades, func(grade string) int { return client.Grade(grade).Level() })
	add(len(f.Tiers) > 0, "t.tier IN ?", f.Tiers)
	add(len(levels) > 0, "t.grade IN ?", levels)
	add(len(f.Advisers) > 0, "t.adviser IN ?", f.Advisers)
	add(f.AgreementEndsWithin > 0, "t.agreement_until BETWEEN ? AND ?",
		market.DateOf(now), market.DateOf(now.Add(time.Duration(f.AgreementEndsWithin)*24*time.Hour)))
	return conditions, args
}

func (f Filter) holdsUnder(dialect model.Dialect, id string) clause.Expression {
	rows := "holdings h WHERE h.owner = " + id + " AND h.watched = ? AND h.symbol IN ? AND " + model.HoldingInForce
	if dialect == model.Postgres { // under the openid's own collation, the index of owners cannot be used
		rows = strings.ReplaceAll(rows, "f.openid", `f.openid COLLATE "default"`)
	}
	return has(rows, false, f.Holders)
}

func optedIn(topic follower.Topic) clause.Expression {
	return has("consents c WHERE c.topic = ? AND c.openid = f.openid AND c.granted", topic)
}

// has is EXISTS in a form that no planner turns into a join. A join may read all of its table
// for each page of an audience, where this costs one look-up in an index for each follower.
func has(rows string, args ...any) clause.Expression {
	return gorm.Expr("(SELECT 1 FROM "+rows+" LIMIT 1) IS NOT NULL", args...)
}
