package api

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/portfolio/subscription"
)

func (s *server) addSubscriptions() {
	add(s, route{
		id: "list_subscribers", pattern: "GET /api/v1/portfolios/{name}/subscribers", action: access.ReadClients,
		summary:     "List a model portfolio's subscribers",
		description: "Returns up to 500, each with whether they are opted in to rebalances and may still have the portfolio.",
	}, func(ctx context.Context, _ access.Actor, in subscription.RollRequest) (subscription.Roll, error) {
		return s.Subscriptions.Subscribers(ctx, in)
	})
	add(s, route{
		id: "get_subscriptions", pattern: "GET /api/v1/clients/{user_id}/subscriptions", action: access.ReadClients,
		summary:     "Show a client's model portfolios",
		description: "Returns those that they subscribe to or may have, and the history of their subscriptions.",
	}, func(ctx context.Context, _ access.Actor, in holder) (subscription.Statement, error) {
		return s.Subscriptions.Show(ctx, in.UserID)
	})
	add(s, route{
		id: "add_subscription", pattern: "PUT /api/v1/clients/{user_id}/subscriptions/{portfolio}",
		action:      access.AddSubscription,
		summary:     "Subscribe a client to a model portfolio",
		description: "Their grade and tier must allow it. This is not consent: rebalances go only to those who have opted in.",
	}, s.Subscriptions.Add)
	add(s, route{
		id: "end_subscription", pattern: "DELETE /api/v1/clients/{user_id}/subscriptions/{portfolio}",
		action:      access.EndSubscription,
		summary:     "End a client's subscription to a model portfolio",
		description: "Their other subscriptions and their consents stay as they are.",
	}, s.Subscriptions.End)
}
