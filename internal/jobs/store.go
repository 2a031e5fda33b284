package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Store adds and finds jobs. It is safe for concurrent use.
type Store struct {
	db    *model.DB
	wall  clock.Clock
	added map[Queue]chan struct{}
	// running holds the lease tokens of the jobs that this process is running.
	running sync.Map
}

// NewStore returns a Store on db.
func NewStore(db *model.DB, wall clock.Clock) *Store {
	added := make(map[Queue]chan struct{})
	for _, queue := range queues {
		added[queue] = make(chan struct{}, 1)
	}
	return &Store{db: db, wall: wall, added: added}
}

// Add stores jobs as part of tx, leaving out any that were added before.
func (s *Store) Add(tx *model.Tx, jobs ...Job) error {
	if len(jobs) == 0 {
		return nil
	}
	now := model.MillisOf(s.wall.Now())
	rows := make([]model.Job, len(jobs))
	for i, job := range jobs {
		payload, err := json.Marshal(job.payload)
		if err != nil {
			return fmt.Errorf("encode job %s: %w", job.id, err)
		}
		rows[i] = model.Job{
			ID: job.id, Queue: string(job.queue), Kind: job.kind, Payload: string(payload), Priority: job.priority,
			State: model.JobOpen, DueAt: cmp.Or(model.MillisOf(job.dueAt), now), CreatedAt: now,
		}
	}
	if _, err := tx.InsertMissing(rows); err != nil {
		return fmt.Errorf("add jobs: %w", err)
	}
	tx.AfterCommit(func() {
		for _, row := range rows {
			if row.DueAt <= now {
				s.signal(Queue(row.Queue))
			}
		}
	})
	return nil
}

func (s *Store) signal(queue Queue) {
	select {
	case s.added[queue] <- struct{}{}:
	default: // a signal is waiting already
	}
}

// Added signals that this process has made work due on the queue. It serves one
// reader, who learns from UntilDue of other processes' jobs and of those due later.
func (s *Store) Added(queue Queue) <-chan struct{} { return s.added[queue] }

// Ticket names a job that is due. Only the first worker to present it gets the job.
type Ticket struct {
	ID     string
	Kind   string
	Claims int
}

// Due lists up to limit jobs that can be claimed now, by priority and then the longest waiting first.
func (s *Store) Due(ctx context.Context, queue Queue, limit int) ([]Ticket, error) {
	due := s.db.Read(ctx).Model(&model.Job{}).
		Where("state = ? AND queue = ? AND due_at <= ?", model.JobOpen, queue, model.MillisOf(s.wall.Now()))
	if !queue.takesPriorities() {
		due = due.Where("priority = 0") // so that the index skips the jobs due later
	}
	return model.Find[Ticket](due.Order("priority, due_at").Limit(limit))
}

// untilDueQuery finds each queue's earliest due time. Unlike a GROUP BY, it does
// not read the whole backlog of the queues that take no priorities.
var untilDueQuery = strings.Join(collect.Map(queues, func(queue Queue) string {
	query := fmt.Sprintf("SELECT '%s' AS queue, MIN(due_at) AS due_at FROM jobs WHERE state = '%s' AND queue = '%s'",
		queue, model.JobOpen, queue)
	if !queue.takesPriorities() {
		query += " AND priority = 0"
	}
	return query
}), " UNION ALL ")

// UntilDue returns, for each queue that has open jobs, how long it is until one can be
// claimed: zero or less if one can be now. A running job counts from the end of its lease.
func (s *Store) UntilDue(ctx context.Context) (map[Queue]time.Duration, error) {
	var earliest []struct {
		Queue Queue
		DueAt *model.Millis
	}
	if err := s.db.Read(ctx).Raw(untilDueQuery).Find(&earliest).Error; err != nil {
		return nil, err
	}
	now, waits := s.wall.Now(), make(map[Queue]time.Duration)
	for _, first := range earliest {
		if first.DueAt != nil {
			waits[first.Queue] = first.DueAt.Time().Sub(now)
		}
	}
	return waits, nil
}

// IsOpen reports whether the job with the key exists and has yet to end.
func (k Kind[P]) IsOpen(tx *model.Tx, key string) (bool, error) {
	states, err := k.States(tx, []string{key})
	return states[key] == model.JobOpen, err
}

// State returns the state of the job of the kind with the key. It is empty if there is none, or none any more.
func (k Kind[P]) State(ctx context.Context, s *Store, key string) (model.JobState, error) {
	job, err := model.First[model.Job](s.db.Read(ctx).Select("state").Where("id = ?", k.id(key)))
	return job.State, err
}

// Status returns the state and the last error of the job of the kind with the key. It is zero if there is none.
func (k Kind[P]) Status(db *gorm.DB, key string) (model.Job, error) {
	return model.First[model.Job](db.Select("state", "last_error").Where("id = ?", k.id(key)))
}

// States returns the state of each job of the kind that has one of the keys, by key.
func (k Kind[P]) States(tx *model.Tx, keys []string) (map[string]model.JobState, error) {
	found, err := model.FindIn[model.Job](tx.Select("id", "state"), "id", collect.Map(keys, k.id))
	states := make(map[string]model.JobState, len(found))
	for _, job := range found {
		states[strings.TrimPrefix(job.ID, k.id(""))] = job.State
	}
	return states, err
}

// Payload returns the payload of the unfinished job with the key, or the zero P if there is none.
func (k Kind[P]) Payload(tx *model.Tx, key string) (payload P, err error) {
	job, err := model.First[model.Job](tx.Where("id = ? AND state <> ?", k.id(key), model.JobDone))
	if err != nil || job.ID == "" {
		return payload, err
	}
	err = json.Unmarshal([]byte(job.Payload), &payload)
	return payload, err
}

// MakeDue brings forward to now the waiting jobs of the kind whose keys start with
// prefix, which holds no LIKE wildcard.
func (k Kind[P]) MakeDue(s *Store, tx *model.Tx, prefix string) error {
	now := model.MillisOf(s.wall.Now())
	return tx.Model(&model.Job{}).
		Where("state = ? AND due_at > ? AND lease_token = '' AND id LIKE ?", model.JobOpen, now, k.id(prefix)+"%").
		Update("due_at", now).Error
}

// Prune deletes jobs that were done more than keep ago, after which their keys
// can be used again. It works in small transactions so that callbacks never wait.
func (s *Store) Prune(ctx context.Context, keep time.Duration) error {
	before := model.MillisOf(s.wall.Now().Add(-keep))
	for {
		old := s.db.Read(ctx).Table("jobs").Where("state = ? AND due_at < ?", model.JobDone, before)
		ids, err := model.Find[string](old.Select("id").Limit(500))
		if err != nil || len(ids) == 0 {
			return err
		}
		err = s.db.Write(ctx, func(tx *model.Tx) error { return tx.Delete(&model.Job{}, "id IN ?", ids).Error })
		if err != nil {
			return err
		}
	}
}

// EndAllBut ends every unfinished job that is not of one of the kinds, without running it.
func EndAllBut(tx *model.Tx, now time.Time, kinds ...string) error {
	return tx.Model(&model.Job{}).Where("state <> ? AND kind NOT IN ?", model.JobDone, kinds).
		Select("state", "due_at", "payload", "lease_token").
		Updates(model.Job{State: model.JobDone, DueAt: model.MillisOf(now)}).Error
}
