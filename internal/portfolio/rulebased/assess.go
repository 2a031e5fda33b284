package rulebased

import (
	"context"
	"errors"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
)

// Assessment is what a portfolio's rule makes of the last close.
type Assessment struct {
	// Waits says that a rebalance awaits its review or its first close, so the rule is not applied.
	Waits bool
	// Obstacle is the fault that keeps the rule from being applied, or its rebalance from being published.
	Obstacle error
	// Due is the rebalance that the rule calls for, if any.
	Due *modelportfolio.Rebalance
}

// Assess applies a portfolio's rule, and proposes nothing.
func (s *Service) Assess(ctx context.Context, name string) (Assessment, error) {
	head, err := s.Portfolios.Head(ctx, name)
	if err != nil {
		return Assessment{}, err
	}
	session, err := s.Market.Session(ctx)
	if errors.Is(err, market.ErrUnavailable) {
		return Assessment{Obstacle: pricesLate(head.Benchmark)}, nil
	} else if err != nil {
		return Assessment{}, err
	}
	return s.assess(ctx, head, session.LastClose)
}

// dayAfter returns the next trading day.
func (s *Service) dayAfter(day market.Date) market.Date {
	return market.DateOf(s.Market.NextOpen(day.CloseTime()))
}

func (s *Service) assess(ctx context.Context, head modelportfolio.Head, lastClose market.Date) (Assessment, error) {
	if head.Rule.IsZero() {
		return Assessment{}, nil
	}
	p, err := s.Portfolios.Get(ctx, head.Name)
	switch {
	case err != nil:
		return Assessment{}, err
	case p.RulePaused:
		return Assessment{}, nil
	case p.StartedOn != "" && p.Date < lastClose:
		return Assessment{Obstacle: fault.Conflict.New("rule_record_behind", "",
			"the record ends on %s, and waits for the closing prices of %s", p.Date, lastClose)}, nil
	case head.AwaitsReview, len(p.Rebalances) > 0 && p.Rebalances[0].Status == modelportfolio.Pending:
		return Assessment{Waits: true}, nil
	}
	due, err := s.apply(ctx, head.Rule, p, s.dayAfter(lastClose))
	if fault.Of(err) != nil {
		return Assessment{Obstacle: err}, nil //nolint:nilerr // a fault is part of the answer
	}
	return Assessment{Due: due}, err
}

// apply returns the rebalance that the rule calls for on the eve of day, once it has passed a publication's checks.
func (s *Service) apply(
	ctx context.Context, rule allocation.Rule, p modelportfolio.Portfolio, day market.Date,
) (*modelportfolio.Rebalance, error) {
	state := stateOf(p, day)
	found, err := s.fetch(ctx, rule.Instruments(), rule.Window+1)
	if err != nil {
		return nil, err
	}
	// The record is up to date, so what it holds is behind only if it is suspended.
	isUnproven := func(symbol market.Symbol) bool { return state.Held[symbol]+state.Pending[symbol] == 0 }
	if i := slices.IndexFunc(found.behind, isUnproven); i >= 0 && rule.Kind != allocation.FixedMix {
		return nil, pricesLate(found.behind[i])
	}
	state.Bars = found.bars
	decision, err := rule.Decide(state)
	if err != nil || !decision.IsDue() {
		return nil, err
	}
	draft, err := s.Portfolios.Check(ctx, access.System("rule"), modelportfolio.Rebalancing{
		Name: p.Name, Weights: byCode(decision.Weights), Reason: decision.Reason(found.names),
	})
	if err != nil {
		return nil, err
	}
	return &draft.Rebalance, nil
}

func stateOf(p modelportfolio.Portfolio, day market.Date) allocation.State {
	state := allocation.State{Day: day, Held: nav.Weights{}, Pending: nav.Weights{}}
	for _, holding := range p.Holdings {
		state.Held[holding.Symbol] = holding.Weight
	}
	if len(p.Rebalances) > 0 {
		last := p.Rebalances[0]
		state.Rebalanced = last.FillsOn
		for _, carried := range last.Carried {
			state.Pending[carried.Symbol] = last.Targets()[carried.Symbol]
		}
	}
	return state
}

func byCode(weights nav.Weights) map[string]float64 {
	typed := make(map[string]float64, len(weights))
	for symbol, weight := range weights {
		typed[string(symbol)] = weight
	}
	return typed
}
