package portfolio

import (
	"context"
	"maps"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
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

// Held returns the instruments that each of the users holds, in order. It asks no feed.
func (s *Store) Held(ctx context.Context, userIDs []string) ([][]market.Symbol, error) {
	lookups := collect.Map(userIDs, func(id string) *lookup { return &lookup{userID: id} })
	if err := s.readLookups(ctx, lookups); err != nil {
		return nil, err
	}
	held := make([][]market.Symbol, len(lookups))
	for i, l := range lookups {
		book, err := bookOf(l.stored, l.who)
		if err != nil {
			return nil, err
		}
		held[i] = collect.Map(book.Positions, func(p Position) market.Symbol { return p.Symbol })
	}
	return held, nil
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
