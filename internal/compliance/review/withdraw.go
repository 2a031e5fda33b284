package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/answer"
	"wxadvisor/model"
)

// lastCalls is how long a correction waits for calls that carry its view, so as not to arrive before it.
// Those still open by then are corrected all the same.
const lastCalls = 15 * time.Second

// correctJob sends the correction of the view whose id is its payload.
var correctJob = jobs.Kind[string]{Name: "correct", Queue: jobs.Background}

// Handlers returns the handlers of the service's jobs.
func (s *Service) Handlers() []jobs.Handler { return []jobs.Handler{correctJob.Handle(s.correct)} }

// Withdrawal asks for a view to be taken back.
type Withdrawal struct {
	ViewID      string `json:"-" path:"id" doc:"The view's id."`
	Explanation string `json:"correction,omitempty" doc:"An explanation in Chinese, added to the standard correction."`
}

// Withdraw takes a view back: nobody else is sent it, its pages say so, and a
// correction that names it goes to exactly those who got it or may have.
func (s *Service) Withdraw(ctx context.Context, actor access.Actor, w Withdrawal) error {
	if err := cmp.Or(actor.Authorise(access.WithdrawView), input.CheckFilled(w)); err != nil {
		return err
	}
	view, err := strategy.LoadView(ctx, s.DB, w.ViewID)
	if err != nil {
		return err
	}
	explanation := answer.WithoutMarkdown(w.Explanation)
	if err := s.Gate.CheckCorrection("correction", explanation, view.Code); err != nil {
		return err
	}
	return s.Audit.Write(ctx, actor, access.WithdrawView, view.ID, explanation, func(tx *model.Tx) error {
		return s.withdraw(tx, model.Withdrawal{ViewID: view.ID, Actor: actor.Name()}, explanation)
	})
}

// withdraw words the correction of row's view, stores it, and starts the job that sends it.
func (s *Service) withdraw(tx *model.Tx, row model.Withdrawal, explanation string) error {
	view, err := strategy.ReadView(tx.DB, row.ViewID)
	if err != nil {
		return err
	}
	row.At = model.MillisOf(s.Wall.Now())
	row.Correction, err = s.Gate.Wording.Render("correction", struct {
		View        strategy.View
		Explanation string
	}{view, explanation})
	if err != nil {
		return err
	}
	if err := strategy.Withdraw(tx, row); err != nil {
		return err
	}
	return s.Jobs.Add(tx, correctJob.New(view.ID, view.ID))
}

func (s *Service) correct(ctx context.Context, lease *jobs.Lease, viewID string) error {
	// A send either saw the withdrawal, or was admitted in a transaction that has ended after this.
	if err := s.Pushes.Outbox.AwaitAdmissions(ctx); err != nil {
		return fmt.Errorf("wait for the sends that raced the withdrawal: %w", err)
	}
	view, err := strategy.LoadView(ctx, s.DB, viewID)
	if err != nil {
		return err
	}
	reached, err := s.Pushes.Reached(ctx, viewID)
	if err != nil {
		return err
	}
	if now := s.Wall.Now(); reached.InFlight && now.Before(lease.CreatedAt().Time().Add(lastCalls)) {
		return jobs.Snooze{Until: now.Add(time.Second)}
	}
	var failures []error
	start := func(key string, spec push.Spec) {
		spec.Corrects, spec.Message = viewID, view.Withdrawal
		// A conflict is a rerun that found the ledger changed: its push exists.
		if _, err := s.Pushes.StartAutomatic(ctx, view.WithdrawnBy, viewID+"/"+key, spec); !fault.Conflict.Is(err) {
			failures = append(failures, err)
		}
	}
	if len(reached.OpenIDs) > 0 {
		start("people", push.Spec{Named: len(reached.OpenIDs)})
	}
	for _, robot := range reached.Robots {
		start("robot/"+robot, push.Spec{MsgType: model.ChannelRobot, Robot: robot})
	}
	return errors.Join(failures...)
}
