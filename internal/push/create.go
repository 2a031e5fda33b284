package push

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/model"
)

// repeatWindow is how long an identical request without a key counts as a retry.
const repeatWindow = time.Minute

// StartAutomatic is Start for a push that the service decides on by itself, in the name of caller.
func (s *Service) StartAutomatic(ctx context.Context, caller, key string, spec Spec) (Push, error) {
	spec, err := s.normalise(spec)
	if err != nil {
		return Push{}, err
	}
	return s.start(ctx, access.System(caller), access.StartPush, spec, s.keyOf(caller, key, spec))
}

// keyOf returns the caller's key or, without one, a key of the spec that soon expires.
func (s *Service) keyOf(caller, idempotencyKey string, spec Spec) model.PushKey {
	encoded, _ := json.Marshal(spec) // strings and booleans always encode
	key := model.PushKey{ID: keyID(caller, idempotencyKey), Fingerprint: model.HashID(string(encoded))}
	if idempotencyKey == "" {
		key.ID = model.HashID("request", caller, key.Fingerprint)
		key.ExpiresAt = model.MillisOf(s.Wall.Now().Add(repeatWindow))
	}
	return key
}

func keyID(caller, idempotencyKey string) string { return model.HashID("key", caller, idempotencyKey) }

// Earlier returns the id of the push that has used a request's idempotency key, if one
// has, and whether starting the request would only repeat that push.
func (s *Service) Earlier(ctx context.Context, actor access.Actor, r Request) (id string, isRepeat bool, _ error) {
	spec, err := s.accept(actor, access.StartPush, r)
	if err != nil {
		return "", false, err
	}
	key := s.keyOf(actor.Caller(), r.IdempotencyKey, spec)
	used, err := s.storedKey(s.DB.Read(ctx), key.ID)
	return used.PushID, used.Fingerprint == key.Fingerprint, err
}

// storedKey returns the zero key if none with the id is in force.
func (s *Service) storedKey(db *gorm.DB, id string) (model.PushKey, error) {
	return model.First[model.PushKey](db.Where("id = ? AND (expires_at = 0 OR expires_at > ?)", id, s.now()))
}

// pushUnder returns the id of the push that key stands for, if there is one.
func (s *Service) pushUnder(db *gorm.DB, key model.PushKey) (string, error) {
	used, err := s.storedKey(db, key.ID)
	if err != nil {
		return "", fmt.Errorf("look up an idempotency key: %w", err)
	}
	if used.PushID != "" && used.Fingerprint != key.Fingerprint {
		return "", fault.Conflict.New("key_reused", "idempotency_key",
			"was used for a different request, which is push %s", used.PushID)
	}
	return used.PushID, nil
}

// commit stores a planned push under its key, and returns the id of the push that the key then stands for.
func (s *Service) commit(
	ctx context.Context, tx *model.Tx, actor access.Actor, action access.Action,
	spec Spec, row model.Push, key model.PushKey,
) (id string, err error) {
	named := spec.UserIDs
	spec.UserIDs = nil
	encoded, _ := json.Marshal(spec) // strings and booleans always encode
	row.Request, key.PushID = string(encoded), row.ID
	if err := tx.Delete(&model.PushKey{}, "id = ? AND expires_at BETWEEN 1 AND ?", key.ID, s.now()).Error; err != nil {
		return "", err
	}
	if first, err := tx.InsertMissing(&key); err != nil {
		return "", err
	} else if first == 0 { // a retry overtook this request
		return s.pushUnder(tx.DB, key)
	}
	if row.AwaitsReview {
		_, err = s.submit(tx, &row, spec, actor.Name())
	} else if row.Strategy != "" && row.Reason != string(delivery.MarketClosed) {
		err = s.ownSource(spec).Release(tx, row.Strategy, spec, "")
	}
	if err != nil {
		return "", err
	}
	if actor.Door != access.Internal { // these come by the thousand, and the push is their record
		if err := s.audit.Add(tx, actor, action, row.ID, spec.String()); err != nil {
			return "", err
		}
	}
	tx.AfterCommit(func() {
		s.Logger.InfoContext(logging.WithTrace(ctx, row.ID), "push accepted",
			"caller", row.Caller, "type", spec.RequestType, "channel", spec.MsgType)
	})
	return row.ID, s.insert(tx, row, named)
}

// create is commit in a transaction of its own.
func (s *Service) create(
	ctx context.Context, actor access.Actor, action access.Action, spec Spec, row model.Push, key model.PushKey,
) (id string, err error) {
	err = s.DB.Write(ctx, func(tx *model.Tx) (err error) {
		id, err = s.commit(ctx, tx, actor, action, spec, row, key)
		return err
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

// insert stores a push with the jobs that list its recipients and close it.
func (s *Service) insert(tx *model.Tx, row model.Push, named []string) error {
	if err := tx.Create(&row).Error; err != nil {
		return err
	}
	list := listing{PushID: row.ID, UserIDs: named}
	return s.Jobs.Add(tx, listJob.New(row.ID, list), closeJob.New(row.ID, row.ID).At(row.ExpiresAt.Time()))
}
