// Package unopened reports who gets our messages and never opens their pages. It stores nothing.
package unopened

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// batchSize is how many followers are looked at, and held in memory, at once.
const batchSize = 500

// Person is one row of the report. Times are in Shanghai.
type Person struct {
	OpenID       string     `json:"openid"`
	CustomerID   string     `json:"customer_id" doc:"Empty when none is known."`
	Messages     int        `json:"messages" doc:"The template messages with a page that were delivered in the period."`
	FirstMessage time.Time  `json:"first_message"`
	LastMessage  time.Time  `json:"last_message"`
	LastOpened   *time.Time `json:"last_opened" doc:"When they last opened one, before the period, or null."`
}

// CustomerIDs returns the people's customer ids, some of which may be empty.
func CustomerIDs(people []Person) []string {
	return collect.Map(people, func(p Person) string { return p.CustomerID })
}

// Page returns the first limit people of the report whose openids come after afterOpenID.
func Page(ctx context.Context, db *model.DB, filter Filter, afterOpenID string, limit int) (page []Person, _ error) {
	if afterOpenID != model.Storable(afterOpenID, 64) {
		return nil, fault.Invalid.New("bad_cursor", "after", "%.40q is not an openid", afterOpenID)
	}
	for people, err := range batches(ctx, db, filter, afterOpenID) {
		if err != nil {
			return nil, err
		}
		if page = append(page, people...); len(page) >= limit {
			return page[:limit], nil
		}
	}
	return page, nil
}

// batches yields the report in order of openid, and ends after an error. It holds no connection in between.
func batches(ctx context.Context, db *model.DB, filter Filter, start string) iter.Seq2[[]Person, error] {
	return func(yield func([]Person, error) bool) {
		uncounted, startErr := delivery.UncountedThrough(db.Read(ctx))
		r := reader{db: db, filter: filter, since: max(model.MillisOf(filter.From.At(0, 0)), uncounted+1)}
		for after := start; ; {
			candidates, candidatesErr := r.candidates(ctx, after)
			people, examineErr := r.examine(ctx, candidates)
			if err := cmp.Or(startErr, candidatesErr, examineErr); err != nil {
				yield(nil, fmt.Errorf("read who opens nothing: %w", err))
				return
			}
			if !yield(people, nil) || len(candidates) < batchSize {
				return
			}
			after = candidates[batchSize-1].OpenID
		}
	}
}

type reader struct {
	db     *model.DB
	filter Filter
	// since starts the period, which leaves out the messages whose openings were not counted.
	since model.Millis
}

func (r reader) ledger() string {
	return "deliveries" + r.db.Dialect().ForceIndex("deliveries_recipient")
}

// candidates returns the next followers who have a ledger row in the period and no opening.
// Unlike EXISTS, its subqueries are never turned into joins, which would read a whole table for each batch.
func (r reader) candidates(ctx context.Context, after string) ([]model.Follower, error) {
	query := r.db.Read(ctx).Table("followers f")
	if r.filter.Audience != "" {
		saved, err := audience.FilterOf(r.db.Read(ctx), r.filter.Audience)
		if err != nil {
			return nil, err
		}
		query = saved.Followers(r.db.Read(ctx), r.filter.Today.At(0, 0))
	}
	if r.filter.ClientsOnly {
		query = query.Where("COALESCE(f.customer_id, '') <> ''") // in this form no planner leaves the order of openids
	}
	return model.Find[model.Follower](query.Select("f.openid, f.customer_id").
		Where("f.openid > ? AND f.status <> ?", after, model.NotFollowing).
		Where("(SELECT 1 FROM opens WHERE opens.openid = f.openid AND at >= ? LIMIT 1) IS NULL", r.since).
		Where("(SELECT 1 FROM "+r.ledger()+" WHERE deliveries.openid = f.openid AND deliveries.created_at >= ? LIMIT 1) IS NOT NULL", r.since).
		Order("f.openid").Limit(batchSize))
}

// openable selects the messages that can be read only by opening them. A reply is read in the chat.
// A link that has been ended no longer opens, and an erasure has deleted whether it did.
const openable = `channel = 'template' AND state = 'delivered'
	AND (SELECT 1 FROM messages m WHERE m.id = message_id AND (strategy_id <> '' OR bulletin_id <> '') LIMIT 1) IS NOT NULL
	AND created_at > COALESCE((SELECT at FROM link_ends e WHERE e.openid = deliveries.openid), 0)`

// examine returns, in the same order, those of the candidates who belong in the report.
func (r reader) examine(ctx context.Context, candidates []model.Follower) (people []Person, err error) {
	type span struct {
		OpenID           string `gorm:"column:openid"`
		Messages         int
		Earliest, Latest model.Millis
	}
	db := r.db.Read(ctx)
	openids := collect.Map(candidates, func(f model.Follower) string { return f.OpenID })
	sentQuery := db.Table(r.ledger()).
		Select("openid, COUNT(*) AS messages, MIN(sent_at) AS earliest, MAX(sent_at) AS latest").
		Where("created_at >= ?", r.since).Where(openable).Group("openid")
	openedQuery := db.Table("opens").Select("openid, MAX(at) AS latest").Group("openid")

	sentRows, sentErr := model.FindIn[span](sentQuery, "openid", openids)
	openedRows, openedErr := model.FindIn[span](openedQuery, "openid", openids)
	openedBefore, formerErr := openedUnderFormerOpenIDs(db, candidates)
	consents, consentsErr := follower.Consents(db, openids...)

	openidOf := func(row span) string { return row.OpenID }
	sent, opened := collect.By(sentRows, openidOf), collect.By(openedRows, openidOf)
	for _, f := range candidates {
		got, choices := sent[f.OpenID], consents[f.OpenID]
		optedOut := len(choices) > 0 && !slices.ContainsFunc(choices, func(c model.Consent) bool { return c.Granted })
		customerID := *cmp.Or(f.CustomerID, new(""))
		lastOpened := max(opened[f.OpenID].Latest, openedBefore[customerID])
		if got.Messages < r.filter.MinMessages || optedOut || lastOpened >= r.since {
			continue
		}
		person := Person{
			OpenID: f.OpenID, CustomerID: customerID, Messages: got.Messages,
			FirstMessage: got.Earliest.InShanghai(), LastMessage: got.Latest.InShanghai(),
		}
		if lastOpened > 0 {
			person.LastOpened = new(lastOpened.InShanghai())
		}
		people = append(people, person)
	}
	return people, cmp.Or(sentErr, openedErr, formerErr, consentsErr)
}

// openedUnderFormerOpenIDs returns, by customer id, when each client last opened a page under an openid that was theirs then.
func openedUnderFormerOpenIDs(db *gorm.DB, followers []model.Follower) (map[string]model.Millis, error) {
	var customerIDs []string
	for _, f := range followers {
		if f.CustomerID != nil {
			customerIDs = append(customerIDs, *f.CustomerID)
		}
	}
	former, formerErr := client.FormerBindings(db, customerIDs)
	openids := collect.Map(former, func(b client.Binding) string { return b.OpenID })
	openings, openingsErr := model.FindIn[model.Opening](db, "openid", openids)
	latest := map[string]model.Millis{}
	for _, opening := range openings {
		if id := client.CustomerAt(former, opening.OpenID, opening.At.Time()); id != "" {
			latest[id] = max(latest[id], opening.At)
		}
	}
	return latest, cmp.Or(formerErr, openingsErr)
}
