// Package subscription is the follower's side of model portfolios: who may have one, who
// subscribes, the push of each rebalance, and the trades that would follow it.
//
// A subscription is not consent. A rebalance goes to the subscribers who have the Rebalance
// topic switched on, which only the follower's own act of subscribing does for them.
package subscription

import (
	"context"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

// Pusher starts pushes.
type Pusher interface {
	StartAutomatic(ctx context.Context, caller, key string, spec push.Spec) (push.Push, error)
}

// Service is the use cases of subscriptions, and the push.Source of rebalances. It is safe for concurrent use.
type Service struct {
	DB         *model.DB
	Jobs       *jobs.Store
	Audit      audit.Log
	Portfolios *modelportfolio.Service
	Holdings   *portfolio.Store
	Market     *market.Service
	Pushes     Pusher
	// RequireClient adds a live agreement to what a subscriber needs.
	RequireClient bool
	Wall          clock.Clock
}
