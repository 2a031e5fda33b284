package conversation

import (
	"cmp"
	"context"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const (
	defaultPage = 50
	maxPage     = 200
)

// Message is something that a follower wrote.
type Message struct {
	// ID is the key of its event, with which the origins of its answers in the ledger begin.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Kind string    `json:"kind" doc:"WeChat's type, such as text, image, voice, video, link or location."`
	Text string    `json:"text" doc:"What was typed, a link's title and description, or a location's address."`
	URL  string    `json:"url,omitempty" doc:"A link's address, as the follower sent it."`

	Attachment model.AttachmentState `json:"attachment,omitempty" enum:"pending,kept,too_large,too_many,lost"`

	Intent      string          `json:"intent"`
	Symbols     []market.Symbol `json:"symbols,omitempty"`
	NeedsStaff  bool            `json:"needs_staff" doc:"Whether it called for a person, even if that is done."`
	IsComplaint bool            `json:"is_complaint"`
}

// MessageOf returns a stored message as it is shown.
func MessageOf(row model.FollowerMessage) Message {
	return Message{
		ID: row.EventKey, Time: row.At.InShanghai(), Kind: row.Kind, Text: row.Content, URL: row.URL,
		Attachment: row.Attachment, Intent: row.Intent, Symbols: symbolsOf(row.Symbols),
		NeedsStaff: row.NeedsStaff, IsComplaint: row.IsComplaint,
	}
}

// MessageQuery names a page of one follower's messages.
type MessageQuery struct {
	UserID string `json:"user_id" doc:"A customer id or an openid."`
	After  string `json:"after,omitempty" doc:"The next of the previous page."`
	Limit  int    `json:"limit,omitempty" min:"1" max:"200" doc:"From 1 to 200. The default is 50."`
}

// MessagePage is some of a follower's messages, newest first.
type MessagePage struct {
	Messages []Message `json:"messages"`
	Next     string    `json:"next,omitempty" doc:"Absent on the last page."`
}

// Messages returns what the follower whom an id names today has written since any erasure.
// An id that names nobody is a fault.NotFound.
func (s *Service) Messages(ctx context.Context, q MessageQuery) (MessagePage, error) {
	who, err := s.identify(ctx, q.UserID)
	if err != nil {
		return MessagePage{}, err
	}
	rows, next, err := pageOfMessages(s.DB.Read(ctx), who.OpenID, q.After, pageSize(q.Limit))
	return MessagePage{Messages: collect.Map(rows, MessageOf), Next: next}, err
}

// identify returns the person whom an id names, without an OpenID if they have no follower or the id is erased.
func (s *Service) identify(ctx context.Context, userID string) (follower.Identity, error) {
	who, err := client.Identify(ctx, s.DB, userID)
	if err != nil {
		return who, err
	}
	erased, err := follower.Erased(s.DB.Read(ctx), []string{userID, who.OpenID})
	if len(erased) > 0 {
		who.OpenID = ""
	}
	return who, err
}

func pageSize(limit int) int { return min(cmp.Or(max(limit, 0), defaultPage), maxPage) }

// pageOfMessages returns up to size messages, newest first, from the one before that with the id after.
func pageOfMessages(
	db *gorm.DB, openid, after string, size int,
) (rows []model.FollowerMessage, next string, err error) {
	query := inUse(db, openid).Order("at DESC, id DESC").Limit(size + 1)
	if after != "" {
		last, err := model.First[model.FollowerMessage](inUse(db, openid).Where("event_key = ?", model.Storable(after, 64)))
		if err != nil || last.ID == 0 {
			return nil, "", cmp.Or(err, errNoSuchPage)
		}
		query = query.Where("at <= ? AND (at < ? OR id < ?)", last.At, last.At, last.ID)
	}
	if rows, err = model.Find[model.FollowerMessage](query); len(rows) > size {
		rows, next = rows[:size], rows[size-1].EventKey
	}
	return rows, next, err
}

var errNoSuchPage = fault.Invalid.New("no_such_page", "after", "must be the next of an earlier page")
