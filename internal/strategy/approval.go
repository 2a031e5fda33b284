package strategy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// engineSubmitter is the submitter of a view that nobody has edited.
const engineSubmitter = "engine"

// viewLife is how long before a slot's start a view's prices may be, for it to stand in for that slot's.
const viewLife = 24 * time.Hour

// approved leaves, in review mode, only views that an adviser has approved, and
// submits those that nobody has seen. In place of one that is not approved, a
// request that cannot wait gets the instrument's last approved view, while that is fresh.
func (s *Service) approved(ctx context.Context, slot Slot, known outcomes, req Request) (outcomes, error) {
	if !s.review {
		return known, nil
	}
	states, err := s.store.submit(ctx, known)
	if err != nil {
		return nil, fmt.Errorf("reviews: %w", err)
	}
	allowed := maps.Clone(known)
	for symbol, o := range known {
		if o.failure == withdrawn || o.view != nil && states[o.view.id] == model.ReviewApproved {
			continue
		}
		if o.view != nil {
			allowed[symbol] = outcome{failure: underReview}
			if states[o.view.id] == model.ReviewRejected {
				allowed[symbol] = outcome{failure: rejected}
			}
		}
		if req.CanWait || allowed[symbol].failure == rejected {
			continue
		}
		latest, err := s.store.latestApproved(ctx, slot, symbol)
		if err != nil {
			return nil, fmt.Errorf("latest approved view of %s: %w", symbol, err)
		}
		if latest != nil {
			allowed[symbol] = outcome{view: latest}
		}
	}
	return allowed, nil
}

// submit returns the views' review states, opening a review for any that has none.
func (st viewStore) submit(ctx context.Context, known outcomes) (map[string]model.ReviewState, error) {
	submitters := map[string]string{}
	for _, o := range known {
		if o.view != nil {
			submitters[o.view.id] = cmp.Or(o.view.author, engineSubmitter)
		}
	}
	ids := slices.Sorted(maps.Keys(submitters))
	var reviews []model.Review
	if err := st.db.Read(ctx).Select("id", "state").Find(&reviews, "id IN ?", ids).Error; err != nil {
		return nil, err
	}
	states := make(map[string]model.ReviewState, len(reviews))
	for _, review := range reviews {
		states[review.ID] = review.State
	}
	var unseen []model.Review
	for _, id := range ids {
		if states[id] == "" {
			unseen = append(unseen, model.Review{ID: id, Kind: model.ReviewOfView, Submitter: submitters[id]})
		}
	}
	if len(unseen) == 0 {
		return states, nil
	}
	return states, st.db.Write(ctx, func(tx *model.Tx) error {
		return compliance.Submit(tx, st.wall.Now(), unseen...)
	})
}

// latestApproved returns the last view that an adviser decided on, if it is fresh and was approved.
// After a rejection or a withdrawal, an older one would be no better.
func (st viewStore) latestApproved(ctx context.Context, slot Slot, symbol market.Symbol) (*view, error) {
	decided := []model.ReviewState{model.ReviewApproved, model.ReviewRejected}
	row, err := model.First[model.StrategyView](st.db.Read(ctx).Select("strategy_views.*").
		Joins("JOIN reviews ON reviews.id = strategy_views.id").
		Where("symbol = ? AND simulated = ? AND reviews.state IN ?", symbol, st.simulated, decided).
		Where("reviews.state = ? OR replaces = ''", model.ReviewApproved). // a rejected replacement changes nothing
		Where("data_time >= ?", model.MillisOf(slot.start().Add(-viewLife))).
		Order("data_time DESC, strategy_views.created_at DESC").Limit(1))
	if err != nil || row.ID == "" {
		return nil, err
	}
	inForce, err := model.Count(st.db.Read(ctx).Model(&model.Review{}).
		Where("id = ? AND state = ? AND id NOT IN (SELECT view_id FROM withdrawals)", row.ID, model.ReviewApproved))
	if err != nil || inForce == 0 {
		return nil, err
	}
	v, err := viewOf(row)
	if err == nil {
		v.earlier = true
	}
	return v, err
}
