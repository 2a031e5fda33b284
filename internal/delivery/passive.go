package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// passiveFence stands in for a job's lease in the transactions that admit passive replies.
const passiveFence model.Fence = "passive_replies"

// confirmAfter lets confirmations share a commit, which few taps then have to wait for.
const confirmAfter = 20 * time.Millisecond

// Passive accounts for replies that go out as the answer to WeChat's callback, and so need no call,
// reply window or quota. Such a row is unknown from its admission until Confirm, as a crash must leave it.
type Passive struct {
	admitter Admitter
	links    link.Signer
	log      *slog.Logger

	mu sync.Mutex
	// given holds the ids of the rows whose confirmation has yet to be written.
	given   []int64
	writing sync.WaitGroup
}

// PassiveReply is a message for a follower whose callback is still open.
type PassiveReply struct {
	Reply
	Message *compliance.Message
}

// Earlier returns the rows of the texts that have been begun for the origins, passive or not, by origin.
func (*Passive) Earlier(tx *model.Tx, origins []string) (map[string]model.Delivery, error) {
	rows, err := model.FindIn[model.Delivery](tx.Where("channel = ?", model.ChannelText), "origin", origins)
	return collect.By(rows, func(row model.Delivery) string { return row.Origin }), err
}

// Admit adds a row for each of the replies that may go, and returns those by origin. The others
// leave no trace. The caller holds the followers' rows, and has found no Earlier ones.
func (p *Passive) Admit(tx *model.Tx, replies []PassiveReply) (map[string]Admitted, error) {
	now := p.admitter.ledger.now()
	going, err := p.allowed(tx, collect.Map(replies, func(reply PassiveReply) Outgoing {
		return Outgoing{Message: reply.Message, Row: &model.Delivery{
			Origin: reply.Origin, OpenID: reply.OpenID, Channel: model.ChannelText, SentAt: now,
		}}
	}))
	if err != nil || len(going) == 0 {
		return nil, err
	}
	if err := insertPassive(tx, going, now); err != nil {
		return nil, fmt.Errorf("add passive replies to the ledger: %w", err)
	}
	admitted := make(map[string]Admitted, len(going))
	for _, out := range going {
		admitted[out.Row.Origin] = Admitted{out}
	}
	return admitted, nil
}

// allowed applies those of Admit's checks that concern a passive reply, and stores the messages.
func (p *Passive) allowed(tx *model.Tx, outgoing []Outgoing) ([]Outgoing, error) {
	outgoing = slices.DeleteFunc(outgoing, func(out Outgoing) bool { return !out.Message.IsPassive() })
	if len(outgoing) == 0 {
		return nil, nil
	}
	if err := passiveFence.Enter(tx); err != nil {
		return nil, err
	}
	batch := &admission{Admitter: p.admitter, tx: tx, now: p.admitter.ledger.wall.Now(), left: outgoing}
	if err := batch.checkStopSwitch(); err != nil {
		return nil, err
	}
	err := batch.checkWithdrawals()
	return batch.left, err
}

// insertPassive stores the rows, and gives them their ids.
func insertPassive(tx *model.Tx, going []Outgoing, now model.Millis) error {
	inserted, err := tx.InsertColumns("deliveries", len(going),
		model.Each("origin", func(i int) string { return going[i].Row.Origin }),
		model.Each("openid", func(i int) string { return going[i].Row.OpenID }),
		model.Each("message_id", func(i int) string { return going[i].Message.Record().ID }),
		model.Same("channel", model.ChannelText), model.Same("state", model.Unknown),
		model.Same("reason", NoAnswer), model.Same("detail", model.PassiveReply), model.Same("attempts", int64(1)),
		model.Same("sent_at", now), model.Same("settled_at", now), model.Same("created_at", now))
	if err != nil {
		return err
	}
	if int(inserted) < len(going) {
		return errors.New("one of them had been begun")
	}
	byOrigin := collect.By(going, func(out Outgoing) string { return out.Row.Origin })
	ids := tx.Select("id", "origin").Where("channel = ?", model.ChannelText)
	stored, err := model.FindIn[model.Delivery](ids, "origin", slices.Collect(maps.Keys(byOrigin)))
	for _, row := range stored {
		byOrigin[row.Origin].Row.ID = row.ID
	}
	return err
}

// Reply returns what to answer with. It is the same each time, the link included.
func (p *Passive) Reply(admitted Admitted) wechat.Reply {
	out := admitted.out
	return out.Message.Reply(pageURLOf(p.links.At(out.Row.SentAt.Time()), out))
}

// Repeat admits a passive reply's message again, for WeChat's resend of the callback. It
// returns nil if that may no longer go.
func (p *Passive) Repeat(ctx context.Context, out Outgoing) (*Admitted, error) {
	var going []Outgoing
	err := p.admitter.ledger.db.Write(ctx, func(tx *model.Tx) (err error) {
		going, err = p.allowed(tx, []Outgoing{out})
		return err
	})
	if err != nil || len(going) == 0 {
		return nil, err
	}
	return &Admitted{out}, nil
}

// Confirm notes that WeChat was given a reply to what was asked at askedAt. The row is delivered shortly after.
func (p *Passive) Confirm(admitted Admitted, askedAt time.Time) {
	l := p.admitter.ledger
	l.metrics.Reply(l.wall.Now().Sub(askedAt))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.given = append(p.given, admitted.Row().ID); len(p.given) == 1 {
		p.writing.Go(p.writeConfirmations)
	}
}

// Wait returns once what has been confirmed is written. It is for the end of the process.
func (p *Passive) Wait() { p.writing.Wait() }

func (p *Passive) writeConfirmations() {
	time.Sleep(confirmAfter)
	p.mu.Lock()
	ids := p.given
	p.given = nil
	p.mu.Unlock()

	l := p.admitter.ledger
	err := KeepTrying(context.Background(), func(ctx context.Context) error {
		return l.db.Write(ctx, func(tx *model.Tx) error {
			update := tx.Exec("UPDATE deliveries SET state = ?, reason = '' WHERE state = ? AND "+numbersIn(ids),
				model.Delivered, model.Unknown)
			tx.AfterCommit(func() {
				l.metrics.Deliveries(string(model.ChannelText), string(model.Delivered), "", int(update.RowsAffected))
			})
			return update.Error
		})
	})
	if err != nil {
		p.log.Error("cannot record passive replies as delivered; they stay unknown", "rows", len(ids), "error", err)
	}
}
