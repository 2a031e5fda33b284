package console

import (
	"cmp"
	"html/template"
	"net/url"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/chart"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/model"
)

func portfolioPath(name string) string { return "/portfolios/" + url.PathEscape(name) }

type portfoliosData struct {
	Portfolios []modelportfolio.Summary
	// Proposed holds the open proposals, by portfolio.
	Proposed map[string]rulebased.Proposal
}

func (c *console) portfoliosPage(r *request) error {
	portfolios, badList := c.ModelPortfolios.List(r.ctx)
	open, err := c.Rules.Proposals(r.ctx, rulebased.Query{})
	proposed := collect.By(open, func(p rulebased.Proposal) string { return p.Portfolio })
	return r.show("portfolios", portfoliosData{portfolios, proposed}, cmp.Or(badList, err))
}

// performance is a curve beside its benchmark's.
type performance struct {
	First, Last           nav.Point
	Stats, BenchmarkStats nav.Stats
	Growth, Drawdown      template.HTML
}

// performanceOf returns nil for a curve that has not started.
func performanceOf(r *request, name string, curve, benchmark []nav.Point) *performance {
	if len(curve) == 0 {
		return nil
	}
	values := func(points []nav.Point) []float64 {
		return collect.Map(points, func(p nav.Point) float64 { return p.Value })
	}
	p := &performance{
		First: curve[0], Last: curve[len(curve)-1], Stats: nav.StatsOf(curve), BenchmarkStats: nav.StatsOf(benchmark),
	}
	if len(curve) > 1 {
		dates := collect.Map(curve, func(p nav.Point) string { return string(p.Date) })
		p.Growth = chart.Plot{
			Title: r.t("净值", "Net value"), Width: 440, Height: 240, Labels: dates, Series: []chart.Series{
				{Name: name, Values: values(curve)}, {Name: r.t("业绩基准", "Benchmark"), Values: values(benchmark)},
			},
		}.Line()
		p.Drawdown = chart.Plot{
			Title: r.t("回撤", "Drawdown"), Width: 440, Height: 240, Labels: dates,
			Series: []chart.Series{{Name: name, Values: values(nav.Drawdowns(curve))}},
			Format: func(fall float64) string { return inPercent(fall) + "%" },
		}.Area()
	}
	return p
}

type portfolioData struct {
	modelportfolio.Portfolio
	Performance *performance
	Assessment  rulebased.Assessment
	// Obstacle words the assessment's.
	Obstacle     string
	AwaitsReview bool
	Open         *rulebased.Proposal
	Decided      []rulebased.Proposal
	Names        map[market.Symbol]string
	Subscribers  int
}

func (c *console) portfolioPage(r *request) error {
	p, err := c.ModelPortfolios.Get(r.ctx, r.param("name"))
	if err != nil {
		return err
	}
	head, badHead := c.ModelPortfolios.Head(r.ctx, p.Name)
	roll, badRoll := c.Subscriptions.Subscribers(r.ctx, subscription.RollRequest{Name: p.Name})
	proposals, err := c.Rules.Proposals(r.ctx, rulebased.Query{Portfolio: p.Name})
	data := portfolioData{
		Portfolio: p, Performance: performanceOf(r, r.t("模拟组合", "Model portfolio"), p.NAV, p.BenchmarkNAV),
		AwaitsReview: head.AwaitsReview, Names: instrumentNames(p), Subscribers: roll.Total,
	}
	for _, proposal := range proposals {
		if proposal.State == model.ProposalOpen {
			data.Open = &proposal
		} else if proposal.State != model.ProposalSuperseded {
			var badName error
			proposal.DecidedBy, badName = compliance.Byline(c.DB.Read(r.ctx), proposal.DecidedBy)
			err = cmp.Or(err, badName)
			data.Decided = append(data.Decided, proposal)
		}
	}
	if err = cmp.Or(badHead, badRoll, err); err == nil && data.Open == nil {
		data.Assessment, err = c.Rules.Assess(r.ctx, p.Name)
	}
	if data.Assessment.Obstacle != nil {
		data.Obstacle = r.explain(data.Assessment.Obstacle)
	}
	return r.show("portfolio", data, err)
}

func (c *console) confirmMoves(r *request) error {
	in := modelportfolio.Confirmation{Name: r.param("name"), Day: r.value("day"), Codes: cells(r.value("codes"))}
	_, err := c.ModelPortfolios.ConfirmMoves(r.ctx, r.actor(), in)
	return r.finish(err, portfolioPath(in.Name), r.t("已确认，净值已补记。", "Confirmed and recorded."))
}

type subscribersData struct {
	Portfolio modelportfolio.Summary
	subscription.Roll
}

func (c *console) subscribersPage(r *request) error {
	p, badName := c.ModelPortfolios.Summary(r.ctx, r.param("name"))
	roll, err := c.Subscriptions.Subscribers(r.ctx, subscription.RollRequest{Name: p.Name, After: r.value("after")})
	return r.show("subscribers", subscribersData{p, roll}, cmp.Or(badName, err))
}

func instrumentNames(p modelportfolio.Portfolio) map[market.Symbol]string {
	names := map[market.Symbol]string{}
	for _, rebalance := range p.Rebalances {
		for _, change := range rebalance.Changes {
			names[change.Symbol] = cmp.Or(names[change.Symbol], change.Name)
		}
	}
	return names
}
