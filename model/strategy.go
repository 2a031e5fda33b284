package model

// StrategyView is the advice on one instrument in one slot, with everything
// needed to explain it later. Its words never change.
type StrategyView struct {
	ID     string `gorm:"primaryKey"`
	Slot   string
	Symbol string
	// Simulated keeps views of made-up prices apart from real ones of the same slot.
	Simulated bool
	// Variant is empty for the view that everyone gets. Any other, such as a
	// caller's own suggestion, has its ID here.
	Variant string
	// Replaces is the id of the view that stood when an adviser wrote this one, if any did.
	Replaces    string
	TradingDate string
	DataTime    Millis
	Action      string
	Reason      string
	// Evidence is the JSON of the figures and headlines gathered for the engine.
	Evidence string

	// AnswerID is shared by the views from one answer, and AnswerSize counts the
	// instruments that its Summary and RiskTips were written about.
	AnswerID   string
	AnswerSize int
	Summary    string
	RiskTips   []string `gorm:"serializer:json"`
	// LeftOut are the clauses of the engine's answer that followers are not shown. Without any it is NULL.
	LeftOut []string `gorm:"serializer:json"`

	AIWritten bool `gorm:"column:ai_written"`
	Engine    string
	// Author is the caller or adviser who wrote it, as the audit log names them. It is empty for an engine.
	Author string
	// Signature is how followers were told of Author when it was written. Older views have none.
	Signature     string
	PromptVersion string
	Model         string
	RawAnswer     string
	CreatedAt     Millis
}

// ClaimState is how far the writing of a view has come.
type ClaimState string

// The states of a claim.
const (
	ClaimWorking ClaimState = "working"
	ClaimFailed  ClaimState = "failed"
	ClaimDone    ClaimState = "done"
)

// ViewClaim is the right to write a view. It stays when the view is written, so
// that nobody who looked a moment earlier can claim it again.
type ViewClaim struct {
	Slot       string `gorm:"primaryKey"`
	Symbol     string `gorm:"primaryKey"`
	Simulated  bool   `gorm:"primaryKey"`
	State      ClaimState
	LeaseToken string
	// ExpiresAt is when the lease ends or, after a failure, when the view may be tried again.
	ExpiresAt Millis
	Failure   string
}

// Strategy is a composed strategy. Its ID is a hash of Content, which is JSON.
type Strategy struct {
	ID          string `gorm:"primaryKey"`
	RequestType string
	Slot        string
	Content     string
	CreatedAt   Millis
}

// StrategyPart is a suggestion, as JSON, that personal strategies share. Its ID is a hash of Content.
type StrategyPart struct {
	ID      string `gorm:"primaryKey"`
	Content string
}

// MarketReview is the review of one close, as JSON, that all its strategies share. It never changes.
type MarketReview struct {
	ID      string `gorm:"primaryKey"`
	Content string
}

// StrategyLink records that a strategy shows a view.
type StrategyLink struct {
	ViewID     string `gorm:"primaryKey"`
	StrategyID string `gorm:"primaryKey"`
}
