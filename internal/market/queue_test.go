package market_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/pace"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/urgency"
)

// limited is a source of prices and news that takes a permit for each call.
type limited struct {
	*feed
	limiter *pace.Limiter
	symbols []market.Symbol
}

func newLimited(every time.Duration, instruments int) limited {
	f := limited{feed: newFeed("limited"), limiter: pace.NewLimiter(rate.Every(every), 1)}
	for i := range instruments {
		f.symbols = append(f.symbols, market.Symbol(fmt.Sprint("sh", 600000+i)))
		f.prices[f.symbols[i]] = float64(i + 1)
	}
	return f
}

func (f limited) Quotes(ctx context.Context, s market.Session, symbols []market.Symbol) (map[market.Symbol]market.Quote, error) {
	if err := f.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	return f.feed.Quotes(ctx, s, symbols)
}

func (f limited) Bars(ctx context.Context, symbol market.Symbol, through market.Date, days int) (market.History, error) {
	if err := f.limiter.Wait(ctx); err != nil {
		return market.History{}, err
	}
	return f.feed.Bars(ctx, symbol, through, days)
}

func (f limited) News(ctx context.Context, symbol market.Symbol, _ string) ([]market.Headline, error) {
	if err := f.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	return []market.Headline{{Title: string(symbol), URL: string(symbol)}}, f.call(ctx)
}

func TestALongQueueFailsNoFetchAndATapPassesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newLimited(time.Second, 120)
		r := newRig("2026-06-30 10:00", f)
		var bulk sync.WaitGroup
		for _, symbol := range f.symbols {
			bulk.Go(func() {
				_, err := r.Bars(t.Context(), symbol, 5)
				assert.NoError(t, err)
			})
			synctest.Wait()
		}
		_, err := r.Bars(urgency.Mark(t.Context()), f.symbols[119], 5)
		require.NoError(t, err)
		assert.EqualValues(t, 2, f.calls.Load(), "the fetch that the tap joined got the next permit")

		bulk.Wait()
		assert.EqualValues(t, 120, f.calls.Load())
		assert.Empty(t, r.log.String())
	})
}

func TestALongQueueLosesNoNews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newLimited(time.Second, 60)
		s := market.NewService(market.Options{NewsSources: []market.NewsSource{f}, Business: clock.Frozen(at("2026-06-30 10:00"))})
		var readers sync.WaitGroup
		for i := range 120 {
			readers.Go(func() {
				news, err := s.News(t.Context(), f.symbols[i/2], 5)
				assert.NoError(t, err)
				assert.Len(t, news, 1)
			})
		}
		readers.Wait()
		assert.EqualValues(t, 60, f.calls.Load())
	})
}

func TestQuotesAskedDuringAWaitShareTheNextRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newLimited(10*time.Second, 2+2*market.QuotesPerRequest)
		r := newRig("2026-06-30 10:00", f)
		var callers sync.WaitGroup
		for i, symbol := range f.symbols {
			callers.Go(func() { assert.EqualValues(t, i+1, r.quote(t, symbol).Price) })
			time.Sleep(10 * time.Millisecond)
		}
		callers.Wait()
		assert.EqualValues(t, 4, f.calls.Load(), "one sent at once, one queued, and two full ones")
	})
}
