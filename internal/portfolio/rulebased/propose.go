package rulebased

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/model"
)

const (
	// ProposeEvery is how often ProposeAll should run.
	ProposeEvery = 5 * time.Second
	// recheckAfter is how long a process leaves a portfolio alone while its rule, its rebalances and the last close
	// stay the same. Prices arrive late and ratings change, so no finding is final.
	recheckAfter = time.Minute
)

// lastCheck is when a process last applied a portfolio's rule, and to what.
type lastCheck struct {
	key string
	at  time.Time
}

// notice is what the robot's messages are given.
type notice struct{ Title, Text, URL string }

// ProposeAll makes the proposals that the rules call for, and supersedes those that are out of date.
// Any number of processes may run it at once. It never publishes.
func (s *Service) ProposeAll(ctx context.Context) error {
	heads, err := s.Portfolios.Heads(ctx)
	if err != nil || len(heads) == 0 {
		return err
	}
	session, err := s.Market.Session(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, head := range heads {
		this := lastCheck{fmt.Sprint(basisOf(head), head.AwaitsReview, session.LastClose), s.Audit.Wall.Now()}
		stored, _ := s.checked.Load(head.Name)
		if last, _ := stored.(lastCheck); last.key == this.key && this.at.Sub(last.at) < recheckAfter {
			continue
		}
		s.checked.Store(head.Name, this)
		if err := s.propose(ctx, head, session.LastClose); err != nil {
			failures = append(failures, fmt.Errorf("the rule of %s: %w", head.Name, err))
		}
	}
	return errors.Join(failures...)
}

func (s *Service) propose(ctx context.Context, head modelportfolio.Head, lastClose market.Date) error {
	head, err := s.expire(ctx, head)
	if err != nil {
		return err
	}
	row := model.RuleProposal{
		ID: model.NewID(), Portfolio: head.Name, Basis: basisOf(head), Day: string(s.dayAfter(lastClose)),
		Rule: head.Rule.String(), State: model.ProposalOpen, CreatedAt: model.MillisOf(s.Audit.Wall.Now()),
	}
	last, err := lastProposal(s.DB.Read(ctx), head.Name)
	if err != nil || covers(last, row) {
		return err
	}
	found, err := s.assess(ctx, head, lastClose)
	if err != nil || last.State != model.ProposalOpen && found.Due == nil && found.Obstacle == nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		if isCurrent, err := lock(tx, head.Name, row.Basis); err != nil || !isCurrent {
			return err
		}
		last, err := lastProposal(tx.DB, head.Name)
		if err != nil || covers(last, row) {
			return err // another process was first
		}
		if last.State == model.ProposalOpen {
			if err := settle(tx, last.ID, model.RuleProposal{State: model.ProposalSuperseded}); err != nil {
				return err
			}
		}
		switch {
		case found.Obstacle != nil:
			return s.reportObstacle(tx, head, row, found.Obstacle)
		case found.Due != nil:
			return s.add(tx, head, last, withRebalance(row, *found.Due))
		}
		return nil
	})
}

// covers reports whether last leaves no room for next. A later day means that this process's clock is behind.
func covers(last, next model.RuleProposal) bool {
	return last.Day > next.Day || last.Day == next.Day && last.Basis == next.Basis && last.State != model.ProposalSuperseded
}

func withRebalance(row model.RuleProposal, due modelportfolio.Rebalance) model.RuleProposal {
	row.Reason = due.Reason
	row.Changes.V = collect.Map(due.Changes, func(c modelportfolio.Change) model.WeightChange {
		return model.WeightChange{Symbol: string(c.Symbol), Name: c.Name, Previous: c.Previous, Target: c.Target}
	})
	return row
}

// add stores a proposal, unless an adviser has lately turned its like down. The robot tells of it,
// unless it only brings an unanswered one up to date.
func (s *Service) add(tx *model.Tx, head modelportfolio.Head, last, row model.RuleProposal) error {
	isRepeat := last.Rule == row.Rule && isAlike(head, last, row)
	wasRefused := last.State == model.ProposalDeclined && last.Basis == row.Basis ||
		head.WasRejected && last.RebalanceID == head.LastID
	if monthOn := market.DateOf(market.Date(last.Day).At(0, 0).AddDate(0, 1, 0)); isRepeat && wasRefused &&
		market.Date(row.Day) < monthOn {
		return nil
	}
	row.Sequence = last.Sequence + 1
	if err := tx.Create(&row).Error; err != nil {
		return fmt.Errorf("store a proposal: %w", err)
	}
	if isRepeat && last.Basis == row.Basis && last.State != model.ProposalDeclined {
		return nil
	}
	return s.Portfolios.Alerts.Alert(tx, row.ID, "proposal", s.notice(head, row.Reason))
}

// isAlike reports whether neither the holdings nor the targets have moved by a band between two proposals.
func isAlike(head modelportfolio.Head, earlier, later model.RuleProposal) bool {
	heldThen, targetsThen := weightsOf(earlier)
	held, targets := weightsOf(later)
	return head.Rule.Agree(heldThen, held) && head.Rule.Agree(targetsThen, targets)
}

// reportObstacle tells the staff once a month of each cause. Prices are not late until the next open.
func (s *Service) reportObstacle(tx *model.Tx, head modelportfolio.Head, row model.RuleProposal, obstacle error) error {
	cause, day := fault.Of(obstacle), market.Date(row.Day)
	if cause.Kind == fault.Conflict && s.Market.Now().Before(day.OpenTime()) {
		return nil
	}
	key := model.HashID("rule", head.Name, row.Rule, cause.Code, string(day.Month()))
	return s.Portfolios.Alerts.Alert(tx, key, "rule_stuck", s.notice(head, cause.In(fault.Chinese)))
}

func (s *Service) notice(head modelportfolio.Head, text string) notice {
	return notice{Title: head.Title, Text: text, URL: s.Portfolios.PageURL(head.Name)}
}
