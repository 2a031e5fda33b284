package wechat

import (
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"

	"github.com/silenceper/wechat/v2/officialaccount/message"
	"github.com/silenceper/wechat/v2/util"
)

// Seal returns the body that answers event with reply, encrypted unless the mode is Plain. It refuses
// a reply for which WeChat would show the follower an error. A passive reply has no "AI generated"
// flag, so its text must carry that notice.
func (r *Receiver) Seal(event Event, reply Reply) ([]byte, error) {
	reply = reply.cleaned()
	switch err := reply.validate(); {
	case err != nil:
		return nil, fmt.Errorf("wechat: %w", err)
	case !reply.IsPassive():
		return nil, errors.New("wechat: choices cannot be a passive reply")
	case reply.Transfer && event.MsgType == TypeEvent:
		return nil, errors.New("wechat: only a message can be transferred, not an event")
	}
	now := r.opts.Clock.Now().Unix()
	kind, body := reply.passiveBody()
	body.SetToUserName(message.CDATA(event.From))
	body.SetFromUserName(message.CDATA(event.To))
	body.SetCreateTime(now)
	body.SetMsgType(kind)
	plaintext, err := xml.Marshal(body)
	if err != nil || r.opts.Mode == Plain {
		return plaintext, err
	}
	const saltBytes = 16
	random := rand.Text()
	salt, nonce := random[:saltBytes], random[saltBytes:]
	ciphertext, err := util.EncryptMsg([]byte(salt), plaintext, r.opts.AppID, r.opts.AESKey)
	if err != nil {
		return nil, fmt.Errorf("wechat: encrypt a reply: %w", err)
	}
	timestamp := strconv.FormatInt(now, 10)
	// None of these values needs escaping.
	const envelope = "<xml><Encrypt><![CDATA[%s]]></Encrypt><MsgSignature><![CDATA[%s]]></MsgSignature>" +
		"<TimeStamp>%s</TimeStamp><Nonce><![CDATA[%s]]></Nonce></xml>"
	signature := util.Signature(r.opts.Token, timestamp, nonce, string(ciphertext))
	return fmt.Appendf(nil, envelope, ciphertext, signature, timestamp, nonce), nil
}

// passiveBody is any of the SDK's replies.
type passiveBody interface {
	SetToUserName(message.CDATA)
	SetFromUserName(message.CDATA)
	SetCreateTime(int64)
	SetMsgType(message.MsgType)
}

func (r Reply) passiveBody() (message.MsgType, passiveBody) {
	switch {
	case r.Image != "":
		return message.MsgTypeImage, message.NewImage(r.Image)
	case r.Voice != "":
		return message.MsgTypeVoice, message.NewVoice(r.Voice)
	case r.Video != "":
		return message.MsgTypeVideo, message.NewVideo(r.Video, "", "")
	case r.Card != nil:
		return message.MsgTypeNews, &passiveNews{ArticleCount: 1, Article: passiveArticle(*r.Card)}
	case r.Transfer:
		return message.MsgTypeTransfer, message.NewTransferCustomer("")
	}
	return message.MsgTypeText, message.NewText(r.Text)
}

// passiveNews replaces the SDK's News, which leaves out an empty element that WeChat lists as required.
type passiveNews struct {
	message.CommonToken
	ArticleCount int
	Article      passiveArticle `xml:"Articles>item"`
}

type passiveArticle struct {
	Title       string
	Description string
	URL         string `xml:"Url"`
	PicURL      string `xml:"PicUrl"`
}
