package model

// Holding is an instrument that one person holds or watches. Amounts are
// decimal text, which every database keeps exactly.
type Holding struct {
	// Owner is the person's customer id or, without one, their openid.
	Owner string `gorm:"primaryKey"`
	// Watched marks an entry of their watchlist, which has no amounts.
	Watched  bool   `gorm:"primaryKey"`
	Symbol   string `gorm:"primaryKey"`
	Name     string
	Quantity string
	// Cost is in yuan for one unit, and empty when unknown.
	Cost      string
	UpdatedAt Millis `gorm:"autoUpdateTime:false"`
}
