package model

// ClientTerms is one version of what the firm has agreed with a client. A
// change adds a version. Dates are days in Shanghai, or empty.
type ClientTerms struct {
	ID             int64 `gorm:"<-:false"`
	CustomerID     string
	Agreement      string
	AgreementFrom  string
	AgreementUntil string
	// Grade is 1 to 5 for C1 to C5, or zero for none.
	Grade      int
	GradeUntil string
	Adviser    string
	Tier       string
	Actor      string
	SetAt      Millis
	// ReplacedAt is zero for the version in force.
	ReplacedAt Millis
}

// ClientDetails are a client's name and phone number. Unlike their terms, they have no history and can be erased.
type ClientDetails struct {
	CustomerID string `gorm:"primaryKey"`
	Name       string
	Phone      string
}

// Audience is a named filter of followers.
type Audience struct {
	Name string `gorm:"primaryKey"`
	// Definition is the filter, as JSON.
	Definition string
	Actor      string
	SetAt      Millis
}

// Rating is one version of an instrument's risk rating.
type Rating struct {
	ID     int64 `gorm:"<-:false"`
	Symbol string
	// Risk is 1 to 5 for R1 to R5, or zero once the rating is taken away.
	Risk  int
	Actor string
	SetAt Millis
	// ReplacedAt is zero for the version in force.
	ReplacedAt Millis
}

// Binding is a time during which an openid was a customer's. One made by an
// import has no row until it ends.
type Binding struct {
	ID         int64
	CustomerID string
	OpenID     string `gorm:"column:openid"`
	Source     string
	// FromStart is set if the openid was theirs from its first message.
	FromStart bool
	BoundAt   Millis
	EndedAt   Millis
	// Mistaken is set if staff ended it because the id was never this follower's.
	Mistaken bool
}

// Invitation is a customer's unused binding code.
type Invitation struct {
	CustomerID string `gorm:"primaryKey"`
	CodeHash   string
	ExpiresAt  Millis
	// Batch is empty for a code that was made alone.
	Batch    string
	IssuedBy string
	IssuedAt Millis
}

// ClientRequest is how a follower's attempt to bind, or to be erased, came out.
// It counts attempts, and gives a rerun of the event the same answer.
type ClientRequest struct {
	OpenID   string `gorm:"column:openid;primaryKey"`
	EventKey string `gorm:"primaryKey"`
	Outcome  string
	At       Millis
}

// Erasure marks an openid or a customer id whose remaining data must not be used.
type Erasure struct {
	UserID string `gorm:"primaryKey"`
	At     Millis
}

// LinkEnd marks the links that a follower was sent up to At as ended. Unlike an Erasure, it stays when they return.
type LinkEnd struct {
	OpenID string `gorm:"column:openid;primaryKey"`
	At     Millis
}
