// Package jobs keeps work in SQL: what is due, who holds it, how often it has
// failed. Package tasks only carries job ids to workers, so a lost Redis loses
// nothing. A job runs at least once; its handler makes that harmless by
// checking its lease in the transactions that matter.
package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Queue names a pool of workers, so that one sort of work cannot starve another.
type Queue string

// The queues.
const (
	// Taps is for quick work that a follower is waiting for.
	Taps Queue = "taps"
	// Engine is for a follower's work that may wait on a model.
	Engine Queue = "engine"
	// Holdings is for a follower's work that may wait on a feed, but never on a model.
	Holdings Queue = "holdings"
	// Late is for answers that missed WeChat's reply window, and so wait for the rate of template messages.
	Late Queue = "late"
	// Bulk is for the chunks of a push.
	Bulk Queue = "bulk"
	// Express is for small pushes, and for resends that cannot wait behind a large one.
	Express Queue = "express"
	// Background is for everything that nobody is watching second by second.
	Background Queue = "background"
)

// queues are in order of urgency.
var queues = []Queue{Taps, Holdings, Engine, Late, Express, Bulk, Background}

// isAwaited is true for the queues whose work a follower is waiting for.
func (q Queue) isAwaited() bool { return q == Taps || q == Holdings || q == Engine }

// takesPriorities is false for the queues that run in order of due time alone, which is cheaper to look up.
func (q Queue) takesPriorities() bool { return q == Bulk || q == Express }

// Kind is a sort of job whose payload is a P. Name and the JSON form of P are
// stored, so a later release must still read them.
type Kind[P any] struct {
	Name  string
	Queue Queue
}

// Job is a job ready to be added.
type Job struct {
	id, kind string
	queue    Queue
	payload  any
	dueAt    time.Time
	priority int64
}

// New describes a job that is due at once. Only one job of the kind ever has
// the key, which is at most 90 bytes. Up to any colon, the key is the trace id
// of the job's log lines, so jobs that serve one request share that part.
func (k Kind[P]) New(key string, payload P) Job {
	return Job{id: k.id(key), kind: k.Name, queue: k.Queue, payload: payload}
}

func (k Kind[P]) id(key string) string { return k.Name + ":" + key }

func traceOf(id string) string {
	_, key, _ := strings.Cut(id, ":")
	trace, _, _ := strings.Cut(key, ":")
	return trace
}

// At returns the job with t, in wall time, as its due time.
func (j Job) At(t time.Time) Job {
	j.dueAt = t
	return j
}

// Place is where a job waits for a worker.
type Place struct {
	// Queue is Bulk or Express, the queues that take priorities.
	Queue Queue
	// Priority is zero for a job that is given no Place. The lowest goes first.
	Priority int64
}

// In returns the job with a place other than its kind's.
func (j Job) In(place Place) Job {
	j.queue, j.priority = place.Queue, place.Priority
	return j
}

// Handler runs the jobs of one kind.
type Handler struct {
	kind string
	run  func(ctx context.Context, lease *Lease, payload string) error
}

// Handle makes run the kind's handler. Returning nil ends the job, a Snooze
// postpones it, and any other error retries it with backoff until it is dead.
// The context ends when the lease is lost or the process stops.
func (k Kind[P]) Handle(run func(ctx context.Context, lease *Lease, payload P) error) Handler {
	return Handler{kind: k.Name, run: func(ctx context.Context, lease *Lease, stored string) error {
		var payload P
		if err := json.Unmarshal([]byte(stored), &payload); err != nil {
			return fmt.Errorf("read the payload: %w", err)
		}
		return run(ctx, lease, payload)
	}}
}

// Snooze is the error by which a handler asks to run again at Until, in wall
// time. It does not count as a failure.
type Snooze struct{ Until time.Time }

func (s Snooze) Error() string { return "snoozed until " + s.Until.Format(time.RFC3339) }
