package push

import (
	"cmp"
	"context"
	"fmt"

	"gorm.io/gorm"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Recipient is one person's outcome in a push.
type Recipient struct {
	model.Delivery
	// CustomerID is whose the openid was at the time, if anyone's.
	CustomerID string
	// OpenedAt is zero until they open its page.
	OpenedAt model.Millis
}

// Opened is no state of the ledger. Given to Recipients, it chooses those who have opened the page.
const Opened model.DeliveryState = "opened"

// Recipients returns up to limit of a push's recipients in order of openid,
// after the one given and in the state. Either may be empty.
func (s *Service) Recipients(
	ctx context.Context, pushID string, state model.DeliveryState, after string, limit int,
) ([]Recipient, error) {
	db := s.DB.Read(ctx)
	next := func() *gorm.DB {
		return db.Where("origin = ? AND openid > ?", pushID, after).Order("openid").Limit(limit)
	}
	query := next().Where(&model.Delivery{State: state})
	if state == Opened {
		readers, err := model.Find[string](next().Table("opens").Select("openid"))
		if err != nil {
			return nil, err
		}
		query = next().Where("openid IN ?", readers)
	}
	rows, err := model.Find[model.Delivery](query)
	if err != nil {
		return nil, err
	}
	openedAt, err := delivery.OpenedAt(db, rows)
	if err != nil {
		return nil, err
	}
	bindings, err := client.BindingsOf(db, collect.Map(rows, func(row model.Delivery) string { return row.OpenID }))
	if err != nil {
		return nil, fmt.Errorf("list recipients: %w", err)
	}
	return collect.Map(rows, func(row model.Delivery) Recipient {
		customerID := client.CustomerAt(bindings[row.OpenID], row.OpenID, cmp.Or(row.SentAt, row.CreatedAt).Time())
		return Recipient{Delivery: row, CustomerID: customerID, OpenedAt: openedAt[row.ID]}
	}), nil
}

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
	push, err := load(s.DB.Read(ctx), id)
	if err != nil {
		return Outcome{}, err
	}
	row := model.Delivery{State: model.Queued}
	err = s.DB.Read(ctx).Select("state", "reason").Where("origin = ?", id).Limit(1).Find(&row).Error
	return Outcome{Status: push.Status, State: row.State, Reason: cmp.Or(row.Reason, push.Reason)}, err
}
