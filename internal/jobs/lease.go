package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/model"
)

// A crashed worker's job starts again within leaseTime.
const (
	leaseTime  = 4 * time.Second
	renewEvery = time.Second
)

// ErrLeaseLost means that the job has ended or another worker has taken it over.
var ErrLeaseLost = errors.New("the job's lease is lost")

// Lease is one worker's hold on a job.
type Lease struct {
	store *Store
	job   model.Job
	// waited is how long the job had been due when it was claimed.
	waited time.Duration
	// redactor is its Runner's.
	redactor *logging.Redactor
}

// CreatedAt is when the job was added.
func (l *Lease) CreatedAt() model.Millis { return l.job.CreatedAt }

// IsRerun reports whether the job has been started before.
func (l *Lease) IsRerun() bool { return l.job.Claims > 1 }

// Write is DB.Write for the lease's holder: it commits only if the job is still
// theirs, and no takeover can begin until it has. On the queues that nobody is
// waiting for, it is DB.WriteBulk.
func (l *Lease) Write(ctx context.Context, fn func(tx *model.Tx) error) error {
	write := l.store.db.Write
	if queue := Queue(l.job.Queue); queue == Bulk || queue == Background {
		write = l.store.db.WriteBulk
	}
	return write(ctx, func(tx *model.Tx) error {
		if err := l.Renew(tx); err != nil {
			return err
		}
		return fn(tx)
	})
}

// Renew makes tx a Write of the lease, for a transaction that several jobs share.
// After ErrLeaseLost, tx must write nothing on this job's behalf.
func (l *Lease) Renew(tx *model.Tx) error {
	until := model.MillisOf(l.store.wall.Now().Add(leaseTime))
	renewed := tx.Exec("UPDATE jobs SET due_at = ? WHERE id = ? AND lease_token = ?", until, l.job.ID, l.job.LeaseToken)
	return model.RequireRow(renewed, ErrLeaseLost)
}

// Finish ends the job as part of a Write, when its end must be atomic with
// something else. The handler's result no longer counts.
func (l *Lease) Finish(tx *model.Tx) error {
	done := model.Job{State: model.JobDone, DueAt: model.MillisOf(l.store.wall.Now())}
	return l.update(tx, done, "state", "due_at", "payload", "lease_token")
}

// Postpone gives the job up until a later time, as part of a Write. The handler's result no longer counts.
func (l *Lease) Postpone(tx *model.Tx, until time.Time, place Place) error {
	next := model.Job{DueAt: model.MillisOf(until), Queue: string(place.Queue), Priority: place.Priority}
	return l.update(tx, next, "due_at", "queue", "priority", "failures", "lease_token")
}

func (l *Lease) update(tx *model.Tx, values model.Job, columns ...string) error {
	held := tx.Model(&model.Job{}).Where("id = ? AND lease_token = ?", l.job.ID, l.job.LeaseToken)
	return model.RequireRow(held.Select(columns).Updates(values), ErrLeaseLost)
}

// claim takes the lease of a ticket's job. It returns nil if another worker has.
func (s *Store) claim(ctx context.Context, ticket Ticket) (*Lease, error) {
	const claimable = "id = ? AND claims = ? AND state = ? AND due_at <= ?"
	now := model.MillisOf(s.wall.Now())
	job, err := model.First[model.Job](s.db.Read(ctx).Where(claimable, ticket.ID, ticket.Claims, model.JobOpen, now))
	if err != nil || job.ID == "" {
		return nil, err
	}
	if _, alive := s.running.Load(job.LeaseToken); alive {
		return nil, nil // its renewal is late, and a takeover would put its sends in doubt
	}
	if job.LeaseToken != "" {
		job.Failures++ // its last worker died
	}
	waited := now.Time().Sub(max(job.DueAt, job.CreatedAt).Time())
	job.Claims++
	job.LeaseToken = model.NewID()

	var won bool
	err = s.db.Write(ctx, func(tx *model.Tx) error {
		job.DueAt = model.MillisOf(s.wall.Now().Add(leaseTime))
		result := tx.Model(&model.Job{}).Select("claims", "failures", "lease_token", "due_at").
			Where(claimable, ticket.ID, ticket.Claims, model.JobOpen, now).Updates(job)
		won = result.RowsAffected == 1
		return result.Error
	})
	if err != nil || !won {
		return nil, err
	}
	return &Lease{store: s, job: job, waited: waited}, nil
}

// keep renews the lease until ctx ends or the lease is lost. It goes on trying
// through a database outage; if the lease lapses meanwhile, Write fails.
func (l *Lease) keep(ctx context.Context, lost context.CancelCauseFunc) {
	for clock.Sleep(ctx, renewEvery) == nil {
		if err := l.store.db.Write(ctx, l.Renew); errors.Is(err, ErrLeaseLost) {
			lost(err)
		}
	}
}

// release gives the job up, leaving it as next describes.
func (l *Lease) release(ctx context.Context, next model.Job) error {
	next.LeaseToken = ""
	err := l.store.db.Write(ctx, func(tx *model.Tx) error {
		return l.update(tx, next, "state", "due_at", "payload", "failures", "last_error", "lease_token")
	})
	if err != nil && !errors.Is(err, ErrLeaseLost) {
		return fmt.Errorf("release job %s: %w", l.job.ID, err)
	}
	return nil
}

// AwaitWrites returns once every Lease.Write that had begun, on any replica, has committed
// or rolled back. Each holds its job's row from its first statement, so it is enough to
// lock those rows in turn. The writers pay nothing for this.
func (s *Store) AwaitWrites(ctx context.Context) error {
	leased := s.db.Read(ctx).Table("jobs").Select("id").Where("state = ? AND lease_token <> ''", model.JobOpen)
	ids, err := model.Find[string](leased)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = s.db.Write(ctx, func(tx *model.Tx) error {
			_, err := model.Find[string](tx.ForUpdate().Table("jobs").Select("id").Where("id = ?", ids[i]))
			return err
		})
	}
	return err
}
