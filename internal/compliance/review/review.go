// Package review holds the advisers' use cases: writing a view, approving words before they go
// out, and withdrawing a view afterwards. It acts through the packages that own the words.
package review

import (
	"context"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/push"
	"wxadvisor/internal/research"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const maxNote = 500

// Service decides reviews and withdrawals. It is safe for concurrent use.
type Service struct {
	DB         *model.DB
	Jobs       *jobs.Store
	Audit      audit.Log
	Gate       *compliance.Gate
	Pushes     *push.Service
	Strategies *strategy.Service
	Briefs     *research.Service
	Alerts     delivery.Alerts
	// Portfolios publish a rebalance once it is approved.
	Portfolios *modelportfolio.Service
	// Keys tell whose words a key submitted.
	Keys access.Keys
	// ConsoleURL is where advisers are sent to review.
	ConsoleURL string
	Wall       clock.Clock
}

// Approve lets the exact words of a review go out. Their submitter cannot, by any door.
func (s *Service) Approve(ctx context.Context, actor access.Actor, id string) error {
	return s.Audit.Write(ctx, actor, access.ApproveReview, id, "", func(tx *model.Tx) error {
		row, err := takePending(tx, id)
		if err != nil {
			return err
		}
		if s.IsOwn(actor, row.Submitter) {
			return fault.Refused.New("own_words", "id", "you wrote or edited this, so another adviser must approve it")
		}
		signature, err := s.Gate.Signature(tx.DB, actor.Name())
		if err != nil {
			return err
		}
		return s.decide(ctx, tx, actor, row, model.Review{State: model.ReviewApproved, Signature: signature})
	})
}

// IsOwn reports whether a submitter is the actor, in person or by one of their keys.
func (s *Service) IsOwn(actor access.Actor, submitter string) bool {
	return submitter == actor.Name() || s.Keys.Owner(submitter) == actor.Name()
}

// Rejection asks for words to be kept from going out.
type Rejection struct {
	ID   string     `json:"-" path:"id" doc:"The review's id."`
	Note input.Note `json:"note,omitempty" doc:"Why."`
}

// Reject cancels a push of the words, and leaves a brief or a rebalance unpublished. A push that
// shows a rejected view goes without it, and a withdrawal stands without its explanation.
func (s *Service) Reject(ctx context.Context, actor access.Actor, r Rejection) error {
	return s.Audit.Write(ctx, actor, access.RejectReview, r.ID, string(r.Note), func(tx *model.Tx) error {
		row, err := takePending(tx, r.ID)
		if err != nil {
			return err
		}
		note := model.Storable(string(r.Note), maxNote)
		return s.decide(ctx, tx, actor, row, model.Review{State: model.ReviewRejected, Note: note})
	})
}

// decide records a decision together with its effect.
func (s *Service) decide(ctx context.Context, tx *model.Tx, actor access.Actor, row, decision model.Review) (err error) {
	decision.Reviewer = actor.Name()
	switch approved := decision.State == model.ReviewApproved; {
	case row.Kind == model.ReviewOfPush:
		err = s.Pushes.Decide(ctx, tx, row.PushID, approved, decision.Reviewer)
	case row.Kind == model.ReviewOfView && approved:
		if err = strategy.RefuseWithdrawn(tx, row.ID); err == nil {
			err = s.install(tx, row.ID, actor)
		}
	case row.Kind == model.ReviewOfView:
		if err = strategy.DropProposal(tx, row.ID); err == nil {
			err = s.Pushes.WakeAll(tx)
		}
	case approved && row.Kind == model.ReviewOfRebalance:
		err = s.Portfolios.PublishApproved(tx, row.ID)
	case approved && row.Kind == model.ReviewOfExplanation:
		err = s.releaseExplanation(tx, row)
	case approved:
		err = s.Briefs.MarkPublished(tx, row.ID)
	}
	if err != nil {
		return err
	}
	decision.DecidedAt = model.MillisOf(s.Wall.Now())
	return compliance.Decide(tx, row.ID, decision)
}

func takeReview(db *gorm.DB, id string) (row model.Review, err error) {
	if model.IsID(id) {
		err = db.Where("id = ?", id).Find(&row).Error
	}
	if err == nil && row.ID == "" {
		err = fault.NotFound.New("no_such_review", "id", "there is no such review")
	}
	return row, err
}

// takePending locks a review that is still to be decided.
func takePending(tx *model.Tx, id string) (model.Review, error) {
	row, err := takeReview(tx.ForUpdate(), id)
	if err == nil && row.State != model.ReviewPending {
		err = errDecided(row)
	}
	return row, err
}

func errDecided(row model.Review) error {
	return fault.Conflict.New("already_decided", "id", "it has already been %s", row.State)
}
