package model

// AccountRule is one of the account's automatic replies.
type AccountRule struct {
	ID   string `gorm:"primaryKey"`
	Kind string
	// Position orders the rules, from the first.
	Position int
	// Content is JSON.
	Content string
	// Version rises with each change, so that a stale form can be told from a fresh one.
	Version int
	// Deleted keeps an import from bringing back a rule that staff removed.
	Deleted bool
	// EditedBy is empty until staff change it.
	EditedBy  string
	ChangedAt Millis
}

// AccountMedia is a picture, a voice or a video that is permanent material at WeChat.
type AccountMedia struct {
	// Digest is the SHA-256 of the bytes, in hexadecimal.
	Digest      string `gorm:"primaryKey"`
	MediaID     string
	ContentType string
	Data        []byte
}

// TableName implements gorm's Tabler.
func (AccountMedia) TableName() string { return "account_media" }

// Tag is a label that the firm put on followers in WeChat. ID is WeChat's.
type Tag struct {
	ID   int `gorm:"primaryKey;autoIncrement:false"`
	Name string
}

// FollowerTag says that a follower has a tag.
type FollowerTag struct {
	TagID  int    `gorm:"primaryKey;autoIncrement:false"`
	OpenID string `gorm:"column:openid;primaryKey"`
}
