package push

import (
	"context"
	"errors"
	"sync"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/model"
)

// entry is a write that a row is waiting for: its outcome if it has one, or else its admission.
type entry struct {
	delivery.Outgoing
	pass    *pass
	outcome *delivery.Outcome

	admitted  *delivery.Admitted
	leaseLost bool
}

// writer writes the entries of all this process's passes over one push. Each
// transaction records the calls that have ended and begins those that are next.
type writer struct {
	batches *model.Batcher[*entry]
	passes  int
}

// submit waits for the write even if ctx ends, since it may go through regardless.
func (l *writer) submit(ctx context.Context, e *entry) error {
	err := l.batches.Submit(context.WithoutCancel(ctx), e)
	if err == nil && e.leaseLost {
		return jobs.ErrLeaseLost
	}
	return err
}

// writers are those of the pushes that are being sent.
type writers struct {
	mu     sync.Mutex
	byPush map[string]*writer
}

// openWriter returns the push's writer, until the caller has left it.
func (w *Worker) openWriter(push *stored) (shared *writer, leave func()) {
	open := &w.writers
	open.mu.Lock()
	defer open.mu.Unlock()
	if shared = open.byPush[push.ID]; shared == nil {
		write := w.DB.Write
		if push.spec.isBroadcast() || push.spec.Named > smallChunk {
			write = w.DB.WriteBulk
		}
		shared = &writer{batches: model.NewBatcher(2*maxInFlight, func(ctx context.Context, entries []*entry) error {
			return write(ctx, func(tx *model.Tx) error { return w.writeEntries(tx, push, entries) })
		})}
		open.byPush[push.ID] = shared
	}
	shared.passes++
	return shared, func() {
		open.mu.Lock()
		defer open.mu.Unlock()
		if shared.passes--; shared.passes == 0 {
			delete(open.byPush, push.ID)
		}
	}
}

func (w *Worker) writeEntries(tx *model.Tx, push *stored, entries []*entry) error {
	var outcomes []delivery.Outcome
	var waiting []*entry
	lost := make(map[*pass]bool)
	for _, e := range entries {
		if _, checked := lost[e.pass]; !checked {
			err := e.pass.lease.Renew(tx)
			if lost[e.pass] = errors.Is(err, jobs.ErrLeaseLost); err != nil && !lost[e.pass] {
				return err
			}
		}
		switch e.leaseLost = lost[e.pass]; {
		case e.leaseLost:
		case e.outcome != nil:
			outcomes = append(outcomes, *e.outcome)
		default:
			waiting = append(waiting, e)
		}
	}
	if err := w.Outbox.Ledger.Record(tx, outcomes...); err != nil || len(waiting) == 0 {
		return err
	}
	return w.admitEntries(tx, push, waiting)
}

// maySend checks the push's status in the transaction that admits its rows, so
// a pause that has been acknowledged stops every send that has not begun.
func (w *Worker) maySend(tx *model.Tx, id string) (bool, error) {
	status := tx.Select("id", "request", "status", "reason", "awaits_review", "held_until", "expires_at")
	current, err := loadForSending(tx.DB, status, id)
	return err == nil && w.advance(current), err
}

func (w *Worker) admitEntries(tx *model.Tx, push *stored, entries []*entry) error {
	if may, err := w.maySend(tx, push.ID); err != nil {
		return err
	} else if !may {
		for _, e := range entries {
			e.pass.stop(errPassOver)
		}
		return nil
	}
	outgoing, byRow := make([]delivery.Outgoing, len(entries)), make(map[*model.Delivery]*entry, len(entries))
	for i, e := range entries {
		outgoing[i], byRow[e.Row] = e.Outgoing, e
	}
	admitted, err := w.Outbox.Admitter.Admit(tx, outgoing, push.admissionTerms())
	tx.AfterCommit(func() {
		for i, a := range admitted {
			byRow[a.Row()].admitted = &admitted[i]
		}
	})
	return err
}
