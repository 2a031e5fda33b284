package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/model"
)

const (
	// maxFailures, with the backoff, keeps a job trying for about a quarter of an hour.
	maxFailures = 12
	maxBackoff  = 3 * time.Minute
	// maxErrorLength has room for a panic's stack.
	maxErrorLength = 8000
	// releaseTimeout bounds the last write of a job whose context has ended.
	releaseTimeout = 5 * time.Second
)

// Runner claims jobs and runs their handlers.
type Runner struct {
	store    *Store
	handlers map[string]Handler
	redactor *logging.Redactor
	log      *slog.Logger
	metrics  *metrics.Set
}

// NewRunner returns a Runner for the handlers' kinds. Errors pass through
// redactor before they are stored.
func NewRunner(
	store *Store, handlers []Handler, redactor *logging.Redactor, log *slog.Logger, meter *metrics.Set,
) *Runner {
	byKind := collect.By(handlers, func(handler Handler) string { return handler.kind })
	return &Runner{store: store, handlers: byKind, redactor: redactor, log: log, metrics: meter}
}

// Run runs the ticket's job, unless another worker has claimed it, and records how it
// ended. The error is the database's, never the handler's.
func (r *Runner) Run(ctx context.Context, ticket Ticket) error {
	lease, err := r.store.claim(ctx, ticket)
	if err != nil || lease == nil {
		return err
	}
	lease.redactor = r.redactor
	r.store.running.Store(lease.job.LeaseToken, nil)
	defer r.store.running.Delete(lease.job.LeaseToken)
	if !lease.IsRerun() {
		r.metrics.JobWait(lease.job.Queue, lease.waited)
	}
	start := time.Now()
	ctx = logging.WithTrace(ctx, traceOf(lease.job.ID))
	if Queue(lease.job.Queue).isAwaited() {
		ctx = urgency.Mark(ctx)
	}
	running, stop := context.WithCancelCause(ctx)
	go lease.keep(running, stop)
	result := r.handle(running, lease)
	interrupted := running.Err() != nil
	stop(nil)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	next, outcome := r.after(ctx, lease.job, result, interrupted)
	r.metrics.Job(next.Kind, outcome, time.Since(start))
	r.log.DebugContext(ctx, "job ran", "kind", next.Kind, "outcome", outcome, "took", time.Since(start))
	return lease.release(ctx, next)
}

func (r *Runner) handle(ctx context.Context, lease *Lease) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if lease.job.Failures >= maxFailures {
		return errors.New("its workers kept dying")
	}
	handler, ok := r.handlers[lease.job.Kind]
	if !ok {
		return fmt.Errorf("no handler for jobs of kind %q", lease.job.Kind)
	}
	return handler.run(ctx, lease, lease.job.Payload)
}

// after returns the job as its handler's result leaves it, and the outcome for metrics and logs.
func (r *Runner) after(ctx context.Context, job model.Job, result error, interrupted bool) (model.Job, string) {
	now := r.store.wall.Now()
	job.DueAt = model.MillisOf(now)
	switch snooze, snoozed := errors.AsType[Snooze](result); {
	case result == nil:
		job.State, job.Payload = model.JobDone, ""
		return job, "ok"
	case snoozed:
		job.DueAt, job.Failures = model.MillisOf(snooze.Until), 0
		return job, "snoozed"
	case interrupted || errors.Is(result, ErrLeaseLost):
		return job, "interrupted" // not the job's fault: the next worker may start at once
	}

	job.Failures++
	job.LastError = model.Storable(r.redactor.Redact(result.Error()), maxErrorLength)
	if job.Failures >= maxFailures {
		job.State = model.JobDead
		r.log.ErrorContext(ctx, "job is dead", "job", job.ID, "error", job.LastError)
		return job, "dead"
	}
	job.DueAt = model.MillisOf(now.Add(min(time.Second<<(job.Failures-1), maxBackoff)))
	r.log.WarnContext(ctx, "job failed and will be retried",
		"job", job.ID, "failures", job.Failures, "error", job.LastError)
	return job, "failed"
}
