package conversation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// The most characters that are kept of a message's text, and of a link's address.
const (
	maxText = 10_000
	maxURL  = 2000
)

// Incoming is a message that a follower wrote.
type Incoming struct {
	// Key is the event's key.
	Key string
	// Event must hold no binding code.
	Event wechat.Event
	// At is when it arrived.
	At time.Time
	Understanding
}

// Keep stores messages as part of tx, leaving out those that it has and any event that is no message.
// It queues their attachments' downloads and the alerts to staff. A batch takes a handful of statements.
func (s *Service) Keep(tx *model.Tx, messages ...Incoming) error {
	messages = slices.DeleteFunc(slices.Clone(messages), func(m Incoming) bool {
		return m.Event.MsgType == wechat.TypeEvent
	})
	if len(messages) == 0 {
		return nil
	}
	if err := follower.Record(tx, collect.Map(messages, Incoming.contact)...); err != nil { // which locks them
		return err
	}
	messages, err := unseen(tx, messages)
	if err != nil || len(messages) == 0 {
		return err
	}
	rows := collect.Map(messages, Incoming.row)
	if err := archiveErased(tx, rows); err != nil {
		return err
	}
	if err := s.planDownloads(tx, messages, rows); err != nil {
		return err
	}
	if err := insert(tx, rows); err != nil {
		return fmt.Errorf("keep messages: %w", err)
	}
	return s.advance(tx, slices.DeleteFunc(rows, func(row model.FollowerMessage) bool { return row.Archived }))
}

func (m Incoming) contact() follower.Contact {
	replyUntil := time.Unix(m.Event.CreateTime, 0).Add(m.Event.ReplyWindow())
	return follower.Contact{OpenID: m.Event.From, At: m.At, ReplyUntil: replyUntil}
}

func (m Incoming) row() model.FollowerMessage {
	e := m.Event
	texts := []string{e.Content, e.Recognition, e.Title, e.Description, e.Label} // a kind has one or two of them
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	row := model.FollowerMessage{
		EventKey: m.Key, OpenID: e.From, Kind: model.Storable(e.MsgType, 32), At: model.MillisOf(m.At),
		Content: model.Storable(strings.Join(texts, "\n"), maxText), URL: model.Storable(e.URL, maxURL),
	}
	m.applyTo(&row)
	return row
}

// unseen returns the first copy of each message that is not stored yet.
func unseen(tx *model.Tx, messages []Incoming) ([]Incoming, error) {
	keys := collect.Map(messages, func(m Incoming) string { return m.Key })
	stored, err := model.FindIn[string](tx.Table("follower_messages").Select("event_key"), "event_key", keys)
	seen := make(map[string]bool, len(messages))
	for _, key := range stored {
		seen[key] = true
	}
	return slices.DeleteFunc(messages, func(m Incoming) bool {
		isCopy := seen[m.Key]
		seen[m.Key] = true
		return isCopy
	}), err
}

// archiveErased archives the rows that arrived before their writer was erased. A later one starts afresh.
func archiveErased(tx *model.Tx, rows []model.FollowerMessage) error {
	erasures, err := model.FindIn[model.Erasure](tx.DB, "user_id", writersOf(rows))
	erased := collect.By(erasures, func(e model.Erasure) string { return e.UserID })
	for i, row := range rows {
		rows[i].Archived = row.At <= erased[row.OpenID].At
	}
	return err
}

func insert(tx *model.Tx, rows []model.FollowerMessage) error {
	_, err := tx.InsertColumns("follower_messages", len(rows),
		model.Each("event_key", func(i int) string { return rows[i].EventKey }),
		model.Each("openid", func(i int) string { return rows[i].OpenID }),
		model.Each("kind", func(i int) string { return rows[i].Kind }),
		model.Each("content", func(i int) string { return rows[i].Content }),
		model.Each("url", func(i int) string { return rows[i].URL }),
		model.Each("attachment", func(i int) model.AttachmentState { return rows[i].Attachment }),
		model.Each("intent", func(i int) string { return rows[i].Intent }),
		model.Each("symbols", func(i int) string { return rows[i].Symbols }),
		model.Each("needs_staff", func(i int) bool { return rows[i].NeedsStaff }),
		model.Each("is_complaint", func(i int) bool { return rows[i].IsComplaint }),
		model.Each("archived", func(i int) bool { return rows[i].Archived }),
		model.Each("at", func(i int) model.Millis { return rows[i].At }))
	return err
}

// advance brings the conversations up to date with new messages.
func (s *Service) advance(tx *model.Tx, rows []model.FollowerMessage) error {
	known, err := model.FindIn[model.Conversation](tx.DB, "openid", writersOf(rows))
	if err != nil {
		return err
	}
	byWriter := collect.By(known, func(c model.Conversation) string { return c.OpenID })
	for _, row := range rows {
		c := cmp.Or(byWriter[row.OpenID], model.Conversation{OpenID: row.OpenID, StartedAt: row.At})
		c.StartedAt, c.LastAt, c.Written = min(c.StartedAt, row.At), max(c.LastAt, row.At), c.Written+1
		if err := s.raise(tx, &c, row); err != nil {
			return err
		}
		byWriter[row.OpenID] = c
	}
	all := slices.Collect(maps.Values(byWriter))
	return tx.UpsertColumns("conversations", len(all),
		[]model.Column{model.Each("openid", func(i int) string { return all[i].OpenID })},
		model.Each("urgency", func(i int) model.Urgency { return all[i].Urgency }),
		model.Each("started_at", func(i int) model.Millis { return all[i].StartedAt }),
		model.Each("last_at", func(i int) model.Millis { return all[i].LastAt }),
		model.Each("written", func(i int) int64 { return all[i].Written }),
		model.Each("replied_at", func(i int) model.Millis { return all[i].RepliedAt }),
		model.Each("done_id", func(i int) int64 { return all[i].DoneID }))
}

func writersOf(rows []model.FollowerMessage) []string {
	return collect.Map(rows, func(row model.FollowerMessage) string { return row.OpenID })
}
