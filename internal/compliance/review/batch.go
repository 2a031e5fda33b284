package review

import (
	"context"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
)

// Batch names reviews to approve.
type Batch struct {
	IDs input.IDs `json:"ids" doc:"Up to 200 reviews' ids, in the order in which to approve them."`
}

// BatchOutcome is what became of each review of a Batch.
type BatchOutcome struct {
	Approved []string      `json:"approved"`
	Refused  []NotApproved `json:"refused"`
}

// NotApproved is why a review was not approved.
type NotApproved struct {
	ID      string `json:"id"`
	Code    string `json:"error_code"`
	Message string `json:"error"`
	Cause   error  `json:"-"`
}

// ApproveEach approves each review as Approve does, in a transaction of its own, so that one which
// is refused holds up no other. A failure of ours ends it, and the outcome then says how far it came.
func (s *Service) ApproveEach(ctx context.Context, actor access.Actor, b Batch) (BatchOutcome, error) {
	outcome := BatchOutcome{Approved: []string{}, Refused: []NotApproved{}}
	switch err := actor.Authorise(access.ApproveReview); {
	case err != nil:
		return outcome, err
	case len(b.IDs) == 0:
		return outcome, fault.Invalid.New("no_reviews_chosen", "ids", "choose at least one review")
	case len(b.IDs) > maxPending:
		return outcome, fault.Invalid.New("too_many", "ids", "has more than %d items", maxPending)
	}
	for i, id := range b.IDs {
		if slices.Contains(b.IDs[:i], id) {
			continue
		}
		err := s.Approve(ctx, actor, id)
		switch mistake := fault.Of(err); {
		case err == nil:
			outcome.Approved = append(outcome.Approved, id)
		case mistake == nil:
			return outcome, err
		default:
			outcome.Refused = append(outcome.Refused, NotApproved{id, mistake.Code, mistake.Message, err})
		}
	}
	return outcome, nil
}
