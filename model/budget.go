package model

// FollowerCall counts the model calls that one follower has caused.
type FollowerCall struct {
	OpenID string `gorm:"primaryKey;column:openid"`
	// Calls were made on Day, the latest day in Shanghai with any.
	Day   string
	Calls int
	// BurstCalls were made in the short period that ends at BurstEndsAt.
	BurstCalls  int
	BurstEndsAt Millis
}
