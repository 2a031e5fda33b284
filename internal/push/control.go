package push

import (
	"context"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// Pause stops further sends. Calls already begun still finish.
func (s *Service) Pause(ctx context.Context, actor access.Actor, id string) (Push, error) {
	return s.control(ctx, actor, access.PausePush, id, func(_ *model.Tx, p *stored) error {
		if p.Status != model.PushPaused && p.skipReason(s.now()) == "" {
			p.Status, p.Reason, p.Note = model.PushPaused, string(ByRequest), ""
		}
		return nil
	})
}

// Ref names a push, and the pause that its reader saw.
type Ref struct {
	ID      string `json:"-" path:"id" doc:"The push's id, as start_push returned it."`
	Version string `json:"version,omitempty" max:"64" doc:"The paused push's version as you read it. If it has been paused again since, the answer is 409."`
}

// Resume lets a paused push go on, and has one that waits for the quota look again.
func (s *Service) Resume(ctx context.Context, actor access.Actor, r Ref) (Push, error) {
	return s.control(ctx, actor, access.ResumePush, r.ID, func(tx *model.Tx, p *stored) error {
		if p.Status != model.PushPaused && !p.waitsForQuota() {
			return nil
		}
		switch current, paused, err := p.lastPause(tx.DB); {
		case err != nil:
			return err
		case p.Status == model.PushPaused && version.IsStale(r.Version, current):
			return paused.Conflict()
		}
		p.Status = model.PushRunning
		s.advance(p)
		return chunkJob.MakeDue(s.Jobs, tx, r.ID)
	})
}

// lastPause returns the version of a paused push, and who paused it if a person did. A push does not count its
// pauses, but between any two the audit log gains a pause or a resumption. Other pushes have no version.
func (p *stored) lastPause(db *gorm.DB) (current string, paused version.Change, _ error) {
	if p.Status != model.PushPaused {
		return "", paused, nil
	}
	last, err := audit.LastEntry(db, p.ID, access.PausePush, access.ResumePush)
	if last.Action == access.PausePush.Name {
		paused = version.Change{By: last.Actor, At: last.At.Time()}
	}
	return version.Of(p.ID, p.Reason, last.ID), paused, err
}

// Cancel ends a push for good, skipping everyone who is still queued.
func (s *Service) Cancel(ctx context.Context, actor access.Actor, id string) (Push, error) {
	err := s.audit.Write(ctx, actor, access.CancelPush, id, "", s.change(ctx, id, func(tx *model.Tx, p *stored) error {
		if p.Status == model.PushCancelled {
			return nil
		}
		if err := p.requireUnfinished(); err != nil {
			return err
		}
		return s.cancel(tx, p, ByRequest, "")
	}))
	if err == nil { // the job would do this too, but no server may be running
		err = s.Outbox.Ledger.SkipWaiting(ctx, id, delivery.Cancelled)
	}
	if err != nil {
		return Push{}, err
	}
	return s.Get(ctx, id)
}

func (s *Service) control(
	ctx context.Context, actor access.Actor, action access.Action, id string, edit func(*model.Tx, *stored) error,
) (Push, error) {
	err := s.audit.Write(ctx, actor, action, id, "", s.change(ctx, id, func(tx *model.Tx, p *stored) error {
		if err := p.requireUnfinished(); err != nil {
			return err
		}
		return edit(tx, p)
	}))
	if err != nil {
		return Push{}, err
	}
	return s.Get(ctx, id)
}

func (p *stored) requireUnfinished() error {
	if p.Status.IsFinal() {
		return fault.Conflict.New("push_ended", "id", "the push has already ended as %s", p.Status)
	}
	return nil
}

// Sending returns the stop switch.
func (s *Service) Sending(ctx context.Context) (delivery.Switch, error) {
	return delivery.ReadSwitch(s.DB.Read(ctx))
}

// StopRequest asks for all advice to be stopped.
type StopRequest struct {
	Reason input.Note `json:"reason,omitempty" doc:"Why, for your colleagues."`
}

// StopSending holds every push and has taps answered with a notice. Only the
// corrections of withdrawn views still go out.
func (s *Service) StopSending(ctx context.Context, actor access.Actor, r StopRequest) error {
	return s.audit.Write(ctx, actor, access.StopSending, "", string(r.Reason), func(tx *model.Tx) error {
		stopped, changed, err := delivery.Stop(tx, s.Wall.Now(), actor.Name(), string(r.Reason))
		if err != nil || !changed {
			return err
		}
		return s.Outbox.Alerts.Alert(tx, model.NewID(), "sending_stopped", stopped)
	})
}

// ResumeRequest asks for the stop to be lifted.
type ResumeRequest struct {
	Version string `json:"version,omitempty" max:"64" doc:"The stop switch's version as you read it. If it has changed since, the answer is 409."`
}

// ResumeSending lets held pushes go on, unless they have expired meanwhile.
func (s *Service) ResumeSending(ctx context.Context, actor access.Actor, r ResumeRequest) error {
	return s.audit.Write(ctx, actor, access.ResumeSending, "", "", func(tx *model.Tx) error {
		if err := delivery.Resume(tx, r.Version); err != nil {
			return err
		}
		return s.WakeAll(tx)
	})
}

// WakeAll makes every waiting push look again at whether it may send.
func (s *Service) WakeAll(tx *model.Tx) error { return chunkJob.MakeDue(s.Jobs, tx, "") }
