package demo

import (
	"context"
	"errors"
	"slices"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/model"
)

// The portfolios' names. The adviser chooses the first one's weights, and a rule the second's.
const (
	chosen = "select"
	ruled  = "balanced"
)

const (
	csi300, csi500, gold market.Symbol = "sh510300", "sh510500", "sh518880"
	// recordDays is the length of the portfolios' records, in trading days.
	recordDays = 160
)

// decisions are the adviser's rebalances, by the day of the record on which each is published.
var decisions = map[int]modelportfolio.Rebalancing{
	0: {
		Weights: map[string]float64{string(csi300): 0.5, string(csi500): 0.3},
		Reason:  "以宽基指数基金为底仓，保留部分现金。",
	},
	60: {
		Weights: map[string]float64{string(csi300): 0.45, string(csi500): 0.25, string(gold): 0.2},
		Reason:  "加入黄金，分散单一市场的风险。",
	},
	120: {
		Weights: map[string]float64{string(csi300): 0.55, string(csi500): 0.15, string(gold): 0.2},
		Reason:  "控制组合波动，权重向大盘宽基倾斜。",
	},
}

// openPortfolios defines the two portfolios. It reports false if the market lacks their prices, as real bars may.
func (f *filler) openPortfolios(ctx context.Context) (bool, error) {
	held := []market.Symbol{csi300, csi500, gold}
	for _, symbol := range held {
		if history, _ := f.Market.Bars(ctx, symbol, 1); len(history.Bars) == 0 {
			return false, ctx.Err()
		}
	}
	var failures []error
	for _, symbol := range held {
		_, err := f.Clients.Rate(ctx, access.System(label), client.RatingChange{Code: string(symbol), Rating: "R3"})
		failures = append(failures, err)
	}
	for _, d := range []modelportfolio.Definition{{
		Name: chosen, Title: "金卡精选", Risk: "R4", Tiers: []string{goldTier},
		Description: "由投资顾问决定权重的指数基金组合，供金卡客户参考。",
	}, {
		Name: ruled, Title: "均衡配置", Risk: "R3",
		Description: "按固定比例配置宽基指数与黄金，偏离较大时调回。",
		Rule: allocation.Rule{
			Kind: allocation.FixedMix, Weights: nav.Weights{csi300: 0.4, csi500: 0.2, gold: 0.2}, Band: 0.02,
		},
	}} {
		d.Benchmark, d.Commission = csi300, modelportfolio.DefaultCommission
		_, err := f.Portfolios.Put(ctx, Adviser().Actor(), d)
		failures = append(failures, err)
	}
	return true, errors.Join(failures...)
}

// runPortfolios publishes the rebalances of the days, each at its own time, and leaves the clock at the last.
// The services make the records from the bars, as they would have then.
func (f *filler) runPortfolios(ctx context.Context, days []market.Date) (err error) {
	const ruleEvery = 20 // trading days between the adviser's looks at the rule's proposals
	if err := f.setBusinessTime(ctx, days[0].At(16, 0)); err != nil {
		return err
	}
	if f.hasPortfolios, err = f.openPortfolios(ctx); err != nil || !f.hasPortfolios {
		return err
	}
	for day := 0; day < len(days); day += ruleEvery {
		if err := f.setBusinessTime(ctx, days[day].At(16, 0)); err != nil {
			return err
		}
		if decision, ok := decisions[day]; ok {
			decision.Name = chosen
			if _, err := f.Portfolios.Publish(ctx, Adviser().Actor(), decision); err != nil {
				return err
			}
		}
		if err := f.approveProposals(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *filler) approveProposals(ctx context.Context) error {
	if err := f.Rules.ProposeAll(ctx); err != nil {
		return err
	}
	open, err := f.Rules.Proposals(ctx, rulebased.Query{})
	for i := 0; i < len(open) && err == nil; i++ {
		_, err = f.Rules.Approve(ctx, Adviser().Actor(), rulebased.Approval{ID: open[i].ID})
	}
	return err
}

// catchUp brings the records to the present, or as near as the bars allow: real ones may end on different days.
func (f *filler) catchUp(ctx context.Context) error {
	if !f.hasPortfolios {
		return nil
	}
	_, chosenErr := f.Portfolios.Get(ctx, chosen)
	_, ruledErr := f.Portfolios.Get(ctx, ruled)
	return errors.Join(chosenErr, ruledErr)
}

// subscribe has each of the people subscribe to the portfolios that they may have.
func (f *filler) subscribe(ctx context.Context, people []person) error {
	people = slices.DeleteFunc(slices.Clone(people), func(p person) bool { return !p.subscribed || p.missReason != "" })
	return f.DB.Write(ctx, func(tx *model.Tx) error {
		for _, p := range people {
			for _, name := range []string{chosen, ruled} {
				err := f.Subscriptions.Choose(tx, subscription.Choice{
					OpenID: p.OpenID, Portfolio: name, Subscribed: true, Source: subscription.ByPage, At: p.joined.Add(time.Minute),
				})
				if err != nil && !errors.As(err, &subscription.RefusedError{}) {
					return err
				}
			}
		}
		return nil
	})
}
