package subscription

import (
	"cmp"
	"context"
	"slices"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Overview is where one follower stands with the portfolios.
type Overview struct {
	// Offers are the portfolios that they may have or subscribe to, in order of name.
	Offers []Offer `json:"portfolios"`
	// OptedIn says that the Rebalance topic is on. Without it, nothing is pushed.
	OptedIn bool `json:"opted_in"`
	// Refusal is set if they could have no portfolio, whatever its risk and tiers.
	Refusal Refusal `json:"refusal,omitempty"`
}

// Offer is a portfolio as it stands for one follower.
type Offer struct {
	Name  string      `json:"name"`
	Title string      `json:"title"`
	Risk  client.Risk `json:"risk"`
	// Since is when they subscribed. It is absent if they do not.
	Since time.Time `json:"subscribed_at,omitzero"`
	// Refusal is set for a subscription that they may no longer have. It gets nothing until they may again.
	Refusal Refusal `json:"refusal,omitempty"`
}

// IsSubscribed reports whether the follower subscribes.
func (o Offer) IsSubscribed() bool { return !o.Since.IsZero() }

// Label is the two things that a follower may call a portfolio.
type Label struct{ Name, Title string }

// Labels returns every portfolio's, in order of name.
func (s *Service) Labels(ctx context.Context) ([]Label, error) {
	return model.Find[Label](s.DB.Read(ctx).Model(&model.ModelPortfolio{}).Order("name"))
}

// Overview returns a follower's overview.
func (s *Service) Overview(ctx context.Context, openid string) (Overview, error) {
	overview, err := s.everyOffer(ctx, openid)
	overview.Offers = slices.DeleteFunc(overview.Offers, func(o Offer) bool { return o.Refusal != "" && !o.IsSubscribed() })
	return overview, err
}

// Offer returns how one portfolio stands for a follower, even if they may not have it, and whether they are opted in.
func (s *Service) Offer(ctx context.Context, openid, name string) (offer Offer, optedIn bool, err error) {
	overview, err := s.everyOffer(ctx, openid)
	return collect.By(overview.Offers, func(o Offer) string { return o.Name })[name], overview.OptedIn, err
}

func (s *Service) everyOffer(ctx context.Context, openid string) (Overview, error) {
	db := s.DB.Read(ctx)
	portfolios, portfoliosErr := model.Find[model.ModelPortfolio](db.Order("name"))
	rows, rowsErr := model.Find[model.PortfolioSubscription](db.Where("openid = ?", openid))
	known, clientsErr := s.clientsOf(db, openid)
	topics, topicsErr := follower.Subscriptions(db, openid)
	subscribed := collect.By(rows, func(row model.PortfolioSubscription) string { return row.Portfolio })
	return Overview{
		OptedIn: slices.Contains(topics, follower.Rebalance), Refusal: known.refusal(openid, model.ModelPortfolio{}),
		Offers: collect.Map(portfolios, func(p model.ModelPortfolio) Offer {
			return Offer{p.Name, p.Title, client.RiskOf(p.Risk), subscribed[p.Name].CreatedAt.InShanghai(), known.refusal(openid, p)}
		}),
	}, cmp.Or(portfoliosErr, rowsErr, clientsErr, topicsErr)
}
