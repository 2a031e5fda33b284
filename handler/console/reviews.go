package console

import (
	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
)

// reviewCard is one thing that waits, with its evidence.
type reviewCard struct {
	review.Item
	Figures   *strategy.Evidence
	Displaces strategy.Displacement
	// Push is the request whose words these are, if they are a push's. Approving them sends it.
	Push *push.Spec
	// Own is set for the user's own words, which another adviser must approve.
	Own bool
}

func (c *console) reviewCard(r *request, item review.Item) (card reviewCard, err error) {
	card = reviewCard{Item: item, Own: c.Reviews.IsOwn(r.actor(), item.Submitter)}
	if item.PushID != "" {
		order, err := c.Pushes.Order(r.ctx, item.PushID)
		if err != nil {
			return card, err
		}
		card.Push = &order.Request
		return card, c.titlePortfolios(r, card.Push.Filter)
	}
	if item.View != nil {
		card.Figures, err = item.View.Figures()
	}
	if err == nil && item.View != nil && item.View.Proposed {
		card.Displaces, err = strategy.DisplacementBy(c.DB.Read(r.ctx), item.View.ID)
	}
	return card, err
}

type reviewsData struct {
	Cards    []reviewCard
	Rejected []review.Item
	// Approved and Refused report on the ticked ones, if any of them was refused.
	Approved int
	Refused  []refusedReview
}

type refusedReview struct {
	// Item is the zero Item if there is no such review.
	review.Item
	Why string
}

func (c *console) reviewsPage(r *request) error { return c.showReviews(r, reviewsData{}) }

func (c *console) showReviews(r *request, data reviewsData) error {
	items, err := c.Reviews.Pending(r.ctx)
	if err != nil {
		return err
	}
	data.Cards = make([]reviewCard, len(items))
	for i, item := range items {
		if data.Cards[i], err = c.reviewCard(r, item); err != nil {
			return err
		}
	}
	data.Rejected, err = c.Reviews.Rejected(r.ctx)
	return r.show("reviews", data, err)
}

func (c *console) approveReview(r *request) error {
	err := c.Reviews.Approve(r.ctx, r.actor(), r.param("id"))
	return r.finish(err, "/reviews", r.t("已批准。", "Approved."))
}

func (c *console) approveTicked(r *request) error {
	ticked := collect.Map(r.gin.Request.PostForm["ids"], clean)
	outcome, err := c.Reviews.ApproveEach(r.ctx, r.actor(), review.Batch{IDs: ticked})
	if err != nil || len(outcome.Refused) == 0 {
		return r.finish(err, "/reviews", r.t("已批准 %d 项。", "Approved: %d.", len(outcome.Approved)))
	}
	data := reviewsData{Approved: len(outcome.Approved)}
	for _, refusal := range outcome.Refused {
		if err := c.Audit.Refusal(r.ctx, r.actor(), access.ApproveReview, refusal.ID, refusal.Cause); err != nil {
			return err
		}
		item, err := c.Reviews.Get(r.ctx, refusal.ID)
		if err != nil && !fault.NotFound.Is(err) {
			return err
		}
		data.Refused = append(data.Refused, refusedReview{item, r.explain(fault.Rename(refusal.Cause, "id", ""))})
	}
	return c.showReviews(r, data)
}

func (c *console) rejectReview(r *request) error {
	err := c.Reviews.Reject(r.ctx, r.actor(), review.Rejection{ID: r.param("id"), Note: input.Note(r.value("note"))})
	return r.finish(err, "/reviews", r.t("已驳回。如属误操作，可在页面下方撤销。", "Rejected. That can be undone at the foot of this page."))
}

func (c *console) reopenReview(r *request) error {
	err := c.Reviews.Reopen(r.ctx, r.actor(), r.param("id"))
	return r.finish(err, "/reviews",
		r.t("已撤销驳回。内容重新等待审核，批准之前不会发出。", "It waits for review again, and goes out only if it is approved."))
}
