package review

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// lastCalls is how long a correction waits for calls that carry its view, so as not to arrive before it.
// Those still open by then are corrected all the same.
const lastCalls = 15 * time.Second

// correctJob sends the correction of the view whose id is its payload, and explainJob its approved explanation.
var (
	correctJob = jobs.Kind[string]{Name: "correct", Queue: jobs.Background}
	explainJob = jobs.Kind[string]{Name: "explain", Queue: jobs.Background}
)

// Handlers returns the handlers of the service's jobs.
func (s *Service) Handlers() []jobs.Handler {
	return []jobs.Handler{correctJob.Handle(s.correct), explainJob.Handle(s.explain)}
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
	if len(reached.OpenIDs) > 0 {
		failures = append(failures, s.startCorrection(ctx, view, push.Spec{Named: len(reached.OpenIDs)}))
	}
	for _, robot := range reached.Robots {
		failures = append(failures, s.startCorrection(ctx, view, push.Spec{MsgType: model.ChannelRobot, Robot: robot}))
	}
	return errors.Join(failures...)
}

// startCorrection pushes the view's correction, as it is now worded, to those whom spec addresses.
func (s *Service) startCorrection(ctx context.Context, view strategy.View, spec push.Spec) error {
	spec.Corrects, spec.Message = view.ID, view.Withdrawal
	_, err := s.Pushes.StartAutomatic(ctx, view.WithdrawnBy, correctionKey(view.ID, spec.Robot, spec.Explains), spec)
	if fault.Conflict.Is(err) { // a rerun found the ledger or the words changed: its push exists
		return nil
	}
	return err
}

// correctionKey names the push of a view's correction or explanation to a robot or, if that is empty, to people.
func correctionKey(viewID, robot string, explains bool) string {
	key := viewID + "/people"
	if robot != "" {
		key = viewID + "/robot/" + robot
	}
	if explains {
		return "explain/" + key
	}
	return key
}

// correctionOrders returns the pushes of a view's correction or explanation, with their retries.
func (s *Service) correctionOrders(ctx context.Context, view strategy.View, explains bool) (all []push.Order, _ error) {
	keys := []string{correctionKey(view.ID, "", explains)}
	for _, robot := range s.Pushes.Outbox.Sender.Robots() {
		keys = append(keys, correctionKey(view.ID, robot.Name, explains))
	}
	for _, key := range keys {
		orders, err := s.Pushes.AutomaticOrders(ctx, view.WithdrawnBy, key)
		if err != nil {
			return nil, err
		}
		all = append(all, orders...)
	}
	return all, nil
}
