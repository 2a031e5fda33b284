package console

import (
	"slices"
	"strings"

	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/strategy"
)

// reviewCard is one thing that waits, with its edit form.
type reviewCard struct {
	review.Item
	Figures *strategy.Evidence
	// Own is set for the user's own words, which another adviser must approve.
	Own bool
	// Action and Draft fill the edit form, which is open if Editing.
	Action  strategy.Action
	Draft   string
	Editing bool
}

func (c *console) reviewCards(r *request) ([]reviewCard, error) {
	items, err := c.Reviews.Pending(r.ctx)
	if err != nil {
		return nil, err
	}
	cards := make([]reviewCard, len(items))
	for i, item := range items {
		card := reviewCard{Item: item, Own: c.Reviews.IsOwn(r.actor(), item.Submitter)}
		switch {
		case item.Brief != nil, item.Rebalance != nil: // they have no edit form
		case item.View != nil:
			card.Action, card.Draft = item.View.Action, item.View.Reason
			card.Figures, err = item.View.Figures()
		case item.Bulletin != nil:
			card.Draft = strings.Join(item.Bulletin.Lines()[1:], "\n")
		case len(item.Strategy.Suggestions)+len(item.Strategy.RiskTips) == 0:
			card.Draft = item.Strategy.Summary
		default:
			card.Draft, err = item.Strategy.AsMessage()
		}
		if err != nil {
			return nil, err
		}
		cards[i] = card
	}
	return cards, nil
}

func (c *console) reviewsPage(r *request) error {
	cards, err := c.reviewCards(r)
	return r.show("reviews", cards, err)
}

func (c *console) approveReview(r *request) error {
	err := c.Reviews.Approve(r.ctx, r.actor(), r.param("id"))
	return r.finish(err, "/reviews", r.t("已批准。", "Approved."))
}

func (c *console) rejectReview(r *request) error {
	err := c.Reviews.Reject(r.ctx, r.actor(), review.Rejection{ID: r.param("id"), Note: input.Note(r.value("note"))})
	return r.finish(err, "/reviews", r.t("已驳回。", "Rejected."))
}

func (c *console) editReview(r *request) error {
	id, action, text := r.param("id"), strategy.Action(r.value("action")), r.value("text")
	_, refusal := c.Reviews.Edit(r.ctx, r.actor(), review.Edit{ID: id, Action: action, Text: input.Document(text)})
	if refusal == nil {
		return r.redirect("/reviews", r.t("已修改，须由另一位投顾批准。", "Edited. Another adviser must now approve it."))
	}
	cards, err := c.reviewCards(r)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(cards, func(card reviewCard) bool { return card.ID == id }); i >= 0 {
		cards[i].Action, cards[i].Draft, cards[i].Editing = action, text, true
	}
	return r.showForm("reviews", cards, refusal)
}
