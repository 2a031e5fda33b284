package simulator

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
)

// BackOffice is what a firm set up on WeChat's own site. The simulator reports it, and never replies from it.
type BackOffice struct {
	Menu    []OfficeButton `json:"menu"`
	Welcome *OfficeReply   `json:"welcome"`
	Default *OfficeReply   `json:"default"`
	Rules   []OfficeRule   `json:"rules"`
	Tags    []Tag          `json:"tags"`
	// These clear the is_…_open flags.
	MenuOff    bool `json:"menu_off"`
	WelcomeOff bool `json:"welcome_off"`
	DefaultOff bool `json:"default_off"`
}

// OfficeButton has Children, or a Reply, or opens a URL, which with an AppID is a mini-program's fallback.
type OfficeButton struct {
	Name     string         `json:"name"`
	Reply    *OfficeReply   `json:"reply"`
	URL      string         `json:"url"`
	AppID    string         `json:"appid"`
	PagePath string         `json:"pagepath"`
	Children []OfficeButton `json:"children"`
}

// OfficeReply is of Type text (the default), img, voice, video or news. Any other is reported as given.
type OfficeReply struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Data is the file. Without one, the id that is reported has expired.
	Data     []byte          `json:"data"`
	Articles []OfficeArticle `json:"articles"`
}

// OfficeArticle is an article of a news reply.
type OfficeArticle struct {
	Title    string `json:"title"`
	Digest   string `json:"digest"`
	CoverURL string `json:"cover_url"`
	URL      string `json:"content_url"`
}

// OfficeRule is a keyword rule.
type OfficeRule struct {
	Name    string        `json:"name"`
	Equal   []string      `json:"equal"`
	Contain []string      `json:"contain"`
	Random  bool          `json:"random"`
	Replies []OfficeReply `json:"replies"`
}

// SetBackOffice replaces the back office's settings. A menu among them replaces one made through the API.
// The simulator keeps office, which must not be changed afterwards.
func (s *Server) SetBackOffice(office BackOffice) error {
	if err := office.validate(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.office = office; len(office.Menu) > 0 {
		s.menu = nil
	}
	return nil
}

func (o BackOffice) validate() error {
	isFull := len(o.Menu) > 3
	for _, b := range o.Menu {
		isFull = isFull || len(b.Children) > 5
	}
	if isFull {
		return errors.New("a menu has at most 3 buttons of 5 children")
	}
	return checkTags(o.Tags)
}

func (s *Server) putBackOffice(_ *http.Request, office BackOffice) (any, error) {
	return done{}, s.SetBackOffice(office)
}

func (s *Server) backOffice() BackOffice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.office
}

// wrapped is WeChat's wrapping of a list in an object.
type wrapped[T any] struct {
	List []T `json:"list"`
}

type shownReply struct {
	Type    string                 `json:"type"`
	Content string                 `json:"content,omitempty"`
	News    wrapped[OfficeArticle] `json:"news_info,omitzero"`
}

// showReply gives a file a new temporary id at each reading, as WeChat does.
func (s *Server) showReply(c *call, reply *OfficeReply) *shownReply {
	if reply == nil {
		return nil
	}
	shown := &shownReply{Type: cmp.Or(reply.Type, "text"), Content: reply.Text}
	shown.News.List = reply.Articles
	contentType := map[string]string{"img": "image/jpeg", "voice": "audio/mpeg", "video": "video/mp4"}[reply.Type]
	if contentType == "" {
		return shown
	}
	if shown.Content = "expired"; len(reply.Data) > 0 {
		shown.Content = s.AddTemporaryMedia(contentType, reply.Data)
	}
	if strings.HasPrefix(contentType, "video/") {
		shown.Content = "http://" + c.Host + "/sim/media/" + shown.Content
	}
	return shown
}

