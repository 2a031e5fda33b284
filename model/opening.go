package model

// Opening is the first time that a recipient opened the page of a message.
type Opening struct {
	OpenID string `gorm:"column:openid;primaryKey"`
	// Origin is that of the message's ledger row.
	Origin string `gorm:"primaryKey"`
	At     Millis
}

// TableName implements gorm's Tabler.
func (Opening) TableName() string { return "opens" }

// OpenTotal is how many of a push's recipients have opened its page. An erasure leaves it as it is.
type OpenTotal struct {
	Origin     string `gorm:"primaryKey"`
	Recipients int
}
