package push

import (
	"context"
	"encoding/json"
	"fmt"

	"gorm.io/gorm"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/model"
)

// store reads and changes the rows of pushes.
type store struct{ Options }

func (s store) now() model.Millis { return model.MillisOf(s.Wall.Now()) }

// stored is a push's row with its spec decoded.
type stored struct {
	model.Push
	spec Spec
	// stopped is the stop switch as it applies to this push. Only loadForSending sets it.
	stopped bool
}

func load(db *gorm.DB, id string) (*stored, error) {
	var row model.Push
	if model.IsID(id) {
		if err := db.Where("id = ?", id).Find(&row).Error; err != nil {
			return nil, fmt.Errorf("read push %s: %w", id, err)
		}
	}
	if row.ID == "" {
		return nil, fault.NotFound.New("no_such_push", "id", "there is no such push")
	}
	return decode(row)
}

func decode(row model.Push) (*stored, error) {
	push := &stored{Push: row}
	return push, json.Unmarshal([]byte(row.Request), &push.spec)
}

// loadForSending reads the push through scope, and the stop switch through db.
func loadForSending(db, scope *gorm.DB, id string) (*stored, error) {
	push, err := load(scope, id)
	if err != nil {
		return nil, err
	}
	sending, err := delivery.ReadSwitch(db)
	push.stopped = sending.Stopped && !push.spec.isOwed()
	return push, err
}

// OldestSending returns when the oldest push was created that may have sent anything
// since the given time, or that time if it is earlier.
func OldestSending(db *gorm.DB, since model.Millis) (model.Millis, error) {
	oldest := since
	// created_at + 0 keeps planners off its index, which they would read from the first push there ever was.
	err := db.Raw("SELECT COALESCE(MIN(created_at + 0), ?) FROM pushes WHERE finished_at = 0 OR finished_at > ?",
		since, since).Scan(&oldest).Error
	return min(oldest, since), err
}

// change returns a transaction that runs edit on the locked push, and stores what it changed.
func (s store) change(ctx context.Context, id string, edit func(*model.Tx, *stored) error) func(*model.Tx) error {
	return func(tx *model.Tx) error {
		push, err := loadForSending(tx.DB, tx.ForUpdate(), id)
		if err != nil {
			return err
		}
		before := push.Push
		if err := edit(tx, push); err != nil || push.Push == before {
			return err
		}
		if push.Status != before.Status {
			tx.AfterCommit(func() {
				s.Logger.InfoContext(logging.WithTrace(ctx, id), "push is "+string(push.Status), "reason", push.Reason)
			})
		}
		return tx.Model(&push.Push).Select("status", "reason", "note", "strategy", "awaits_review",
			"listed_through", "listed", "chunks", "held_until", "finished_at").Updates(&push.Push).Error
	}
}

// skipReason says why nothing more will be sent, or is empty if something may be.
func (p *stored) skipReason(now model.Millis) delivery.Reason {
	switch {
	case p.Status == model.PushCancelled:
		return delivery.Cancelled
	case delivery.Reason(p.Reason) == delivery.MarketClosed:
		return delivery.MarketClosed
	case now >= p.ExpiresAt:
		return delivery.Expired
	}
	return ""
}

// advance moves a push between queued, held and running, as the time requires.
// It reports whether sends may begin now.
func (s store) advance(p *stored) (maySend bool) {
	if p.Status == model.PushPaused || p.Status.IsFinal() || p.skipReason(s.now()) != "" {
		return false
	}
	switch quiet := s.Policy.quietFor(s.Market.Now()); {
	case p.stopped:
		holdFor(&p.Push, delivery.Stopped)
	case p.AwaitsReview:
		holdFor(&p.Push, AwaitingReview)
	case p.waitsForQuota() && s.now() < p.HeldUntil:
	case quiet > 0 && p.spec.keepsQuietHours():
		holdUntil(&p.Push, s.Wall.Now().Add(quiet))
	case s.awaitsTrades(p.spec):
		holdFor(&p.Push, AwaitingTrades)
	default:
		p.Status, p.Reason, p.Note, p.HeldUntil = model.PushRunning, "", "", 0
	}
	return p.Status == model.PushRunning
}

// cancel ends the push for good. Its close job skips whoever is still queued.
func (s store) cancel(tx *model.Tx, p *stored, reason delivery.Reason, note string) error {
	p.Status, p.Reason, p.Note, p.HeldUntil, p.FinishedAt = model.PushCancelled, string(reason), note, 0, s.now()
	return closeJob.MakeDue(s.Jobs, tx, p.ID)
}
