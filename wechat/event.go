package wechat

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"time"

	"github.com/silenceper/wechat/v2/officialaccount/message"
)

// Values of Event.MsgType. WeChat sends others too, such as shortvideo.
const (
	TypeText     = string(message.MsgTypeText)
	TypeVoice    = string(message.MsgTypeVoice)
	TypeImage    = string(message.MsgTypeImage)
	TypeVideo    = string(message.MsgTypeVideo)
	TypeLink     = string(message.MsgTypeLink)
	TypeLocation = string(message.MsgTypeLocation)
	TypeEvent    = string(message.MsgTypeEvent)
)

// Values of Event.Event. WeChat adds new ones without notice.
const (
	EventSubscribe   = string(message.EventSubscribe)
	EventUnsubscribe = string(message.EventUnsubscribe)
	EventScan        = string(message.EventScan)
	EventClick       = string(message.EventClick)
	EventView        = string(message.EventView)
	eventReceipt     = string(message.EventTemplateSendJobFinish)

	// The authorisation events come from the platform and name the user in OpenID.
	EventAuthRevoked      = "user_authorization_revoke"
	EventAuthCancelled    = "user_authorization_cancellation"
	eventUserInfoModified = "user_info_modified"
)

const maxOpenIDBytes = 64

// Event is one callback: a follower's message, an action or a delivery receipt.
// Its strings are valid UTF-8 with no control characters but newline and tab.
// It is stored as JSON, so the tags must not change.
type Event struct {
	To            string `json:"to,omitempty"` // the account, as a passive reply must name it
	From          string `json:"from,omitempty"`
	CreateTime    int64  `json:"create_time,omitempty"` // Unix seconds
	MsgType       string `json:"msg_type,omitempty"`
	Event         string `json:"event,omitempty"`
	EventKey      string `json:"event_key,omitempty"`
	Content       string `json:"content,omitempty"`
	Recognition   string `json:"recognition,omitempty"` // a voice message's transcript, usually empty
	Status        string `json:"status,omitempty"`      // a receipt's outcome; see ReceiptDelivered
	OpenID        string `json:"openid,omitempty"`
	RevokeInfo    string `json:"revoke_info,omitempty"`
	MsgID         int64  `json:"msg_id,omitempty"`          // a message's MsgId
	TemplateMsgID int64  `json:"template_msg_id,omitempty"` // a receipt's MsgID

	MenuChoice  string `json:"menu_choice,omitempty"` // set if Content is a tapped item of Choices
	MediaID     string `json:"media_id,omitempty"`    // of a picture, voice or video; see Client.Media
	PicURL      string `json:"pic_url,omitempty"`
	Title       string `json:"title,omitempty"` // of a link, as are Description and URL
	Description string `json:"description,omitempty"`
	URL         string `json:"url,omitempty"`
	Label       string `json:"label,omitempty"` // a location's address
}

// Key returns 32 hex characters that WeChat's resends of an event share. It covers what the event says,
// because the keys WeChat recommends (MsgId alone, or sender and second) are also shared by distinct events.
// Two taps of one button within a second are identical, and so count as a resend.
// Jobs and ledger rows carry it, so a stored event's key must never change.
func (e Event) Key() string {
	buf := make([]byte, 0, 256)
	for _, n := range [...]int64{e.CreateTime, e.MsgID, e.TemplateMsgID} {
		buf = binary.AppendVarint(buf, n)
	}
	texts := []string{e.From, e.MsgType, e.Event, e.EventKey, e.Content, e.Recognition, e.Status, e.OpenID, e.RevokeInfo}
	if attached := [...]string{e.MediaID, e.PicURL, e.Title, e.Description, e.URL, e.Label}; attached != [6]string{} {
		texts = append(texts, attached[:]...)
	}
	for _, s := range texts {
		buf = append(binary.AppendUvarint(buf, uint64(len(s))), s...)
	}
	sum := sha256.Sum256(buf)
	return hex.EncodeToString(sum[:16])
}

// User returns the openid of the person the event is about.
func (e Event) User() string {
	if e.MsgType == TypeEvent {
		switch e.Event {
		case EventAuthRevoked, EventAuthCancelled, eventUserInfoModified:
			return e.OpenID
		}
	}
	return e.From
}

// ReplyWindow returns how long after the event WeChat accepts customer-service
// messages to its user, or 0 if the event opens no window.
func (e Event) ReplyWindow() time.Duration {
	if e.MenuChoice != "" { // it arrives as a text, but counts as a tap
		return time.Minute
	}
	if e.MsgType != TypeEvent {
		return 48 * time.Hour
	}
	switch e.Event {
	case EventClick, EventSubscribe, EventScan,
		string(message.EventScancodePush), string(message.EventScancodeWaitmsg):
		return time.Minute
	}
	return 0
}

// IsReceipt reports whether the event gives the outcome of a template message.
func (e Event) IsReceipt() bool { return e.MsgType == TypeEvent && e.Event == eventReceipt }

// ReceiptDelivered reports whether a receipt's status means delivery. The list
// of failures is open-ended, so everything but "success" is one.
func ReceiptDelivered(status string) bool { return strings.TrimSpace(status) == "success" }

// ValidOpenID reports whether s has the shape of an openid: 1 to 64 letters,
// digits, hyphens and underscores. Only WeChat knows whether it names anyone.
func ValidOpenID(s string) bool {
	for i := range len(s) {
		if c := s[i]; !isLetter(c) && !isDigit(c) && c != '-' && c != '_' {
			return false
		}
	}
	return s != "" && len(s) <= maxOpenIDBytes
}

// LooksLikeOpenID reports whether s is valid and starts with o, as the openids that WeChat issues do.
func LooksLikeOpenID(s string) bool { return ValidOpenID(s) && s[0] == 'o' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
