package delivery

import (
	"cmp"
	"context"

	"wxadvisor/model"
)

// Outcome is where a push to one recipient stands.
type Outcome struct {
	Status model.PushStatus
	State  model.DeliveryState
	// Reason is the row's or, failing that, the push's.
	Reason string
}

// IsPending reports whether waiting a moment may change the outcome.
func (o Outcome) IsPending() bool {
	moving := o.Status == model.PushQueued || o.Status == model.PushRunning
	return moving || o.State == model.Accepted
}

// SoleOutcome returns the outcome of a push that has one recipient.
func (s *Service) SoleOutcome(ctx context.Context, id string) (Outcome, error) {
	push, err := loadPush(s.DB.Read(ctx), id)
	if err != nil {
		return Outcome{}, err
	}
	row := model.Delivery{State: model.Queued}
	err = s.DB.Read(ctx).Select("state", "reason").Where("origin = ?", id).Limit(1).Find(&row).Error
	return Outcome{Status: push.Status, State: row.State, Reason: cmp.Or(row.Reason, push.Reason)}, err
}
