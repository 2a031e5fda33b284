// Package overview computes the figures that staff watch. Those that grow with
// the ledger are computed in the background, so that a page need not wait for them.
package overview

import (
	"context"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/report/unopened"
	"wxadvisor/internal/report/unreached"
	"wxadvisor/model"
)

// Board holds the latest figures. Each method waits for fresh ones until its
// context ends, which is no error: it then returns the last it has, if any.
type Board struct {
	db   *model.DB
	wall clock.Clock

	activity  *cache[struct{}, Activity]
	summaries *cache[unreached.Filter, unreached.Summary]
	people    *cache[pageKey[unreached.Filter], []unreached.Person]
	unopened  *cache[pageKey[unopened.Filter], []unopened.Person]
}

type pageKey[Filter comparable] struct {
	filter Filter
	after  string
	limit  int
}

// New returns an empty board.
func New(db *model.DB, wall clock.Clock) *Board {
	return &Board{
		db: db, wall: wall,
		activity:  newCache[struct{}, Activity](wall),
		summaries: newCache[unreached.Filter, unreached.Summary](wall),
		people:    newCache[pageKey[unreached.Filter], []unreached.Person](wall),
		unopened:  newCache[pageKey[unopened.Filter], []unopened.Person](wall),
	}
}

// Activity returns what the service has lately been doing.
func (b *Board) Activity(ctx context.Context) (Reading[Activity], error) {
	return b.activity.get(ctx, struct{}{}, b.measure)
}

// UnreachedSummary is unreached.Summarise.
func (b *Board) UnreachedSummary(ctx context.Context, filter unreached.Filter) (Reading[unreached.Summary], error) {
	return b.summaries.get(ctx, filter, func(ctx context.Context) (unreached.Summary, error) {
		return unreached.Summarise(ctx, b.db, filter)
	})
}

// UnreachedPage is unreached.Page, which reads the whole ledger when few people match.
func (b *Board) UnreachedPage(
	ctx context.Context, filter unreached.Filter, after string, limit int,
) (Reading[[]unreached.Person], error) {
	key := pageKey[unreached.Filter]{filter, after, limit}
	return b.people.get(ctx, key, func(ctx context.Context) ([]unreached.Person, error) {
		return unreached.Page(ctx, b.db, filter, after, limit)
	})
}

// UnopenedPage is unopened.Page, which looks at every follower when few match.
func (b *Board) UnopenedPage(
	ctx context.Context, filter unopened.Filter, after string, limit int,
) (Reading[[]unopened.Person], error) {
	key := pageKey[unopened.Filter]{filter, after, limit}
	return b.unopened.get(ctx, key, func(ctx context.Context) ([]unopened.Person, error) {
		return unopened.Page(ctx, b.db, filter, after, limit)
	})
}
