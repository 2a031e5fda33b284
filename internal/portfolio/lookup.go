package portfolio

import (
	"context"
	"maps"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
)

// lookupBatch is the most books that are read together.
const lookupBatch = 500

// lookup is one caller's wish for a book. A push and a burst of taps ask for
// books one by one, so those that wait together share their queries.
type lookup struct {
	userID string

	who    follower.Identity
	stored storedRows
}

// lookUpBook reads a user's book as it is stored. The read begins after the call, so it sees every earlier change.
func (s *Store) lookUpBook(ctx context.Context, userID string) (Book, error) {
	if err := follower.CheckUserIDs(userID); err != nil { // or it would fail the whole batch
		return Book{}, err
	}
	l := &lookup{userID: userID}
	if err := s.lookups.Submit(ctx, l); err != nil {
		return Book{}, err
	}
	l.stored.splits = maps.Clone(l.stored.splits) // withLatestSplits changes them
	return bookOf(l.stored, l.who)
}

func (s *Store) readLookups(ctx context.Context, lookups []*lookup) error {
	people, err := s.Identify(ctx, collect.Map(lookups, func(l *lookup) string { return l.userID })...)
	if err != nil {
		return err
	}
	var owners []string
	for _, who := range people {
		owners = append(owners, who.IDs()...)
	}
	stored, err := readRows(s.db.Read(ctx), owners)
	for i, l := range lookups {
		l.who, l.stored = people[i], stored
	}
	return err
}
