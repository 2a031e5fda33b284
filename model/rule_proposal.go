package model

// ProposalState is what became of a RuleProposal.
type ProposalState string

// The states of a proposal.
const (
	ProposalOpen     ProposalState = "open"
	ProposalApproved ProposalState = "approved"
	ProposalDeclined ProposalState = "declined"
	// ProposalSuperseded was overtaken by a close, a rebalance or a new rule before anyone decided.
	ProposalSuperseded ProposalState = "superseded"
)

// RuleProposal is a rebalance that a model portfolio's rule called for. Rows are never deleted.
type RuleProposal struct {
	ID        string
	Portfolio string
	// Sequence rises by one with each proposal of the portfolio.
	Sequence int
	// Basis identifies the rule and the last rebalance from which it was worked out.
	Basis string
	// Day is the trading day after the close that it rests on. It can be approved until that day's close.
	Day string
	// Rule is the rule as it was then, in JSON.
	Rule    string
	Changes JSON[[]WeightChange]
	Reason  string
	State   ProposalState
	// RebalanceID is set by an approval, and Note by declining.
	RebalanceID string
	Note        string
	DecidedBy   string
	DecidedAt   Millis
	CreatedAt   Millis
}
