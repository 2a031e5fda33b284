package record

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/model"
)

const (
	// pageSize is the most entries read, and held, at once.
	pageSize = 200
	// toldAt is a ledger row's Entry.Time.
	toldAt = "(CASE WHEN sent_at > 0 THEN sent_at ELSE created_at END)"
)

// Timeline returns up to limit items (200 at most), newest first, from the one before that whose Cursor
// is after. Anything else for after gives the newest. See personOf for what an id covers. What an erased
// person wrote is left to the export. An id that names nobody is a fault.NotFound.
func (s *Service) Timeline(ctx context.Context, userID, after string, limit int) ([]Item, error) {
	who, err := s.personOf(ctx, userID)
	if err != nil {
		return nil, err
	}
	db, last, limit := s.DB.Read(ctx), parsePlace(after), min(max(limit, 1), pageSize)
	places, err := sent.newestBefore(who.rows(db, sent), last, limit)
	if err != nil {
		return nil, err
	}
	written, err := received.newestBefore(who.rows(db, received).Where("archived = ?", false).
		Where("NOT EXISTS (SELECT 1 FROM erasures WHERE user_id = ?)", userID), last, limit)
	if err != nil {
		return nil, err
	}
	places = append(places, written...)
	slices.SortFunc(places, func(a, b place) int { return b.compare(a) })
	return s.items(ctx, who, places[:min(len(places), limit)])
}

// subject is whose record is read, with the histories that explain it.
type subject struct {
	id string
	// alias is the customer id of an openid whose rows are read with those of its client.
	alias         string
	isCustomer    bool
	bindings      []client.Binding
	terms         map[string][]client.Version // by customer id
	consents      []model.ConsentChange       // in the order they took effect
	subscriptions []subscription.Choice
}

// personOf is subjectOf for the history of one person. An openid also covers the other openids of its present
// client, while they were theirs. A binding that was a mistake tied the client to someone else, and is left out.
func (s *Service) personOf(ctx context.Context, userID string) (*subject, error) {
	who, err := s.subjectOf(ctx, userID)
	if err != nil {
		return nil, err
	}
	if who.isCustomer {
		who.bindings = slices.DeleteFunc(who.bindings, func(b client.Binding) bool { return b.Mistaken })
		return who, nil
	}
	present := slices.IndexFunc(who.bindings, func(b client.Binding) bool { return b.Until.IsZero() })
	if present < 0 {
		return who, nil
	}
	customerID := who.bindings[present].CustomerID
	if erased, err := follower.Erased(s.DB.Read(ctx), []string{customerID}); err != nil || len(erased) > 0 {
		return who, err
	}
	customer, err := s.subjectOf(ctx, customerID)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(customer.bindings, func(b client.Binding) bool { return b.Mistaken || b.OpenID == userID })
	who.alias, who.bindings = customerID, append(who.bindings, others...)
	who.consents = append(who.consents, customer.consents...)
	return who, nil
}

// subjectOf reads a customer id as each of its openids while it was theirs, and an openid as all that it was sent or wrote.
func (s *Service) subjectOf(ctx context.Context, userID string) (*subject, error) {
	identity, err := client.Identify(ctx, s.DB, userID)
	if err != nil {
		return nil, err
	}
	db := s.DB.Read(ctx)
	who := &subject{id: userID, isCustomer: identity.CustomerID == userID, terms: map[string][]client.Version{}}
	if !who.isCustomer {
		identity = follower.Identity{OpenID: userID}
	}
	if who.bindings, err = client.Bindings(db, identity); err != nil {
		return nil, err
	}
	openids, customers := []string{userID}, []string{userID}
	for _, binding := range who.bindings {
		openids, customers = append(openids, binding.OpenID), append(customers, binding.CustomerID)
	}
	for _, id := range slices.Compact(customers) {
		if who.terms[id], err = client.History(db, id); err != nil {
			return nil, err
		}
	}
	if who.subscriptions, err = subscription.History(db, slices.Compact(slices.Sorted(slices.Values(openids)))...); err != nil {
		return nil, err
	}
	who.subscriptions = slices.DeleteFunc(who.subscriptions, func(c subscription.Choice) bool {
		return who.isCustomer && !slices.ContainsFunc(who.bindings, func(b client.Binding) bool {
			// A choice is stamped by WeChat, to the second, and may seem to precede the binding that allowed it.
			return b.OpenID == c.OpenID && (b.Covers(c.At) || b.Covers(c.At.Add(time.Second)))
		})
	})
	who.consents, err = model.FindIn[model.ConsentChange](db.Order("id"), "openid", openids)
	return who, err
}

// rows selects the subject's rows of one side. A push to a customer who has no follower is filed under the customer id.
func (who *subject) rows(db *gorm.DB, of side) *gorm.DB {
	theirs := db.Where("openid = ?", who.id)
	if who.alias != "" {
		theirs = theirs.Or("openid = ?", who.alias)
	}
	for _, binding := range who.bindings {
		if binding.OpenID == who.id {
			continue
		}
		theirs = theirs.Or("openid = ? AND ?", binding.OpenID, binding.During(of.at()))
	}
	if of == received {
		return db.Model(&model.FollowerMessage{}).Where(theirs)
	}
	return db.Model(&model.Delivery{}).Where(theirs).Where("channel <> ?", model.ChannelRobot)
}

func (who *subject) customerAt(openid string, at time.Time) string {
	if who.isCustomer {
		return who.id
	}
	return client.CustomerAt(who.bindings, openid, at)
}

func (who *subject) termsAt(customerID string, at time.Time) *client.Terms {
	for _, version := range slices.Backward(who.terms[customerID]) {
		if !version.SetAt.After(at) {
			return &version.Terms
		}
	}
	return nil
}

func (who *subject) consentsAt(openid string, at time.Time) []Consent {
	consents := []Consent{}
	for _, topic := range follower.AllTopics() {
		for _, change := range slices.Backward(who.consents) {
			if change.OpenID == openid && change.Topic == string(topic) && !change.ChosenAt.Time().After(at) {
				consents = append(consents, Consent{topic, change.Granted, change.Source, change.ChosenAt.InShanghai()})
				break
			}
		}
	}
	return consents
}
