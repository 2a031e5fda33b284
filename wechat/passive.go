package wechat

import (
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"strconv"

	"github.com/silenceper/wechat/v2/officialaccount/message"
	"github.com/silenceper/wechat/v2/util"
)

// Reply is a passive reply: the answer to a callback, which WeChat shows to the follower.
type Reply struct {
	// Text has at most MaxTextBytes.
	Text string
}

// Seal returns the body that answers event with reply, encrypted unless the mode is Plain.
func (r *Receiver) Seal(event Event, reply Reply) ([]byte, error) {
	now := r.opts.Clock.Now().Unix()
	text := message.NewText(cleanText(reply.Text))
	text.CommonToken = message.CommonToken{
		ToUserName: message.CDATA(event.From), FromUserName: message.CDATA(event.To),
		CreateTime: now, MsgType: message.MsgTypeText,
	}
	plaintext, err := xml.Marshal(text)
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
