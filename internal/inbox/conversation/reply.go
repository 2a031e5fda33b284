package conversation

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/model"
)

const (
	textField   = "text"
	maxKeyBytes = 256
)

// Why a reply that was accepted did not go on to the ledger. An erasure marks those that had gone too.
const (
	refusalErased = "erased"
	// refusalGate follows a change of the firm's rules while the reply waited.
	refusalGate = "refused_by_gate"
)

// Examiner holds prose against the market's figures and the firm's views.
type Examiner interface {
	Examine(
		ctx context.Context, text string, askedAbout []market.Symbol,
	) (facts.Evidence, []compliance.Contradiction, error)
}

// Reply is a staff member's words for a follower.
type Reply struct {
	UserID string `json:"-" path:"user_id" doc:"A customer id or an openid."`
	Text   string `json:"text" doc:"Plain text of up to 500 characters. It is signed with the login's name, or as firm.signatures says."`
	Key    string `json:"idempotency_key,omitempty" header:"Idempotency-Key" doc:"Text unique to this reply. Without it, the same words are sent once until the follower writes again."`
}

// sending is a reply's job. The words are in its row.
type sending struct {
	ID string `json:"id"`
	// Directs is compliance.StaffWords.Directs.
	Directs bool `json:"directs,omitempty"`
}

var sendJob = jobs.Kind[sending]{Name: "staff_reply", Queue: jobs.Taps}

// Reply checks a reply and queues it. A repeat returns the first as it stands, and sends nothing.
func (s *Service) Reply(ctx context.Context, actor access.Actor, r Reply) (Answer, error) {
	r.Text = strings.TrimSpace(strings.ReplaceAll(r.Text, "\r\n", "\n"))
	if err := cmp.Or(actor.Authorise(access.ReplyToFollower), r.validate()); err != nil {
		return Answer{}, err
	}
	c, err := s.open(ctx, r.UserID)
	if err != nil {
		return Answer{}, err
	}
	key := cmp.Or(r.Key, model.HashID(c.OpenID, r.Text, fmt.Sprint(c.StartedAt, c.Written)))
	row := model.StaffReply{
		ID: model.HashID("reply", actor.Caller(), key), OpenID: c.OpenID, Content: r.Text, Actor: actor.Name(),
	}
	db := s.DB.Read(ctx)
	if answer, err := repeatOf(db, row); err != nil || answer.ID != "" {
		return answer, err
	}
	directs, err := s.check(ctx, row)
	if err != nil {
		return Answer{}, err
	}
	if err := s.DB.Write(ctx, func(tx *model.Tx) error { return s.queue(tx, actor, row, directs) }); err != nil {
		return Answer{}, err
	}
	return repeatOf(db, row)
}

func (r Reply) validate() error {
	switch {
	case r.Text == "":
		return fault.Invalid.New("required", textField, "is required")
	case len(r.Key) > maxKeyBytes:
		return fault.Invalid.New("too_many_bytes", "idempotency_key", "at most %d bytes", maxKeyBytes)
	}
	return cmp.Or(compliance.CheckStaffLength(textField, r.Text), input.CheckFilled(r))
}

// repeatOf returns the stored reply that has the row's id, or the zero Answer.
func repeatOf(db *gorm.DB, row model.StaffReply) (Answer, error) {
	stored, err := model.First[model.StaffReply](db.Where("id = ?", row.ID))
	if err != nil || stored.ID == "" {
		return Answer{}, err
	}
	if stored.OpenID != row.OpenID || stored.Content != row.Content {
		return Answer{}, fault.Conflict.New("reply_key_reused", "idempotency_key", "was already used for another reply")
	}
	sent, err := model.First[sentRow](ledger(db, row.OpenID).Where("origin = ?", row.ID))
	return answerOf(stored, sent), err
}

