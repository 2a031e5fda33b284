// Package rulebased runs the rules of model portfolios. It proposes rebalances, which only an
// adviser can turn into real ones, and replays a rule over history apart from any record.
//
// A portfolio has at most one open proposal. Every write holds the lock of the portfolio's row.
package rulebased

import (
	"sync"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/model"
)

// Service is the use cases of rules. It is safe for concurrent use.
type Service struct {
	DB         *model.DB
	Audit      audit.Log
	Portfolios *modelportfolio.Service
	Market     *market.Service

	// checked holds the lastCheck of each portfolio, by name.
	checked sync.Map
}
