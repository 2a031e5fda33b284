package urgency

import (
	"context"
	"slices"
	"sync"
)

// Slots bounds the work in flight. Marked work is served first, and bulk work never holds more than
// half of the slots, rounded up. Each sort is served in order of arrival. It is safe for concurrent use.
type Slots struct {
	mu                sync.Mutex
	free, freeForBulk int
	waiters           []*waiter
}

type waiter struct {
	marked  func() bool
	granted chan struct{}
	asBulk  bool
}

// NewSlots returns n Slots.
func NewSlots(n int) *Slots { return &Slots{free: n, freeForBulk: (n + 1) / 2} }

// Take waits for a slot, which the caller must release once. It fails only when ctx ends.
func (s *Slots) Take(ctx context.Context) (release func(), err error) {
	me := &waiter{marked: func() bool { return Is(ctx) }, granted: make(chan struct{})}
	release = func() { s.update(func() { s.leave(me) }) }
	s.update(func() { s.waiters = append(s.waiters, me) })
	for promoted := Marked(ctx); ; promoted = nil {
		select {
		case <-me.granted:
			return release, nil
		case <-promoted:
			s.update(func() {})
		case <-ctx.Done():
			release()
			return nil, ctx.Err()
		}
	}
}

// leave takes w out of the queue, or else frees its slot.
func (s *Slots) leave(w *waiter) {
	if at := slices.Index(s.waiters, w); at >= 0 {
		s.waiters = slices.Delete(s.waiters, at, at+1)
		return
	}
	if s.free++; w.asBulk {
		s.freeForBulk++
	}
}

// update changes the state, and then grants every slot that can be granted.
func (s *Slots) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	for s.free > 0 && len(s.waiters) > 0 {
		at := slices.IndexFunc(s.waiters, func(w *waiter) bool { return w.marked() })
		if at < 0 {
			if s.freeForBulk == 0 {
				return
			}
			at, s.waiters[0].asBulk = 0, true
			s.freeForBulk--
		}
		s.free--
		close(s.waiters[at].granted)
		s.waiters = slices.Delete(s.waiters, at, at+1)
	}
}