type shownButton struct {
	button
	Value string                 `json:"value,omitempty"`
	News  wrapped[OfficeArticle] `json:"news_info,omitzero"`
	Sub   wrapped[shownButton]   `json:"sub_button,omitzero"`
}

func (s *Server) showOfficeButtons(c *call, buttons []OfficeButton) (shown []shownButton) {
	for _, b := range buttons {
		one := shownButton{button: button{Name: b.Name, URL: b.URL, AppID: b.AppID, PagePath: b.PagePath}}
		switch reply := s.showReply(c, b.Reply); {
		case len(b.Children) > 0:
			one.Sub.List = s.showOfficeButtons(c, b.Children)
		case reply != nil:
			one.Type, one.Value, one.News = reply.Type, reply.Content, reply.News
		case b.AppID != "":
			one.Type = "miniprogram"
		default:
			one.Type = "view"
		}
		shown = append(shown, one)
	}
	return shown
}

func showButtons(buttons []button) (shown []shownButton) {
	for _, b := range buttons {
		shown = append(shown, shownButton{button: b, Sub: wrapped[shownButton]{showButtons(b.Children)}})
	}
	return shown
}

func flag(isSet bool) int {
	if isSet {
		return 1
	}
	return 0
}

// getSelfMenu reports the menu made through the API, or else the back office's.
func (s *Server) getSelfMenu(c *call) (any, *status) {
	var answer struct {
		IsOpen int `json:"is_menu_open"`
		Menu   struct {
			Buttons []shownButton `json:"button"`
		} `json:"selfmenu_info,omitzero"`
	}
	answer.IsOpen, answer.Menu.Buttons = 1, showButtons(s.currentMenu().Buttons)
	if office := s.backOffice(); answer.Menu.Buttons == nil {
		answer.IsOpen = flag(len(office.Menu) > 0 && !office.MenuOff)
		answer.Menu.Buttons = s.showOfficeButtons(c, office.Menu)
	}
	return answer, nil
}

type shownKeyword struct {
	Type    string `json:"type"`
	Mode    string `json:"match_mode"`
	Content string `json:"content"`
}

type shownRule struct {
	Name      string         `json:"rule_name"`
	CreatedAt int64          `json:"create_time"`
	Mode      string         `json:"reply_mode"`
	Keywords  []shownKeyword `json:"keyword_list_info"`
	Replies   []*shownReply  `json:"reply_list_info"`
}

func (s *Server) showRule(c *call, rule OfficeRule) shownRule {
	shown := shownRule{Name: rule.Name, CreatedAt: s.opts.Clock.Now().Unix(), Mode: "reply_all"}
	if rule.Random {
		shown.Mode = "random_one"
	}
	for _, word := range rule.Equal {
		shown.Keywords = append(shown.Keywords, shownKeyword{"text", "equal", word})
	}
	for _, word := range rule.Contain {
		shown.Keywords = append(shown.Keywords, shownKeyword{"text", "contain", word})
	}
	for _, reply := range rule.Replies {
		shown.Replies = append(shown.Replies, s.showReply(c, &reply))
	}
	return shown
}

func (s *Server) getAutoReplies(c *call) (any, *status) {
	office := s.backOffice()
	var rules wrapped[shownRule]
	for _, rule := range office.Rules {
		rules.List = append(rules.List, s.showRule(c, rule))
	}
	return struct {
		IsWelcomeOpen int                `json:"is_add_friend_reply_open"`
		IsDefaultOpen int                `json:"is_autoreply_open"`
		Welcome       *shownReply        `json:"add_friend_autoreply_info,omitempty"`
		Default       *shownReply        `json:"message_default_autoreply_info,omitempty"`
		Rules         wrapped[shownRule] `json:"keyword_autoreply_info,omitzero"`
	}{
		flag(office.Welcome != nil && !office.WelcomeOff), flag(office.Default != nil && !office.DefaultOff),
		s.showReply(c, office.Welcome), s.showReply(c, office.Default), rules,
	}, nil
}
