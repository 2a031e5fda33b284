package unreached

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const (
	// batchSize is how many recipients are looked at, and held in memory, at once.
	batchSize = 500
	// MaxPage is the largest limit that Page takes.
	MaxPage = 1000
)

// List yields the report in order of openid, and ends after an error. It holds
// no connection while the reader works, so it is not a snapshot: each person is
// shown as they stood when their batch was read.
func List(ctx context.Context, db *model.DB, filter Filter) iter.Seq2[Person, error] {
	return listAfter(ctx, db, filter, "", batchSize)
}

// Page returns the first limit people of the report whose openids come after
// afterOpenID. Only the last page is short.
func Page(ctx context.Context, db *model.DB, filter Filter, afterOpenID string, limit int) ([]Person, error) {
	if limit < 1 || limit > MaxPage {
		return nil, fault.Invalid.New("bad_limit", "limit", "must be from 1 to %d", MaxPage)
	}
	if afterOpenID != model.Storable(afterOpenID, 64) {
		return nil, fault.Invalid.New("bad_cursor", "after", "%.40q is not an openid", afterOpenID)
	}
	people := make([]Person, 0, limit)
	for person, err := range listAfter(ctx, db, filter, afterOpenID, min(2*limit, batchSize)) {
		if err != nil {
			return nil, err
		}
		if people = append(people, person); len(people) == limit {
			break
		}
	}
	return people, nil
}

func listAfter(ctx context.Context, db *model.DB, filter Filter, start string, first int) iter.Seq2[Person, error] {
	return func(yield func(Person, error) bool) {
		for people, err := range batches(ctx, db, filter, start, first) {
			if err != nil {
				yield(Person{}, err)
				return
			}
			for _, person := range people {
				if !yield(person, nil) {
					return
				}
			}
		}
	}
}

// batches reads batches that double in size from first, so that a short page is cheap.
func batches(ctx context.Context, db *model.DB, filter Filter, start string, first int) iter.Seq2[[]Person, error] {
	return func(yield func([]Person, error) bool) {
		for after, size := start, first; ; size = min(2*size, batchSize) {
			openids, err := candidates(ctx, db, filter, after, size)
			members, membersErr := filter.members(db.Read(ctx), openids)
			people, examineErr := examine(ctx, db, filter, members)
			if err := cmp.Or(err, membersErr, examineErr); err != nil {
				yield(nil, fmt.Errorf("read the unreached: %w", err))
				return
			}
			people = slices.DeleteFunc(people, func(p Person) bool { return !filter.admits(p) })
			if !yield(people, nil) || len(openids) < size {
				return
			}
			after = openids[size-1]
		}
	}
}
