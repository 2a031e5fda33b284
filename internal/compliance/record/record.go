// Package record proves what a client was told: every message with its exact
// words, what it rested on, who approved it, and the terms then in force. It
// also holds what they wrote.
package record

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// Service reads records. It changes nothing, and is safe for concurrent use.
type Service struct {
	DB   *model.DB
	Wall clock.Clock
	// Firm is named as the provider in an export's AI label.
	Firm string
}

// Entry is one message to one person, whether or not it reached them.
type Entry struct {
	// ID is the ledger row's.
	ID int64 `json:"id"`
	// Time is when it was sent or, if it never was, queued.
	Time   time.Time `json:"time"`
	OpenID string    `json:"openid"`
	// CustomerID is whose the openid was at the time.
	CustomerID string `json:"customer_id"`
	// Origin is the push's id, or names the event that was answered.
	Origin  string              `json:"origin"`
	Channel model.Channel       `json:"channel"`
	State   model.DeliveryState `json:"state"`
	Reason  string              `json:"reason"`
	Receipt Receipt             `json:"receipt"`
	// OpenedAt is when they first opened its page.
	OpenedAt time.Time `json:"opened_at,omitzero"`
	// Text is the exact wording without its private link, or a template's fields as JSON.
	Text       string `json:"text"`
	TemplateID string `json:"template_id,omitempty"`
	AIWritten  bool   `json:"ai_written"`
	// Author is the member of staff who wrote it, if it is their reply.
	Author string `json:"author,omitempty"`
	// Strategy is what the link showed, and Views what each of its directions rested on.
	Strategy *strategy.Strategy `json:"strategy,omitempty"`
	Views    []View             `json:"views,omitempty"`
	// MarketReview is what the strategy opened with.
	MarketReview *market.Review `json:"market_review,omitempty"`
	// Bulletin is what the link showed of a notice, a morning note or a rebalance.
	Bulletin *bulletin.Bulletin `json:"bulletin,omitempty"`
	// Brief is what the link showed, if it led to one.
	Brief *Brief `json:"brief,omitempty"`
	// SummaryModel is set if a model wrote the summary for this person.
	SummaryModel *strategy.SummaryRecord `json:"summary_model,omitempty"`
	// Approval is of a caller's own text, or of the brief.
	Approval *Approval `json:"approval,omitempty"`
	// Consents and Terms are those in force at Time. A topic without a choice is left out.
	Consents []Consent     `json:"consents"`
	Terms    *client.Terms `json:"terms,omitempty"`
}

// Fields returns a template message's values by key, or nothing for a text.
func (e Entry) Fields() (fields map[string]string) {
	if e.TemplateID == "" || json.Unmarshal([]byte(e.Text), &fields) != nil {
		return nil
	}
	return fields
}

// Gist returns the words that best tell the message from others. They may be long.
func (e Entry) Gist() string {
	switch {
	case e.Strategy != nil:
		return cmp.Or(e.Strategy.Summary, e.Strategy.Headline)
	case e.Bulletin != nil:
		return strings.Join(e.Bulletin.Lines(), " ")
	}
	return e.Text
}

// Brief is a brief as it was published. Its text never changes, and outlasts unpublishing.
type Brief struct {
	ID       string `json:"id"`
	Markdown string `json:"markdown"`
}

// Receipt is WeChat's word on a message.
type Receipt struct {
	MsgID int64 `json:"msg_id,omitempty,string"`
	// Detail is its error code or the status of its report.
	Detail    string    `json:"detail,omitempty"`
	SettledAt time.Time `json:"settled_at,omitzero"`
}

// View is the advice on one instrument, with its grounds.
type View struct {
	ID     string          `json:"id"`
	Code   market.Symbol   `json:"code"`
	Action strategy.Action `json:"action"`
	Reason string          `json:"reason"`
	// Rating is the instrument's when the message was sent.
	Rating        client.Risk     `json:"rating"`
	DataTime      time.Time       `json:"data_time"`
	Evidence      json.RawMessage `json:"evidence"`
	Engine        string          `json:"engine"`
	Model         string          `json:"model"`
	PromptVersion string          `json:"prompt_version"`
	Author        string          `json:"author,omitempty"`
	Signature     string          `json:"signature,omitempty"`
	AIWritten     bool            `json:"ai_written"`
	Approval      *Approval       `json:"approval,omitempty"`
	Withdrawal    *Withdrawal     `json:"withdrawal,omitempty"`
}

// Approval is an adviser's consent to exact words.
type Approval struct {
	Approver  string    `json:"approver"`
	Submitter string    `json:"submitter"`
	At        time.Time `json:"at"`
}

// Withdrawal is the taking back of a view.
type Withdrawal struct {
	By         string    `json:"by"`
	Correction string    `json:"correction"`
	At         time.Time `json:"at"`
}

// Consent is a choice on one topic.
type Consent struct {
	Topic   follower.Topic `json:"topic"`
	Granted bool           `json:"granted"`
	Source  string         `json:"source"`
	At      time.Time      `json:"at"`
}
