package simulator

import "time"

const maxCustomBytes = 2048

// window is how many customer-service messages a person's action allows, and until when.
type window struct {
	closes time.Time
	left   int
}

func (w *window) open(at time.Time, length time.Duration, allowance int, add bool) {
	closes := at.Add(length)
	if closes.Before(w.closes) {
		return // an older action, delivered late
	}
	if add && at.Before(w.closes) {
		allowance += w.left
	}
	*w = window{closes, allowance}
}

// noteMessage opens the window that follows a person's message.
func (c *chat) noteMessage(at time.Time, add bool) { c.afterMessage.open(at, 48*time.Hour, 5, add) }

// spend takes one message from an open window, trying the short one first.
func (c *chat) spend(now time.Time) *status {
	open := false
	for _, w := range []*window{&c.afterEvent, &c.afterMessage} {
		if !now.Before(w.closes) {
			continue
		}
		if open = true; w.left > 0 {
			w.left--
			return nil
		}
	}
	if open {
		return refuse(45047, "out of response count limit")
	}
	return windowClosed()
}

func windowClosed() *status {
	return refuse(45015, "response out of time limit or subscription is canceled")
}

type textBody struct {
	Content string `json:"content"`
}

type customMessage struct {
	ToUser  string   `json:"touser"`
	MsgType string   `json:"msgtype"`
	Text    textBody `json:"text"`
	Image   mediaRef `json:"image"`
	Voice   mediaRef `json:"voice"`
	Video   mediaRef `json:"video"`
	News    struct {
		Articles []newsItem `json:"articles"`
	} `json:"news"`
	Menu menuMessage `json:"msgmenu"`
	AI   struct {
		IsAI int `json:"is_ai_msg"`
	} `json:"aimsgcontext"`
}

func (s *Server) customContent(m customMessage) (*content, *status) {
	switch m.MsgType {
	case typeText:
		return textContent(m.Text.Content)
	case KindImage:
		return s.mediaContent(KindImage, m.Image)
	case KindVoice:
		return s.mediaContent(KindVoice, m.Voice)
	case KindVideo:
		if s.opts.VideoNeedsThumb && s.liveMedia(m.Video.ThumbID) == nil {
			return nil, badMediaID()
		}
		return s.mediaContent(KindVideo, m.Video)
	case typeNews:
		return cardContent(m.News.Articles)
	case typeMenu:
		return s.choicesContent(m.Menu)
	}
	return nil, refuse(40008, "invalid message type")
}

func textContent(text string) (*content, *status) {
	switch {
	case text == "":
		return nil, refuse(44004, "empty content")
	case len(text) > maxCustomBytes:
		return nil, refuse(45002, "content size out of limit")
	}
	return &content{kind: KindText, text: text}, nil
}

func (s *Server) sendCustom(c *call) (any, *status) {
	var req customMessage
	if refusal := c.decode(&req); refusal != nil {
		return nil, refusal
	}
	shown, refusal := s.customContent(req)
	if refusal != nil {
		return nil, refusal
	}
	shown.aiLabel = req.AI.IsAI == 1

	s.mu.Lock()
	defer s.mu.Unlock()
	u, now := s.users[req.ToUser], s.opts.Clock.Now()
	if u == nil {
		return nil, refuse(codeBadOpenID, "invalid openid")
	}
	if !u.following {
		return nil, windowClosed()
	}
	if refusal := u.openChat().spend(now); refusal != nil {
		return nil, refusal
	}
	u.add(sent{content: shown, at: now.UnixNano()})
	return succeeded(), nil
}
