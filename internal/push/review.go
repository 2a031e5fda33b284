package push

import (
	"context"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// submit opens the review of a push's own content, and returns its id.
func (s store) submit(tx *model.Tx, push *model.Push, spec Spec, submitter string) (string, error) {
	page, err := s.ownSource(spec).SavePage(tx, push.Strategy)
	if err != nil {
		return "", err
	}
	push.AwaitsReview = true
	review := model.Review{ID: model.NewID(), Kind: model.ReviewOfPush, PushID: push.ID, Submitter: submitter}
	if spec.RequestType.IsStrategy() {
		review.StrategyID = page
	} else {
		review.BulletinID = page
	}
	return review.ID, compliance.Submit(tx, s.Wall.Now(), review)
}

// submitIfUnreviewed catches a caller's text that was accepted before review mode was switched on.
func (s store) submitIfUnreviewed(tx *model.Tx, p *stored) error {
	if !s.Gate.Review || p.Strategy == "" || p.spec.Corrects != "" || p.skipReason(s.now()) != "" {
		return nil
	}
	var reviews int64
	if err := tx.Model(&model.Review{}).Where("push_id = ?", p.ID).Count(&reviews).Error; err != nil || reviews > 0 {
		return err
	}
	_, err := s.submit(tx, &p.Push, p.spec, p.Caller)
	return err
}

// Decide lets a push that waits for review go out, or cancels it.
func (s *Service) Decide(ctx context.Context, tx *model.Tx, id string, approved bool, adviser string) error {
	return s.changeWaiting(ctx, tx, id, func(p *stored) error {
		if !approved {
			return s.cancel(tx, p, NotApproved, "an adviser rejected its text")
		}
		if err := s.ownSource(p.spec).Release(tx, p.Strategy, p.spec, adviser); err != nil {
			return err
		}
		p.AwaitsReview = false
		s.advance(p)
		return chunkJob.MakeDue(s.Jobs, tx, id)
	})
}

// CheckRewording checks a new message for such a push, as Start checked the first.
func (s *Service) CheckRewording(ctx context.Context, id, message, editor string) (Content, error) {
	push, err := load(s.DB.Read(ctx), id)
	if err != nil {
		return Content{}, err
	}
	push.spec.Message, push.spec.Author = message, editor
	return s.Sources[push.spec.RequestType].Prepare(ctx, push.spec, push.Slot)
}

// Reword stores the content that CheckRewording returned, and opens its review, whose id it gives.
func (s *Service) Reword(ctx context.Context, tx *model.Tx, id string, content Content, editor string) (string, error) {
	var reviewID string
	err := s.changeWaiting(ctx, tx, id, func(p *stored) (err error) {
		p.Strategy = content.Own
		reviewID, err = s.submit(tx, &p.Push, p.spec, editor)
		return err
	})
	return reviewID, err
}

func (s *Service) changeWaiting(ctx context.Context, tx *model.Tx, id string, edit func(*stored) error) error {
	return s.change(ctx, id, func(_ *model.Tx, p *stored) error {
		if !p.AwaitsReview || p.skipReason(s.now()) != "" {
			return fault.Conflict.New("push_not_waiting", "id",
				"its push is no longer waiting: it was approved, cancelled or has expired")
		}
		return edit(p)
	})(tx)
}
