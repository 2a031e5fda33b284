package model

// AuditEntry records a change or an export. Entries are never deleted, and change only by being chained.
type AuditEntry struct {
	ID int64
	// Actor is "staff:LOGIN", an API key's name, or "command line".
	Actor string
	// Door is how they came, as in "console", or "api:NAME" for a person's key. It is empty in older entries.
	Door string
	// Action is a stable code such as "push.cancel", and Subject the id of what it was done to.
	Action  string
	Subject string
	// Detail never holds a follower's words or a secret.
	Detail string
	At     Millis
	// Sequence is its place in the chain of hashes, from 1. It, ChainedAt and Hash are zero until it is chained.
	Sequence  int64
	ChainedAt Millis
	Hash      string
}

// ReviewState is an adviser's decision.
type ReviewState string

// The states of a review.
const (
	ReviewPending  ReviewState = "pending"
	ReviewApproved ReviewState = "approved"
	ReviewRejected ReviewState = "rejected"
	// ReviewReplaced is of words that were edited. Their new form has a review of its own.
	ReviewReplaced ReviewState = "replaced"
)

// ReviewKind is what a review is of.
type ReviewKind string

// The kinds of review.
const (
	ReviewOfView  ReviewKind = "view"
	ReviewOfPush  ReviewKind = "push"
	ReviewOfBrief ReviewKind = "brief"

	ReviewOfRebalance ReviewKind = "rebalance"
	// ReviewOfExplanation is of why a view was withdrawn. The withdrawal itself never waits.
	ReviewOfExplanation ReviewKind = "explanation"
)

// Review is the approval that exact words wait for.
type Review struct {
	// ID is the view's, the brief's or the rebalance's id. An explanation and each wording of a push have their own.
	ID   string     `gorm:"primaryKey"`
	Kind ReviewKind `gorm:"default:view"`
	// PushID is set only for a push, with the StrategyID or the BulletinID of its words. An explanation has a StrategyID.
	PushID     string
	StrategyID string
	BulletinID string
	State      ReviewState
	// Submitter wrote or last edited the words, and so cannot approve them.
	Submitter string
	Reviewer  string
	// Signature is how followers were told of Reviewer when they approved. Older approvals have none.
	Signature string
	Note      string
	// Announced is set once the advisers have been told.
	Announced bool
	CreatedAt Millis
	DecidedAt Millis
}

// Withdrawal marks a view as taken back. The view itself is kept.
type Withdrawal struct {
	ViewID string `gorm:"primaryKey"`
	Actor  string
	// ReplacedBy is the id of the adviser's view that took its place, if one did.
	ReplacedBy string
	// Correction is what those who got the view are told.
	Correction string
	At         Millis
}
