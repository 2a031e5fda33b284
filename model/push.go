package model

// PushStatus is where a push stands.
type PushStatus string

// The statuses of a push. The last three are final.
const (
	PushQueued    PushStatus = "queued"
	PushHeld      PushStatus = "held"
	PushRunning   PushStatus = "running"
	PushPaused    PushStatus = "paused"
	PushDone      PushStatus = "done"
	PushCancelled PushStatus = "cancelled"
	PushFailed    PushStatus = "failed"
)

// IsFinal reports whether nothing more will be sent.
func (s PushStatus) IsFinal() bool { return s == PushDone || s == PushCancelled || s == PushFailed }

// Push is one request to send a strategy to some recipients.
type Push struct {
	ID     string `gorm:"primaryKey"`
	Caller string
	// Request is JSON, without the named recipients.
	Request string
	Status  PushStatus
	// Reason is a code for why it is held, paused or ended early; Note says it in words.
	Reason string
	Note   string
	// Slot is the edition of the views that every recipient gets.
	Slot string
	// Strategy is the caller's own, as JSON. It is empty when the engine writes it.
	Strategy string
	// AwaitsReview is set until an adviser approves that strategy.
	AwaitsReview bool
	// ListedThrough is the last openid, in byte order, that has its ledger row.
	ListedThrough string
	// Listed is set once every recipient has a ledger row and a chunk.
	Listed bool
	// Chunks counts the chunk jobs that have yet to finish.
	Chunks int
	// HeldUntil and ExpiresAt are in wall time.
	HeldUntil  Millis
	ExpiresAt  Millis
	CreatedAt  Millis
	FinishedAt Millis
}

// PushKey makes a repeated request find its push.
type PushKey struct {
	// ID is a hash of the caller and their idempotency key or, without one, the request.
	ID          string `gorm:"primaryKey"`
	PushID      string
	Fingerprint string
	// ExpiresAt is zero for a caller's own key, which lasts for ever.
	ExpiresAt Millis
}
