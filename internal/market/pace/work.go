// Package pace keeps requests within a host's rate. It decides who gets the next permit by
// who is waiting for the result, and keeps the wait for a permit out of timeouts.
package pace

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"wxadvisor/internal/platform/urgency"
)

// priority is that of the most urgent caller who is still waiting.
type priority int

const (
	idle   priority = iota // nobody is waiting
	bulk                   // unmarked work is
	urgent                 // a person is
)

// Work is a fetch and the callers who await it, each of which may be part of other Work.
// They must not form a cycle.
type Work struct {
	order uint64 // earlier work goes first within a priority, so that it finishes first

	// graph guards these.
	waiters map[*waiter]struct{}
	queued  int               // requests awaiting a permit, here or in Work that this awaits
	onQueue func(queued bool) // if set, is told when queued leaves or reaches 0
}

type waiter struct{ ctx context.Context }

type workKey struct{}

var (
	// graph is one lock for all Work, because a change spreads through every caller's.
	graph sync.Mutex
	begun atomic.Uint64
)

func workOf(ctx context.Context) *Work {
	w, _ := ctx.Value(workKey{}).(*Work)
	return w
}

// Begin returns the context in which to do new Work. Its requests take the priority of
// those who Await it, whatever that of ctx. With nobody they get only the spare permits.
func Begin(ctx context.Context) (context.Context, *Work) {
	w := &Work{order: begun.Add(1), waiters: map[*waiter]struct{}{}}
	return context.WithValue(ctx, workKey{}, w), w
}

// Await counts ctx as waiting for w until leave is called, which must be once.
func (w *Work) Await(ctx context.Context) (leave func()) {
	me := &waiter{ctx}
	graph.Lock()
	defer graph.Unlock()
	w.waiters[me] = struct{}{}
	workOf(ctx).addQueued(w.queued)
	return func() {
		graph.Lock()
		defer graph.Unlock()
		delete(w.waiters, me)
		workOf(ctx).addQueued(-w.queued)
	}
}

// addQueued needs graph to be held. It does nothing for a nil Work.
func (w *Work) addQueued(n int) {
	if w == nil || n == 0 {
		return
	}
	was := w.queued > 0
	if w.queued += n; w.onQueue != nil && was != (w.queued > 0) {
		w.onQueue(!was)
	}
	for caller := range w.waiters {
		workOf(caller.ctx).addQueued(n)
	}
}

// priorityOf needs graph to be held.
func priorityOf(ctx context.Context) priority {
	w := workOf(ctx)
	if w == nil {
		if urgency.Is(ctx) {
			return urgent
		}
		return bulk
	}
	highest := idle
	for caller := range w.waiters {
		if highest = max(highest, priorityOf(caller.ctx)); highest == urgent {
			break
		}
	}
	return highest
}

// WithTimeout is like context.WithTimeout, but its clock stops while a request made for
// it awaits a permit. When the time is up, its cause is context.DeadlineExceeded.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	ctx, w := Begin(ctx)
	if outer := workOf(parent); outer != nil {
		w.order = outer.order
	}
	timer, since := time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) }), time.Now()
	w.onQueue = func(queued bool) {
		if queued {
			timer.Stop()
			limit -= time.Since(since)
		} else if ctx.Err() == nil {
			timer.Reset(limit)
			since = time.Now()
		}
	}
	leave := w.Await(parent)
	return ctx, sync.OnceFunc(func() {
		cancel(nil)
		timer.Stop()
		leave()
	})
}
