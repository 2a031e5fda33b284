package conversation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// threadPage is how many of the follower's messages a Thread has, with their answers.
const threadPage = 30

// Answer is something that we sent, or tried to, in a conversation.
type Answer struct {
	// ID is its origin in the ledger.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Text string    `json:"text"`
	// Author is empty for an automatic answer.
	Author string              `json:"author,omitempty"`
	State  model.DeliveryState `json:"state"`
	Reason string              `json:"reason,omitempty"`
	Detail string              `json:"detail,omitempty" doc:"WeChat's error code, if any."`
}

// Turn is a follower's message or our answer.
type Turn struct {
	Message *Message `json:"message,omitempty"`
	Answer  *Answer  `json:"answer,omitempty"`
}

func (t Turn) time() time.Time {
	if t.Message != nil {
		return t.Message.Time
	}
	return t.Answer.Time
}

// Thread is a page of both sides of a conversation.
type Thread struct {
	Summary
	Turns       []Turn `json:"turns" doc:"Oldest first."`
	Sent        int    `json:"sent" doc:"Customer-service messages sent since the follower last wrote. WeChat allows five."`
	RepliesLeft int    `json:"replies_left" doc:"How many more replies are accepted until the follower writes again. Those that wait to be sent are counted as gone."`
	Next        string `json:"next,omitempty" doc:"The after of the page before this one."`
}

// ThreadQuery names a page of a conversation.
type ThreadQuery struct {
	UserID string `json:"-" path:"user_id" doc:"A customer id or an openid."`
	After  string `json:"after,omitempty" doc:"The next of the previous page."`
}

// IsSending reports whether any of its answers has yet to have an outcome.
func (t Thread) IsSending() bool {
	return slices.ContainsFunc(t.Turns, func(turn Turn) bool {
		return turn.Answer != nil && (turn.Answer.State == model.Queued || turn.Answer.State == model.Sending)
	})
}

var errNoConversation = fault.NotFound.New("no_conversation", "user_id", "this person has no conversation")

// open returns the conversation of the person whom an id names, or a fault.NotFound.
func (s *Service) open(ctx context.Context, userID string) (model.Conversation, error) {
	who, err := s.identify(ctx, userID)
	if err != nil {
		return model.Conversation{}, err
	}
	c, err := find(s.DB.Read(ctx), who.OpenID)
	if err == nil && c.OpenID == "" {
		err = errNoConversation
	}
	return c, err
}

// Thread returns the latest page of a conversation, or an earlier one. Written is
// read before the turns, so it counts no message that the latest page lacks.
func (s *Service) Thread(ctx context.Context, q ThreadQuery) (thread Thread, err error) {
	c, err := s.open(ctx, q.UserID)
	if err != nil {
		return thread, err
	}
	db := s.DB.Read(ctx)
	summaries, summaryErr := s.summarise(db, []model.Conversation{c})
	rows, next, rowsErr := pageOfMessages(db, c.OpenID, q.After, threadPage)
	if err := cmp.Or(summaryErr, rowsErr); err != nil {
		return thread, err
	}
	if len(rows) == 0 {
		return thread, errNoSuchPage
	}
	thread = Thread{Summary: summaries[0], Next: next}
	for _, row := range slices.Backward(rows) {
		thread.Turns = append(thread.Turns, Turn{Message: new(MessageOf(row))})
	}
	answers, err := answersTo(db, rows, q.After)
	if err != nil {
		return thread, err
	}
	thread.Turns = append(thread.Turns, collect.Map(answers, func(a Answer) Turn { return Turn{Answer: &a} })...)
	slices.SortStableFunc(thread.Turns, func(a, b Turn) int { return a.time().Compare(b.time()) })
	used, err := allowanceUsed(db, c)
	if err != nil {
		return thread, err
	}
	thread.RepliesLeft = max(0, Allowance-used)
	thread.Sent, err = model.Count(db.Model(&model.Delivery{}).
		Where("openid = ? AND created_at >= ? AND channel = ?", c.OpenID, c.LastAt, model.ChannelText).
		Where("detail <> ? AND state IN ?", model.PassiveReply, []model.DeliveryState{model.Delivered, model.Unknown}))
	return thread, err
}

// answersTo returns the automatic answers to a page of messages, which is newest first, and what
// staff wrote from its oldest until the message with the id until, if there is one.
func answersTo(db *gorm.DB, page []model.FollowerMessage, until string) ([]Answer, error) {
	oldest := page[len(page)-1]
	written := db.Where("openid = ? AND refusal <> ? AND created_at >= ?", oldest.OpenID, refusalErased, oldest.At)
	if until != "" {
		written = written.Where("created_at < (SELECT at FROM follower_messages WHERE event_key = ?)", until)
	}
	replies, err := model.Find[model.StaffReply](written.Order("created_at"))
	if err != nil {
		return nil, err
	}
	origins := append(collect.Map(page, func(m model.FollowerMessage) string { return m.EventKey }),
		collect.Map(replies, func(r model.StaffReply) string { return r.ID })...)
	// The further answers to an event have its key and a suffix. Replicas' clocks may differ a little.
	rows, err := model.FindIn[sentRow](ledger(db, oldest.OpenID).
		Where("d.created_at >= ?", model.MillisOf(oldest.At.Time().Add(-time.Minute))), "SUBSTR(origin, 1, 32)", origins)
	byOrigin := collect.By(rows, func(row sentRow) string { return row.Origin })
	var answers []Answer
	for _, reply := range replies {
		answers = append(answers, answerOf(reply, byOrigin[reply.ID]))
		delete(byOrigin, reply.ID)
	}
	for _, row := range rows {
		if _, isAutomatic := byOrigin[row.Origin]; isAutomatic && row.Content != "" {
			answers = append(answers, row.answer())
		}
	}
	return answers, err
}

// sentRow is a ledger row with its words, which it has once it has been admitted.
type sentRow struct {
	model.Delivery
	Content string
}

func ledger(db *gorm.DB, openid string) *gorm.DB {
	return db.Table("deliveries d").Select("d.*, COALESCE(m.content, '') AS content").
		Joins("LEFT JOIN messages m ON m.id = d.message_id").Where("d.openid = ?", openid).Order("d.id")
}

func (row sentRow) answer() Answer {
	answer := Answer{
		ID: row.Origin, Time: row.CreatedAt.InShanghai(), Text: row.Content, State: row.State, Reason: row.Reason,
	}
	if row.Detail != model.PassiveReply {
		answer.Detail = row.Detail
	}
	return answer
}

// answerOf returns a staff reply with its outcome. The row is zero until its job has run.
func answerOf(reply model.StaffReply, row sentRow) Answer {
	answer := row.answer()
	switch {
	case row.ID != 0:
	case reply.Refusal != "":
		answer.State, answer.Reason = model.Skipped, reply.Refusal
	default:
		answer.State = model.Queued
	}
	answer.ID, answer.Time, answer.Author = reply.ID, reply.CreatedAt.InShanghai(), reply.Actor
	answer.Text = cmp.Or(row.Content, reply.Content)
	return answer
}
