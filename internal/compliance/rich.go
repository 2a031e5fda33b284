package compliance

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// rich words a draft whose Rich is set, within WeChat's limits.
func (w *Wording) rich(route Route, draft Draft) (_ Words, err error) {
	reply := *draft.Rich
	switch {
	case route.Channel != model.ChannelText:
		return Words{}, errors.New("only a reply can be a picture, a card or the like")
	case draft.Page != nil || draft.Link.URL != "" || draft.RiskNotice != nil:
		return Words{}, errors.New("a rich reply has no room for a page, a link or a risk notice")
	case draft.Template != "" && reply.Choices == nil:
		return Words{}, errors.New("of rich replies, only choices are worded by a template")
	case reply.Choices != nil:
		if reply.Choices, err = w.choices(draft); err != nil {
			return Words{}, err
		}
	}
	if reply, err = reply.Fit(); err != nil {
		return Words{}, fmt.Errorf("a rich reply: %w", err)
	}
	if reply.Text != "" {
		return Words{Text: reply.Text}, nil
	}
	return Words{Text: Rendition(reply), rich: &reply}, nil
}

// choices lose any markup, since they may quote a follower or a feed.
func (w *Wording) choices(draft Draft) (_ *wechat.Choices, err error) {
	c := *draft.Rich.Choices
	if draft.Template != "" {
		c.Head, err = w.Render(draft.Template, draft.Data)
	}
	return &wechat.Choices{
		Head: noMarkup.Replace(c.Head), Items: collect.Map(c.Items, noMarkup.Replace), Tail: noMarkup.Replace(c.Tail),
	}, err
}

// Rendition returns a reply as staff and the client's record read it. Media are named by their ids.
func Rendition(reply wechat.Reply) string {
	switch {
	case reply.Image != "":
		return "[图片] " + reply.Image
	case reply.Voice != "":
		return "[语音] " + reply.Voice
	case reply.Video != "":
		return "[视频] " + reply.Video
	case reply.Card != nil:
		return lines("[图文] "+reply.Card.Title, reply.Card.Description, reply.Card.URL)
	case reply.Choices != nil:
		items := collect.Map(reply.Choices.Items, func(item string) string { return "[选项] " + item })
		return lines(reply.Choices.Head, lines(items...), reply.Choices.Tail)
	case reply.Transfer:
		return "[转接微信客服]"
	}
	return reply.Text
}

// lines puts each text that is not empty on a line.
func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
