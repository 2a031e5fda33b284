package model

// PriceAlert is an instrument's move past a multiple of the threshold.
type PriceAlert struct {
	Day    string `gorm:"primaryKey"`
	Symbol string `gorm:"primaryKey"`
	// Level is that multiple, negative for a fall.
	Level     int `gorm:"primaryKey;autoIncrement:false"`
	ChangePct float64
	SeenAt    Millis
}

// AlertNotice records that a follower was chosen for an alert, for their cool-down and daily cap.
type AlertNotice struct {
	Day    string `gorm:"primaryKey"`
	OpenID string `gorm:"column:openid;primaryKey"`
	// Alert names the instrument and level.
	Alert  string `gorm:"primaryKey"`
	SentAt Millis
}
