package model

// BriefStatus is where a brief stands.
type BriefStatus string

// The states of a brief.
const (
	BriefQueued  BriefStatus = "queued"
	BriefRunning BriefStatus = "running"
	BriefDone    BriefStatus = "done"
	BriefFailed  BriefStatus = "failed"
)

// Brief is a report on one company's fiscal year.
type Brief struct {
	ID      string `gorm:"primaryKey"`
	Company string
	// FiscalYear is 0 when the company's filings do not say.
	FiscalYear int
	Mode       string
	Status     BriefStatus
	// Failure says why it failed.
	Failure string
	// Report is JSON. It and its two renderings are empty until the brief is done.
	Report      string
	Markdown    string
	HTML        string `gorm:"column:html"`
	CreatedAt   Millis
	PublishedAt Millis
}
