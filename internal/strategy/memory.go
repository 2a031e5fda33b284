package strategy

import (
	"context"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// CommonIfReady is BuildIfReady for a follower who holds and watches nothing. It returns nil if that is not
// ready. While its views are still the slot's, and approved in review mode, it returns the same Strategy,
// which must not be changed. It asks the database that each time, so it follows every replica's changes.
func (s *Service) CommonIfReady(ctx context.Context, t RequestType) (*Strategy, error) {
	sc, err := s.scopeOf(ctx, Request{Type: t})
	if err != nil {
		return nil, err
	}
	if last, ok := s.common.Load(t); ok {
		if current, err := s.isCurrent(ctx, last.(*Strategy), sc); err != nil || current {
			return last.(*Strategy), err
		}
	}
	built, ready, err := s.BuildIfReady(ctx, Request{Type: t, Slot: sc.slot})
	if err != nil || !ready {
		return nil, err
	}
	s.common.Store(t, &built)
	return &built, nil
}

// isCurrent reports whether composing sc again would give built. Stored views and market reviews never change.
func (s *Service) isCurrent(ctx context.Context, built *Strategy, sc scope) (bool, error) {
	if built.Slot != sc.slot || len(built.Suggestions) != len(sc.symbols) {
		return false, nil
	}
	if built.MarketReview == nil {
		if since, err := s.readyMarketReview(ctx, sc); err != nil || since != nil {
			return false, err
		}
	}
	ids := collect.Map(built.Suggestions, func(view Suggestion) string { return view.ViewID })
	standing := "SELECT COUNT(*) FROM strategy_views v WHERE id IN ? AND slot = ? AND variant = ''"
	if s.review {
		standing += " AND EXISTS (SELECT 1 FROM reviews r WHERE r.id = v.id AND r.state = '" +
			string(model.ReviewApproved) + "')"
	}
	n, err := model.First[int](s.store.db.Read(ctx).Raw(standing, ids, sc.slot))
	return n == len(ids), err
}
