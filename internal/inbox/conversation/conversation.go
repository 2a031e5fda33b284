// Package conversation keeps what followers write, and lets staff read and answer it.
//
// Every change to a conversation first locks its follower's row, as an erasure
// does, so the changes to one conversation apply one at a time on every replica.
// A follower's words never reach a log, an alert or the audit log.
package conversation

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	// maxRecent bounds the context of a follow-up question.
	maxRecent = 10
	// staffStay is how long a reply keeps a conversation with staff, unless they mark it done.
	staffStay = 48 * time.Hour
)

// Options are the parts and settings of a Service.
type Options struct {
	DB       *model.DB
	Jobs     *jobs.Store
	Gate     *compliance.Gate
	Outbox   *delivery.Outbox
	WeChat   *wechat.Client
	Examiner Examiner
	// ConsoleURL is the console's list of conversations, under which each has its page.
	ConsoleURL string
	Wall       clock.Clock
	Logger     *slog.Logger
}

// Service keeps conversations. It is safe for concurrent use.
type Service struct{ Options }

// New returns a Service.
func New(options Options) *Service { return &Service{options} }

// Handlers returns the handlers of the jobs that download attachments and send staff's replies.
func (s *Service) Handlers() []jobs.Handler {
	return []jobs.Handler{downloadJob.Handle(s.download), sendJob.Handle(s.send)}
}

func (s *Service) audit() audit.Log { return audit.Log{DB: s.DB, Wall: s.Wall} }

// Recent returns what was made of a follower's messages from since until just
// before before, newest first, and at most 10.
func (s *Service) Recent(ctx context.Context, openid string, since, before time.Time) ([]Understanding, error) {
	rows, err := model.Find[model.FollowerMessage](inUse(s.DB.Read(ctx), openid).
		Select("intent", "symbols", "needs_staff", "is_complaint", "content").
		Where("at >= ? AND at < ?", model.MillisOf(since), model.MillisOf(before)).
		Order("at DESC, id DESC").Limit(maxRecent))
	return collect.Map(rows, understandingOf), err
}

// IsWithStaff reports whether a follower has asked for a person or complained, or staff replied
// in the last 48 hours, and nobody has marked it done.
func (s *Service) IsWithStaff(ctx context.Context, openid string) (bool, error) {
	c, err := find(s.DB.Read(ctx), openid)
	return s.isWithStaff(c), err
}

func (s *Service) isWithStaff(c model.Conversation) bool {
	return c.Urgency == model.Urgent || c.RepliedAt > model.MillisOf(s.Wall.Now().Add(-staffStay))
}

// Erase ends the conversations of those ids that are openids, and the replies that wait for
// them. Their messages stay for the record alone, even if they write again.
func Erase(tx *model.Tx, userIDs ...string) error {
	if err := tx.Delete(&model.Conversation{}, "openid IN ?", userIDs).Error; err != nil {
		return err
	}
	replies := tx.Model(&model.StaffReply{}).Where("openid IN ?", userIDs)
	if err := replies.Update("refusal", refusalErased).Error; err != nil {
		return err
	}
	return tx.Model(&model.FollowerMessage{}).Where("openid IN ?", userIDs).Update("archived", true).Error
}

// inUse selects a follower's messages that no erasure has archived.
func inUse(db *gorm.DB, openid string) *gorm.DB {
	return db.Model(&model.FollowerMessage{}).Where("openid = ? AND archived = ?", openid, false)
}

// find returns the zero Conversation if the follower has none.
func find(db *gorm.DB, openid string) (model.Conversation, error) {
	return model.First[model.Conversation](db.Where("openid = ?", openid))
}

// lock holds the follower's row until tx ends, and returns their conversation as find does.
func lock(tx *model.Tx, openid string) (model.Conversation, error) {
	if _, err := model.First[model.Follower](tx.ForUpdate().Where("openid = ?", openid)); err != nil {
		return model.Conversation{}, err
	}
	return find(tx.DB, openid)
}

func symbolsOf(stored string) (symbols []market.Symbol) {
	for symbol := range strings.FieldsSeq(stored) {
		symbols = append(symbols, market.Symbol(symbol))
	}
	return symbols
}
