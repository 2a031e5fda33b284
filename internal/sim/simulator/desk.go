package simulator

import (
	"cmp"
	"net/http"
	"time"
)

const (
	deskSessionLife = 30 * time.Minute
	deskOpened      = "已转接人工客服"
	deskClosed      = "人工客服已结束会话"
)

// Desk is a person's conversation with WeChat's own customer-service desk.
type Desk struct {
	Open bool `json:"open"`
	// Messages went to the desk, and not to the callback URL.
	Messages []string `json:"messages"`
}

// Desk reports on a person's conversation with WeChat's desk.
func (s *Server) Desk(openid string) Desk {
	s.mu.Lock()
	defer s.mu.Unlock()
	desk := Desk{Messages: []string{}}
	if u := s.users[openid]; u != nil && u.chat != nil {
		desk.Open = s.opts.Clock.Now().Before(u.chat.atDeskUntil)
		desk.Messages = append(desk.Messages, u.chat.toldDesk...)
	}
	return desk
}

// CloseDesk has the desk's agent end a conversation, if one is open. Messages reach the callback URL again.
func (s *Server) CloseDesk(openid string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	u, now := s.users[openid], s.opts.Clock.Now()
	if u != nil && u.chat != nil && now.Before(u.chat.atDeskUntil) {
		u.chat.atDeskUntil = time.Time{}
		u.add(sent{content: &content{kind: KindTransfer, text: deskClosed}, at: now.UnixNano()})
	}
}

// divert gives a message to the desk if its sender is there. Events never go to it. The caller holds s.mu.
func (s *Server) divert(c Callback) bool {
	chat := s.users[c.FromUserName].chat
	if c.MsgType == typeEvent || !s.opts.Clock.Now().Before(chat.atDeskUntil) {
		return false
	}
	chat.toldDesk = append(chat.toldDesk, cmp.Or(c.Content, mediaLabels[c.MsgType], c.MsgType))
	return true
}

func (s *Server) getDesk(r *http.Request) (any, error) { return s.Desk(r.PathValue("openid")), nil }

func (s *Server) deleteDesk(r *http.Request) (any, error) {
	s.CloseDesk(r.PathValue("openid"))
	return done{}, nil
}
