package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/wechat"
)

var (
	longAgo     = time.Date(2026, 6, 30, 8, 0, 0, 0, time.UTC)
	somePushes  = []string{"first", "second", "third"}
	errRollBack = errors.New("roll back")
)

func outboxAt(db *model.DB, now time.Time) *Outbox {
	return New(Options{
		DB: db, Wall: clock.Frozen(now), Logger: slog.New(slog.DiscardHandler),
		OldestSent: func(*gorm.DB, model.Millis) (model.Millis, error) { return 0, nil },
	})
}

// meddler makes random changes to the ledger. It holds no lease, so with several its copies of rows go stale.
type meddler struct {
	*Outbox
	db     *model.DB
	random *rand.Rand
}

func oneOf[T any](m meddler, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m meddler) openIDs() (openids []string) {
	for range 1 + m.random.IntN(12) {
		openids = append(openids, fmt.Sprint("o", m.random.IntN(400))) // some are listed twice
	}
	return openids
}

// write rolls one transaction in ten back.
func (m meddler) write(ctx context.Context, fn func(*model.Tx) error) error {
	fails := m.random.IntN(10) == 0
	err := m.db.Write(ctx, func(tx *model.Tx) error {
		if err := fn(tx); err != nil || !fails {
			return err
		}
		return errRollBack
	})
	if errors.Is(err, errRollBack) || errors.Is(err, errStale) {
		return nil
	}
	return err
}

func (m meddler) add(ctx context.Context) error {
	origin, openids, skip := oneOf(m, somePushes...), m.openIDs(), oneOf(m, "", "", "", Expired)
	return m.write(ctx, func(tx *model.Tx) error { return m.Ledger.Add(tx, origin, model.ChannelTemplate, openids, skip) })
}

func (m meddler) reply(ctx context.Context) error {
	return m.write(ctx, func(tx *model.Tx) error {
		row := &model.Delivery{
			Origin: model.NewID(), OpenID: m.openIDs()[0], Channel: model.ChannelTemplate,
			State: model.Queued, CreatedAt: m.Ledger.now(),
		}
		if err := tx.Create(row).Error; err != nil {
			return err
		}
		return m.Ledger.Record(tx, Judge(row, 1+m.random.Int64N(1<<40), nil, Terms{}))
	})
}

// send is a push's transaction: it records some rows' outcomes, and begins the calls of others.
func (m meddler) send(ctx context.Context) error {
	rows, err := model.Find[*model.Delivery](OpenRows(m.db.Read(ctx), oneOf(m, somePushes...)).Order("id").Limit(15))
	if err != nil {
		return err
	}
	var outcomes []Outcome
	var next []*model.Delivery
	for _, row := range rows {
		switch {
		case m.random.IntN(8) == 0:
			outcomes = append(outcomes, End(row, model.Skipped, oneOf(m, OptedOut, OverQuota)))
		case row.State == model.Sending && m.random.IntN(4) > 0:
			answer := oneOf[error](m, nil, nil, nil, &wechat.Error{Class: wechat.InDoubt}, &wechat.Error{Class: wechat.Transient},
				&wechat.Error{Class: wechat.Refused}, &wechat.Error{Class: wechat.Content})
			outcomes = append(outcomes, Judge(row, 1+m.random.Int64N(1<<40), answer, Terms{}))
		default:
			next = append(next, row)
		}
	}
	return m.write(ctx, func(tx *model.Tx) error {
		if err := m.Ledger.Record(tx, outcomes...); err != nil {
			return err
		}
		return markSending(tx, next, "m", m.Ledger.now())
	})
}

func (m meddler) receive(ctx context.Context) error {
	rows, err := model.Find[model.Delivery](
		m.db.Read(ctx).Where("msg_id <> 0").Where(awaitingReceipt).Order("openid").Limit(4))
	for _, row := range rows {
		status := oneOf(m, "success", "success", "failed:user block", "failed: system failed")
		err = errors.Join(err, m.Receipts.Accept(ctx, wechat.Event{TemplateMsgID: row.MsgID, From: row.OpenID, Status: status}))
	}
	return errors.Join(err, m.Receipts.Apply(ctx))
}

