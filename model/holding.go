package model

// Holding is an instrument that one person holds or watches. Amounts are
// decimal text, which every database keeps exactly.
type Holding struct {
	// Owner is the follower's openid for their own entries, and for the firm's the customer id if there is one.
	Owner string `gorm:"primaryKey"`
	// Watched marks an entry of their watchlist, which has no amounts.
	Watched  bool   `gorm:"primaryKey"`
	Symbol   string `gorm:"primaryKey"`
	Name     string
	Quantity string
	// Cost is in yuan for one unit, and empty when unknown.
	Cost string
	// Source is "follower" or "firm", or empty if the row is older than this column.
	Source string
	// Amends is the customer id whose position the follower changed or, with a quantity of 0, cleared.
	Amends string
	// EarlierQuantity is what the book showed before, or empty.
	EarlierQuantity string
	// StatedAt is when the amounts were given, on the business clock. They are in the units of that day.
	StatedAt Millis
	// UpdatedAt is when the book was last written.
	UpdatedAt Millis `gorm:"autoUpdateTime:false"`
}

// HoldingInForce is the SQL condition that a row of holdings (h) puts its instrument in the book of a follower (f).
const HoldingInForce = `h.quantity <> '0' AND (h.amends = '' OR h.amends <> COALESCE(f.customer_id, ''))
	AND NOT EXISTS (SELECT 1 FROM holdings cleared WHERE cleared.owner = f.openid AND cleared.watched = h.watched
		AND cleared.symbol = h.symbol AND cleared.quantity = '0' AND cleared.amends = h.owner
		AND cleared.stated_at > h.stated_at)`

// Split is a change in the units of an instrument that someone holds, as in market.Split.
type Split struct {
	Symbol      string `gorm:"primaryKey"`
	Day         string `gorm:"primaryKey"`
	PreviousDay string
	Units       float64
}

// EmptiedBook notes that the firm once removed all of an owner's positions. Its next statement is then no first load.
type EmptiedBook struct {
	Owner string `gorm:"primaryKey"`
}
