// Package modelportfolio keeps the desk's model portfolios (投顾组合) and their records.
//
// A record only grows. A rebalance takes its time from the business clock and fills at the next open, and a
// day is stored once, when its bars are final. Every write holds the lock of the portfolio's row.
package modelportfolio

import (
	"context"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Examiner holds prose against the market's figures.
type Examiner interface {
	Examine(ctx context.Context, text string, about []market.Symbol) (facts.Evidence, []compliance.Contradiction, error)
}

// Alerter tells the staff something, once for each key.
type Alerter interface {
	Alert(tx *model.Tx, key, name string, data any) error
}

// Service is the use cases of model portfolios. It is safe for concurrent use.
type Service struct {
	DB       *model.DB
	Audit    audit.Log
	Gate     *compliance.Gate
	Examiner Examiner
	Market   *market.Service
	Calendar *market.Calendar
	Alerts   Alerter
	// ConsoleURL is the address of the console's list of portfolios.
	ConsoleURL string
	// CheckApproval, if set, may refuse the rebalance that awaits review, in the transaction that approves it.
	CheckApproval func(tx *model.Tx, head Head) error
	// Announce, if set, is called once for each rebalance, in the transaction that publishes it.
	Announce func(tx *model.Tx, rebalanceID string) error
}

// Take returns a portfolio as it is stored, or a fault.NotFound.
func Take(db *gorm.DB, name string) (row model.ModelPortfolio, err error) {
	if validName.MatchString(name) {
		row, err = model.First[model.ModelPortfolio](db.Where("name = ?", name))
	}
	if err == nil && row.Name == "" {
		err = fault.NotFound.New("no_such_portfolio", "name", "there is no such portfolio")
	}
	return row, err
}

// published returns a portfolio's published rebalances from a sequence on, oldest first.
func published(db *gorm.DB, name string, from int) ([]model.Rebalance, error) {
	return model.Find[model.Rebalance](
		db.Where("portfolio = ? AND sequence >= ? AND published_at > 0", name, from).Order("sequence"))
}

// lastSubmitted returns the zero Rebalance if there is none.
func lastSubmitted(db *gorm.DB, name string) (model.Rebalance, error) {
	return model.First[model.Rebalance](db.Where("portfolio = ?", name).Order("sequence DESC").Limit(1))
}

// lastPublished returns the zero Rebalance if there is none.
func lastPublished(db *gorm.DB, name string) (model.Rebalance, error) {
	return lastSubmitted(db.Where("published_at > 0"), name)
}

// reviewState is empty for a rebalance that has had no review.
func reviewState(db *gorm.DB, id string) (model.ReviewState, error) {
	review, err := model.First[model.Review](db.Where("id = ?", id))
	return review.State, err
}
