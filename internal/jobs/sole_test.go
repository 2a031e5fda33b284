package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestASoleJobRunsOneAtATimeAndIsNeverRepeated(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		ctx, wall := t.Context(), clock.Frozen(time.Unix(1_800_000_000, 0))
		store, count := jobs.NewStore(db, wall), jobs.Sole[int, int]{Name: "count", Action: access.SyncFollowers}
		ann := access.Actor{Door: access.Console, Login: "ann", Role: access.Operator}
		last := func() jobs.Run[int] {
			run, err := count.Last(ctx, store)
			require.NoError(t, err)
			return run
		}
		runWith := func(work func(context.Context, access.Actor, int, func(int)) (int, error)) {
			tickets, err := store.Due(ctx, jobs.Background, 10)
			require.NoError(t, err)
			require.Len(t, tickets, 1)
			runner := jobs.NewRunner(store, []jobs.Handler{count.Handle(work)}, logging.NewRedactor("the-secret"), slog.New(slog.DiscardHandler), nil)
			require.NoError(t, runner.Run(ctx, tickets[0]))
		}
		assert.ErrorContains(t, count.Start(ctx, store, ann, 3), "no worker")
		require.NoError(t, store.Beat(ctx))
		assert.True(t, fault.Forbidden.Is(count.Start(ctx, store, access.Actor{Login: "bo", Role: access.Auditor}, 3)))

		var started atomic.Int32
		var replicas sync.WaitGroup
		for range 6 {
			replicas.Go(func() {
				if err := count.Start(ctx, jobs.NewStore(db, wall), ann, 3); err == nil {
					started.Add(1)
				} else {
					assert.ErrorContains(t, err, "ann has started this already")
				}
			})
		}
		replicas.Wait()
		assert.EqualValues(t, 1, started.Load())
		runWith(func(_ context.Context, actor access.Actor, to int, progress func(int)) (int, error) {
			assert.Equal(t, ann, actor)
			progress(1)
			assert.True(t, last().IsRunning())
			assert.Equal(t, 1, last().Result)
			return to, errors.New("refused the-secret")
		})
		assert.False(t, last().IsRunning())
		assert.Equal(t, 3, last().Result)
		assert.Equal(t, "发生了意外错误（技术信息：refused [redacted]）", last().Failure.In(fault.Chinese))

		require.NoError(t, count.Start(ctx, store, ann, 3))
		runWith(func(context.Context, access.Actor, int, func(int)) (int, error) { panic("crash") })
		wall.Advance(time.Second)
		runWith(func(context.Context, access.Actor, int, func(int)) (int, error) {
			t.Error("it ran again")
			return 0, nil
		})
		assert.ErrorContains(t, last().Failure, "cut short")

		require.NoError(t, count.Start(ctx, store, ann, 3))
		require.NoError(t, db.Write(ctx, func(tx *model.Tx) error { return jobs.EndAllBut(tx, wall.Now(), "other") }))
		assert.False(t, last().IsRunning(), "a restore ends its job")
		assert.NoError(t, count.Start(ctx, store, ann, 3))
	})
}
