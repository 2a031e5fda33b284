// Package audit keeps the log of who changed or exported what, and chains its entries by hash.
package audit

import (
	"context"
	"fmt"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Log writes and reads the audit log.
type Log struct {
	DB   *model.DB
	Wall clock.Clock
}

// Add writes an entry as part of the action's own transaction, so that neither is stored without the other.
func (l Log) Add(tx *model.Tx, actor access.Actor, action access.Action, subject, detail string) error {
	door := string(actor.Door)
	if actor.Login != "" && actor.Program != "" {
		door += ":" + actor.Program
	}
	err := tx.Create(&model.AuditEntry{
		Actor: model.Storable(actor.Name(), 128), Door: model.Storable(door, 128), Action: action.Name,
		Subject: model.Storable(subject, 128), Detail: model.Storable(detail, 2000), At: model.MillisOf(l.Wall.Now()),
	}).Error
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

// Write authorises the actor, and then commits change together with its entry.
func (l Log) Write(
	ctx context.Context, actor access.Actor, action access.Action, subject, detail string, change func(*model.Tx) error,
) error {
	if err := actor.Authorise(action); err != nil {
		return err
	}
	return l.DB.Write(ctx, func(tx *model.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return l.Add(tx, actor, action, subject, detail)
	})
}

// Begin is Write for an action that has no one transaction, such as an export or
// a long import. Call it first: one that is cut short has still done something.
func (l Log) Begin(ctx context.Context, actor access.Actor, action access.Action, subject, detail string) error {
	return l.Write(ctx, actor, action, subject, detail, func(*model.Tx) error { return nil })
}

// Refusal logs an attempt that changed nothing, because of cause.
func (l Log) Refusal(ctx context.Context, actor access.Actor, action access.Action, subject string, cause error) error {
	detail := "failed"
	if mistake := fault.Of(cause); mistake != nil {
		detail = "refused; " + mistake.Code
	}
	return l.DB.Write(context.WithoutCancel(ctx), func(tx *model.Tx) error {
		return l.Add(tx, actor, action, subject, detail)
	})
}
