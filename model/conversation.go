package model

// AttachmentState is what became of a message's picture or voice. It is empty for a message that has neither.
type AttachmentState string

// The states of an attachment.
const (
	AttachmentPending AttachmentState = "pending"
	AttachmentKept    AttachmentState = "kept"
	// AttachmentTooLarge and AttachmentTooMany are past our limits on one file, and on one follower's day.
	AttachmentTooLarge AttachmentState = "too_large"
	AttachmentTooMany  AttachmentState = "too_many"
	// AttachmentLost is one that WeChat did not hand over while it had it.
	AttachmentLost AttachmentState = "lost"
)

// FollowerMessage is something that a follower wrote. Rows are never deleted.
type FollowerMessage struct {
	// ID rises with each message of one follower that is stored.
	ID       int64
	EventKey string
	OpenID   string `gorm:"column:openid"`
	// Kind is WeChat's MsgType.
	Kind       string
	Content    string
	URL        string
	Attachment AttachmentState
	Intent     string
	// Symbols are the instruments that it is about, separated by spaces.
	Symbols     string
	NeedsStaff  bool
	IsComplaint bool
	// Archived is set by an erasure, after which the message is only stored and exported.
	Archived bool
	At       Millis
}

// Attachment is the picture or the voice of a FollowerMessage.
type Attachment struct {
	EventKey    string `gorm:"primaryKey"`
	ContentType string
	SHA256      string `gorm:"column:sha256"`
	Data        []byte
}

// Urgency is how much a conversation needs a person.
type Urgency int64

// The urgencies, from the least.
const (
	// Settled needs nobody: the service answered, or staff have marked it done.
	Settled Urgency = iota
	// Waiting has a message that the service could not answer.
	Waiting
	// Urgent has a complaint or a request for a person, of which the robot has told staff.
	Urgent
)

// Conversation is where the exchange with one follower stands. An erasure deletes it.
type Conversation struct {
	OpenID  string `gorm:"column:openid;primaryKey"`
	Urgency Urgency
	// StartedAt and LastAt are the times of the follower's first and latest messages.
	StartedAt, LastAt Millis
	// Written counts the follower's messages.
	Written int64
	// RepliedAt is when staff last replied, unless it has been marked done since.
	RepliedAt Millis
	// DoneID is the highest id among the messages that have been marked done.
	DoneID int64
}

// StaffReply is what a member of staff wrote to a follower. Its outcome is in the ledger, under the origin ID.
type StaffReply struct {
	ID      string `gorm:"primaryKey"`
	OpenID  string `gorm:"column:openid"`
	Content string
	Actor   string
	// Refusal is why it may no longer be sent, although it was accepted.
	Refusal   string
	CreatedAt Millis
}
