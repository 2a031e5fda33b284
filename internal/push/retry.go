package push

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

var errStale = fault.Conflict.New("push_stale", "id", "its text has gone stale; compose a new push")

// Retry starts the same push for those whom an ended one missed through our own fault,
// our delay or the quota. They get the views of the present, and a caller's text only while
// it is not stale. A push can be retried only once, so nobody gets advice twice.
func (s *Service) Retry(ctx context.Context, actor access.Actor, id string) (Push, error) {
	if err := actor.Authorise(access.RetryPush); err != nil {
		return Push{}, err
	}
	spec, err := s.retryOf(ctx, id)
	if err == nil {
		spec, err = s.normalise(spec)
	}
	if err != nil {
		return Push{}, err
	}
	key := s.keyOf("", id, spec)
	key.ID = retryKey(id)
	return s.start(ctx, actor, access.RetryPush, spec, key)
}

// MayRetry reports whether a push has ended, has missed someone whom Retry is for, and has not gone stale.
func (s *Service) MayRetry(ctx context.Context, id string) (bool, error) {
	_, err := s.retryOf(ctx, id)
	if fault.Of(err) != nil {
		return false, nil //nolint:nilerr // the refusal is the answer
	}
	return err == nil, err
}

// retryOf returns the request of a push's retry, or a fault that says why it can have none.
func (s *Service) retryOf(ctx context.Context, id string) (Spec, error) {
	push, err := load(s.DB.Read(ctx), id)
	if err != nil {
		return Spec{}, err
	}
	spec := push.spec
	spec.Audience, spec.Retries = "", id
	switch spec.Named, err = sumRecipients(missed(s.DB.Read(ctx).Table("delivery_totals"), spec)); {
	case err != nil:
		err = fmt.Errorf("find missed recipients: %w", err)
	case !push.Status.IsFinal():
		err = fault.Conflict.New("push_not_ended", "id", "the push has not ended yet")
	case spec.Named == 0:
		err = fault.Conflict.New("nothing_to_retry", "id", "none of its recipients failed on our side")
	case push.Strategy == "" || spec.Corrects != "":
		// The engine gives the current slot's views, and a correction never goes stale.
	case s.now() >= push.ExpiresAt:
		err = errStale
	default: // a review may have changed the words since the request
		spec.Message, spec.Author, err = s.ownSource(spec).Message(push.Strategy)
	}
	return spec, err
}

// retryKey is the id of the key of a push's one retry, whoever asks for it.
func retryKey(pushID string) string { return model.HashID("retry", pushID) }

// AutomaticOrders returns the push that StartAutomatic made under the key, if any, and then its retries in turn.
func (s *Service) AutomaticOrders(ctx context.Context, caller, key string) (orders []Order, err error) {
	for keyID := s.keyOf(caller, key, Spec{}).ID; ; {
		used, err := model.First[model.PushKey](s.DB.Read(ctx).Where("id = ?", keyID))
		if err != nil || used.PushID == "" {
			return orders, err
		}
		order, err := s.Order(ctx, used.PushID)
		if err != nil {
			return nil, err
		}
		orders, keyID = append(orders, order), retryKey(order.ID)
	}
}

// missed selects, from the ledger or its totals, the rows that a retry is for. None of them was sent anything,
// except perhaps those of a view's correction that a restore cut short, which is better told twice than never.
func missed(table *gorm.DB, retry Spec) *gorm.DB {
	reasons := []delivery.Reason{delivery.OverQuota, delivery.Expired}
	if retry.Corrects != "" {
		reasons = append(reasons, delivery.Restored)
	}
	return table.Where("origin = ? AND (state = ? OR reason IN ?)", retry.Retries, model.Failed, reasons)
}

// sumRecipients adds up a selection of the ledger's totals.
func sumRecipients(totals *gorm.DB) (int, error) {
	return model.First[int](totals.Select("COALESCE(SUM(recipients), 0)"))
}
