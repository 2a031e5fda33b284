package simulator

import (
	"slices"
	"strings"
)

// This file has the rules that customer-service messages and passive replies share.

const (
	typeNews     = "news"
	typeMenu     = "msgmenu"
	typeTransfer = "transfer_customer_service"
)

// mediaLabels are how WeChat's list of chats names a file.
var mediaLabels = map[string]string{KindImage: "[图片]", KindVoice: "[语音]", KindVideo: "[视频]"}

type mediaRef struct {
	ID      string `json:"media_id" xml:"MediaId"`
	ThumbID string `json:"thumb_media_id" xml:"-"`
}

func (s *Server) mediaContent(kind string, ref mediaRef) (*content, *status) {
	if file := s.liveMedia(ref.ID); file == nil || file.kind != kind {
		return nil, badMediaID()
	}
	return &content{kind: kind, text: mediaLabels[kind], mediaID: ref.ID}, nil
}

type newsItem struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	URL         string `json:"url" xml:"Url"`
	PicURL      string `json:"picurl" xml:"PicUrl"`
}

func cardContent(items []newsItem) (*content, *status) {
	if len(items) > 1 {
		return nil, refuse(45008, "article size out of limit")
	}
	if len(items) == 0 || items[0].Title == "" {
		return nil, refuse(44003, "empty news data")
	}
	item := items[0]
	_, isLink := parseWebURL(item.URL)
	switch {
	case len(item.Title) > 192:
		return nil, refuse(45003, "title size out of limit")
	case len(item.Description) > 512:
		return nil, refuse(45004, "description size out of limit")
	case !isLink:
		return nil, refuse(40039, "invalid url")
	}
	return &content{kind: KindCard, text: joinLines(item.Title, item.Description), card: item}, nil
}

type menuMessage struct {
	Head  string     `json:"head_content"`
	Items []menuItem `json:"list"`
	Tail  string     `json:"tail_content"`
}

type menuItem struct {
	ID      string `json:"id"`
	Content string `json:"content"`
}

func (m menuMessage) labels() (labels []string) {
	for _, item := range m.Items {
		labels = append(labels, item.Content)
	}
	return labels
}

func (s *Server) choicesContent(m menuMessage) (*content, *status) {
	text := joinLines(m.Head, joinLines(m.labels()...), m.Tail)
	isIncomplete := func(item menuItem) bool { return item.ID == "" || item.Content == "" }
	switch {
	case len(m.Items) == 0 || slices.ContainsFunc(m.Items, isIncomplete):
		return nil, refuse(44004, "empty content")
	case len(m.Items) > s.opts.MaxChoices || len(text) > maxCustomBytes:
		return nil, refuse(45002, "content size out of limit")
	}
	return &content{kind: KindChoices, text: text, choices: m}, nil
}

func joinLines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