func (m meddler) giveUp(ctx context.Context) error {
	return outboxAt(m.db, longAgo.Add(receiptWait+time.Hour)).Receipts.GiveUp(ctx)
}

func (m meddler) cancel(ctx context.Context) error {
	return m.Ledger.SkipWaiting(ctx, oneOf(m, somePushes...), Cancelled)
}

func (m meddler) meddle(ctx context.Context) error {
	return oneOf(m, m.add, m.add, m.add, m.send, m.send, m.send, m.send, m.send, m.send,
		m.reply, m.receive, m.receive, m.giveUp, m.cancel)(ctx)
}

func TestTotalsEqualACountOfTheRows(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		ctx := t.Context()
		for _, id := range somePushes {
			require.NoError(t, db.Write(ctx, func(tx *model.Tx) error { return tx.Create(&model.Push{ID: id}).Error }))
		}
		seeded := func(seed uint64) meddler { return meddler{outboxAt(db, longAgo), db, rand.New(rand.NewPCG(seed, 0))} }
		alone := seeded(0)
		for range 150 {
			require.NoError(t, alone.meddle(ctx))
			modeltest.CheckTotals(t, db)
		}
		states, err := model.Find[string](db.Read(ctx).Table("delivery_totals").Distinct("state"))
		require.NoError(t, err)
		assert.Len(t, states, 8, "the operations reach every state")

		var replicas errgroup.Group
		for seed := range uint64(4) {
			replicas.Go(func() (err error) {
				for m, n := seeded(1+seed), 0; n < 60 && err == nil; n++ {
					err = m.meddle(ctx)
				}
				return err
			})
		}
		require.NoError(t, replicas.Wait())
		modeltest.CheckTotals(t, db)

		require.NoError(t, db.Write(ctx, func(tx *model.Tx) error {
			return alone.Ledger.Add(tx, "first", model.ChannelTemplate, []string{"oWaiting"}, "")
		}))
		require.NoError(t, db.Write(ctx, func(tx *model.Tx) error {
			_, stopErr := StopAfterRestore(tx, longAgo, []Reply{{Origin: "tap", OpenID: "o1"}})
			_, addErr := AddRestored(tx, longAgo, "first", model.ChannelTemplate, []string{"oWaiting", "oUnlisted"})
			return errors.Join(stopErr, addErr)
		}))
		modeltest.CheckTotals(t, db)
	})
}

func TestTotalsInATransactionIncludeItsOwnChanges(t *testing.T) {
	db := modeltest.Open(t)
	ledger := outboxAt(db, longAgo).Ledger
	for batch := 1; batch <= 2; batch++ {
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
			openids := []string{fmt.Sprint("o", batch)}
			require.NoError(t, ledger.Add(tx, "push", model.ChannelTemplate, openids, Expired))
			require.NoError(t, ledger.Add(tx, "another", model.ChannelTemplate, openids, ""))
			totals, err := TotalsIn(tx, "push")
			assert.Equal(t, Counts{Skipped: batch}, totals.Counts())
			assert.Equal(t, batch, totals.For(Expired))
			return err
		}))
	}
}

func TestOldestReplyGoesBackToOneThatWaited(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		at := func(d time.Duration) model.Millis { return model.MillisOf(longAgo.Add(d)) }
		const outage = 30 * 24 * time.Hour
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
			row := &model.Delivery{Origin: "tap", OpenID: "oA", Channel: model.ChannelText, State: model.Queued, CreatedAt: at(0)}
			return errors.Join(tx.Create(row).Error, markSending(tx, []*model.Delivery{row}, "m", at(outage)))
		}))
		for since, want := range map[model.Millis]model.Millis{
			at(outage): at(0), at(outage + time.Second): at(outage + time.Second - lateAfter),
		} {
			oldest, err := OldestReply(db.Read(t.Context()), since)
			require.NoError(t, err)
			assert.Equal(t, want, oldest)
		}
	})
}
