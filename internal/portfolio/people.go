package portfolio

import (
	"cmp"
	"context"
	"slices"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Person is whom a user id names.
type Person struct {
	follower.Identity
	// Known is set if anything is kept under the id, whether or not it is bound to a follower.
	Known  bool
	Erased bool
}

// LookUp returns whom each user id names.
func (s *Store) LookUp(ctx context.Context, userIDs []string) (map[string]Person, error) {
	userIDs = slices.Compact(slices.Sorted(slices.Values(userIDs)))
	identities, err := s.Identify(ctx, userIDs...)
	if err != nil {
		return nil, err
	}
	var all, unbound []string
	for _, who := range identities {
		if all = append(all, who.IDs()...); who.CustomerID == "" {
			unbound = append(unbound, who.OpenID)
		}
	}
	erased, erasedErr := follower.ErasedAmong(s.db.Read(ctx), all)
	known, knownErr := follower.KnownAmong(s.db.Read(ctx), unbound)
	people := make(map[string]Person, len(userIDs))
	for i, who := range identities {
		people[userIDs[i]] = Person{Identity: who, Known: who.CustomerID != "" || known.Has(who), Erased: erased.Has(who)}
	}
	return people, cmp.Or(erasedErr, knownErr)
}

// Holder returns the one person whose holdings are to be set, and refuses if they were erased.
func (s *Store) Holder(ctx context.Context, userID string) (follower.Identity, error) {
	people, err := s.LookUp(ctx, []string{userID})
	if people[userID].Erased {
		err = fault.Refused.New("person_erased", "user_id", "%s asked for their data to be erased; leave them out", userID)
	}
	return people[userID].Identity, err
}

// Holders returns those of the followers whose book may have a position or a watchlist, in one query.
func (s *Store) Holders(ctx context.Context, openids []string) ([]string, error) {
	return model.Find[string](s.db.Read(ctx).Raw(`SELECT DISTINCT owner FROM holdings WHERE ?
		UNION ALL SELECT openid FROM followers WHERE ? AND EXISTS (SELECT 1 FROM holdings WHERE owner = customer_id)`,
		model.In("owner", openids), model.In("openid", openids)))
}
