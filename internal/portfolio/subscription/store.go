package subscription

import (
	"cmp"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Source is how a subscription was begun or ended.
type Source string

// The sources. Only the first two are the follower's own choice.
const (
	ByMessage Source = "message"
	ByPage    Source = "page"
	ByStaff   Source = "staff"
	byErasure Source = "erasure"
)

// Choice is a decision to begin or end one subscription.
type Choice struct {
	OpenID    string `json:"openid"`
	Portfolio string `json:"portfolio"`
	// Subscribed is false for an end.
	Subscribed bool      `json:"subscribed"`
	Source     Source    `json:"source"`
	At         time.Time `json:"at"`
}

// Record applies a choice unless a later one is known, and reports whether it did. It checks
// nothing and grants no consent. The caller holds the follower's row, as follower.Record does.
func Record(tx *model.Tx, c Choice) (applied bool, err error) {
	last, err := lastChange(tx.DB, c.OpenID, c.Portfolio)
	if err != nil || last.ChosenAt >= c.At.UnixNano() {
		return false, err
	}
	row := &model.PortfolioSubscription{Portfolio: c.Portfolio, OpenID: c.OpenID, CreatedAt: model.MillisOf(c.At)}
	if c.Subscribed {
		_, err = tx.InsertMissing(row)
	} else {
		err = tx.Delete(row).Error
	}
	// A choice that changes nothing is kept too, since an older one may yet arrive.
	if err == nil {
		err = tx.Create(&model.SubscriptionChange{
			Portfolio: c.Portfolio, OpenID: c.OpenID, Subscribed: c.Subscribed, Source: string(c.Source), ChosenAt: c.At.UnixNano(),
		}).Error
	}
	if err != nil {
		return false, fmt.Errorf("record a subscription: %w", err)
	}
	return true, nil
}

func lastChange(db *gorm.DB, openid, name string) (model.SubscriptionChange, error) {
	return model.First[model.SubscriptionChange](
		db.Where("openid = ? AND portfolio = ?", openid, name).Order("chosen_at DESC").Limit(1))
}

// present returns the time of a choice that is being made now. It follows every choice that the follower has
// made, and precedes their next message, although WeChat stamps that only to the second.
func present(db *gorm.DB, openid string, now time.Time) (time.Time, error) {
	const latest = "COALESCE(MAX(chosen_at), 0)"
	theirs := func(table string) *gorm.DB { return db.Table(table).Select(latest).Where("openid = ?", openid) }
	change, changeErr := model.First[int64](theirs("subscription_changes"))
	consent, consentErr := model.First[int64](theirs("consents").Where("topic = ?", follower.Rebalance))
	return time.Unix(0, max(now.Truncate(time.Second).UnixNano(), change+1, consent+1)), cmp.Or(changeErr, consentErr)
}

// History returns every choice about the followers' subscriptions, oldest first for each.
func History(db *gorm.DB, openids ...string) ([]Choice, error) {
	rows, err := model.FindIn[model.SubscriptionChange](db.Order("id"), "openid", openids)
	return collect.Map(rows, choiceOf), err
}

// EndedSince returns the choices to end a subscription that were made after an instant.
func EndedSince(db *gorm.DB, since time.Time) ([]Choice, error) {
	ends := db.Where("subscribed = ? AND chosen_at > ?", false, since.UnixNano()).Order("id")
	rows, err := model.Find[model.SubscriptionChange](ends)
	return collect.Map(rows, choiceOf), err
}

func choiceOf(row model.SubscriptionChange) Choice {
	return Choice{row.OpenID, row.Portfolio, row.Subscribed, Source(row.Source), time.Unix(0, row.ChosenAt).In(clock.Shanghai)}
}

// Eraser returns the function that ends the subscriptions kept under a person's ids. Their history stays.
func Eraser(wall clock.Clock) func(tx *model.Tx, userIDs ...string) error {
	return func(tx *model.Tx, userIDs ...string) error {
		rows, err := model.FindIn[model.PortfolioSubscription](tx.DB, "openid", userIDs)
		if err != nil {
			return err
		}
		for _, row := range rows {
			end := Choice{OpenID: row.OpenID, Portfolio: row.Portfolio, Source: byErasure}
			if end.At, err = present(tx.DB, row.OpenID, wall.Now()); err == nil {
				_, err = Record(tx, end)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}
