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
	// idlePoll is how often an idle pool asks Redis for work: its latency, paid for in idle CPU.
	idlePoll time.Duration
	// grace is how long running jobs may go on after a shutdown begins. Then
	// their contexts end and they are left for the next worker.
	grace time.Duration
}

var pools = []pool{
	{queue: jobs.Taps, workers: 64, idlePoll: 30 * time.Millisecond, grace: 5 * time.Second},
	{queue: jobs.Holdings, workers: 64, idlePoll: 100 * time.Millisecond, grace: 5 * time.Second},
	{queue: jobs.Engine, workers: 64, idlePoll: 100 * time.Millisecond, grace: 5 * time.Second},
	{queue: jobs.Bulk, workers: 4, idlePoll: 100 * time.Millisecond},
	{queue: jobs.Express, workers: 32, idlePoll: 100 * time.Millisecond},
	{queue: jobs.Background, workers: 16, idlePoll: 100 * time.Millisecond},
}

// windDown is how long an interrupted job gets to record the sends it has in flight.
const windDown = 15 * time.Second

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
	for _, p := range pools {
		group.Go(func() error { return w.serve(ctx, p) })
	}
	return group.Wait()
}

func (w Workers) serve(ctx context.Context, p pool) error {
	name := fmt.Sprintf("wxadvisor-%s-%s", w.Namespace, p.queue)
	relay := &relay{
		queue: p.queue, name: name, window: 2 * p.workers, store: w.Store, log: w.Logger,
		client: asynq.NewClientFromRedisClient(w.Redis.client),
		freed:  make(chan struct{}, 1), instance: model.NewID()[:12],
	}
	running, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()

	server := asynq.NewServerFromRedisClient(w.Redis.client, asynq.Config{
		Queues:            map[string]int{name: 1},
		Concurrency:       p.workers,
		TaskCheckInterval: p.idlePoll,
		ShutdownTimeout:   p.grace + windDown,
		Logger:            asynqLogger{w.Logger},
		LogLevel:          asynq.WarnLevel,
	})
	// The job runs on our context, not the task's: asynq ends that one when Redis
	// loses its lease, which says nothing about the lease in SQL.
	err := server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		defer relay.workerFreed()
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
