package simulator

import (
	"bytes"
	crand "crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
)

// Callback is a message or event as WeChat posts it. Zero fields are left out,
// except that ToUserName defaults to the account, CreateTime to now, and
// MsgType to "event" when Event is set.
type Callback struct {
	ToUserName   string `json:"to_user_name,omitempty"`
	FromUserName string `json:"from_user_name"`
	CreateTime   int64  `json:"create_time,omitempty"` // Unix seconds
	MsgType      string `json:"msg_type,omitempty"`

	MsgID   int64  `json:"msg_id,omitempty,string"` // <MsgId> on a message, <MsgID> on an event
	Content string `json:"content,omitempty"`
	MediaID string `json:"media_id,omitempty"`
	Format  string `json:"format,omitempty"`
	PicURL  string `json:"pic_url,omitempty"`
	// MenuChoice is the id of a tapped item of a menu message.
	MenuChoice string `json:"menu_choice,omitempty"`

	Event      string `json:"event,omitempty"`
	EventKey   string `json:"event_key,omitempty"`
	Ticket     string `json:"ticket,omitempty"`
	Status     string `json:"status,omitempty"`
	OpenID     string `json:"openid,omitempty"`
	AppID      string `json:"app_id,omitempty"`
	RevokeInfo string `json:"revoke_info,omitempty"`

	Extra string `json:"extra,omitempty"` // further XML elements, written as they are
}

// elements writes XML the way WeChat does: strings in CDATA, with neither control characters nor ]]> escaped.
type elements struct{ bytes.Buffer }

func (e *elements) text(name, value string) {
	if value != "" {
		e.WriteString("<" + name + "><![CDATA[" + value + "]]></" + name + ">")
	}
}

func (e *elements) number(name string, value int64) {
	if value != 0 {
		e.WriteString("<" + name + ">" + strconv.FormatInt(value, 10) + "</" + name + ">")
	}
}

func (e *elements) document() []byte {
	return slices.Concat([]byte("<xml>"), e.Bytes(), []byte("</xml>"))
}

func (c Callback) elements() *elements {
	e := new(elements)
	e.Grow(512)
	e.text("ToUserName", c.ToUserName)
	e.text("FromUserName", c.FromUserName)
	e.number("CreateTime", c.CreateTime)
	e.text("MsgType", c.MsgType)
	e.text("Content", c.Content)
	e.text("bizmsgmenuid", c.MenuChoice)
	e.text("PicUrl", c.PicURL)
	e.text("MediaId", c.MediaID)
	e.text("Format", c.Format)
	e.text("Event", c.Event)
	e.text("EventKey", c.EventKey)
	e.text("Ticket", c.Ticket)
	if c.MsgType == typeEvent {
		e.number("MsgID", c.MsgID)
	} else {
		e.number("MsgId", c.MsgID)
	}
	e.text("Status", c.Status)
	e.text("OpenID", c.OpenID)
	e.text("AppID", c.AppID)
	e.text("RevokeInfo", c.RevokeInfo)
	e.WriteString(c.Extra)
	return e
}

// envelope is a signed, and possibly encrypted, callback.
type envelope struct {
	query url.Values
	body  []byte
}

func (s *Server) signedQuery() url.Values {
	timestamp := strconv.FormatInt(s.opts.Clock.Now().Unix(), 10)
	nonce := strconv.Itoa(int(rand.Int32()))
	return url.Values{"timestamp": {timestamp}, "nonce": {nonce}, "signature": {sign(s.opts.Token, timestamp, nonce)}}
}

