package inspection

import (
	"cmp"
	"time"

	"wxadvisor/model"
)

type rebalance struct {
	ID          string               `json:"id"`
	Portfolio   string               `json:"portfolio"`
	Sequence    int                  `json:"sequence"`
	Changes     []model.WeightChange `json:"changes"`
	Reason      string               `json:"reason"`
	Author      string               `json:"author"`
	Signature   string               `json:"signature,omitempty"`
	Simulated   bool                 `json:"simulated"`
	CreatedAt   time.Time            `json:"created_at"`
	PublishedAt time.Time            `json:"published_at,omitzero"`
}

// writeRebalances writes those that were submitted, reviewed, published or announced in the period.
func (e *export) writeRebalances(put put) error {
	ids := keysWhere[string](e, "rebalances", "id", inPeriod("created_at")+" OR "+inPeriod("published_at"))
	if err := cmp.Or(ids(e.rebalances.add), e.reviewed(model.ReviewOfRebalance)(e.rebalances.add)); err != nil {
		return err
	}
	return eachRow(e.db, "id", e.rebalances.all(), func(r model.Rebalance) error {
		return cmp.Or(e.reviews.add(r.ID), put(rebalance{
			ID: r.ID, Portfolio: r.Portfolio, Sequence: r.Sequence, Changes: r.Changes.V, Reason: r.Reason,
			Author: r.Author, Signature: r.Signature, Simulated: r.Simulated,
			CreatedAt: r.CreatedAt.InShanghai(), PublishedAt: r.PublishedAt.InShanghai(),
		}))
	})
}

type proposal struct {
	ID          string               `json:"id"`
	Portfolio   string               `json:"portfolio"`
	Rule        storedJSON           `json:"rule"`
	Changes     []model.WeightChange `json:"changes"`
	Reason      string               `json:"reason"`
	State       model.ProposalState  `json:"state"`
	RebalanceID string               `json:"rebalance_id,omitempty"`
	Note        string               `json:"note,omitempty"`
	DecidedBy   string               `json:"decided_by,omitempty"`
	CreatedAt   time.Time            `json:"created_at"`
	DecidedAt   time.Time            `json:"decided_at,omitzero"`
}

func (e *export) writeProposals(put put) error {
	ids := keysWhere[string](e, "rule_proposals", "id", inPeriod("created_at")+" OR "+inPeriod("decided_at"))
	return eachRow(e.db, "id", ids, func(p model.RuleProposal) error {
		return put(proposal{
			ID: p.ID, Portfolio: p.Portfolio, Rule: storedJSON(p.Rule), Changes: p.Changes.V, Reason: p.Reason,
			State: p.State, RebalanceID: p.RebalanceID, Note: p.Note, DecidedBy: p.DecidedBy,
			CreatedAt: p.CreatedAt.InShanghai(), DecidedAt: p.DecidedAt.InShanghai(),
		})
	})
}
