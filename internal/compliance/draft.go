package compliance

import (
	"sync/atomic"
	"time"

	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Draft is what a subject wants said.
type Draft struct {
	// Template names messages/NAME.txt, in which .Firm is the firm and .Data is Data.
	Template string
	Data     any
	// Shorten, if set, returns Data with so many items left out, or false if no more can be.
	Shorten func(leftOut int) (data any, ok bool)
	// RiskNotice, unless it is nil, is the data of the notice that ends a text.
	RiskNotice any
	// Card is what a template message can say.
	Card Card
	// Rich, if set, is the whole reply: a picture, voice, video, card, choices, transfer or ready text.
	// It takes no Page, Link or RiskNotice. Template, if any, words the head of its choices.
	Rich      *wechat.Reply
	AIWritten bool

	// Passages are all the words in Data that code did not write, except those
	// that were checked before they were stored, as a view's are.
	Passages []Passage
	// Approvals are the ids of the views or the push whose words it holds. In
	// review mode, each must be approved.
	Approvals []string

	// Page is stored with the message, which links to it.
	Page     Page
	PageKind PageKind
	// Link ends a reply, after the link to any Page. It is sent but not stored, since it is a credential.
	Link Link
	// BriefID names, for the record, the brief that Link leads to.
	BriefID string
	// Stoppable puts a reply under the stop switch. Advice always is.
	Stoppable bool
	// Fixed marks words that cannot be composed again without a view that is withdrawn.
	Fixed bool
	// Memo, if set, is shared by drafts of the same words on the same route.
	Memo *Memo
}

// Memo keeps a Message, so that equal drafts are worded and stored once. Each is still checked.
type Memo struct{ message atomic.Pointer[Message] }

// Card is the data of a template message's fields.
type Card struct {
	Title, Summary, Time, Codes string
	// Firm is set by the gate.
	Firm string
}

// Page is the whole of what a message may only have room to point to.
type Page interface {
	// Save stores the page, once however often it is called, and returns its id.
	Save(tx *model.Tx, now time.Time) (id string, err error)
}

// PageKind says what a Page is, and so how a message refers to it.
type PageKind int

// The kinds of page.
const (
	StrategyPage PageKind = iota
	BulletinPage
)

// Link is a private address and the words that stand for it.
type Link struct{ URL, Label string }

func (l Link) anchor() string {
	if l.URL == "" {
		return ""
	}
	return "\n\n<a href=\"" + l.URL + "\">" + l.Label + "</a>"
}
