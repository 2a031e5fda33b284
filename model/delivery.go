package model

// DeliveryState is where a ledger row stands.
type DeliveryState string

// The states of a ledger row.
const (
	Queued DeliveryState = "queued"
	// Sending is set just before the call. A row that waits to repeat a call in doubt keeps it.
	Sending DeliveryState = "sending"
	// Accepted means that WeChat took the message and has yet to send its receipt.
	Accepted  DeliveryState = "accepted"
	Delivered DeliveryState = "delivered"
	// Unreached is a failure on the follower's side, and Failed one on ours.
	Unreached DeliveryState = "unreached"
	Failed    DeliveryState = "failed"
	// Skipped was never sent, by decision.
	Skipped DeliveryState = "skipped"
	// Unknown may have arrived, and is never sent again.
	Unknown DeliveryState = "unknown"
)

// Channel is the way a message travels.
type Channel string

// The channels.
const (
	ChannelText     Channel = "text" // a customer-service message or a passive reply
	ChannelTemplate Channel = "template"
	ChannelRobot    Channel = "robot"
)

// PassiveReply is the Detail of a text that went out as the answer to WeChat's callback.
const PassiveReply = "passive_reply"

// Delivery is a ledger row: one message for one recipient. Rows are never deleted.
type Delivery struct {
	ID int64
	// Origin is the id of the push, or names the event being answered. With
	// OpenID and Channel it is unique, which is what makes a repeated job harmless.
	Origin string
	// OpenID is the recipient: an openid, or on the robot channel the robot's name.
	OpenID  string `gorm:"column:openid"`
	Channel Channel
	State   DeliveryState
	Reason  string
	// Detail is WeChat's own word for the reason, an error code or a receipt's status, or else PassiveReply.
	Detail    string
	MessageID string
	// MsgID is WeChat's id for an accepted template message.
	MsgID int64
	// Attempts counts the calls that used up one of the row's tries.
	Attempts int
	// Doubted is set while a call that got no answer may have gone through.
	Doubted bool
	// DueAt is when a retry may start. It is zero during a call.
	DueAt Millis
	// SentAt is when the last call began or, once Doubted, the first in doubt.
	SentAt    Millis
	SettledAt Millis
	// MissedAt is set only on rows that are unreached, failed, or skipped for lack of
	// quota or time, so that its index lists just those.
	MissedAt  Millis
	CreatedAt Millis
	// Totalled is set if its origin has DeliveryTotals. It is no column: the
	// queries that read a row in order to change it select it.
	Totalled bool `gorm:"->"`
}

// DeliveryTotal is how many of a push's ledger rows have one state and reason.
type DeliveryTotal struct {
	Origin     string        `gorm:"primaryKey"`
	State      DeliveryState `gorm:"primaryKey"`
	Reason     string        `gorm:"primaryKey"`
	Recipients int
}

// LateReply notes that a reply was sent long after its ledger row was added.
type LateReply struct {
	SentAt    Millis `gorm:"primaryKey"`
	CreatedAt Millis `gorm:"primaryKey;autoCreateTime:false"`
}

// Message is the exact wording sent. Recipients of the same words share a row;
// only the private link, which is added when sending, differs.
type Message struct {
	// ID is a hash of the other fields, CreatedAt aside.
	ID string `gorm:"primaryKey"`
	// Content is the text, or a template message's fields as a JSON object.
	Content string
	// Rich is a wechat.Reply as JSON, unless that is a plain text. Content is then a readable rendition.
	Rich       string
	TemplateID string
	// StrategyID or BulletinID names its page. Help and the like have neither.
	StrategyID string
	BulletinID string
	// BriefID is the brief that it links to, if any.
	BriefID   string
	AIWritten bool `gorm:"column:ai_written"`
	CreatedAt Millis
}

// HasPage reports whether the message links to a strategy or a bulletin.
func (m Message) HasPage() bool { return m.StrategyID != "" || m.BulletinID != "" }

// Receipt is WeChat's report on a template message, kept until it is applied.
type Receipt struct {
	ID         int64 `gorm:"<-:false"`
	MsgID      int64
	OpenID     string `gorm:"column:openid"`
	Status     string
	ReceivedAt Millis
	// DueAt is when to look for its ledger row next.
	DueAt Millis
}

// SendShare is the part of the account's send rate that one replica holds.
type SendShare struct {
	Replica string `gorm:"primaryKey"`
	// Permits is how many sends a second the others must leave to it.
	Permits int
	// Wanted is how many it needs for taps; with Bulk set it takes all it can get.
	Wanted    int
	Bulk      bool
	ExpiresAt Millis
}

// QuotaDay counts the template messages begun on one day in Shanghai.
type QuotaDay struct {
	Day  string `gorm:"primaryKey"`
	Used int
}
