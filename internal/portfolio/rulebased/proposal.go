package rulebased

import (
	"context"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

// maxListed is the most proposals that a list holds.
const maxListed = 100

// Proposal is a rebalance that a rule called for.
type Proposal struct {
	ID        string              `json:"id"`
	Portfolio string              `json:"portfolio"`
	State     model.ProposalState `json:"state" enum:"open,approved,declined,superseded"`
	// Changes has the largest target first. Cash is the target that they leave.
	Changes []modelportfolio.Change `json:"changes"`
	Cash    float64                 `json:"cash"`
	Reason  string                  `json:"reason"`
	// CreatedAt and DecidedAt are by the wall clock, and ExpiresAt by the business clock.
	CreatedAt   time.Time `json:"created_at"`
	ExpiresAt   time.Time `json:"expires_at" doc:"The next close, after which the rule is applied afresh."`
	DecidedAt   time.Time `json:"decided_at,omitzero"`
	DecidedBy   string    `json:"decided_by,omitempty"`
	Note        string    `json:"note,omitempty"`
	RebalanceID string    `json:"rebalance_id,omitempty"`
}

// Query selects proposals.
type Query struct {
	Portfolio string `json:"portfolio,omitempty" max:"64" doc:"Lists this portfolio's proposals, decided or not. Without it, the open ones of all."`
}

// Proposals returns the newest 100 that the query selects.
func (s *Service) Proposals(ctx context.Context, q Query) ([]Proposal, error) {
	db := s.DB.Read(ctx).Limit(maxListed)
	if q.Portfolio == "" {
		db = db.Where("state = ?", model.ProposalOpen).Order("created_at DESC, portfolio")
	} else if _, err := s.Portfolios.Summary(ctx, q.Portfolio); err != nil {
		return nil, fault.Rename(err, "name", "portfolio")
	} else {
		db = db.Where("portfolio = ?", q.Portfolio).Order("sequence DESC")
	}
	rows, err := model.Find[model.RuleProposal](db)
	return collect.Map(rows, proposalOf), err
}

func proposalOf(row model.RuleProposal) Proposal {
	_, targets := weightsOf(row)
	return Proposal{
		ID: row.ID, Portfolio: row.Portfolio, State: row.State, Cash: max(0, 1-targets.Sum()), Reason: row.Reason,
		Changes: collect.Map(row.Changes.V, func(c model.WeightChange) modelportfolio.Change {
			return modelportfolio.Change{Symbol: market.Symbol(c.Symbol), Name: c.Name, Previous: c.Previous, Target: c.Target}
		}),
		CreatedAt: row.CreatedAt.InShanghai(), ExpiresAt: market.Date(row.Day).CloseTime(),
		DecidedAt: row.DecidedAt.InShanghai(), DecidedBy: row.DecidedBy, Note: row.Note, RebalanceID: row.RebalanceID,
	}
}

// weightsOf returns what was held when the proposal was made, and what it would hold.
func weightsOf(row model.RuleProposal) (held, targets nav.Weights) {
	held, targets = nav.Weights{}, nav.Weights{}
	for _, c := range row.Changes.V {
		if c.Previous > 0 {
			held[market.Symbol(c.Symbol)] = c.Previous
		}
		if c.Target > 0 {
			targets[market.Symbol(c.Symbol)] = c.Target
		}
	}
	return held, targets
}

func takeProposal(db *gorm.DB, id string) (row model.RuleProposal, err error) {
	if model.IsID(id) {
		row, err = model.First[model.RuleProposal](db.Where("id = ?", id))
	}
	if err == nil && row.ID == "" {
		err = fault.NotFound.New("no_such_proposal", "id", "there is no such proposal")
	}
	return row, err
}

// lastProposal returns the zero one if db selects none of the portfolio's.
func lastProposal(db *gorm.DB, portfolio string) (model.RuleProposal, error) {
	return model.First[model.RuleProposal](db.Where("portfolio = ?", portfolio).Order("sequence DESC").Limit(1))
}

// basisOf changes with the portfolio's rule, and with each rebalance that is submitted.
func basisOf(head modelportfolio.Head) string { return model.HashID(head.Rule.String(), head.LastID) }

// lock takes the portfolio's lock, and reports whether it still stands on basis.
func lock(tx *model.Tx, portfolio, basis string) (bool, error) {
	head, err := modelportfolio.Lock(tx, portfolio)
	return basisOf(head) == basis, err
}
