package subscription

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

var announceJob = jobs.Kind[string]{Name: "announce_rebalance", Queue: jobs.Express}

// Announce arranges a rebalance's push, in the transaction that publishes it.
func (s *Service) Announce(tx *model.Tx, rebalanceID string) error {
	return s.Jobs.Add(tx, announceJob.New(rebalanceID, rebalanceID))
}

// Handlers returns the handlers of the service's jobs.
func (s *Service) Handlers() []jobs.Handler { return []jobs.Handler{announceJob.Handle(s.startPush)} }

// startPush starts one push however often it runs, since the rebalance's id is the key.
func (s *Service) startPush(ctx context.Context, _ *jobs.Lease, rebalanceID string) error {
	r, err := s.Portfolios.Rebalance(ctx, rebalanceID)
	if err != nil {
		return err
	}
	_, err = s.Pushes.StartAutomatic(ctx, "portfolio", rebalanceID, push.Spec{
		RequestType: follower.Rebalance, Rebalance: rebalanceID, Unprompted: true,
		Filter: &audience.Filter{Portfolios: []string{r.Portfolio}},
	})
	return err
}

// Prepare implements push.Source. A rebalance is worth sending until the close of the day on which it fills.
func (s *Service) Prepare(ctx context.Context, spec push.Spec, _ string) (push.Content, error) {
	r, err := s.published(ctx, spec.Rebalance)
	return push.Content{StaleIn: r.FillsOn.CloseTime().Sub(s.Market.Now())}, err
}

// Advice implements push.Source. It asks anew who subscribes and may, since a push can wait for hours.
func (s *Service) Advice(ctx context.Context, _ model.Push, spec push.Spec, openids []string) ([]push.Item, error) {
	r, err := s.published(ctx, spec.Rebalance)
	if err != nil {
		return nil, err
	}
	db := s.DB.Read(ctx)
	p, portfolioErr := modelportfolio.Take(db, r.Portfolio)
	known, clientsErr := s.clientsOf(db, openids...)
	current := db.Model(&model.PortfolioSubscription{}).Select("openid").Where("portfolio = ?", r.Portfolio)
	subscribers, subscribersErr := model.FindIn[string](current, "openid", openids)
	if err := cmp.Or(portfolioErr, clientsErr, subscribersErr); err != nil {
		return nil, err
	}
	advice, items := bulletin.ForAnyone(bulletinOf(r, p).Draft()), make([]push.Item, len(openids))
	for i, openid := range openids {
		switch items[i].Advice = advice; {
		case !slices.Contains(subscribers, openid):
			items[i].NotReady = push.Unsubscribed
		case known.refusal(openid, p) != "":
			items[i].NotReady = push.NotEligible
		}
	}
	return items, nil
}

// published refuses a rebalance that has not been through the gate and any review, as publication requires.
func (s *Service) published(ctx context.Context, id string) (modelportfolio.Rebalance, error) {
	r, err := s.Portfolios.Rebalance(ctx, id)
	if err == nil && r.PublishedAt.IsZero() {
		err = fmt.Errorf("the rebalance %s is not published", id)
	}
	return r, err
}

// bulletinOf is the record of what subscribers are told.
func bulletinOf(r modelportfolio.Rebalance, p model.ModelPortfolio) bulletin.Bulletin {
	var weights []string
	for _, c := range r.Changes {
		weights = append(weights, fmt.Sprintf("%s（%s）：%.2f%% → %.2f%%%s",
			cmp.Or(c.Name, "标的"), c.Symbol.Code(), 100*c.Previous, 100*c.Target, c.Note()))
	}
	return bulletin.Bulletin{
		Topic: follower.Rebalance, Title: r.Title + follower.Rebalance.Title(), Time: r.PublishedAt,
		Summary:  fmt.Sprintf("模拟组合目标持有%d只，现金%.0f%%", len(r.Targets()), 100*r.Cash),
		Personal: true, Portfolio: r.Portfolio, Rebalance: r.ID, Signature: r.Signature, Simulated: p.Simulated,
		Sections: []bulletin.Section{
			{Heading: "目标权重", Lines: append(weights, fmt.Sprintf("现金：%.2f%%", 100*r.Cash))},
			{Heading: "调仓理由", Lines: []string{r.Reason}},
			{Lines: []string{fmt.Sprintf("本组合为模拟组合，风险等级 %s，按 %s 的开盘价记录成交。", client.RiskOf(p.Risk), r.FillsOn)}},
		},
	}
}
