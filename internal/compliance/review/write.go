package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/answer"
	"wxadvisor/model"
)

// Writing is an adviser's own view of an instrument.
type Writing struct {
	Code     string          `json:"code" doc:"The instrument, as in 510300."`
	Action   strategy.Action `json:"action" enum:"add,reduce,hold" doc:"The direction."`
	Reason   string          `json:"reason" doc:"Why, in up to 500 characters of Chinese. Figures must be the evidence's."`
	Replaces string          `json:"replaces,omitempty" doc:"The id of the view that stands, if one does."`
	Slot     strategy.Slot   `json:"slot,omitempty" doc:"A current slot. The default is the replaced view's, or the newer."`
}

// Write makes an adviser's view the one that everyone gets, and corrects the one that it replaces.
// In review mode both wait until another adviser approves it, and the old view stands meanwhile.
func (s *Service) Write(ctx context.Context, actor access.Actor, w Writing) (strategy.View, error) {
	if err := cmp.Or(actor.Authorise(access.WriteView), input.CheckFilled(w)); err != nil {
		return strategy.View{}, err
	}
	proposal, err := s.checkWriting(ctx, actor, w)
	if err != nil {
		return strategy.View{}, err
	}
	var id string
	err = s.DB.Write(ctx, func(tx *model.Tx) (err error) {
		if id, err = strategy.Propose(tx, proposal, s.Wall.Now()); err != nil {
			return err
		}
		detail := fmt.Sprintf("%s %s in %s", w.Action, proposal.Grounds.Evidence.Code, proposal.Grounds.Slot)
		if err := s.Audit.Add(tx, actor, access.WriteView, id, detail); err != nil {
			return err
		}
		if s.Gate.Review {
			return compliance.Submit(tx, s.Wall.Now(), model.Review{ID: id, Kind: model.ReviewOfView, Submitter: actor.Name()})
		}
		return s.install(tx, id, actor)
	})
	if err != nil {
		return strategy.View{}, err
	}
	return strategy.LoadView(ctx, s.DB, id)
}

// checkWriting gathers the evidence, and takes the view through the gate's checks.
func (s *Service) checkWriting(ctx context.Context, actor access.Actor, w Writing) (p strategy.Proposal, err error) {
	p = strategy.Proposal{
		Action: w.Action, Reason: strings.TrimSpace(answer.WithoutMarkdown(w.Reason)), Replaces: w.Replaces,
		Author: strategy.Author{Name: actor.Name()},
	}
	if p.Author.Signature, err = s.Gate.LicensedSignature(s.DB.Read(ctx), actor.Name()); err != nil {
		return p, err
	}
	switch {
	case w.Action.Label() == "":
		return p, fault.Invalid.New("not_one_of.action", "action", "must be one of add, reduce, hold")
	case p.Reason == "":
		return p, fault.Invalid.New("no_reason", "reason", "a view needs a reason")
	case w.Replaces != "" && w.Slot == "":
		replaced, err := strategy.LoadView(ctx, s.DB, w.Replaces)
		if err != nil {
			return p, fault.Rename(err, "id", "replaces")
		}
		w.Slot = replaced.Slot
	}
	if p.Grounds, err = s.Strategies.Grounds(ctx, strategy.GroundsQuery{Code: w.Code, Slot: w.Slot}); err != nil {
		return p, err
	}
	return p, s.Gate.Check("reason", p.Grounds.Passage(p.Action, p.Reason))
}

// install lets a view go out, takes back those that it supersedes, and wakes the pushes that wait for it.
func (s *Service) install(tx *model.Tx, viewID string, actor access.Actor) error {
	superseded, err := strategy.Install(tx, viewID)
	if err != nil {
		return err
	}
	for _, id := range superseded {
		if err := s.Audit.Add(tx, actor, access.WithdrawView, id, "replaced by "+viewID); err != nil {
			return err
		}
		if err := s.withdraw(tx, model.Withdrawal{ViewID: id, Actor: actor.Name(), ReplacedBy: viewID}, ""); err != nil {
			return err
		}
	}
	return s.Pushes.WakeAll(tx)
}
