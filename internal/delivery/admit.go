package delivery

import (
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Outgoing is an open row and what it is about to be sent.
type Outgoing struct {
	Row *model.Delivery
	// Message is nil if the row needs a template and the account has none.
	Message *compliance.Message
}

// Admitted is an Outgoing that may be sent once its transaction has committed. Only Admit makes one.
type Admitted struct{ out Outgoing }

// Row is the ledger row that is now sending.
func (a Admitted) Row() *model.Delivery { return a.out.Row }

// Terms say why messages go out, which decides what can hold them back. The zero Terms are a reply's.
type Terms struct {
	// Topic is set for what the recipient has not just asked for. Those who have opted out of it are skipped.
	Topic follower.Topic
	// Waits leaves a row open while sending is stopped, instead of skipping it.
	Waits bool
	// LeavesReserve keeps it from using the quota's reserve.
	LeavesReserve bool
	// WaitsForQuota leaves a row open when the day's quota is spent, instead of skipping it.
	WaitsForQuota bool
	// Owed is for the correction of a withdrawn view, which neither the stop switch nor an opt-out holds.
	Owed bool
	// MayBegin, if set, is asked in the admitting transaction. A no leaves the rows open.
	MayBegin func(*model.Tx) (bool, error)
	// AlreadySent, if set, returns those of the openids who have had the same from another origin, and are skipped.
	// Admissions that set it take turns, so it sees every send that has begun.
	AlreadySent func(db *gorm.DB, openids []string) ([]string, error)
}

// Admitter decides which messages may be sent.
type Admitter struct {
	Quota  Quota
	ledger Ledger
	robots Robots
}

// Admit marks as sending each row that may go, and returns those. Checking and
// marking share tx, so a stop, an opt-out or a withdrawal that has been
// acknowledged holds back every send that has not begun. Of the other rows, it
// closes those that will never go. tx must hold a job's lease, so that
// Outbox.AwaitAdmissions can wait for the sends that have begun.
func (a Admitter) Admit(tx *model.Tx, outgoing []Outgoing, terms Terms) (admitted []Admitted, err error) {
	batch := &admission{Admitter: a, tx: tx, terms: terms, now: a.ledger.wall.Now(), left: slices.Clone(outgoing)}
	for _, check := range []func() error{
		batch.checkMayBegin, batch.checkRows, batch.checkConsent, batch.checkStopSwitch, batch.checkReplyWindow,
		batch.checkWithdrawals, batch.checkRepeats, batch.checkRobotRate, batch.checkQuota,
	} {
		if len(batch.left) == 0 {
			break
		}
		if err := check(); err != nil {
			return nil, err
		}
	}
	byMessage := map[*compliance.Message][]*model.Delivery{}
	for _, out := range batch.left {
		admitted, byMessage[out.Message] = append(admitted, Admitted{out}), append(byMessage[out.Message], out.Row)
	}
	for message, rows := range byMessage {
		if err := markSending(tx, rows, message.Record().ID, model.MillisOf(batch.now)); err != nil {
			return nil, err
		}
	}
	return admitted, a.ledger.Record(tx, batch.outcomes...)
}

// admission is one call of Admit. Each check takes out of left what may not go.
type admission struct {
	Admitter
	tx       *model.Tx
	terms    Terms
	now      time.Time
	left     []Outgoing
	outcomes []Outcome
}

// drop takes out the rows that match, and leaves them open.
func (b *admission) drop(match func(Outgoing) bool) { b.left = slices.DeleteFunc(b.left, match) }

// end takes out the rows that match, and closes them.
func (b *admission) end(state model.DeliveryState, reason Reason, match func(Outgoing) bool) {
	b.drop(func(out Outgoing) bool {
		matches := match(out)
		if matches {
			b.outcomes = append(b.outcomes, End(out.Row, state, reason))
		}
		return matches
	})
}

func (b *admission) rows() []*model.Delivery {
	return collect.Map(b.left, func(out Outgoing) *model.Delivery { return out.Row })
}

func (b *admission) checkMayBegin() error {
	if b.terms.MayBegin == nil {
		return nil
	}
	may, err := b.terms.MayBegin(b.tx)
	b.drop(func(Outgoing) bool { return !may })
	return err
}

// checkRows locks the rows, since a receipt or a cancellation may have closed one since it was read.
func (b *admission) checkRows() error {
	for _, out := range b.left {
		if out.Message != nil && out.Message.Channel() != out.Row.Channel {
			return fmt.Errorf("the gate did not make this message for the %s channel", out.Row.Channel)
		}
	}
	var open []int64
	err := b.tx.ForUpdate().Model(&model.Delivery{}).Where(idIn(b.rows())).Where(openRows).Pluck("id", &open).Error
	b.drop(func(out Outgoing) bool {
		closed := !slices.Contains(open, out.Row.ID)
		if closed { // only the struct is behind
			b.tx.AfterCommit(func() { End(out.Row, model.Unknown, NoAnswer).applyTo(out.Row, model.MillisOf(b.now)) })
		}
		return closed
	})
	b.end(model.Failed, NoTemplate, func(out Outgoing) bool { return out.Message == nil })
	return err
}

func (b *admission) checkConsent() error {
	optedOut, err := b.terms.OptedOut(b.tx.DB, b.rows())
	b.end(model.Skipped, OptedOut, func(out Outgoing) bool { return slices.Contains(optedOut, out.Row.OpenID) })
	return err
}

// OptedOut returns the openids among rows that may not be sent anything on these terms.
func (t Terms) OptedOut(db *gorm.DB, rows []*model.Delivery) ([]string, error) {
	if t.Topic == "" || t.Owed || len(rows) == 0 {
		return nil, nil
	}
	return follower.OptedOut(db, t.Topic, OpenIDs(rows))
}

func (b *admission) checkStopSwitch() error {
	stoppable := func(out Outgoing) bool { return out.Message.IsStoppable() }
	if b.terms.Owed || !slices.ContainsFunc(b.left, stoppable) {
		return nil
	}
	switch sending, err := ReadSwitch(b.tx.DB); {
	case err != nil || !sending.Stopped:
		return err
	case b.terms.Waits:
		b.drop(stoppable)
	default:
		b.end(model.Skipped, Stopped, stoppable)
	}
	return nil
}

// checkReplyWindow also ends a row in doubt that can no longer be sent again safely.
func (b *admission) checkReplyWindow() (err error) {
	b.end(model.Unknown, NoAnswer, func(out Outgoing) bool {
		return out.Row.State == model.Sending && !mayResend(out.Row, b.now)
	})
	b.end(model.Skipped, WindowClosed, func(out Outgoing) bool {
		if out.Row.Channel != model.ChannelText || err != nil {
			return false
		}
		var until time.Time
		until, err = follower.ReplyUntil(b.tx.DB, out.Row.OpenID)
		return !b.now.Before(until)
	})
	return err
}

// checkWithdrawals leaves open a row whose message can be composed again without the view.
func (b *admission) checkWithdrawals() error {
	messages := collect.Map(b.left, func(out Outgoing) *compliance.Message { return out.Message })
	recalled, err := compliance.Store(b.tx, b.now, messages)
	b.end(model.Skipped, Withdrawn, func(out Outgoing) bool {
		return recalled[out.Message] && (out.Row.State == model.Sending || out.Message.IsFixed())
	})
	b.drop(func(out Outgoing) bool { return recalled[out.Message] })
	return err
}

const repeatsLock model.State[struct{}] = "delivery_repeats_lock"

// checkRepeats passes a row in doubt, which was the first when it began.
func (b *admission) checkRepeats() error {
	if b.terms.AlreadySent == nil {
		return nil
	}
	if _, err := repeatsLock.Lock(b.tx); err != nil {
		return err
	}
	served, err := b.terms.AlreadySent(b.tx.DB, OpenIDs(b.rows()))
	b.end(model.Skipped, AlreadySent, func(out Outgoing) bool {
		return out.Row.State != model.Sending && slices.Contains(served, out.Row.OpenID)
	})
	return err
}

func (b *admission) checkRobotRate() (err error) {
	b.end(model.Failed, NoRobot, func(out Outgoing) bool {
		return out.Row.Channel == model.ChannelRobot && b.robots.Find(out.Row.OpenID) == nil
	})
	b.drop(func(out Outgoing) bool {
		if out.Row.Channel != model.ChannelRobot || err != nil {
			return false
		}
		var wait time.Duration
		if wait, err = b.robots.Find(out.Row.OpenID).countCall(b.tx, b.now); wait > 0 {
			later := change{state: model.Queued, attempts: out.Row.Attempts, wait: wait}
			b.outcomes = append(b.outcomes, Outcome{change: later, row: out.Row})
		}
		return wait > 0
	})
	return err
}

// checkQuota counts a recipient once, however many calls they take.
func (b *admission) checkQuota() error {
	counts := func(out Outgoing) bool { return NeedsQuota(out.Row) }
	wanted := 0
	for _, out := range b.left {
		if counts(out) {
			wanted++
		}
	}
	granted, err := takeQuota(b.tx, b.now, wanted, b.Quota.Limit(b.terms))
	beyond := func(out Outgoing) bool {
		if counts(out) {
			granted--
		}
		return counts(out) && granted < 0
	}
	if b.terms.WaitsForQuota {
		b.drop(beyond)
	} else {
		b.end(model.Skipped, OverQuota, beyond)
	}
	return err
}
