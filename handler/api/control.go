package api

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/strategy"
)

func (s *server) addControl() {
	add(s, route{
		id: "get_sending", pattern: "GET /api/v1/sending", action: access.ReadControls,
		summary: "Show the stop switch", description: "Says whether all sending is stopped.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (delivery.Switch, error) {
		return s.Pushes.Sending(ctx)
	})
	add(s, route{
		id: "stop_sending", pattern: "POST /api/v1/sending/stop", action: access.StopSending,
		summary: "Stop all advice", description: "Holds every push, and answers taps with a notice.",
	}, acknowledge(s.Pushes.StopSending))
	add(s, route{
		id: "resume_sending", pattern: "POST /api/v1/sending/resume", action: access.ResumeSending,
		summary: "Let advice go out again", description: "Held pushes go on unless they have expired.",
	}, acknowledge(s.Pushes.ResumeSending))
	add(s, route{
		id: "list_views", pattern: "GET /api/v1/views", action: access.ReadControls,
		summary: "List recent views", description: "The newest 50, with their evidence and the engine's answer.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (viewList, error) {
		views, err := strategy.Views(ctx, s.DB, strategy.ViewFilter{})
		return viewList{views}, err
	})
	add(s, route{
		id: "get_view_evidence", pattern: "GET /api/v1/views/evidence", action: access.ReadControls,
		summary: "Show what to write a view from", description: "An instrument's evidence, and the view that stands.",
	}, func(ctx context.Context, _ access.Actor, in strategy.GroundsQuery) (strategy.Grounds, error) {
		return s.Reviews.Strategies.Grounds(ctx, in)
	})
	add(s, route{
		id: "write_view", pattern: "POST /api/v1/views", action: access.WriteView,
		summary: "Write a view", description: "Signs it as the key's adviser. Those who got the view that it replaces " +
			"are sent a correction. In review mode both wait for another adviser.",
	}, s.Reviews.Write)
	add(s, route{
		id: "withdraw_view", pattern: "POST /api/v1/views/{id}/withdraw", action: access.WithdrawView,
		summary: "Withdraw a view", description: "Marks its pages, and sends a correction to those who got it or may have. " +
			"In review mode an explanation follows it, once another adviser approves that.",
	}, acknowledge(s.Reviews.Withdraw))
}

func (s *server) addReviews() {
	const tied = " The key must be tied to an adviser."
	add(s, route{
		id: "list_reviews", pattern: "GET /api/v1/reviews", action: access.ReadControls,
		summary: "List what waits for an adviser", description: "Views, callers' text and briefs, newest first.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (reviewList, error) {
		items, err := s.Reviews.Pending(ctx)
		return reviewList{items}, err
	})
	add(s, route{
		id: "approve_review", pattern: "POST /api/v1/reviews/{id}/approve", action: access.ApproveReview,
		summary: "Approve", description: "Lets the exact words go out. Their submitter cannot approve them." + tied,
	}, acknowledge(func(ctx context.Context, actor access.Actor, in reviewID) error {
		return s.Reviews.Approve(ctx, actor, in.ID)
	}))
	add(s, route{
		id: "approve_reviews", pattern: "POST /api/v1/reviews/approve", action: access.ApproveReview,
		summary: "Approve several", description: "Approves each that can be, and says why the others were not." + tied,
	}, s.Reviews.ApproveEach)
	add(s, route{
		id: "reject_review", pattern: "POST /api/v1/reviews/{id}/reject", action: access.RejectReview,
		summary: "Reject", description: "Keeps the words from going out." + tied,
	}, acknowledge(s.Reviews.Reject))
	add(s, route{
		id: "list_rejected_reviews", pattern: "GET /api/v1/reviews/rejected", action: access.ReadControls,
		summary: "List recent rejections", description: "The latest 50, with who rejected each and why.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (reviewList, error) {
		items, err := s.Reviews.Rejected(ctx)
		return reviewList{items}, err
	})
	add(s, route{
		id: "reopen_review", pattern: "POST /api/v1/reviews/{id}/reopen", action: access.ReopenReview,
		summary: "Undo a rejection", description: "The words wait for approval again. Nothing is sent." + tied,
	}, acknowledge(func(ctx context.Context, actor access.Actor, in reviewID) error {
		return s.Reviews.Reopen(ctx, actor, in.ID)
	}))
	add(s, route{
		id: "edit_review", pattern: "POST /api/v1/reviews/{id}/edit", action: access.EditReview,
		summary: "Edit", description: "Replaces the words. They wait for another adviser under the id returned." + tied,
	}, func(ctx context.Context, actor access.Actor, in review.Edit) (edited, error) {
		id, err := s.Reviews.Edit(ctx, actor, in)
		return edited{id}, err
	})
}

type reviewList struct {
	Reviews []review.Item `json:"reviews"`
}

type reviewID struct {
	ID string `json:"-" path:"id" doc:"The review's id."`
}

type edited struct {
	ID string `json:"id"`
}

type viewList struct {
	Views []strategy.View `json:"views"`
}
