package demo

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// tapShare is the fraction of followers who tap for a day's strategy.
const tapShare = 0.08

// edition is one day's closing strategy, with its wording.
type edition struct {
	strategy.Strategy
	wording compliance.Words
}

// write has the services write and word the strategy of the last close.
func (f *filler) write(ctx context.Context) (e edition, err error) {
	if e.Strategy, err = f.Strategies.Build(ctx, strategy.Request{Type: strategy.Closing}); err != nil {
		return e, err
	}
	preview, err := f.Pushes.Preview(ctx, access.System(label), push.Request{UserIDs: []string{OpenID(1)}})
	e.wording = preview.Sample
	return e, err
}

// send records a push of the edition to the subscribers, and some taps for it.
func (f *filler) send(ctx context.Context, e edition) error {
	request, err := json.Marshal(push.Spec{
		Audience: push.Subscribers, RequestType: follower.Topic(strategy.Closing), MsgType: model.ChannelTemplate,
	})
	if err != nil {
		return err
	}
	fields, err := json.Marshal(e.wording.Fields)
	if err != nil {
		return err
	}
	now := f.Wall.Now()
	sent := model.Push{
		ID: model.NewID(), Caller: label, Request: string(request), Status: model.PushDone,
		Slot: string(e.Slot), Listed: true, CreatedAt: model.MillisOf(now),
		FinishedAt: model.MillisOf(now.Add(3 * time.Second)),
		ExpiresAt:  model.MillisOf(now.Add(f.Pushes.Policy.Lifetime)),
	}
	return f.DB.Write(ctx, func(tx *model.Tx) error {
		strategyID, err := e.Save(tx, now)
		if err != nil {
			return err
		}
		message := func(content, templateID string) model.Message {
			return model.Message{
				ID: model.HashID(content, templateID, strategyID), Content: content, TemplateID: templateID,
				StrategyID: strategyID, CreatedAt: sent.CreatedAt,
			}
		}
		template, text := message(string(fields), f.TemplateID), message(e.wording.Text, "")
		pushed := f.pushRows(sent, template.ID)
		taps, answers := f.taps(now, text.ID)
		if _, err := tx.InsertMissing([]model.Message{template, text}); err != nil {
			return err
		}
		_, err = tx.InsertMissing(&model.QuotaDay{Day: string(market.DateOf(now)), Used: len(pushed)})
		return errors.Join(err, tx.Create(&sent).Error, tx.Create(append(pushed, answers...)).Error, tx.Upsert(taps),
			addTotals(tx, sent.ID), addOpens(tx, sent.ID, pushed))
	})
}

func addTotals(tx *model.Tx, pushID string) error {
	return tx.Exec(`INSERT INTO delivery_totals (origin, state, reason, recipients)
		SELECT origin, state, reason, COUNT(*) FROM deliveries WHERE origin = ? GROUP BY origin, state, reason`,
		pushID).Error
}

// addOpens has most recipients open most pushes, and about one in eight open none.
func addOpens(tx *model.Tx, pushID string, rows []model.Delivery) error {
	var opens []model.Opening
	for _, row := range rows {
		isReader, isDrawn := model.HashID(row.OpenID) >= "2", model.HashID(row.OpenID, pushID) >= "5"
		if row.State == model.Delivered && isReader && isDrawn {
			opens = append(opens, model.Opening{OpenID: row.OpenID, Origin: pushID, At: row.SettledAt + 1000})
		}
	}
	if len(opens) == 0 {
		return nil
	}
	return errors.Join(tx.Create(opens).Error, tx.Create(&model.OpenTotal{Origin: pushID, Recipients: len(opens)}).Error)
}

func (f *filler) pushRows(of model.Push, messageID string) (rows []model.Delivery) {
	for i, p := range f.people {
		if !p.subscribed || p.joined.After(of.CreatedAt.Time()) {
			continue
		}
		sent := of.CreatedAt + model.Millis(5*i)
		row := model.Delivery{
			Origin: of.ID, OpenID: p.OpenID, Channel: model.ChannelTemplate, State: model.Delivered,
			MessageID: messageID, Attempts: 1, CreatedAt: of.CreatedAt, SentAt: sent, SettledAt: sent + 800,
		}
		if reason := p.missReasonAt(sent.Time()); reason != "" {
			row.State, row.Reason, row.MissedAt = model.Unreached, string(reason), row.SettledAt
		}
		rows = append(rows, row)
	}
	return rows
}

func (f *filler) taps(at time.Time, messageID string) (taps []model.Tap, answers []model.Delivery) {
	for _, p := range f.people {
		if p.joined.After(at) || p.missReasonAt(at) != "" || f.random.Float64() > tapShare {
			continue
		}
		tap := model.Tap{
			OpenID: p.OpenID, Command: string(strategy.Closing), EventKey: model.NewID(), TappedAt: model.MillisOf(at),
		}
		sent := tap.TappedAt + model.Millis(60+80*f.random.ExpFloat64())
		taps, answers = append(taps, tap), append(answers, model.Delivery{
			Origin: tap.EventKey, OpenID: p.OpenID, Channel: model.ChannelText, State: model.Delivered,
			MessageID: messageID, Attempts: 1, CreatedAt: tap.TappedAt, SentAt: sent, SettledAt: sent,
		})
	}
	return taps, answers
}
