package budget_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func noon() *clock.Shifted { return clock.Frozen(time.Date(2026, 6, 30, 12, 0, 0, 0, clock.Shanghai)) }

func TestEachLimitRefusesUntilItRenews(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		wall := noon()
		// calls makes n calls, each from a new process, and returns the limit that refused the last.
		calls := func(openid string, n int) (spent budget.Spent) {
			for range n {
				require.Empty(t, spent)
				b := budget.New(db, wall, budget.Limits{AtOnce: 2, Daily: 8, FollowerDaily: 3, FollowerBurst: 2}, nil)
				end, err := b.Begin(budget.For(t.Context(), openid))
				if spent = budget.SpentIn(err); spent == "" {
					require.NoError(t, err)
					end()
				}
			}
			return spent
		}
		assert.Equal(t, budget.FollowerBurst, calls("oA", 3))
		wall.Advance(10*time.Minute - time.Second)
		assert.Equal(t, budget.FollowerBurst, calls("oA", 1))
		wall.Advance(time.Second)
		assert.Equal(t, budget.FollowerDaily, calls("oA", 2))
		assert.Equal(t, budget.FollowersShare, calls("oB", 2))
		assert.Equal(t, budget.Daily, calls("", 5))

		wall.Advance(11*time.Hour + 50*time.Minute - time.Second)
		assert.Equal(t, budget.Daily, calls("", 1))
		wall.Advance(time.Second)
		assert.Empty(t, calls("oA", 2))
	})
}

func TestReplicasShareOneBudget(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		limits := budget.DefaultLimits()
		replicas := []*budget.Budget{budget.New(db, noon(), limits, nil), budget.New(db, noon(), limits, nil)}
		var admitted atomic.Int32
		var calls errgroup.Group
		for i := range 2 * limits.FollowerBurst {
			calls.Go(func() error {
				end, err := replicas[i%2].Begin(budget.For(t.Context(), "oA"))
				if err == nil {
					admitted.Add(1)
					end()
				} else if budget.SpentIn(err) == "" {
					return err
				}
				return nil
			})
		}
		require.NoError(t, calls.Wait())
		assert.EqualValues(t, limits.FollowerBurst, admitted.Load())
		use, err := replicas[0].Today(t.Context())
		require.NoError(t, err)
		assert.Equal(t, budget.Use{Day: "2026-06-30", Calls: limits.FollowerBurst, ByFollowers: limits.FollowerBurst}, use)
	})
}
