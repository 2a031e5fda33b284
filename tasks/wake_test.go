package tasks

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

const (
	patience  = 30 * time.Second
	namespace = "test"
)

var greet = jobs.Kind[string]{Name: "greet", Queue: jobs.Taps}

// rig is a worker process on a Redis that the test can watch and break.
type rig struct {
	testing.TB
	Workers
	db     *model.DB
	wall   *clock.Shifted
	server *miniredis.Miniredis
	ran    chan string
}

func newRig(t testing.TB) *rig {
	r := &rig{
		TB: t, db: modeltest.Open(t), wall: clock.Frozen(time.Unix(1_800_000_000, 0)),
		server: miniredis.RunT(t), ran: make(chan string, 16),
	}
	redis, err := OpenRedis("redis://" + r.server.Addr())
	require.NoError(t, err)
	t.Cleanup(func() { _ = redis.Close() })
	store, log := r.otherProcess(), slog.New(slog.DiscardHandler)
	handler := greet.Handle(func(_ context.Context, _ *jobs.Lease, name string) error { r.ran <- name; return nil })
	r.Workers = Workers{
		Redis: redis, Store: store, Namespace: namespace, Logger: log,
		Runner: jobs.NewRunner(store, []jobs.Handler{handler}, logging.NewRedactor(), log, nil),
	}
	return r
}

func (r *rig) otherProcess() *jobs.Store { return jobs.NewStore(r.db, r.wall) }

// background runs work until the test ends, and requires that it then returns.
func (r *rig) background(work func(ctx context.Context)) {
	done := make(chan struct{})
	go func() { defer close(done); work(r.Context()) }()
	r.Cleanup(func() { receive(r, done) })
}

func (r *rig) start() {
	r.background(func(ctx context.Context) { assert.NoError(r, r.Run(ctx)) })
}

func (r *rig) add(store *jobs.Store, added ...jobs.Job) {
	require.NoError(r, r.db.Write(r.Context(), func(tx *model.Tx) error { return store.Add(tx, added...) }))
}

func (r *rig) eventually(holds func() bool) {
	r.Helper()
	require.Eventually(r, holds, patience, 5*time.Millisecond)
}

func receive[T any](r *rig, from <-chan T) (value T) {
	r.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		r.Fatal("gave up waiting")
	}
	return value
}

// This also fails if a new asynq dequeues in a way that waitingClient does not recognise.
func TestAPoolAsksRedisOnlyWhenATaskWasEnqueued(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var dequeues atomic.Int32
	r.server.Server().SetPreHook(func(_ *server.Peer, command string, _ ...string) bool {
		if command == "RPOPLPUSH" {
			dequeues.Add(1)
		}
		return false
	})
	r.start()
	const tasks = 10
	for n := range tasks {
		name := fmt.Sprint(n)
		r.add(r.Store, greet.New(name, name))
		require.Equal(t, name, receive(r, r.ran))
	}
	// Each task takes a dequeue, and two more at most find nothing. A slow claim may be offered twice.
	assert.GreaterOrEqual(t, int(dequeues.Load()), tasks)
	assert.LessOrEqual(t, int(dequeues.Load()), len(pools)+2*3*tasks)
}

func TestJobsThatNobodyAnnouncesRunOnceDue(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.add(r.Store, greet.New("first", "first"))
	require.Equal(t, "first", receive(r, r.ran))

	r.add(r.otherProcess(), greet.New("later", "later").At(r.wall.Now().Add(time.Hour)), greet.New("now", "now"))
	assert.Equal(t, "now", receive(r, r.ran))
	assert.Empty(t, r.ran)
	r.wall.Advance(time.Hour)
	assert.Equal(t, "later", receive(r, r.ran))
}

func TestAJobWhoseTaskWasFlushedIsOfferedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	require.NoError(t, r.server.Set("asynq:{"+r.newRelay(pools[0]).name+"}:paused", "1"))
	r.start()
	r.add(r.Store, greet.New("lost", "lost"))
	r.eventually(func() bool {
		return slices.ContainsFunc(r.server.Keys(), func(key string) bool { return strings.HasSuffix(key, ":pending") })
	})
	r.server.FlushAll()
	assert.Equal(t, "lost", receive(r, r.ran))
}

func TestAnAnnouncementWakesItsQueuesRelayAlsoAfterRedisRestarts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	web, all := r.otherProcess(), relays{jobs.Taps: {wake: newSignal()}, jobs.Bulk: {wake: newSignal()}}
	r.background(func(ctx context.Context) { all.listen(ctx, r.Redis, namespace) })
	r.background(func(ctx context.Context) { Announce(ctx, r.Redis, web, namespace) })
	subscribed := func() bool { return len(r.server.PubSubChannels(dueChannel(namespace))) == 1 }

	r.eventually(subscribed)
	r.add(web, greet.New("before", ""))
	receive(r, all[jobs.Taps].wake)
	assert.Empty(t, all[jobs.Bulk].wake)

	r.server.Close()
	r.add(web, greet.New("while down", ""))
	require.NoError(t, r.server.Restart())
	r.eventually(subscribed)
	r.add(web, greet.New("after", "").In(jobs.Place{Queue: jobs.Bulk}))
	receive(r, all[jobs.Bulk].wake)
}

// BenchmarkJobStart measures the time from committing a job to its handler, claim included, in an idle pool.
func BenchmarkJobStart(b *testing.B) {
	r := newRig(b)
	r.start()
	var times []time.Duration
	for b.Loop() {
		time.Sleep(10 * time.Millisecond) // for the last job to be released
		r.add(r.Store, greet.New(fmt.Sprint(len(times)), ""))
		start := time.Now()
		receive(r, r.ran)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0].Seconds()*1000, "min-ms")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
}
