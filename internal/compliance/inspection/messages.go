package inspection

import (
	"cmp"
	"slices"
	"time"

	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// message is a ledger row with its words. Its fields mean what those of record.Entry do.
type message struct {
	ID         int64               `json:"id"`
	Time       time.Time           `json:"time"`
	OpenID     string              `json:"openid"`
	CustomerID string              `json:"customer_id"`
	Origin     string              `json:"origin"`
	Channel    model.Channel       `json:"channel"`
	State      model.DeliveryState `json:"state"`
	Reason     string              `json:"reason,omitempty"`
	Receipt    record.Receipt      `json:"receipt"`
	OpenedAt   time.Time           `json:"opened_at,omitzero"`
	Text       string              `json:"text"`
	Rich       storedJSON          `json:"rich,omitempty"`
	TemplateID string              `json:"template_id,omitempty"`
	AIWritten  bool                `json:"ai_written"`
	Page       string              `json:"page,omitempty"`
}

func (e *export) writeMessages(put put) error {
	const toldAt = "(CASE WHEN sent_at > 0 THEN sent_at ELSE created_at END)"
	ids := keysWhere[int64](e, "deliveries", "id", inPeriod(toldAt))
	return eachBatch(e.db, "id", ids, func(rows []model.Delivery) error {
		words, wordsErr := e.wordsOf(rows)
		bindings, bindingsErr := client.BindingsOf(e.db, collect.Map(rows, func(d model.Delivery) string { return d.OpenID }))
		openedAt, opensErr := delivery.OpenedAt(e.db, rows)
		if err := cmp.Or(wordsErr, bindingsErr, opensErr); err != nil {
			return err
		}
		for _, row := range rows {
			at, told := cmp.Or(row.SentAt, row.CreatedAt).InShanghai(), words[row.MessageID]
			err := put(message{
				ID: row.ID, Time: at, OpenID: row.OpenID, CustomerID: client.CustomerAt(bindings[row.OpenID], row.OpenID, at),
				Origin: row.Origin, Channel: row.Channel, State: row.State, Reason: row.Reason,
				Receipt: record.Receipt{MsgID: row.MsgID, Detail: row.Detail, SettledAt: row.SettledAt.InShanghai()},
				Text:    told.Content, Rich: storedJSON(told.Rich), TemplateID: told.TemplateID, AIWritten: told.AIWritten,
				Page: cmp.Or(told.StrategyID, told.BulletinID, told.BriefID), OpenedAt: openedAt[row.ID].InShanghai(),
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// wordsOf returns the rows' messages by id, and notes their pages.
func (e *export) wordsOf(rows []model.Delivery) (map[string]model.Message, error) {
	ids := collect.Map(rows, func(row model.Delivery) string { return row.MessageID })
	slices.Sort(ids)
	words, err := model.FindIn[model.Message](e.db, "id", slices.Compact(ids))
	for _, m := range words {
		err = cmp.Or(err, e.strategies.add(m.StrategyID), e.bulletins.add(m.BulletinID), e.briefs.add(m.BriefID))
	}
	return collect.By(words, func(m model.Message) string { return m.ID }), err
}

type push struct {
	ID         string           `json:"id"`
	Caller     string           `json:"caller"`
	Request    storedJSON       `json:"request"`
	OwnText    storedJSON       `json:"own_text,omitempty"`
	Status     model.PushStatus `json:"status"`
	Reason     string           `json:"reason,omitempty"`
	CreatedAt  time.Time        `json:"created_at"`
	FinishedAt time.Time        `json:"finished_at,omitzero"`
}

// writePushes writes those that were under way in the period. It notes their reviews.
func (e *export) writePushes(put put) error {
	const underWay = "created_at + 0 <= @last AND (finished_at = 0 OR finished_at >= @first)"
	ids := keysWhere[string](e, "pushes", "id", underWay)
	return eachBatch(e.db, "id", ids, func(rows []model.Push) error {
		reviews, err := model.FindIn[model.Review](e.db, "push_id", collect.Map(rows, func(p model.Push) string { return p.ID }))
		for _, r := range reviews {
			err = cmp.Or(err, e.noteReview(r))
		}
		for _, p := range rows {
			err = cmp.Or(err, put(push{
				ID: p.ID, Caller: p.Caller, Request: storedJSON(p.Request), OwnText: storedJSON(p.Strategy), Status: p.Status,
				Reason: p.Reason, CreatedAt: p.CreatedAt.InShanghai(), FinishedAt: p.FinishedAt.InShanghai(),
			}))
		}
		return err
	})
}
