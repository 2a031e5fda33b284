package modelportfolio

import (
	"context"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// Unfilled returns the published rebalance that a new one would replace now, or nil if all has been filled.
func (s *Service) Unfilled(ctx context.Context, name string) (*Rebalance, error) {
	row, err := lastPublished(s.DB.Read(ctx), name)
	if err != nil || row.ID == "" {
		return nil, err
	}
	last, err := s.Rebalance(ctx, row.ID)
	if err != nil || last.Status != Carried && !s.Market.Now().Before(last.FillsOn.OpenTime()) {
		return nil, err
	}
	return &last, nil
}

// IsCalledOff reports that the change takes back a purchase that the record never made, though a follower may have.
func (c Change) IsCalledOff() bool { return c.Previous == 0 && c.Target == 0 }

// Note is what a follower must be told beside the weights, in Chinese. It is usually empty.
func (c Change) Note() string {
	if c.IsCalledOff() {
		return "（此前的买入已取消，如已买入请卖出）"
	}
	return ""
}

// withTargetsSince adds to symbols the targets of the rebalances from a sequence on, and sorts them.
func withTargetsSince(symbols []market.Symbol, rebalances []model.Rebalance, sequence int) []market.Symbol {
	for _, r := range rebalances {
		if r.Sequence >= sequence {
			symbols = append(symbols, targetsOf(r).Symbols()...)
		}
	}
	slices.Sort(symbols)
	return slices.Compact(symbols)
}