// check refuses now what would not be sent, and reports whether the reply gives a direction.
func (s *Service) check(ctx context.Context, row model.StaffReply) (directs bool, err error) {
	db, now := s.DB.Read(ctx), s.Wall.Now()
	until, err := follower.ReplyUntil(db, row.OpenID)
	if err != nil {
		return false, err
	}
	if !now.Before(until) {
		return false, fault.Conflict.New("reply_window_closed", "",
			"WeChat stopped taking replies to this follower at %s; reach them another way, or wait until they write",
			model.MillisOf(until).InShanghai().Format(time.DateTime))
	}
	askedAbout, err := model.First[string](inUse(db, row.OpenID).Select("symbols").
		Where("symbols <> '' AND at > ?", model.MillisOf(now.Add(-staffStay))).Order("at DESC, id DESC").Limit(1))
	if err != nil {
		return false, err
	}
	evidence, contradictions, err := s.Examiner.Examine(ctx, row.Content, symbolsOf(askedAbout))
	if err != nil {
		return false, err
	}
	words := compliance.StaffWords{Author: row.Actor, Text: row.Content, Evidence: evidence}
	message, err := s.Gate.StaffReply(ctx, textField, words)
	if err != nil || !message.IsStoppable() {
		return false, err
	}
	if sending, err := delivery.ReadSwitch(db); err != nil || sending.Stopped {
		return false, cmp.Or(err, fault.Refused.New("reply_while_stopped", textField,
			"refused: it reads as a direction, and sending is stopped; a reply without one can go"))
	}
	return true, s.Gate.CheckContradictions(textField, contradictions)
}

// queue stores a reply with its job and its audit entry, unless a repeat has just done so.
// The lock keeps two colleagues from both taking the last of the Allowance.
func (s *Service) queue(tx *model.Tx, actor access.Actor, row model.StaffReply, directs bool) error {
	c, err := lock(tx, row.OpenID)
	if err != nil || c.OpenID == "" {
		return cmp.Or(err, errNoConversation)
	}
	row.CreatedAt = max(model.MillisOf(s.Wall.Now()), c.LastAt) // another replica's clock may be ahead
	if added, err := tx.InsertMissing(&row); err != nil || added == 0 {
		return err
	}
	if used, err := allowanceUsed(tx.DB, c); err != nil || used > Allowance { // this reply is among them
		return cmp.Or(err, errAllowanceSpent)
	}
	if err := tx.Model(&c).Update("replied_at", row.CreatedAt).Error; err != nil {
		return err
	}
	if err := s.Jobs.Add(tx, sendJob.New(row.ID, sending{ID: row.ID, Directs: directs})); err != nil {
		return err
	}
	return s.audit().Add(tx, actor, access.ReplyToFollower, row.OpenID, row.ID)
}

func (s *Service) send(ctx context.Context, lease *jobs.Lease, job sending) error {
	row, err := model.First[model.StaffReply](s.DB.Read(ctx).Where("id = ?", job.ID))
	if err != nil {
		return err
	}
	if row.Refusal != "" {
		return s.Outbox.Ledger.Abandon(ctx, lease, addressOf(row))
	}
	words := compliance.StaffWords{Author: row.Actor, Text: row.Content, Directs: job.Directs}
	message, err := s.Gate.StaffReply(ctx, textField, words)
	if fault.Of(err) != nil { // it may quote the words, so it must not become the job's error
		refuse := func(tx *model.Tx) error {
			return tx.Model(&row).Where("refusal = ''").Update("refusal", refusalGate).Error
		}
		return cmp.Or(lease.Write(ctx, refuse), s.Outbox.Ledger.Abandon(ctx, lease, addressOf(row)))
	}
	if err == nil {
		_, err = s.Outbox.Reply(ctx, lease, addressOf(row), model.ChannelText, message)
	}
	return err
}

func addressOf(row model.StaffReply) delivery.Reply {
	return delivery.Reply{Origin: row.ID, OpenID: row.OpenID}
}

// OwedReplies returns the staff's replies that have yet to reach the ledger.
func OwedReplies(tx *model.Tx) ([]delivery.Reply, error) {
	rows, err := model.Find[model.StaffReply](tx.Select("id", "openid").
		Where("refusal = '' AND NOT EXISTS (SELECT 1 FROM deliveries d WHERE d.origin = staff_replies.id)"))
	return collect.Map(rows, addressOf), err
}
