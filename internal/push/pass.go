package push

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/delivery/throttle"
	"wxadvisor/internal/jobs"
	"wxadvisor/wechat"
)

const (
	// maxConnections is how many calls pushes have open to WeChat in one process.
	maxConnections = 256
	// maxInFlight adds the rows that are being marked as sending meanwhile, so that
	// no connection stands idle during a commit.
	maxInFlight = maxConnections + 64
	// maxRejections is how many refusals in a row show that the fault is ours, not the recipients'.
	maxRejections = 20
	// passLength is how long a chunk keeps its worker before more urgent ones get their turn.
	passLength = 5 * time.Second
)

var errPassOver = errors.New("the pass has ended early")

// pass sends a chunk's messages concurrently.
type pass struct {
	*Worker
	lease  *jobs.Lease
	push   *stored
	writer *writer
	// stop keeps further rows from starting.
	stop       context.CancelCauseFunc
	rejections atomic.Int32
}

// sendAll makes one pass over the messages, as fast as the send rate allows.
func (w *Worker) sendAll(ctx context.Context, lease *jobs.Lease, push *stored, outgoing []delivery.Outgoing) error {
	starting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	writer, leave := w.openWriter(push)
	defer leave()
	p := &pass{Worker: w, lease: lease, push: push, writer: writer, stop: stop}
	defer time.AfterFunc(passLength, func() { stop(errPassOver) }).Stop()

	var rows sync.WaitGroup
	began, started := time.Now(), 0
	for i, out := range outgoing {
		waiting := starting
		if i == 0 {
			waiting = ctx // however long the queue for the send rate, a pass makes progress
		}
		permit, err := p.waitToSend(waiting, len(outgoing)-i)
		if err != nil {
			break
		}
		started++
		rows.Go(func() {
			if err := p.send(ctx, out, permit); err != nil {
				stop(err)
			}
		})
	}
	if push.isPersonalised() {
		w.portion.note(started, time.Since(began))
	}
	rows.Wait()
	if err := context.Cause(starting); !errors.Is(err, errPassOver) {
		return err
	}
	return nil
}

// waitToSend waits for a place among the rows in flight, and for the send rate.
func (p *pass) waitToSend(ctx context.Context, rowsLeft int) (*throttle.Permit, error) {
	if err := p.outage.wait(ctx); err != nil {
		return nil, err
	}
	if err := p.inFlight.take(ctx, rowsLeft); err != nil {
		return nil, err
	}
	priority := throttle.Bulk
	if p.push.spec.Correction {
		priority = throttle.Tap
	}
	permit, err := p.Outbox.Sender.Permit(ctx, priority)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		permit.Release()
		p.inFlight.release()
	}
	return permit, err
}

func (p *pass) send(ctx context.Context, out delivery.Outgoing, permit *throttle.Permit) error {
	release := sync.OnceFunc(func() {
		permit.Release()
		p.inFlight.release()
	})
	defer release()
	e := &entry{Outgoing: out, pass: p}
	if err := p.writer.submit(ctx, e); err != nil || e.admitted == nil {
		return err
	}
	select {
	case p.connections <- struct{}{}:
	default:
		permit.Release() // those on the connections may need it, and Send will wait for another
		p.connections <- struct{}{}
	}
	msgID, callErr := p.Outbox.Sender.Send(ctx, *e.admitted, permit)
	<-p.connections
	class := wechat.ClassOf(callErr)
	haltReason := p.haltReason(callErr)
	if haltReason != "" {
		p.stop(errPassOver)
	}
	release()

	if p.outage.note(class, out.Row.Attempts) && class == wechat.Transient {
		out.Row.Attempts = 1 // an outage must not use up everyone's tries
	}
	e.outcome = new(delivery.Judge(out.Row, msgID, callErr, p.push.spec.terms()))
	p.Outbox.Sender.Log(ctx, slog.LevelDebug, *e.outcome, callErr)
	return delivery.KeepTrying(ctx, func(ctx context.Context) error {
		if haltReason != "" {
			if err := p.halt(ctx, p.lease, p.push.ID, haltReason, callErr); err != nil {
				return err
			}
		}
		return p.writer.submit(ctx, e)
	})
}

// haltReason says why the answer to a call must pause the push, if it must.
func (p *pass) haltReason(err error) delivery.Reason {
	switch wechat.ClassOf(err) {
	case wechat.Invalid, wechat.Unrecognised, wechat.BadUser:
		if p.rejections.Add(1) == maxRejections {
			return delivery.Rejected
		}
	case "":
		p.rejections.Store(0)
	}
	return delivery.HaltReason(err)
}
