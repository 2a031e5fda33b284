// Package bulletin is the page of a message that is not a strategy: a notice, a morning
// note or a rebalance. It is stored as it was sent, and is the record of what was said.
package bulletin

import (
	"time"

	"wxadvisor/internal/follower"
)

// Bulletin is a titled page of plain text.
type Bulletin struct {
	Topic follower.Topic `json:"topic"`
	Title string         `json:"title"`
	// Summary is the one line that a template message has room for.
	Summary  string    `json:"summary"`
	Time     time.Time `json:"time"`
	Sections []Section `json:"sections,omitempty"`
	// Personal keeps the page for its recipient, who must sign in.
	Personal bool `json:"personal,omitempty"`
	// Signature names the adviser who answers for it. Without one the firm does.
	Signature string `json:"signature,omitempty"`
	// Portfolio is the name of the model portfolio that it is about, if any.
	Portfolio string `json:"portfolio,omitempty"`
	// Rebalance is the id of the rebalance that it announces, and of any review of that.
	Rebalance string `json:"rebalance,omitempty"`
	AIWritten bool   `json:"ai_written,omitempty"`
	// Simulated is set if its prices are made up.
	Simulated bool `json:"simulated,omitempty"`
}

// Section is some lines under a heading, which may be empty.
type Section struct {
	Heading string   `json:"heading,omitempty"`
	Lines   []string `json:"lines"`
}

// Lines returns the title, and then each heading and line in the order of the page.
func (b Bulletin) Lines() []string {
	lines := []string{b.Title}
	for _, section := range b.Sections {
		if section.Heading != "" {
			lines = append(lines, section.Heading)
		}
		lines = append(lines, section.Lines...)
	}
	return lines
}
