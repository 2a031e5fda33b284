package model

// PortfolioSubscription says that a follower subscribes to a model portfolio. It is not consent to pushes.
type PortfolioSubscription struct {
	Portfolio string `gorm:"primaryKey"`
	OpenID    string `gorm:"column:openid;primaryKey"`
	CreatedAt Millis
}

// SubscriptionChange is the permanent record of a choice to begin or end a PortfolioSubscription.
type SubscriptionChange struct {
	ID         int64
	Portfolio  string
	OpenID     string `gorm:"column:openid"`
	Subscribed bool
	// Source says how it was made, such as "message", or names the member of staff.
	Source string
	// ChosenAt is in Unix nanoseconds. An older choice is ignored.
	ChosenAt int64
}
