package preload_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/portfolio/preload"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// countingFeed knows no instrument, so that every pass asks for each.
type countingFeed struct {
	market.Feed
	asked map[market.Symbol]int
}

func (countingFeed) Name() string { return "counting" }

func (f countingFeed) Bars(_ context.Context, symbol market.Symbol, _ market.Date, _ int) (market.History, error) {
	f.asked[symbol]++
	return market.History{}, market.ErrUnknownSymbol
}

func TestEachInstrumentIsLoadedOnceAnHourUntilTheClose(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		const friday market.Date = "2026-09-18"
		var rows []model.Holding
		want := map[market.Symbol]int{"sh510300": 1}
		for i := range 250 {
			symbol := fmt.Sprint("sh", 600000+i)
			rows = append(rows, model.Holding{Owner: "oA", Symbol: symbol, Watched: i%2 == 0}, model.Holding{Owner: "oB", Symbol: symbol, Watched: i%2 == 0})
			want[market.Symbol(symbol)] = 1
		}
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(rows).Error }))

		business, feed, store := clock.Frozen(friday.At(0, 0)), countingFeed{asked: map[market.Symbol]int{}}, jobs.NewStore(db, clock.Wall{})
		prices := market.NewService(market.Options{Sources: []market.Source{feed}, DB: db, Business: business})
		standing := func(context.Context) ([]market.Symbol, error) { return []market.Symbol{"sh510300"}, nil }
		replica := func() *preload.Loader {
			return &preload.Loader{DB: db, Jobs: store, Market: prices, Standing: standing}
		}
		runner := jobs.NewRunner(store, replica().Handlers(), nil, slog.New(slog.DiscardHandler), nil)
		askedBy := func(start time.Time, delay time.Duration) map[market.Symbol]int {
			clear(feed.asked)
			business.Set(start)
			require.NoError(t, replica().Start(t.Context()))
			require.NoError(t, replica().Start(t.Context()))
			business.Advance(delay)
			for {
				due, err := store.Due(t.Context(), jobs.Background, 1)
				require.NoError(t, err)
				if len(due) == 0 {
					return feed.asked
				}
				require.NoError(t, runner.Run(t.Context(), due[0]))
			}
		}
		assert.Empty(t, askedBy(friday.At(6, 59), 0))
		assert.Equal(t, want, askedBy(friday.At(7, 0), 0))
		assert.Empty(t, askedBy(friday.At(7, 59), 0))
		assert.Equal(t, want, askedBy(friday.At(8, 30), 0))
		assert.Empty(t, askedBy(friday.At(14, 59), time.Minute), "a pass stops at the close")
		assert.Empty(t, askedBy(friday.At(15, 0), 0))
		assert.Empty(t, askedBy(friday.AddDays(1).At(9, 0), 0), "a Saturday")
	})
}
