package pace

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// MaxWait is the longest that a request waits for its permit.
const MaxWait = 5 * time.Minute

// ErrBusy means that a request got no permit within MaxWait. It says nothing of the host.
var ErrBusy = errors.New("too many requests are waiting for the rate limit")

// Limiter gives out the permits of one host: by priority, and then to the Work that began
// first. It is safe for concurrent use.
type Limiter struct {
	permits *rate.Limiter

	mu       sync.Mutex
	queue    []*request
	granting bool // a goroutine is serving the queue
}

type request struct {
	ctx    context.Context
	order  uint64
	answer chan error // nil is a permit
}

// NewLimiter returns a Limiter. The rate and the burst must be positive.
func NewLimiter(perSecond rate.Limit, burst int) *Limiter {
	return &Limiter{permits: rate.NewLimiter(perSecond, burst)}
}

// Wait returns nil once a request may be sent. Otherwise the error is ErrBusy, the
// context's, or the one given to Refuse.
func (l *Limiter) Wait(ctx context.Context) error {
	r := l.join(ctx)
	if r == nil {
		return nil
	}
	defer l.leave(r)
	countQueued(ctx, 1)
	defer countQueued(ctx, -1)
	select {
	case err := <-r.answer:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(MaxWait):
		return ErrBusy
	}
}

// Refuse ends every wait with err, as when the host has just gone down.
func (l *Limiter) Refuse(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.queue {
		r.answer <- err
	}
	l.queue = nil
}

// join returns nil if it could take a permit at once.
func (l *Limiter) join(ctx context.Context) *request {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.granting && l.permits.Allow() {
		return nil
	}
	r := &request{ctx: ctx, order: begun.Add(1), answer: make(chan error, 1)}
	if w := workOf(ctx); w != nil {
		r.order = w.order
	}
	l.queue = append(l.queue, r)
	if !l.granting {
		l.granting = true
		go l.serve()
	}
	return r
}

func (l *Limiter) leave(r *request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue = slices.DeleteFunc(l.queue, func(other *request) bool { return other == r })
}

// serve chooses each permit's taker only once the permit is due, since priorities change meanwhile.
func (l *Limiter) serve() {
	for more := true; more; more = l.grant() {
		time.Sleep(l.permits.Reserve().Delay())
	}
}

func (l *Limiter) grant() (more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queue) > 0 {
		at := firstOf(l.queue)
		l.queue[at].answer <- nil
		l.queue = slices.Delete(l.queue, at, at+1)
	}
	l.granting = len(l.queue) > 0
	return l.granting
}

func firstOf(queue []*request) (first int) {
	graph.Lock()
	defer graph.Unlock()
	highest := idle
	for i, r := range queue {
		if p := priorityOf(r.ctx); p > highest || p == highest && r.order < queue[first].order {
			first, highest = i, p
		}
	}
	return first
}

func countQueued(ctx context.Context, n int) {
	graph.Lock()
	defer graph.Unlock()
	workOf(ctx).addQueued(n)
}
