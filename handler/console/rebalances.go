package console

import (
	"cmp"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/version"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/model"
)

type rebalanceData struct {
	Name, Title     string
	Weights, Reason string
	// Draft is set on the page that asks for confirmation, and Key makes confirming twice harmless.
	Draft   *modelportfolio.Draft
	Key     string
	FillsOn market.Date
	Review  bool
	// Replaces is the published rebalance that has yet to fill, if any.
	Replaces *modelportfolio.Rebalance
	// Version is of the last rebalance when the form was opened. Theirs is one that has been submitted since.
	Version string
	Theirs  *modelportfolio.Rebalance
}

// rebalancePage starts from the weights as they have drifted, or from targets that are still to be filled.
func (c *console) rebalancePage(r *request) error {
	p, err := c.ModelPortfolios.Get(r.ctx, r.param("name"))
	weights := nav.Weights{}
	for _, holding := range p.Holdings {
		weights[holding.Symbol] = holding.Weight
	}
	weights = allocation.Rounded(weights)
	if len(p.Rebalances) > 0 && p.Rebalances[0].Status != modelportfolio.Filled {
		weights = p.Rebalances[0].Targets()
	}
	data := rebalanceData{
		Name: p.Name, Title: p.Title, Weights: weightLines(weights, instrumentNames(p)), Version: p.RebalanceVersion,
	}
	return r.show("rebalance", data, err)
}

// submitRebalance shows the form again, or asks for confirmation, or publishes, as its button's step says.
func (c *console) submitRebalance(r *request) error {
	p, err := c.ModelPortfolios.Summary(r.ctx, r.param("name"))
	if err != nil {
		return err
	}
	data := rebalanceData{
		Name: p.Name, Title: p.Title, Weights: r.value("weights"), Reason: r.value("reason"), Version: r.value("version"),
	}
	in := modelportfolio.Rebalancing{Name: p.Name, Reason: data.Reason, IdempotencyKey: r.value("key"), Version: data.Version}
	if in.Weights, err = r.weights("weights"); err != nil || r.value("step") == "edit" {
		return r.showForm("rebalance", data, err)
	}
	if r.value("step") == "publish" {
		rebalance, err := c.ModelPortfolios.Publish(r.ctx, r.actor(), in)
		if err != nil {
			return c.showRebalance(r, data, err)
		}
		return r.published(rebalance)
	}
	draft, err := c.ModelPortfolios.Check(r.ctx, r.actor(), in)
	if err == nil {
		data.Draft, data.Key, data.Review = &draft, model.NewID(), c.ModelPortfolios.Gate.Review
		data.FillsOn = market.DateOf(c.Market.NextOpen(c.Market.Now()))
		data.Replaces, err = c.ModelPortfolios.Unfilled(r.ctx, p.Name)
	}
	return c.showRebalance(r, data, err)
}

// showRebalance adds to a conflict the rebalance that caused it. Having seen that, they may submit theirs after it.
func (c *console) showRebalance(r *request, data rebalanceData, cause error) error {
	if !version.IsConflict(cause) {
		return r.showForm("rebalance", data, cause)
	}
	p, badRecord := c.ModelPortfolios.Get(r.ctx, data.Name)
	head, err := c.ModelPortfolios.Head(r.ctx, data.Name)
	if data.Version = p.RebalanceVersion; head.LastID != "" && err == nil {
		data.Theirs = new(modelportfolio.Rebalance)
		*data.Theirs, err = c.ModelPortfolios.Rebalance(r.ctx, head.LastID)
	}
	return r.showForm("rebalance", data, cmp.Or(badRecord, err, cause))
}

func (r *request) published(rebalance modelportfolio.Rebalance) error {
	message := r.t("已发布，按 %s 的开盘价成交。", "Published. It fills at the open of %s.", rebalance.FillsOn)
	if rebalance.PublishedAt.IsZero() {
		message = r.t("已提交，须由另一位投顾审核后发布。", "Submitted. It is published once another adviser approves it.")
	}
	return r.redirect(portfolioPath(rebalance.Portfolio), message)
}

func (c *console) approveProposal(r *request) error {
	rebalance, err := c.Rules.Approve(r.ctx, r.actor(), rulebased.Approval{ID: r.param("id")})
	if err != nil {
		return err
	}
	return r.published(rebalance)
}

func (c *console) declineProposal(r *request) error {
	err := c.Rules.Decline(r.ctx, r.actor(), rulebased.Refusal{ID: r.param("id"), Note: input.Note(r.value("note"))})
	return r.finish(err, r.back("/portfolios"), r.t("已否决。", "Declined."))
}
