package push

import (
	"context"
	"fmt"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/model"
)

// close ends a push that is cancelled or has expired. It does not rely on the
// chunks, which may be dead or queued behind another push's.
func (w *Worker) close(ctx context.Context, lease *jobs.Lease, id string) error {
	push, err := load(w.DB.Read(ctx), id)
	if err != nil || push.Status.IsFinal() && push.Status != model.PushCancelled {
		return err
	}
	reason := push.skipReason(w.now())
	if reason == "" {
		return jobs.Snooze{Until: push.ExpiresAt.Time()}
	}
	if err := w.Outbox.Ledger.SkipWaiting(ctx, id, reason); err != nil {
		return err
	}
	return lease.Write(ctx, w.change(ctx, id, func(tx *model.Tx, p *stored) error {
		totals, err := delivery.TotalsIn(tx, id)
		if err != nil {
			return err
		}
		if listing, err := listJob.IsOpen(tx, id); err != nil {
			return err
		} else if listing || totals.Counts().Open() > 0 {
			return jobs.Snooze{Until: w.Wall.Now().Add(time.Second)}
		}
		if err := chunkJob.MakeDue(w.Jobs, tx, id); err != nil {
			return err
		}
		return w.finish(tx, p)
	}))
}

// halt pauses a push on trouble that needs an operator, and alerts them once.
// A correction that meets the end of WeChat's quota needs none: it waits for the next day.
func (w *Worker) halt(ctx context.Context, lease *jobs.Lease, id string, reason delivery.Reason, cause error) error {
	return lease.Write(ctx, w.change(ctx, id, func(tx *model.Tx, p *stored) error {
		if p.Status != model.PushRunning {
			return nil
		}
		if reason == delivery.OverQuota && p.spec.Correction {
			return w.holdForQuota(tx, p)
		}
		p.Status, p.Reason, p.Note = model.PushPaused, string(reason), cause.Error()
		key := model.NewID()
		if !p.spec.isBroadcast() && p.Chunks == 1 { // these can come by the thousand
			key = fmt.Sprint("paused:", reason, ":", w.Wall.Now().Unix()/600)
		}
		return w.Outbox.Alerts.Alert(tx, key, "push_paused", p.Push)
	}))
}

// finishIfComplete ends a push whose every chunk has ended.
func (w *Worker) finishIfComplete(tx *model.Tx, p *stored) error {
	if !p.Listed || p.Chunks > 0 {
		return nil
	}
	return w.finish(tx, p)
}

func (w *Worker) finish(tx *model.Tx, p *stored) error {
	if p.Status.IsFinal() {
		return nil
	}
	reason := p.skipReason(w.now())
	p.Status, p.HeldUntil, p.FinishedAt = model.PushDone, 0, w.now()
	if reason == delivery.MarketClosed {
		return nil
	}
	totals, err := delivery.TotalsIn(tx, p.ID)
	if err != nil {
		return err
	}
	sent, lost := totals.In(model.Accepted, model.Delivered, model.Unknown), totals.In(model.Failed, model.Unknown)
	overQuota := totals.For(delivery.OverQuota)
	switch {
	case totals.For(NotApproved) > 0 && sent+lost+overQuota == 0:
		p.Status, p.Reason, p.Note = model.PushCancelled, string(NotApproved), "advisers rejected all its views"
		return nil
	case totals.For(NoStrategy) > 0 && sent == 0:
		p.Status, p.Reason = model.PushFailed, string(NoStrategy)
		p.Note = "there was not enough data, or no usable answer from the engine"
	case reason == delivery.Expired:
		p.Reason, p.Note = string(delivery.Expired), "its advice went stale before everyone had their turn"
	case overQuota > 0:
		p.Reason = string(delivery.OverQuota)
		p.Note = fmt.Sprintf("the day's quota had no room for %d recipients", overQuota)
	case lost > 0:
		p.Reason, p.Note = string(Incomplete), fmt.Sprintf("%d recipients are failed or unknown", lost)
	default:
		p.Reason, p.Note = "", ""
		return nil
	}
	if p.spec.MsgType == model.ChannelRobot && p.Reason == string(Incomplete) {
		return nil // the robot is what failed
	}
	key := "short:" + p.ID
	if !p.spec.isBroadcast() { // these can come by the thousand
		key = fmt.Sprint("short:", p.Reason, ":", w.Wall.Now().Unix()/600)
	}
	return w.Outbox.Alerts.Alert(tx, key, "push_short", p.Push)
}
