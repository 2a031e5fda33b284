package jobs

import (
	"context"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// soleTimeout frees a Sole whose work hangs. The slowest, a sync of a million followers, takes minutes.
const soleTimeout = time.Hour

// Sole is a kind of job that staff start and watch, with a request of type P and a result of type R. One runs at
// a time over all replicas, and the last is remembered. It is never retried, since whoever watches can start another.
type Sole[P, R any] struct {
	Name string
	// Action authorises a start. The work logs it, as it does for a command.
	Action access.Action
}

// Run is a Sole's latest job. It is zero if there has been none.
type Run[R any] struct {
	Key string
	// By is the login that started it.
	By string
	// EndedAt is zero while it runs.
	StartedAt, EndedAt time.Time
	// Result is the progress so far, until it has ended.
	Result R
	// Failure says why it did not finish, without secrets. It is nil otherwise.
	Failure *fault.Text
}

// IsRunning reports whether the job is running, or waiting for a worker.
func (r Run[R]) IsRunning() bool { return r.Key != "" && r.EndedAt.IsZero() }

type soleOrder[P any] struct {
	Key     string
	Actor   access.Actor
	Request P
}

var cutShort = fault.Say("job.cut_short", "it was cut short by a restart")

func (k Sole[P, R]) kind() Kind[soleOrder[P]] {
	return Kind[soleOrder[P]]{Name: k.Name, Queue: Background}
}

func (k Sole[P, R]) state() model.State[Run[R]] { return model.State[Run[R]]("run_of_" + k.Name) }

// Start adds a job, unless one is running or there is no worker to run it.
func (k Sole[P, R]) Start(ctx context.Context, s *Store, actor access.Actor, request P) error {
	if err := actor.Authorise(k.Action); err != nil {
		return err
	}
	switch running, err := s.HasWorkers(ctx); {
	case err != nil:
		return err
	case !running:
		return fault.Conflict.New("no_worker", "", "no worker is running: start `wxadvisor serve`")
	}
	return s.db.Write(ctx, func(tx *model.Tx) error {
		last, err := k.state().Lock(tx)
		if err != nil {
			return err
		}
		switch open, err := k.kind().IsOpen(tx, last.Key); {
		case err != nil:
			return err
		case open:
			return fault.Conflict.New("already_running", "", "%s has started this already, and it is still running", last.By)
		}
		run := Run[R]{Key: model.NewID(), By: actor.Login, StartedAt: s.wall.Now()}
		if err := k.state().Save(tx, run); err != nil {
			return err
		}
		return s.Add(tx, k.kind().New(run.Key, soleOrder[P]{Key: run.Key, Actor: actor, Request: request}))
	})
}

// Last returns the latest run.
func (k Sole[P, R]) Last(ctx context.Context, s *Store) (Run[R], error) {
	seen, err := k.state().Read(s.db.Read(ctx))
	if err != nil || !seen.IsRunning() {
		return seen, err
	}
	if state, err := k.kind().State(ctx, s, seen.Key); err != nil || state == model.JobOpen {
		return seen, err
	}
	// Either it has just finished, or a restore ended its job.
	run, err := k.state().Read(s.db.Read(ctx))
	if run.Key == seen.Key && run.IsRunning() {
		run.EndedAt, run.Failure = run.StartedAt, cutShort
	}
	return run, err
}

// Handle makes work the Sole's handler. It acts as whoever started the job, and may store its progress.
func (k Sole[P, R]) Handle(
	work func(ctx context.Context, actor access.Actor, request P, progress func(R)) (R, error),
) Handler {
	return k.kind().Handle(func(ctx context.Context, lease *Lease, order soleOrder[P]) error {
		update := func(change func(*model.Tx, *Run[R]) error) error {
			return lease.Write(ctx, func(tx *model.Tx) error {
				run, err := k.state().Lock(tx)
				if err != nil || run.Key != order.Key { // a dead job was retried after another had started
					return err
				}
				if err := change(tx, &run); err != nil {
					return err
				}
				return k.state().Save(tx, run)
			})
		}
		if lease.IsRerun() {
			return update(func(tx *model.Tx, run *Run[R]) error {
				run.EndedAt, run.Failure = lease.store.wall.Now(), cutShort
				return lease.Finish(tx)
			})
		}
		limited, cancel := context.WithTimeout(ctx, soleTimeout)
		defer cancel()
		result, failure := work(limited, order.Actor, order.Request, func(soFar R) {
			// Progress that cannot be stored is only not shown.
			_ = update(func(_ *model.Tx, run *Run[R]) error { run.Result = soFar; return nil })
		})
		return update(func(tx *model.Tx, run *Run[R]) error {
			if run.EndedAt, run.Result = lease.store.wall.Now(), result; failure != nil {
				run.Failure = fault.List(failure).Map(lease.redactor.Redact)
			}
			return lease.Finish(tx)
		})
	})
}
