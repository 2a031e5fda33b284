package compliance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"wxadvisor/model"
)

// This file alone writes the reviews table. Package review holds the advisers' use cases.

// Submit opens a pending review for each of the words, unless its id has one.
func Submit(tx *model.Tx, now time.Time, reviews ...model.Review) error {
	for i := range reviews {
		reviews[i].State, reviews[i].CreatedAt = model.ReviewPending, model.MillisOf(now)
	}
	_, err := tx.InsertMissing(reviews)
	return err
}

// Decide stores the non-zero fields of decision on the review with the id.
func Decide(tx *model.Tx, id string, decision model.Review) error {
	return tx.Model(&model.Review{ID: id}).Updates(decision).Error
}

// Reopen makes a review pending again, and news to the advisers. pushID is empty unless it is of a push's words.
func Reopen(tx *model.Tx, id, pushID string) error {
	return tx.Model(&model.Review{ID: id}).Select("state", "push_id", "reviewer", "note", "announced", "decided_at").
		Updates(model.Review{State: model.ReviewPending, PushID: pushID}).Error
}

// MarkAnnounced notes that the advisers have been told of the reviews, and counts those that are news.
func MarkAnnounced(tx *model.Tx, ids []string) (int, error) {
	marked := tx.Model(&model.Review{}).Where("id IN ? AND announced = ?", ids, false).Update("announced", true)
	return int(marked.RowsAffected), marked.Error
}

func (g *Gate) requireApprovals(ctx context.Context, draft Draft) error {
	if !g.Review {
		return nil
	}
	if len(draft.Approvals) == 0 {
		if slices.ContainsFunc(draft.Passages, func(p Passage) bool { return !rules[p.Kind].isFirmsOwn }) {
			return errors.New("in review mode, a draft with passages must name the review of them")
		}
		return nil
	}
	var approved []model.Review
	err := g.DB.Read(ctx).Select("id", "push_id").Where("state = ?", model.ReviewApproved).
		Where("id IN ? OR push_id IN ?", draft.Approvals, draft.Approvals).Find(&approved).Error
	if err != nil {
		return fmt.Errorf("read approvals: %w", err)
	}
	for _, id := range draft.Approvals {
		if !slices.ContainsFunc(approved, func(r model.Review) bool { return cmp.Or(r.PushID, r.ID) == id }) {
			return ErrAwaitsReview
		}
	}
	return nil
}
