package rulebased

import (
	"cmp"
	"context"
	"unicode/utf8"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/model"
)

const maxNote = 500

var (
	errDecided = fault.Conflict.New("proposal_decided", "", "this proposal has already been approved or declined")
	errStale   = fault.Conflict.New("proposal_stale", "",
		"this proposal is out of date: there has since been a close, a rebalance or a change of rule")
)

// Approval accepts a proposal as it stands.
type Approval struct {
	ID string `json:"-" path:"id" doc:"The proposal's id."`
}

// Refusal declines a proposal.
type Refusal struct {
	ID   string     `json:"-" path:"id" doc:"The proposal's id."`
	Note input.Note `json:"note,omitempty" doc:"Why, for colleagues, in up to 500 characters."`
}

// Approve publishes a proposal as the adviser's own rebalance, with every check that one has.
// In review mode that submits it to a second adviser.
func (s *Service) Approve(ctx context.Context, actor access.Actor, in Approval) (modelportfolio.Rebalance, error) {
	var none modelportfolio.Rebalance
	row, err := s.takeOpen(ctx, actor, access.ApproveProposal, in.ID)
	if err != nil {
		return none, err
	}
	_, targets := weightsOf(row)
	draft, err := s.Portfolios.Check(ctx, actor, modelportfolio.Rebalancing{
		Name: row.Portfolio, Weights: byCode(targets), Reason: row.Reason,
	})
	if err != nil {
		return none, err
	}
	decision := s.decision(actor, model.ProposalApproved)
	err = s.Audit.Write(ctx, actor, access.ApproveProposal, row.Portfolio, row.ID, func(tx *model.Tx) (err error) {
		if err := s.lockOpen(tx, row); err != nil {
			return err
		}
		if decision.RebalanceID, err = s.Portfolios.Submit(tx, draft); err != nil {
			return err
		}
		return settle(tx, row.ID, decision)
	})
	if err != nil {
		return none, err
	}
	rebalance, err := s.Portfolios.Rebalance(ctx, decision.RebalanceID)
	rebalance.Unrated = draft.Unrated
	return rebalance, err
}

// Decline turns a proposal down. Its like is not proposed again for a month.
func (s *Service) Decline(ctx context.Context, actor access.Actor, in Refusal) error {
	row, err := s.takeOpen(ctx, actor, access.DeclineProposal, in.ID)
	if err != nil {
		return err
	}
	if utf8.RuneCountInString(string(in.Note)) > maxNote {
		return fault.Invalid.New("too_long", "note", "is longer than %d characters", maxNote)
	}
	decision := s.decision(actor, model.ProposalDeclined)
	decision.Note = model.Storable(string(in.Note), maxNote)
	return s.Audit.Write(ctx, actor, access.DeclineProposal, row.Portfolio, row.ID, func(tx *model.Tx) error {
		if err := s.lockOpen(tx, row); err != nil {
			return err
		}
		return settle(tx, row.ID, decision)
	})
}

func (s *Service) decision(actor access.Actor, state model.ProposalState) model.RuleProposal {
	return model.RuleProposal{State: state, DecidedBy: actor.Name(), DecidedAt: model.MillisOf(s.Audit.Wall.Now())}
}

// takeOpen returns a proposal that the actor may decide.
func (s *Service) takeOpen(
	ctx context.Context, actor access.Actor, action access.Action, id string,
) (model.RuleProposal, error) {
	if err := actor.Authorise(action); err != nil {
		return model.RuleProposal{}, err
	}
	row, err := takeProposal(s.DB.Read(ctx), id)
	return row, cmp.Or(err, s.checkOpen(row))
}

// lockOpen takes the portfolio's lock, and then refuses a proposal that has been decided or overtaken.
func (s *Service) lockOpen(tx *model.Tx, row model.RuleProposal) error {
	isCurrent, err := lock(tx, row.Portfolio, row.Basis)
	if err != nil {
		return err
	}
	row, err = takeProposal(tx.DB, row.ID)
	if err = cmp.Or(err, s.checkOpen(row)); err == nil && !isCurrent {
		return errStale
	}
	return err
}

func (s *Service) checkOpen(row model.RuleProposal) error {
	switch {
	case row.State == model.ProposalApproved, row.State == model.ProposalDeclined:
		return errDecided
	case row.State == model.ProposalSuperseded, s.isPastClose(row):
		return errStale
	}
	return nil
}

func (s *Service) isPastClose(row model.RuleProposal) bool {
	return !s.Market.Now().Before(market.Date(row.Day).CloseTime())
}

// settle writes the fields of outcome that are set.
func settle(tx *model.Tx, id string, outcome model.RuleProposal) error {
	return tx.Model(&model.RuleProposal{ID: id}).Updates(outcome).Error
}
