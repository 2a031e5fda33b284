// Package delivery sends one message to one person, and accounts for it.
//
// Each message to each recipient has a ledger row. The row turns to sending in a
// committed transaction before the call is made, so after any crash it is known
// which calls may have gone out, and none of those is repeated unless WeChat
// itself will drop the duplicate.
package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery/throttle"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// recordTimeout is how long a known outcome waits for a database that is down.
// After that its row is treated as in doubt.
const recordTimeout = 10 * time.Second

// Options are the parts and settings of an Outbox.
type Options struct {
	DB       *model.DB
	Jobs     *jobs.Store
	Gate     *compliance.Gate
	WeChat   *wechat.Client
	Throttle *throttle.Throttle
	Robots   Robots
	Links    link.Signer
	Quota    Quota
	Wall     clock.Clock
	Logger   *slog.Logger
	Metrics  *metrics.Set
	// OldestSent returns a time before which no row was added that has been sent since the given one.
	// A row can wait any length of time for its turn, and this bounds the search for a receipt's.
	OldestSent func(db *gorm.DB, since model.Millis) (model.Millis, error)
}

// Outbox is the one way out. It is safe for concurrent use.
type Outbox struct {
	Admitter Admitter
	Sender   Sender
	Ledger   Ledger
	Receipts *Receipts
	Opens    *Opens
	Alerts   Alerts
	Passive  *Passive
}

// New returns an Outbox.
func New(o Options) *Outbox {
	ledger := Ledger{db: o.DB, wall: o.Wall, metrics: o.Metrics}
	box := &Outbox{
		Admitter: Admitter{Quota: o.Quota, ledger: ledger, robots: o.Robots},
		Sender:   Sender{o},
		Ledger:   ledger,
		Receipts: newReceipts(ledger, o),
		Opens:    newOpens(ledger, o.Logger),
	}
	box.Passive = &Passive{admitter: box.Admitter, links: o.Links, log: o.Logger}
	box.Alerts = Alerts{outbox: box, jobs: o.Jobs, gate: o.Gate, robots: o.Robots}
	return box
}

// AwaitAdmissions returns once every transaction that had begun to admit a message, on any replica, has ended.
func (b *Outbox) AwaitAdmissions(ctx context.Context) error {
	return cmp.Or(b.Sender.options.Jobs.AwaitWrites(ctx), passiveFence.Await(ctx, b.Ledger.db))
}

// Deliver admits, sends and records one open row, which it first stores if it is
// new. Afterwards the row's struct says where it stands.
func (b *Outbox) Deliver(ctx context.Context, lease *jobs.Lease, out Outgoing, terms Terms) (err error) {
	row, permit := out.Row, &throttle.Permit{}
	if out.Message != nil && row.Channel == model.ChannelTemplate {
		if row.State == model.Sending {
			if out.Message, err = compliance.Load(b.Ledger.db.Read(ctx), row.Channel, row.MessageID); err != nil {
				return err
			}
		}
		if permit, err = b.Sender.Permit(ctx, throttle.Tap); err != nil {
			return err
		}
		defer permit.Release()
	}

	var admitted []Admitted
	isNew := row.ID == 0
	err = lease.Write(ctx, func(tx *model.Tx) (err error) {
		if isNew {
			row.ID = 0 // a rolled-back try may have set it
			if err := tx.Create(row).Error; err != nil {
				return fmt.Errorf("add a ledger row: %w", err)
			}
		}
		admitted, err = b.Admitter.Admit(tx, []Outgoing{out}, terms)
		return err
	})
	if err != nil || len(admitted) == 0 {
		return err
	}

	msgID, sendErr := b.Sender.Send(ctx, admitted[0], permit)
	outcome := Judge(row, msgID, sendErr, Terms{})
	b.Sender.Log(ctx, slog.LevelInfo, outcome, sendErr)

	return KeepTrying(ctx, func(ctx context.Context) error {
		return lease.Write(ctx, func(tx *model.Tx) error {
			if HaltReason(sendErr) != "" && row.Channel != model.ChannelRobot {
				hour := b.Ledger.wall.Now().Truncate(time.Hour).Unix()
				key := fmt.Sprint("replies:", wechat.CodeOf(sendErr), ":", hour)
				if err := b.Alerts.Alert(tx, key, "replies_failing", sendErr.Error()); err != nil {
					return err
				}
			}
			return b.Ledger.Record(tx, outcome)
		})
	})
}

// KeepTrying repeats the write of a call's outcome through a shutdown or a short
// database outage, because the alternative is a row in doubt.
func KeepTrying(ctx context.Context, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	for {
		err := write(ctx)
		if err == nil || errors.Is(err, jobs.ErrLeaseLost) || clock.Sleep(ctx, 250*time.Millisecond) != nil {
			return err
		}
	}
}
