package strategy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

const (
	// KeepMarketReviewEvery is how often KeepMarketReview should run.
	KeepMarketReviewEvery = time.Minute
	// marketReviewWait is how long a build waits for the feeds' review, beside its views.
	marketReviewWait = 2 * time.Second
)

// marketReviews is what a process remembers of the closes' reviews.
type marketReviews struct {
	latest atomic.Pointer[market.Review] // the latest that is stored, which never changes

	// fetching lets one build ask at a time, and guards the rest.
	fetching *semaphore.Weighted
	// Builds do not wait for the review of missedDay again before retryAt.
	missedDay market.Date
	retryAt   time.Time
}

// MarketReview returns the market as it stands. Without any index the error is a market.ErrUnavailable.
func (s *Service) MarketReview(ctx context.Context) (market.Review, error) {
	return getMarketReview(ctx, s.tools, "")
}

// ClosingReview returns the review of a day's close, as its strategies show it. It is nil if no source has one.
func (s *Service) ClosingReview(ctx context.Context, day market.Date) (*market.Review, error) {
	if stored, err := s.storedMarketReview(ctx, day); err != nil || stored != nil {
		return stored, err
	}
	return s.fetchMarketReview(ctx, day), nil
}

// KeepMarketReview stores the last close's review if no build has. Feeds have all its parts only until the next
// morning, and a tap whose views exist never asks them. Unless the close has views, it waits for the final turnover.
func (s *Service) KeepMarketReview(ctx context.Context) error {
	session, err := s.sessions.Session(ctx)
	if err != nil {
		return nil //nolint:nilerr // the market reports a calendar that has run out
	}
	day := session.LastClose
	if stored, err := s.storedMarketReview(ctx, day); err != nil || stored != nil {
		return err
	}
	if session.Now.Before(day.SettleTime()) {
		views, err := model.Count(s.store.db.Read(ctx).Model(&model.StrategyView{}).Where("slot = ?", day))
		if err != nil || views == 0 {
			return err
		}
	}
	if fetched := s.fetchMarketReview(ctx, day); fetched != nil {
		_, err = s.storeMarketReview(ctx, *fetched)
	}
	return err
}

// opensWithMarketReview reports whether the strategy is to have the review of its slot's day.
func (sc scope) opensWithMarketReview() bool { return sc.requestType == Closing && sc.slot.IsClose() }

// readyMarketReview returns the stored review that sc opens with, or nil. It calls no tool.
func (s *Service) readyMarketReview(ctx context.Context, sc scope) (*market.Review, error) {
	if !sc.opensWithMarketReview() {
		return nil, nil
	}
	return s.storedMarketReview(ctx, sc.slot.Date())
}

// beginMarketReview runs obtainMarketReview beside the rest of a build. stop ends it, and must be called.
func (s *Service) beginMarketReview(ctx context.Context, sc scope) (await func() (*market.Review, error), stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	await = sync.OnceValues(func() (*market.Review, error) { return s.obtainMarketReview(ctx, sc) })
	go func() { _, _ = await() }()
	return await, func() {
		cancel()
		_, _ = await()
	}
}

// obtainMarketReview is readyMarketReview, but fetches and stores a review that is missing.
func (s *Service) obtainMarketReview(ctx context.Context, sc scope) (*market.Review, error) {
	if stored, err := s.readyMarketReview(ctx, sc); err != nil || stored != nil || !sc.opensWithMarketReview() {
		return stored, err
	}
	day, memory := sc.slot.Date(), &s.marketReviews
	brief, cancel := context.WithTimeout(ctx, marketReviewWait)
	defer cancel()
	if err := memory.fetching.Acquire(brief, 1); err != nil {
		return nil, ctx.Err()
	}
	defer memory.fetching.Release(1)
	if latest := memory.latest.Load(); latest != nil && latest.Date == day {
		return latest, nil
	}
	if memory.missedDay == day && s.store.wall.Now().Before(memory.retryAt) {
		return nil, nil
	}
	if fetched := s.fetchMarketReview(brief, day); fetched != nil {
		return s.storeMarketReview(ctx, *fetched)
	}
	if ctx.Err() == nil {
		memory.missedDay, memory.retryAt = day, s.store.wall.Now().Add(failureMemory)
	}
	return nil, nil
}

// fetchMarketReview returns nil unless the tool has the review of that very close.
func (s *Service) fetchMarketReview(ctx context.Context, day market.Date) *market.Review {
	r, err := getMarketReview(ctx, s.tools, day)
	if err != nil || r.Date != day || !r.Closed || r.Simulated != s.simulated {
		s.log.Debug("the close has no market review", "day", day, "error", err) // the market logs a source's failure
		return nil
	}
	return &r
}

// storeMarketReview returns the day's review that was stored first, by whichever replica.
func (s *Service) storeMarketReview(ctx context.Context, r market.Review) (*market.Review, error) {
	content, err := json.Marshal(r)
	if err == nil {
		err = s.store.db.Write(ctx, func(tx *model.Tx) error {
			row := model.MarketReview{ID: marketReviewID(r.Date, r.Simulated), Content: string(content)}
			_, err := tx.InsertMissing(&row)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("store the market review of %s: %w", r.Date, err)
	}
	return s.storedMarketReview(ctx, r.Date)
}

// storedMarketReview returns nil if there is none. The latest costs no read.
func (s *Service) storedMarketReview(ctx context.Context, day market.Date) (*market.Review, error) {
	latest := s.marketReviews.latest.Load()
	if latest != nil && latest.Date == day {
		return latest, nil
	}
	stored, err := loadMarketReview(s.store.db.Read(ctx), marketReviewID(day, s.simulated))
	if stored != nil && (latest == nil || latest.Date < day) {
		s.marketReviews.latest.Store(stored)
	}
	return stored, err
}

// loadMarketReview returns nil if there is none.
func loadMarketReview(db *gorm.DB, id string) (r *market.Review, err error) {
	var row model.MarketReview
	if err = db.Take(&row, "id = ?", id).Error; errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(row.Content), &r)
	}
	if err != nil {
		return nil, fmt.Errorf("market review %s: %w", id, err)
	}
	return r, nil
}

// marketReviewID keeps made-up figures apart from real ones, as views are.
func marketReviewID(day market.Date, simulated bool) string {
	if simulated {
		return string(day) + "/simulated"
	}
	return string(day)
}
