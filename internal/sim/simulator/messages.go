package simulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Kinds of Message. Customer-service messages and passive replies look alike.
const (
	KindText     = "text"
	KindImage    = "image"
	KindVoice    = "voice"
	KindVideo    = "video"
	KindCard     = "card"     // one news article
	KindChoices  = "choices"  // a menu message
	KindTransfer = "transfer" // a conversation with WeChat's desk begins or is closed
	KindTemplate = "template" // a template message
	KindError    = "error"    // WeChat's notice that the service failed
)

// Message is something that reached a phone.
type Message struct {
	Kind        string            `json:"kind"`
	Text        string            `json:"text"` // all its words, one part a line, or a label such as [图片]
	TemplateID  string            `json:"template_id,omitempty"`
	Fields      map[string]string `json:"fields,omitempty"`
	Rows        []Row             `json:"rows,omitempty"` // the fields as a card shows them
	URL         string            `json:"url,omitempty"`
	MediaID     string            `json:"media_id,omitempty"` // see Server.MediaData
	Title       string            `json:"title,omitempty"`    // of a card, as are the next two
	Description string            `json:"description,omitempty"`
	PicURL      string            `json:"pic_url,omitempty"`
	Head        string            `json:"head,omitempty"` // the words before Choices
	Choices     []string          `json:"choices,omitempty"`
	Tail        string            `json:"tail,omitempty"`
	AILabel     bool              `json:"ai_label,omitempty"`
	MsgID       int64             `json:"msgid,omitempty,string"` // templates only
	At          time.Time         `json:"at"`
}

// Row is one line of a template card.
type Row struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// content is the immutable part of a message, which recipients share.
type content struct {
	kind, text, templateID string
	fields                 map[string]string
	rows                   []Row
	mediaID                string
	card                   newsItem
	choices                menuMessage
	aiLabel                bool
}

// sent is a message that WeChat accepted for one person.
type sent struct {
	*content
	url, clientMsgID string
	msgID            int64
	at               int64 // Unix nanoseconds
	lost             bool  // it never reached the phone
}

func (u *user) add(m sent) {
	u.sent = append(u.sent, m)
	if u.chat != nil && u.chat.changed != nil {
		close(u.chat.changed)
		u.chat.changed = nil
	}
}

// Messages returns what reached a person's phone, oldest first.
func (s *Server) Messages(openid string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.users[openid].messages()
}

// WaitMessages blocks until the phone holds at least n messages, and returns
// them all. If ctx ends first, it returns those there are with the error.
func (s *Server) WaitMessages(ctx context.Context, openid string, n int) ([]Message, error) {
	for {
		messages, changed := s.watch(openid, n)
		if changed == nil {
			return messages, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return messages, fmt.Errorf("%s has %d of %d messages: %w", openid, len(messages), n, ctx.Err())
		case <-s.lifetime.Done():
			return messages, errors.New("the simulator is closed")
		}
	}
}

// watch returns the messages and, while there are fewer than n, a channel that closes at the next.
func (s *Server) watch(openid string, n int) ([]Message, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.users[openid]
	messages := u.messages()
	if len(messages) >= n {
		return messages, nil
	}
	// Watching a phone must not make its openid valid.
	watched := s.watchedChats[openid]
	if u != nil {
		watched = u.openChat()
	} else if watched == nil {
		watched = new(chat)
		s.watchedChats[openid] = watched
	}
	if watched.changed == nil {
		watched.changed = make(chan struct{})
	}
	return messages, watched.changed
}

func (u *user) messages() []Message {
	list := []Message{}
	if u == nil {
		return list
	}
	for _, m := range u.sent {
		if !m.lost {
			list = append(list, Message{
				Kind: m.kind, Text: m.text, TemplateID: m.templateID, Fields: maps.Clone(m.fields),
				Rows: slices.Clone(m.rows), URL: cmp.Or(m.url, m.card.URL), MediaID: m.mediaID,
				Title: m.card.Title, Description: m.card.Description, PicURL: m.card.PicURL,
				Head: m.choices.Head, Choices: m.choices.labels(), Tail: m.choices.Tail,
				AILabel: m.aiLabel, MsgID: m.msgID, At: time.Unix(0, m.at),
			})
		}
	}
	return list
}
