package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hibiken/asynq"
	"golang.org/x/time/rate"

	"wxadvisor/internal/jobs"
)

const (
	// offerAgainAfter is how long a job stays unclaimed before its task is taken for
	// lost. A second task for one job is harmless: only one claim can win.
	offerAgainAfter = 2 * time.Second
	// taskIDs is how many task ids a relay cycles through. The embedded Redis
	// never forgets a key's name, so fresh ids would leak memory.
	taskIDs = 8192
	// taskTimeout replaces asynq's half hour, which a chunk at a low send rate can exceed.
	taskTimeout = 24 * time.Hour
)

// relay hands one queue's due jobs to asynq, a bounded window at a time, so the
// backlog stays in SQL.
type relay struct {
	queue  jobs.Queue
	name   string // the asynq queue
	window int
	store  *jobs.Store
	client *asynq.Client
	log    *slog.Logger
	// wake is raised when jobs may be due, or a worker has finished and the window may have room.
	wake signal
	// enqueued is raised after each task, for the queue's waitingClient.
	enqueued signal

	instance string
	sequence int
	offered  map[jobs.Ticket]time.Time
}

func (r *relay) run(ctx context.Context) {
	logSometimes := rate.Sometimes{Interval: 10 * time.Second}
	for {
		if err := r.offerDue(ctx); err != nil && ctx.Err() == nil {
			logSometimes.Do(func() {
				r.log.Error("jobs are waiting: cannot queue them", "queue", r.queue, "error", err)
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-r.store.Added(r.queue):
		case <-r.wake:
		}
	}
}

func (r *relay) offerDue(ctx context.Context) error {
	due, err := r.store.Due(ctx, r.queue, r.window)
	if err != nil {
		return err
	}
	earlier := r.offered
	r.offered = make(map[jobs.Ticket]time.Time, len(due))
	for _, ticket := range due {
		if at, ok := earlier[ticket]; ok && time.Since(at) < offerAgainAfter {
			r.offered[ticket] = at
			continue
		}
		switch err := r.offer(ctx, ticket); {
		case err == nil:
			r.offered[ticket] = time.Now()
			r.enqueued.raise()
		case !errors.Is(err, asynq.ErrTaskIDConflict): // on a conflict, the next pass uses another id
			return err
		}
	}
	return nil
}

func (r *relay) offer(ctx context.Context, ticket jobs.Ticket) error {
	payload, err := json.Marshal(ticket)
	if err != nil {
		return err
	}
	r.sequence = (r.sequence + 1) % taskIDs
	_, err = r.client.EnqueueContext(ctx, asynq.NewTask(ticket.Kind, payload),
		asynq.Queue(r.name), asynq.TaskID(fmt.Sprint(r.instance, "-", r.sequence)),
		asynq.MaxRetry(0), asynq.Timeout(taskTimeout))
	return err
}
