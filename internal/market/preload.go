package market

import (
	"context"
	"slices"

	"wxadvisor/internal/market/pace"
)

// preloadDays is over a year, which is what a view, a portfolio's risk and recent splits need.
const preloadDays = 280

// StoresBars reports whether Preload has anything to do: only a feed's bars are stored.
func (s *Service) StoresBars() bool { return s.db != nil && slices.ContainsFunc(s.sources, isFeed) }

// Preload stores the completed days that the database lacks, using only the permits that nobody else
// wants. A failure is logged and is not passed to the next feed, which a long list could get banned.
func (s *Service) Preload(ctx context.Context, symbol Symbol) {
	if !symbol.wellFormed() {
		return
	}
	ctx, _ = pace.Begin(ctx)
	key := historyKey{symbol, s.sessionOrPresumed(ctx).LastClose, preloadDays}
	for _, source := range s.sources {
		if !isFeed(source) {
			continue
		}
		if _, err := s.feedBars(ctx, source, key, s.storedSeries(ctx, key)); err == nil || isFailure(err) {
			return
		}
	}
}
