package console

import (
	"context"
	"time"

	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/market"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
)

// reachTimeout keeps a long ledger from delaying a withdrawal, which does not need the count.
const reachTimeout = 3 * time.Second

type viewsData struct {
	Views []strategy.View
	Next  int
}

func (c *console) viewsPage(r *request) (err error) {
	var code market.Symbol
	if typed := r.value("code"); typed != "" {
		if code, err = market.ParseSymbol(typed); err != nil {
			err = r.invalid("code", "请输入证券代码，如 510300。", "Give an instrument's code, such as 510300.")
			return r.showForm("views", viewsData{}, err)
		}
	}
	views, next, err := pageByOffset(r, func(offset, limit int) ([]strategy.View, error) {
		return strategy.Views(r.ctx, c.DB, strategy.ViewFilter{Code: code, Offset: offset, Limit: limit})
	})
	return r.show("views", viewsData{views, next}, err)
}

type viewData struct {
	strategy.View
	Correction review.Correction
}

func (c *console) viewPage(r *request) error {
	v, err := strategy.LoadView(r.ctx, c.DB, r.param("id"))
	data := viewData{View: v}
	if err == nil && v.Withdrawal != "" {
		data.Correction, err = c.Reviews.CorrectionOf(r.ctx, v)
	}
	return r.show("view", data, err)
}

type withdrawalData struct {
	strategy.View
	// Reached is nil if it was not counted.
	Reached *push.Reach
	// InReviewMode means that an explanation will wait for another adviser.
	InReviewMode bool
}

func (c *console) withdrawalPage(r *request) error {
	v, err := strategy.LoadView(r.ctx, c.DB, r.param("id"))
	if err != nil {
		return err
	}
	if v.Withdrawal != "" {
		return r.redirect("/views/"+v.ID, "")
	}
	ctx, cancel := context.WithTimeout(r.ctx, reachTimeout)
	defer cancel()
	reached, err := c.Pushes.CountReached(ctx, v.ID)
	data := withdrawalData{View: v, InReviewMode: c.Reviews.Gate.Review}
	if err != nil && ctx.Err() != nil {
		return r.render("withdraw", data)
	}
	data.Reached = &reached
	return r.show("withdraw", data, err)
}

func (c *console) withdrawView(r *request) error {
	v, err := strategy.LoadView(r.ctx, c.DB, r.param("id"))
	if err != nil {
		return err
	}
	err = c.Reviews.Withdraw(r.ctx, r.actor(), review.Withdrawal{ViewID: v.ID, Explanation: r.value("explanation")})
	return r.finish(inputs{"correction": "explanation"}.blame(err), "/views/"+v.ID,
		r.t("观点已撤回，更正即将发出。", "The view is withdrawn, and its correction is on the way."))
}