func (s *Server) wrap(c Callback) envelope {
	if s.opts.ChoiceHasNoID {
		c.MenuChoice = ""
	}
	query, fields := s.signedQuery(), c.elements()
	query.Set("openid", c.FromUserName)
	if s.opts.Mode != ModePlain {
		var salt [saltSize]byte
		crand.Read(salt[:])
		sealed := s.cipher.seal(salt, fields.document())
		query.Set("encrypt_type", "aes")
		query.Set("msg_signature", sign(s.opts.Token, query.Get("timestamp"), query.Get("nonce"), sealed))
		if s.opts.Mode == ModeSafe {
			fields.Reset()
			fields.text("ToUserName", c.ToUserName)
		}
		fields.text("Encrypt", sealed)
	}
	return envelope{query, fields.document()}
}

// passiveReply holds both the encrypted and the plain form of an answer.
type passiveReply struct {
	XMLName                                    xml.Name `xml:"xml"`
	Encrypt, MsgSignature, TimeStamp, Nonce    string
	ToUserName, FromUserName, MsgType, Content string
	CreateTime                                 int64
	Image, Voice, Video                        mediaRef
	ArticleCount                               int
	Articles                                   []newsItem `xml:"Articles>item"`
}

// maxPassiveBytes is the longest passive reply. Public reports give two limits, and this is the lower.
const maxPassiveBytes = 2047

// readReply returns what the answer to c shows, or nil for a bare acknowledgement.
func (s *Server) readReply(c Callback, body string) (*content, error) {
	if body == "" || body == "success" {
		return nil, nil
	}
	reply, err := s.unwrap(body)
	switch {
	case err != nil:
		return nil, err
	case reply.ToUserName != c.FromUserName || reply.FromUserName != c.ToUserName:
		return nil, errors.New("the reply does not swap ToUserName and FromUserName")
	case reply.CreateTime == 0:
		return nil, errors.New("the reply needs CreateTime")
	case len(reply.Content) > maxPassiveBytes:
		return nil, fmt.Errorf("the reply has %d bytes, over the limit of %d", len(reply.Content), maxPassiveBytes)
	case reply.ArticleCount != len(reply.Articles):
		return nil, errors.New("the reply's ArticleCount is not its number of articles")
	case reply.MsgType == typeTransfer && c.MsgType == typeEvent:
		return nil, errors.New("only a message can be transferred, not an event")
	}
	shown, refusal := s.passiveContent(reply)
	if refusal != nil {
		return nil, fmt.Errorf("the reply is not accepted: %s", refusal.Message)
	}
	return shown, nil
}

func (s *Server) passiveContent(reply passiveReply) (*content, *status) {
	switch reply.MsgType {
	case typeText:
		return textContent(reply.Content)
	case KindImage:
		return s.mediaContent(KindImage, reply.Image)
	case KindVoice:
		return s.mediaContent(KindVoice, reply.Voice)
	case KindVideo:
		return s.mediaContent(KindVideo, reply.Video)
	case typeNews:
		return cardContent(reply.Articles)
	case typeTransfer:
		return &content{kind: KindTransfer, text: deskOpened}, nil
	}
	return nil, refuse(40008, "invalid message type")
}

func (s *Server) unwrap(body string) (passiveReply, error) {
	var outer, inner passiveReply
	if xml.Unmarshal([]byte(body), &outer) != nil {
		return outer, errors.New(`the answer is not "success", empty or an <xml> document`)
	}
	switch {
	case outer.Encrypt == "" && s.opts.Mode == ModeSafe:
		return outer, errors.New("a reply must be encrypted in safe mode")
	case outer.Encrypt == "":
		return outer, nil
	case s.opts.Mode == ModePlain:
		return outer, errors.New("a reply cannot be encrypted in plain mode")
	case outer.MsgSignature != sign(s.opts.Token, outer.TimeStamp, outer.Nonce, outer.Encrypt):
		return outer, errors.New("the reply's MsgSignature is wrong")
	}
	plain, err := s.cipher.open(outer.Encrypt)
	if err != nil {
		return outer, err
	}
	if xml.Unmarshal(plain, &inner) != nil {
		return inner, errors.New("the decrypted reply is not an <xml> document")
	}
	return inner, nil
}
