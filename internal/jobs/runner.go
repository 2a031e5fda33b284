package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"wxadvisor/internal/logging"
	"wxadvisor/model"
)

const (
	// maxFailures, with the backoff, keeps a job trying for about a quarter of an hour.
	maxFailures = 12
	maxBackoff  = 3 * time.Minute
	// releaseTimeout bounds the last write of a job whose context has ended.
	releaseTimeout = 5 * time.Second
)

// Runner claims jobs and runs their handlers.
type Runner struct {
	store    *Store
	handlers map[string]Handler
	redactor *logging.Redactor
	log      *slog.Logger
}

// NewRunner returns a Runner for the handlers' kinds. Errors pass through
// redactor before they are stored.
func NewRunner(store *Store, handlers []Handler, redactor *logging.Redactor, log *slog.Logger) *Runner {
	byKind := make(map[string]Handler, len(handlers))
	for _, handler := range handlers {
		byKind[handler.kind] = handler
	}
	return &Runner{store: store, handlers: byKind, redactor: redactor, log: log}
}

// Run runs the ticket's job, unless the ticket is spent, and records how it
// ended. The error is the database's, never the handler's.
func (r *Runner) Run(ctx context.Context, ticket Ticket) error {
	lease, err := r.store.claim(ctx, ticket)
	if err != nil || lease == nil {
		return err
	}
	ctx = logging.WithTrace(ctx, lease.job.ID)
	running, stop := context.WithCancelCause(ctx)
	go lease.keep(running, stop)
	result := r.handle(running, lease)
	interrupted := running.Err() != nil
	stop(nil)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	return lease.release(ctx, r.after(ctx, lease.job, result, interrupted))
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

// after returns the job as its handler's result leaves it.
func (r *Runner) after(ctx context.Context, job model.Job, result error, interrupted bool) model.Job {
	now := r.store.wall.Now()
	job.DueAt = model.MillisOf(now)
	snooze, snoozed := errors.AsType[Snooze](result)
	switch {
	case result == nil:
		job.State, job.Payload = model.JobDone, ""
	case snoozed:
		job.DueAt, job.Failures = model.MillisOf(snooze.Until), 0
	case interrupted || errors.Is(result, ErrLeaseLost):
		// Not the job's fault: the next worker may start at once.
	default:
		job.Failures++
		job.LastError = strings.ToValidUTF8(r.redactor.Redact(result.Error()), "?")
		if job.Failures >= maxFailures {
			job.State = model.JobDead
			r.log.ErrorContext(ctx, "job is dead", "error", job.LastError)
			break
		}
		job.DueAt = model.MillisOf(now.Add(min(time.Second<<(job.Failures-1), maxBackoff)))
		r.log.WarnContext(ctx, "job failed and will be retried", "failures", job.Failures, "error", job.LastError)
	}
	return job
}
