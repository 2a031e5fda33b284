package compliance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Message is words that have passed the gate, for one channel. Many recipients may share one.
type Message struct {
	channel model.Channel
	record  model.Message
	fields  map[string]string
	rich    *wechat.Reply
	// page is nil without one, and in a message that was loaded.
	page             Page
	pageKind         PageKind
	link             Link
	stoppable, fixed bool
	stored           atomic.Bool
}

func newMessage(channel model.Channel, draft Draft, words Words) (*Message, error) {
	m := &Message{
		channel: channel, fields: words.Fields, rich: words.rich, page: draft.Page, pageKind: draft.PageKind,
		link: draft.Link, stoppable: draft.Stoppable, fixed: draft.Fixed,
		record: model.Message{
			Content: words.Text, TemplateID: words.templateID, BriefID: draft.BriefID, AIWritten: draft.AIWritten,
		},
	}
	if m.rich != nil {
		rich, err := json.Marshal(m.rich)
		m.record.Rich = string(rich)
		return m, err
	}
	if channel != model.ChannelTemplate {
		return m, nil
	}
	fields, err := json.Marshal(words.Fields)
	m.record.Content = string(fields)
	return m, err
}

// Load returns a message that was sent before, so that a resend repeats it exactly. A Draft's Link is lost.
func Load(db *gorm.DB, channel model.Channel, id string) (*Message, error) {
	m := &Message{channel: channel, stoppable: true}
	m.stored.Store(true)
	if err := db.Take(&m.record, "id = ?", id).Error; err != nil {
		return nil, fmt.Errorf("load a message: %w", err)
	}
	if m.record.Rich != "" {
		return m, json.Unmarshal([]byte(m.record.Rich), &m.rich)
	}
	if channel != model.ChannelTemplate {
		return m, nil
	}
	return m, json.Unmarshal([]byte(m.record.Content), &m.fields)
}

// RestoreLink gives a loaded message its Draft's Link again.
func (m *Message) RestoreLink(link Link) { m.link = link }

// Channel is empty for a Message that the gate did not make.
func (m *Message) Channel() model.Channel { return m.channel }

// Record returns the message as it is stored. It has its ids after Store.
func (m *Message) Record() model.Message { return m.record }

// Fields are a template message's values by key.
func (m *Message) Fields() map[string]string { return m.fields }

// Text returns the words of any other message, ending in a link to pageURL if it has a page, and its Link.
func (m *Message) Text(pageURL string) string {
	label := "完整策略"
	if m.record.BulletinID != "" {
		label = "全文"
	}
	switch {
	case pageURL == "":
		return m.record.Content + m.link.anchor()
	case m.channel == model.ChannelRobot:
		return m.record.Content + "\n\n" + label + "：" + pageURL
	}
	return m.record.Content + Link{URL: pageURL, Label: "查看" + label}.anchor() + m.link.anchor()
}

// Reply returns what a follower is sent of a message on the text channel. The caller must not change its parts.
func (m *Message) Reply(pageURL string) wechat.Reply {
	if m.rich != nil {
		return *m.rich
	}
	return wechat.Reply{Text: m.Text(pageURL)}
}

// IsPassive reports whether the message can be the answer to a callback.
func (m *Message) IsPassive() bool { return m.rich == nil || m.rich.IsPassive() }

// IsStoppable reports whether the stop switch applies to it.
func (m *Message) IsStoppable() bool { return m.stoppable }

// IsFixed is Draft.Fixed.
func (m *Message) IsFixed() bool { return m.fixed }

// Store keeps the messages and their pages for the record. It returns those that
// show a view which has been withdrawn or edited since, and may no longer be sent.
func Store(tx *model.Tx, now time.Time, messages []*Message) (recalled map[*Message]bool, err error) {
	byPage, seen := map[string][]*Message{}, map[*Message]bool{}
	for _, m := range messages {
		if seen[m] {
			continue
		}
		seen[m] = true
		if err := m.store(tx, now); err != nil {
			return nil, err
		}
		if page := m.record.StrategyID; page != "" {
			byPage[page] = append(byPage[page], m)
		}
	}
	if len(byPage) == 0 {
		return nil, nil
	}
	var pages []string
	err = tx.Raw(`SELECT strategy_id FROM strategy_links l WHERE strategy_id IN ? AND (
		EXISTS (SELECT 1 FROM withdrawals w WHERE w.view_id = l.view_id) OR
		EXISTS (SELECT 1 FROM reviews r WHERE r.id = l.view_id AND r.state = ?))`,
		slices.Collect(maps.Keys(byPage)), model.ReviewReplaced).Scan(&pages).Error
	recalled = map[*Message]bool{}
	for _, page := range pages {
		for _, m := range byPage[page] {
			recalled[m] = true
		}
	}
	return recalled, err
}

func (m *Message) store(tx *model.Tx, now time.Time) (err error) {
	if m.stored.Load() {
		return nil
	}
	if m.page != nil {
		pageID := &m.record.StrategyID
		if m.pageKind == BulletinPage {
			pageID = &m.record.BulletinID
		}
		if *pageID, err = m.page.Save(tx, now); err != nil {
			return err
		}
	}
	linked := m.record.StrategyID + m.record.BulletinID + m.record.BriefID
	m.record.ID = model.HashID(m.record.Content, m.record.TemplateID+m.record.Rich, linked)
	m.record.CreatedAt = model.MillisOf(now)
	if _, err := tx.InsertMissing(&m.record); err != nil {
		return fmt.Errorf("store a message: %w", err)
	}
	tx.AfterCommit(func() { m.stored.Store(true) })
	return nil
}
