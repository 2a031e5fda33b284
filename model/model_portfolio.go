package model

// ModelPortfolio is a named portfolio that the desk publishes.
type ModelPortfolio struct { //nolint:revive // "Portfolio" alone means a follower's holdings
	Name  string `gorm:"primaryKey"`
	Title string
	// Risk is 1 to 5.
	Risk        int
	Benchmark   string
	Commission  float64
	Tiers       JSON[[]string]
	Description string
	// Rule is JSON, and empty if an adviser chooses the weights.
	Rule string
	// RulePaused is set by a rebalance into all cash, and cleared by any other or by a new rule.
	RulePaused bool
	// StartedOn is the date of its first net value. It and Simulated are set by the first publication.
	StartedOn string
	Simulated bool
	CreatedBy string
	CreatedAt Millis
}

// Rebalance is a model portfolio's new targets. Once it is published it never changes.
type Rebalance struct {
	ID        string `gorm:"primaryKey"`
	Portfolio string
	// Sequence counts the portfolio's submissions from 1. Those that are published are published in this order.
	Sequence int
	// Fingerprint is a hash of the targets and the reason.
	Fingerprint string
	Changes     JSON[[]WeightChange]
	Reason      string
	Author      string
	// Signature is how followers were told of the author.
	Signature string
	// Simulated says that its instruments were checked against made-up prices.
	Simulated bool
	// PublishedAt is by the business clock, and zero until it is published.
	PublishedAt Millis
	CreatedAt   Millis
}

// WeightChange is one instrument's part in a Rebalance.
type WeightChange struct {
	Symbol   string  `json:"symbol"`
	Name     string  `json:"name"`
	Previous float64 `json:"previous"`
	Target   float64 `json:"target"`
}

// PortfolioDay is a model portfolio at one close. It is written once.
type PortfolioDay struct {
	Portfolio      string `gorm:"primaryKey"`
	Day            string `gorm:"primaryKey"`
	NetValue       float64
	BenchmarkValue float64
	// Sequence is that of the rebalance in force at the open, and zero on the first day.
	Sequence int
	// Fills, Carried and Book are JSON, of the types in package nav.
	Fills, Carried, Book string
}
