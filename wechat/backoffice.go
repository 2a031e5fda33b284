package wechat

import (
	"context"
	"net/http"
	"net/url"
)

// The types of what the back office answers with.
const (
	StoredText  = "text"
	StoredImage = "img"
	StoredVoice = "voice"
	StoredVideo = "video"
	StoredNews  = "news"
)

// StoredReply is an answer that was set in the account's back office.
type StoredReply struct {
	Type string `json:"type"`
	// Content is the words, a temporary media id that lasts three days, or the address of a video.
	Content string `json:"content"`
	News    struct {
		Articles []Article `json:"list"`
	} `json:"news_info"`
}

// Article is a published article.
type Article struct {
	Title    string `json:"title"`
	Digest   string `json:"digest"`
	CoverURL string `json:"cover_url"`
	URL      string `json:"content_url"`
}

// LiveMenu is the menu that the account has, whether the back office or the API made it.
type LiveMenu struct {
	IsOpen  bool
	Buttons []LiveButton
}

// LiveButton is a group, a button that the API can make, or one of the back office's that sends a Reply.
type LiveButton struct {
	// Button has no children.
	Button   Button
	Reply    *StoredReply
	Children []LiveButton
}

// AutoReplies are the back office's automatic replies. Welcome and Default are nil if they were never set.
type AutoReplies struct {
	Welcome, Default             *StoredReply
	IsWelcomeOpen, IsDefaultOpen bool
	Rules                        []KeywordRule
}

// KeywordRule answers messages that have one of its keywords.
type KeywordRule struct {
	Name     string `json:"rule_name"`
	Mode     string `json:"reply_mode"` // reply_all or random_one
	Keywords []struct {
		Mode    string `json:"match_mode"` // equal or contain
		Content string `json:"content"`
	} `json:"keyword_list_info"`
	Replies []StoredReply `json:"reply_list_info"`
}

// selfButton is a button as get_current_selfmenu_info gives it, which wraps its children in an object.
type selfButton struct {
	Button
	Value string `json:"value"`
	News  struct {
		Articles []Article `json:"list"`
	} `json:"news_info"`
	Sub struct {
		List []selfButton `json:"list"`
	} `json:"sub_button"`
}

// backOfficeResult holds the answers about the back office. WeChat leaves out whatever is not set.
type backOfficeResult struct {
	IsMenuOpen int `json:"is_menu_open"`
	SelfMenu   struct {
		Buttons []selfButton `json:"button"`
	} `json:"selfmenu_info"`

	IsWelcomeOpen int          `json:"is_add_friend_reply_open"`
	IsDefaultOpen int          `json:"is_autoreply_open"`
	Welcome       *StoredReply `json:"add_friend_autoreply_info"`
	Default       *StoredReply `json:"message_default_autoreply_info"`
	Keywords      struct {
		Rules []KeywordRule `json:"list"`
	} `json:"keyword_autoreply_info"`
}

// LiveMenu returns the account's menu, which has no buttons if there is none.
func (c *Client) LiveMenu(ctx context.Context) (LiveMenu, error) {
	res, err := c.authorised(ctx, http.MethodGet, "/cgi-bin/get_current_selfmenu_info", url.Values{}, nil, nil)
	if CodeOf(err) == codeNoMenu {
		return LiveMenu{}, nil
	}
	return LiveMenu{IsOpen: res.IsMenuOpen != 0, Buttons: liveButtons(res.SelfMenu.Buttons)}, err
}

func liveButtons(wire []selfButton) (buttons []LiveButton) {
	for _, b := range wire {
		live := LiveButton{Button: b.Button, Children: liveButtons(b.Sub.List)}
		switch {
		case live.Children != nil:
			live.Button = Button{Name: b.Name}
		case b.Type == StoredText, b.Type == StoredImage, b.Type == StoredVoice, b.Type == StoredVideo,
			b.Type == StoredNews:
			live.Reply = &StoredReply{Type: b.Type, Content: b.Value, News: b.News}
		}
		buttons = append(buttons, live)
	}
	return buttons
}

// AutoReplies returns the replies that were set in the back office. Those of other vendors do not appear.
func (c *Client) AutoReplies(ctx context.Context) (AutoReplies, error) {
	res, err := c.authorised(ctx, http.MethodGet, "/cgi-bin/get_current_autoreply_info", url.Values{}, nil, nil)
	return AutoReplies{
		Welcome: ifSet(res.Welcome), IsWelcomeOpen: res.IsWelcomeOpen != 0,
		Default: ifSet(res.Default), IsDefaultOpen: res.IsDefaultOpen != 0,
		Rules: res.Keywords.Rules,
	}, err
}

func ifSet(reply *StoredReply) *StoredReply {
	if reply == nil || reply.Content == "" && len(reply.News.Articles) == 0 {
		return nil
	}
	return reply
}
