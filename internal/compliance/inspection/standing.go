package inspection

import (
	"cmp"
	"time"

	"wxadvisor/internal/follower/client"
	"wxadvisor/model"
)

// The parts in this file hold all history up to the period's end, since a message may rest on a choice made years before.

type consent struct {
	OpenID  string    `json:"openid"`
	Topic   string    `json:"topic"`
	Granted bool      `json:"granted"`
	Source  string    `json:"source"`
	At      time.Time `json:"at"`
}

func (e *export) writeConsents(put put) error {
	ids := keysWhere[int64](e, "consent_changes", "id", "chosen_at <= @last")
	return eachRow(e.db, "id", ids, func(c model.ConsentChange) error {
		return put(consent{c.OpenID, c.Topic, c.Granted, c.Source, c.ChosenAt.InShanghai()})
	})
}

type subscription struct {
	OpenID     string    `json:"openid"`
	Portfolio  string    `json:"portfolio"`
	Subscribed bool      `json:"subscribed"`
	Source     string    `json:"source"`
	At         time.Time `json:"at"`
}

func (e *export) writeSubscriptions(put put) error {
	ids := keysWhere[int64](e, "subscription_changes", "id", "chosen_at / 1000000 <= @last") // it is in nanoseconds
	return eachRow(e.db, "id", ids, func(c model.SubscriptionChange) error {
		at := model.MillisOf(time.Unix(0, c.ChosenAt)).InShanghai()
		return put(subscription{c.OpenID, c.Portfolio, c.Subscribed, c.Source, at})
	})
}

func (e *export) writeBindings(put put) error {
	return keysWhere[string](e, "followers", "openid", "created_at <= @last").Batches(batchSize, func(ids []string) error {
		bindings, err := client.BindingsOf(e.db, ids)
		for _, openid := range ids {
			for _, binding := range bindings[openid] {
				if int64(model.MillisOf(binding.From)) <= e.last {
					err = cmp.Or(err, put(binding))
				}
			}
		}
		return err
	})
}

type terms struct {
	CustomerID string `json:"customer_id"`
	client.Version
}

func (e *export) writeTerms(put put) error {
	ids := keysWhere[int64](e, "client_terms", "id", "set_at <= @last")
	return eachRow(e.db, "id", ids, func(t model.ClientTerms) error { return put(terms{t.CustomerID, client.VersionOf(t)}) })
}

func (e *export) writeRatings(put put) error {
	ids := keysWhere[int64](e, "ratings", "id", "set_at <= @last")
	return eachRow(e.db, "id", ids, func(r model.Rating) error { return put(client.RatingOf(r)) })
}
