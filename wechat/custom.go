package wechat

import (
	"context"
	"strconv"

	"github.com/silenceper/wechat/v2/officialaccount/message"
)

// typeMenu is the msgtype of Choices.
const typeMenu message.MsgType = "msgmenu"

type customRequest struct {
	message.CustomerMessage
	// Video hides the SDK's field, which would send an empty thumb_media_id.
	Video     *message.MediaResource `json:"video,omitempty"`
	AIContext aiContext              `json:"aimsgcontext,omitzero"`
}

type aiContext struct {
	IsAI int `json:"is_ai_msg"`
}

// SendReply sends a customer-service message, which is allowed only inside a reply window, without its control
// characters. With aiWritten, WeChat is asked to label it as AI-generated. A reply that is too long is refused
// as Invalid, since cutting it here would lose the risk notice at its end. The call has no idempotency key:
// never repeat it after InDoubt.
func (c *Client) SendReply(ctx context.Context, to string, reply Reply, aiWritten bool) error {
	reply = reply.cleaned()
	switch err := reply.validate(); {
	case !ValidOpenID(to):
		return notAnOpenID()
	case err != nil:
		return invalid("%v", err)
	case reply.Transfer:
		return invalid("a transfer can only be a passive reply")
	}
	request := reply.customRequest()
	request.ToUser = to
	if aiWritten {
		request.AIContext.IsAI = 1
	}
	_, err := c.call(ctx, "/cgi-bin/message/custom/send", request, nil)
	return err
}

func (r Reply) customRequest() (m customRequest) {
	switch {
	case r.Image != "":
		m.Msgtype, m.Image = message.MsgTypeImage, &message.MediaResource{MediaID: r.Image}
	case r.Voice != "":
		m.Msgtype, m.Voice = message.MsgTypeVoice, &message.MediaResource{MediaID: r.Voice}
	case r.Video != "":
		m.Msgtype, m.Video = message.MsgTypeVideo, &message.MediaResource{MediaID: r.Video}
	case r.Card != nil:
		m.Msgtype, m.News = message.MsgTypeNews, &message.MediaNews{Articles: []message.MediaArticles{
			{Title: r.Card.Title, Description: r.Card.Description, URL: r.Card.URL, Picurl: r.Card.PicURL},
		}}
	case r.Choices != nil:
		m.Msgtype, m.Msgmenu = typeMenu, &message.MediaMsgmenu{HeadContent: r.Choices.Head, TailContent: r.Choices.Tail}
		for i, item := range r.Choices.Items {
			m.Msgmenu.List = append(m.Msgmenu.List, message.MsgmenuItem{ID: strconv.Itoa(i + 1), Content: item})
		}
	default:
		m.Msgtype, m.Text = message.MsgTypeText, &message.MediaText{Content: r.Text}
	}
	return m
}
