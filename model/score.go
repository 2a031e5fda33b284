package model

// ScoreState is how far the scoring of a view has come.
type ScoreState string

// The states of a score.
const (
	// ScorePending waits for the horizon's last close, or for the prices of it.
	ScorePending ScoreState = "pending"
	Scored       ScoreState = "scored"
	// ScoreSuspended is never scored: the instrument did not trade on the first or the last day.
	ScoreSuspended ScoreState = "suspended"
)

// Score is what followed a view that went out. It holds the return and not a
// verdict, so that thresholds can change, and it repeats what reports group by.
type Score struct {
	ViewID string `gorm:"primaryKey"`
	// Horizon is in trading days after TradingDate.
	Horizon       int `gorm:"primaryKey;autoIncrement:false"`
	Symbol        string
	Simulated     bool
	TradingDate   string
	Action        string
	Engine        string
	PromptVersion string
	// Author is the adviser or caller, as the audit log names them. It is empty for an engine.
	Author string
	// IntradayPrice is the price that the view was given at, or 0 for the day's close.
	IntradayPrice float64
	State         ScoreState
	// TotalReturn is a fraction, dividends and splits counted.
	TotalReturn float64
}
