package subscription

import (
	"cmp"
	"context"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/model"
)

// subscribersPerPage is the most subscribers in one Roll.
const subscribersPerPage = 500

// RollRequest asks for a page of a portfolio's subscribers.
type RollRequest struct {
	Name  string `json:"-" path:"name" doc:"The portfolio's name."`
	After string `json:"after,omitempty" doc:"The next of the page before."`
}

// Roll is a page of a portfolio's subscribers, in order of openid.
type Roll struct {
	// Total counts those of every page.
	Total       int          `json:"total"`
	Subscribers []Subscriber `json:"subscribers"`
	// Next is empty on the last page.
	Next string `json:"next,omitempty"`
}

// Subscriber is sent rebalances while they follow the account, are opted in and have no Refusal.
type Subscriber struct {
	OpenID     string    `json:"openid"`
	CustomerID string    `json:"customer_id"`
	Name       string    `json:"name,omitempty"`
	Since      time.Time `json:"subscribed_at"`
	OptedIn    bool      `json:"opted_in"`
	Refusal    Refusal   `json:"refusal,omitempty"`
}

// Subscribers returns a page of them.
func (s *Service) Subscribers(ctx context.Context, r RollRequest) (roll Roll, err error) {
	db := s.DB.Read(ctx)
	p, err := modelportfolio.Take(db, r.Name)
	if err != nil {
		return roll, err
	}
	type listed struct {
		model.PortfolioSubscription
		CustomerID, Name string
		OptedIn          bool
	}
	rows, rowsErr := model.Find[listed](db.Table("portfolio_subscriptions s").
		Select("s.*, COALESCE(f.customer_id, '') AS customer_id, COALESCE(d.name, '') AS name, "+
			"COALESCE(c.granted, FALSE) AS opted_in").
		Joins("LEFT JOIN followers f ON f.openid = s.openid").
		Joins("LEFT JOIN client_details d ON d.customer_id = f.customer_id").
		Joins("LEFT JOIN consents c ON c.topic = ? AND c.openid = s.openid", follower.Rebalance).
		Where("s.portfolio = ? AND s.openid > ?", p.Name, model.Storable(r.After, 64)).
		Order("s.openid").Limit(subscribersPerPage + 1))
	if len(rows) > subscribersPerPage {
		rows, roll.Next = rows[:subscribersPerPage], rows[subscribersPerPage-1].OpenID
	}
	known, clientsErr := s.clientsOf(db, collect.Map(rows, func(row listed) string { return row.OpenID })...)
	roll.Subscribers = collect.Map(rows, func(row listed) Subscriber {
		return Subscriber{row.OpenID, row.CustomerID, row.Name, row.CreatedAt.InShanghai(), row.OptedIn, known.refusal(row.OpenID, p)}
	})
	roll.Total, err = model.Count(db.Model(&model.PortfolioSubscription{}).Where("portfolio = ?", p.Name))
	return roll, cmp.Or(rowsErr, clientsErr, err)
}
