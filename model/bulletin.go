package model

// Bulletin is the page of a message that is not a strategy. Its ID is a hash of Content, which is JSON.
type Bulletin struct {
	ID        string `gorm:"primaryKey"`
	Topic     string
	Content   string
	CreatedAt Millis
}

// BulletinSection is a section, as JSON, that any number of bulletins share. Its ID is a hash of Content.
type BulletinSection struct {
	ID      string `gorm:"primaryKey"`
	Content string
}
