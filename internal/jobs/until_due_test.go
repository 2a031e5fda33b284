package jobs_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestUntilDueGivesEachQueuesEarliestOpenJob(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		wall := clock.Frozen(time.Unix(1_800_000_000, 0))
		store := jobs.NewStore(db, wall)
		in := func(key string, wait time.Duration) jobs.Job { return greet.New(key, "").At(wall.Now().Add(wait)) }
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
			if err := tx.Create(&model.Job{ID: "dead", Queue: string(jobs.Engine), State: model.JobDead}).Error; err != nil {
				return err
			}
			return store.Add(tx, in("soon", time.Second), in("later", time.Hour),
				in("urgent", time.Minute).In(jobs.Place{Queue: jobs.Bulk, Priority: 1}),
				in("overdue", -time.Second).In(jobs.Place{Queue: jobs.Bulk, Priority: 2}))
		}))

		waits, err := store.UntilDue(t.Context())
		require.NoError(t, err)
		assert.Equal(t, map[jobs.Queue]time.Duration{jobs.Taps: time.Second, jobs.Bulk: -time.Second}, waits)
		assert.Len(t, store.Added(jobs.Bulk), 1)
		assert.Empty(t, store.Added(jobs.Taps), "a job that is due later wakes nobody")
	})
}
