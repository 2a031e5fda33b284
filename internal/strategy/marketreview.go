package strategy

import (
	"context"

	"wxadvisor/internal/market"
)

// MarketReview returns the market as it stands. Without any index the error is a market.ErrUnavailable.
func (s *Service) MarketReview(ctx context.Context) (market.Review, error) {
	return getMarketReview(ctx, s.tools, "")
}
