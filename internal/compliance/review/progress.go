package review

import (
	"context"
	"slices"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// Correction is how far the correction of a withdrawn view has come.
type Correction struct {
	// Pushes are the correction's and then its explanation's, each followed by its retries.
	Pushes []CorrectionPush
	// Preparing is set while more pushes may be about to start, and Stalled if one that is due will not.
	Preparing, Stalled bool
	// Explanation is set if one was submitted for review.
	Explanation *Explanation
}

// IsLive reports whether sends, receipts or a decision are still to come.
func (c Correction) IsLive() bool {
	isUndecided := c.Explanation != nil && c.Explanation.State == model.ReviewPending
	return c.Preparing || isUndecided || slices.ContainsFunc(c.Pushes, func(p CorrectionPush) bool {
		return !p.Status.IsFinal() || p.Counts.Open()+p.Counts.Accepted > 0
	})
}

// CorrectionPush is one push of a correction.
type CorrectionPush struct{ push.Order }

// Sent counts the messages that WeChat or a robot has taken, and not reported as undelivered.
func (p CorrectionPush) Sent() int { return p.Counts.Accepted + p.Counts.Delivered }

// Recipients counts those who are yet to be listed too.
func (p CorrectionPush) Recipients() int { return max(p.Total, p.Request.Named) }

// CorrectionOf returns the progress of a withdrawn view's correction.
func (s *Service) CorrectionOf(ctx context.Context, view strategy.View) (c Correction, err error) {
	for _, job := range []jobs.Kind[string]{correctJob, explainJob} {
		// The job is read first, so that one which has ended never comes without its pushes.
		state, err := job.State(ctx, s.Jobs, view.ID)
		if err != nil {
			return c, err
		}
		c.Preparing, c.Stalled = c.Preparing || state == model.JobOpen, c.Stalled || state == model.JobDead
		orders, err := s.correctionOrders(ctx, view, job == explainJob)
		if err != nil {
			return c, err
		}
		for _, order := range orders {
			c.Pushes = append(c.Pushes, CorrectionPush{order})
		}
	}
	if len(c.Pushes) == 0 && !c.Preparing && !c.Stalled { // a restore ends jobs without running them
		reach, err := s.Pushes.CountReached(ctx, view.ID)
		if err != nil {
			return c, err
		}
		c.Stalled = reach != push.Reach{}
	}
	row, err := model.First[model.Review](s.DB.Read(ctx).Where("id = ?", explanationID(view.ID)))
	if err == nil && row.ID != "" {
		c.Explanation, err = ReadExplanation(s.DB.Read(ctx), row)
	}
	return c, err
}
