package conversation

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Status is a model.Urgency by name.
type Status string

var statuses = [...]Status{model.Settled: "settled", model.Waiting: "waiting", model.Urgent: "urgent"}

// Summary is where a conversation stands.
type Summary struct {
	OpenID     string `json:"openid"`
	CustomerID string `json:"customer_id"`
	Status     Status `json:"status" enum:"urgent,waiting,settled" doc:"urgent has a complaint or a request for a person."`
	Written    int    `json:"written" doc:"How many messages the follower has written. Marking it done takes this."`
	// Answered is set if staff have replied since the follower last wrote, and not marked it done.
	Answered   bool      `json:"answered"`
	ReplyUntil time.Time `json:"reply_until" doc:"When WeChat stops taking replies."`
	Latest     Message   `json:"latest"`
	// TimeLeft is until ReplyUntil, and zero after it.
	TimeLeft time.Duration `json:"-"`
	// WithStaff is Service.IsWithStaff, which marking it done ends.
	WithStaff bool `json:"-"`
}

// ListQuery names a page of conversations.
type ListQuery struct {
	After string `json:"after,omitempty" doc:"The next of the previous page."`
	Limit int    `json:"limit,omitempty" min:"1" max:"200" doc:"From 1 to 200. The default is 50."`
}

// Listing is a page of conversations: the urgent, the waiting and then the settled, each latest first.
type Listing struct {
	Conversations []Summary `json:"conversations"`
	Next          string    `json:"next,omitempty" doc:"Absent on the last page."`
}

// cursorFormat holds a conversation's place in the order of the index.
const cursorFormat = "%d.%d.%s"

// List returns a page of conversations. Any page costs the same.
func (s *Service) List(ctx context.Context, q ListQuery) (listing Listing, err error) {
	last := model.Conversation{Urgency: model.Urgent}
	if q.After != "" {
		_, err := fmt.Sscanf(q.After, cursorFormat, &last.Urgency, &last.LastAt, &last.OpenID)
		if err != nil || last.Urgency < model.Settled || last.Urgency > model.Urgent || !wechat.ValidOpenID(last.OpenID) {
			return listing, errNoSuchPage
		}
	}
	db, size := s.DB.Read(ctx), pageSize(q.Limit)
	var rows []model.Conversation
	// One query for each urgency, since the databases share no form of condition that would use the index for all.
	for urgency := last.Urgency; urgency >= model.Settled && len(rows) <= size; urgency-- {
		query := listed(db).Where("urgency = ?", urgency).Order("last_at DESC, openid DESC").Limit(size + 1 - len(rows))
		if last.OpenID != "" && urgency == last.Urgency {
			query = query.Where("last_at <= ? AND (last_at < ? OR openid < ?)", last.LastAt, last.LastAt, last.OpenID)
		}
		found, err := model.Find[model.Conversation](query)
		if err != nil {
			return listing, err
		}
		rows = append(rows, found...)
	}
	if len(rows) > size {
		rows, last = rows[:size], rows[size-1]
		listing.Next = fmt.Sprintf(cursorFormat, last.Urgency, last.LastAt, last.OpenID)
	}
	listing.Conversations, err = s.summarise(db, rows)
	return listing, err
}

// listed leaves out anyone who has written since their erasure without starting afresh, as by asking for it again.
func listed(db *gorm.DB) *gorm.DB {
	return db.Model(&model.Conversation{}).Where("NOT EXISTS (SELECT 1 FROM erasures WHERE user_id = openid)")
}

func (s *Service) summarise(db *gorm.DB, rows []model.Conversation) ([]Summary, error) {
	openids := collect.Map(rows, func(c model.Conversation) string { return c.OpenID })
	followers, err := model.FindIn[model.Follower](db, "openid", openids)
	if err != nil {
		return nil, err
	}
	messages, err := model.FindIn[model.FollowerMessage](db.Table("conversations c").Select("m.*").
		Joins("JOIN follower_messages m ON m.openid = c.openid AND m.at = c.last_at").Order("m.id"), "c.openid", openids)
	people := collect.By(followers, func(f model.Follower) string { return f.OpenID })
	latest := collect.By(messages, func(m model.FollowerMessage) string { return m.OpenID })
	return collect.Map(rows, func(c model.Conversation) Summary {
		person := people[c.OpenID]
		summary := Summary{
			OpenID: c.OpenID, Status: statuses[c.Urgency], Written: int(c.Written), Answered: c.RepliedAt >= c.LastAt,
			ReplyUntil: person.ReplyUntil.InShanghai(), Latest: MessageOf(latest[c.OpenID]),
			TimeLeft: max(person.ReplyUntil.Time().Sub(s.Wall.Now()), 0), WithStaff: s.isWithStaff(c),
		}
		if person.CustomerID != nil {
			summary.CustomerID = *person.CustomerID
		}
		return summary
	}), err
}

// CountOpen counts the conversations that need a person, up to most.
func (s *Service) CountOpen(ctx context.Context, most int) (int, error) {
	db := s.DB.Read(ctx)
	open := listed(db).Select("openid").Where("urgency > ?", model.Settled).Limit(most)
	return model.Count(db.Table("(?) AS found", open))
}

// Backlog counts the conversations that need a person, by status.
func (s *Service) Backlog(ctx context.Context) (map[Status]int, error) {
	counts := map[Status]int{}
	for _, urgency := range []model.Urgency{model.Waiting, model.Urgent} {
		count, err := model.Count(listed(s.DB.Read(ctx)).Where("urgency = ?", urgency))
		if err != nil {
			return nil, err
		}
		counts[statuses[urgency]] = count
	}
	return counts, nil
}
