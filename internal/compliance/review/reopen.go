package review

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// Reopen undoes a rejection: the same words wait for approval again, under the same id and
// submitter. It sends nothing. A push that the rejection cancelled is replaced by a held copy.
func (s *Service) Reopen(ctx context.Context, actor access.Actor, id string) error {
	if err := actor.Authorise(access.ReopenReview); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		row, err := takeReview(tx.ForUpdate(), id)
		switch {
		case err != nil:
			return err
		case row.State != model.ReviewRejected:
			return fault.Conflict.New("review_not_rejected", "id", "it has not been rejected, or that has been undone")
		case row.CreatedAt <= s.openSince():
			return fault.Conflict.New("review_too_old", "id", "it was submitted more than %d days ago", openDays)
		}
		detail, pushID := "rejected by "+row.Reviewer, ""
		switch row.Kind {
		case model.ReviewOfView:
			err = strategy.Resubmit(tx, id)
		case model.ReviewOfRebalance:
			err = s.Portfolios.CheckResubmission(tx, id)
		case model.ReviewOfPush:
			pushID, err = s.Pushes.Resubmit(tx, row.PushID)
			detail += "; push " + row.PushID + " is copied as " + pushID
		}
		if err != nil {
			return err
		}
		if err := compliance.Reopen(tx, id, pushID); err != nil {
			return err
		}
		return s.Audit.Add(tx, actor, access.ReopenReview, id, detail)
	})
}
