// Package tasks carries jobs from SQL to workers over asynq, and runs what
// recurs. It serves the wxadvisor binary and is not offered as a library.
package tasks

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/hibiken/asynq"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/jobs"
	"wxadvisor/model"
)

// pool is how one queue is served in each process.
type pool struct {
	queue   jobs.Queue
	workers int
	// grace is how long running jobs may go on after a shutdown begins. Then
	// their contexts end and they are left for the next worker.
	grace time.Duration
}

var pools = []pool{
	{queue: jobs.Taps, workers: 64, grace: 5 * time.Second},
	{queue: jobs.Holdings, workers: 64, grace: 5 * time.Second},
	{queue: jobs.Engine, workers: 64, grace: 5 * time.Second},
	{queue: jobs.Late, workers: 32},
	{queue: jobs.Bulk, workers: 4},
	{queue: jobs.Express, workers: 32},
	{queue: jobs.Background, workers: 16},
}

const (
	// windDown is how long an interrupted job gets to record the sends it has in flight.
	windDown = 15 * time.Second
	// sweepEvery is how often asynq looks for delayed and retained tasks, of which the relay makes none.
	sweepEvery = time.Hour
)

// Workers runs jobs.
type Workers struct {
	Redis  *Redis
	Store  *jobs.Store
	Runner *jobs.Runner
	// Namespace is the same for all replicas on one database, and keeps apart
	// installations that share a Redis.
	Namespace string
	Logger    *slog.Logger
}

// Run serves every queue until ctx ends, and returns once running jobs have
// finished or been handed back.
func (w Workers) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	all := make(relays)
	for _, p := range pools {
		relay := w.newRelay(p)
		all[p.queue] = relay
		group.Go(func() error { return w.serve(ctx, p, relay) })
	}
	group.Go(func() error { all.watchStore(ctx, w.Store, w.Logger); return nil })
	group.Go(func() error { all.listen(ctx, w.Redis, w.Namespace); return nil })
	return group.Wait()
}

func (w Workers) newRelay(p pool) *relay {
	return &relay{
		queue: p.queue, name: fmt.Sprintf("wxadvisor-%s-%s", w.Namespace, p.queue), window: 2 * p.workers,
		store: w.Store, client: asynq.NewClientFromRedisClient(w.Redis.client), log: w.Logger,
		wake: newSignal(), enqueued: newSignal(), instance: model.NewID()[:12],
	}
}

func (w Workers) serve(ctx context.Context, p pool, relay *relay) error {
	running, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()

	client := waitingClient{Client: w.Redis.client, queue: relay.name, enqueued: relay.enqueued, stopping: ctx.Done()}
	server := asynq.NewServerFromRedisClient(client, asynq.Config{
		Queues:                   map[string]int{relay.name: 1},
		Concurrency:              p.workers,
		TaskCheckInterval:        pauseAfterWaking,
		DelayedTaskCheckInterval: sweepEvery,
		JanitorInterval:          sweepEvery,
		ShutdownTimeout:          p.grace + windDown,
		Logger:                   asynqLogger{w.Logger},
		LogLevel:                 asynq.WarnLevel,
	})
	// The job runs on our context, not the task's: asynq ends that one when Redis
	// loses its lease, which says nothing about the lease in SQL.
	err := server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		defer relay.wake.raise()
		w.runTask(running, task)
		return nil // retries and dead letters are kept in SQL
	}))
	if err != nil {
		return fmt.Errorf("start the %s workers: %w", p.queue, err)
	}

	relay.run(ctx)
	defer time.AfterFunc(p.grace, interrupt).Stop()
	server.Shutdown()
	return nil
}

func (w Workers) runTask(ctx context.Context, task *asynq.Task) {
	var ticket jobs.Ticket
	err := json.Unmarshal(task.Payload(), &ticket)
	if err == nil {
		err = w.Runner.Run(ctx, ticket)
	}
	if err != nil && ctx.Err() == nil {
		w.Logger.Error("cannot run a job; it will be offered again", "job", ticket.ID, "error", err)
	}
}

type asynqLogger struct{ log *slog.Logger }

func (l asynqLogger) Debug(args ...any) { l.log.Debug("asynq: " + fmt.Sprint(args...)) }
func (l asynqLogger) Info(args ...any)  { l.log.Info("asynq: " + fmt.Sprint(args...)) }
func (l asynqLogger) Warn(args ...any)  { l.log.Warn("asynq: " + fmt.Sprint(args...)) }
func (l asynqLogger) Error(args ...any) { l.log.Error("asynq: " + fmt.Sprint(args...)) }
func (l asynqLogger) Fatal(args ...any) { l.Error(args...) }
