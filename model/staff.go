package model

// StaffMember is a console login. It is disabled rather than deleted, so that a
// name in the audit log always means one person.
type StaffMember struct {
	Login        string `gorm:"primaryKey"`
	Role         string
	PasswordHash string
	// Name and Licence are what followers are told. Either may be empty.
	Name, Licence string
	// UserID is their own customer id or openid, for test sends. It may be empty.
	UserID      string
	Disabled    bool
	LastLoginAt Millis
	CreatedAt   Millis
}

// StaffSession is a browser that has logged in or, without a Login, a set-up link.
type StaffSession struct {
	// ID is a hash of the token.
	ID        string `gorm:"primaryKey"`
	Login     string
	ExpiresAt Millis
}

// LoginCounter counts the recent wrong passwords for a login, an address or the pair.
type LoginCounter struct {
	ID        string `gorm:"primaryKey"`
	Attempts  int
	ExpiresAt Millis
}

// Contact is one attempt by staff to win back someone who is unreached.
type Contact struct {
	ID      int64
	OpenID  string `gorm:"column:openid"`
	Outcome string
	Note    string
	Actor   string
	At      Millis
}
