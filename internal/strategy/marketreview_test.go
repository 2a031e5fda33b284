package strategy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

const reviewTool = "get_market_review"

func reviewAt(points float64) *market.Review {
	return &market.Review{Date: day, Closed: true, Indices: []market.IndexLevel{
		{Code: "sh000001", Name: "上证指数", Points: points, Source: "test", Time: day.CloseTime()},
	}}
}

func points(t *testing.T, s strategy.Strategy) float64 {
	t.Helper()
	require.NotNil(t, s.MarketReview)
	return s.MarketReview.Indices[0].Points
}

func TestACloseHasOneMarketReviewWhichStrategiesReferTo(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		d.market.review, d.market.positions = reviewAt(3888.43), []object{{"code": other, "quantity": 100}}
		assert.Equal(t, 3888.43, points(t, d.build(d.withRules(), closing)))

		d.market.review = reviewAt(4000)
		personal := d.build(d.withRules(), strategy.Request{Type: strategy.Closing, UserID: "u", IncludePosition: true})
		assert.Equal(t, 3888.43, points(t, personal), "another replica")
		assert.Equal(t, 1, d.market.calls[reviewTool])
		assert.Nil(t, d.build(d.withRules(), strategy.Request{Type: strategy.Intraday}).MarketReview)

		var id string
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) (err error) {
			id, err = personal.Save(tx, d.wall.Now())
			return err
		}))
		row, err := model.First[model.Strategy](db.Read(t.Context()).Where("id = ?", id))
		require.NoError(t, err)
		assert.NotContains(t, row.Content, "3888.43")
		loaded, err := strategy.Load(t.Context(), db, id)
		require.NoError(t, err)
		assert.Equal(t, personal.MarketReview, loaded.MarketReview)
	})
}

func TestAStrategyGoesWithoutAnyOtherMarketReview(t *testing.T) {
	for name, spoil := range map[string]func(*fakeMarket){
		"failed":      func(m *fakeMarket) { m.broken = reviewTool },
		"stuck":       func(m *fakeMarket) { m.stuck = reviewTool },
		"another day": func(m *fakeMarket) { m.review.Date = day.AddDays(1) },
		"in progress": func(m *fakeMarket) { m.review.Closed = false },
		"made up":     func(m *fakeMarket) { m.review.Simulated = true },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, modeltest.Open(t))
			d.market.review = reviewAt(1)
			spoil(d.market)
			s := d.withRules()
			for range 2 {
				built := d.build(s, closing)
				assert.Nil(t, built.MarketReview)
				assert.Len(t, built.Suggestions, 2)
			}
			assert.Equal(t, 1, d.market.calls[reviewTool], "the failure is remembered")

			d.market.broken, d.market.stuck, d.market.review = "", "", reviewAt(2)
			d.wall.Advance(time.Minute)
			assert.Equal(t, 2.0, points(t, d.build(s, closing)))
		})
	}
}

func TestWarmTapsAskNoFeedAndTakeUpAMarketReviewStoredSince(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.market.session.Now, d.market.review = day.At(15, 5), reviewAt(3888.43)
	web, worker := d.withRules(), d.withRules()
	require.NoError(t, worker.KeepMarketReview(t.Context()))
	d.build(worker, strategy.Request{Type: strategy.Intraday}) // writes the close's views
	tap := func() *strategy.Strategy {
		built, err := web.CommonIfReady(t.Context(), strategy.Closing)
		require.NoError(t, err)
		require.NotNil(t, built)
		return built
	}
	assert.Nil(t, tap().MarketReview)
	assert.Same(t, tap(), tap())
	assert.Zero(t, d.market.calls[reviewTool])

	for range 2 {
		require.NoError(t, worker.KeepMarketReview(t.Context()))
	}
	assert.Equal(t, 3888.43, points(t, *tap()))
	assert.Same(t, tap(), tap())
	assert.Equal(t, 1, d.market.calls[reviewTool])
}

func TestTheMarketReviewOfACloseThatNobodyAskedForIsKeptForTheNextDay(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.market.review = reviewAt(3888.43)
	require.NoError(t, d.withRules().KeepMarketReview(t.Context()))
	d.market.openAt(day.AddDays(1).At(10, 0))
	d.market.broken = reviewTool
	assert.Equal(t, 3888.43, points(t, d.build(d.withRules(), closing)))
}
