package strategy_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// begin starts a closing request, and returns the function that waits for it.
func begin(ctx context.Context, s *strategy.Service) func() (strategy.Strategy, error) {
	var built strategy.Strategy
	var running errgroup.Group
	running.Go(func() (err error) {
		built, err = s.Build(ctx, closing)
		return err
	})
	return func() (strategy.Strategy, error) {
		err := running.Wait()
		return built, err
	}
}

func TestAThousandColdRequestsCostOneCall(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		d.model.SetDelay(300 * time.Millisecond)
		replicas := []*strategy.Service{d.withModel(), d.withModel()}
		requests := []strategy.Request{only(strategy.Closing, riser, faller), only(strategy.Closing, faller, riser)}

		built := make([]strategy.Strategy, 1000)
		var taps errgroup.Group
		for i := range built {
			taps.Go(func() (err error) {
				built[i], err = replicas[i%2].Build(t.Context(), requests[i%2])
				return err
			})
		}
		require.NoError(t, taps.Wait())

		assert.Equal(t, 1, d.model.Count())
		assert.Equal(t, map[string]int{"get_etf_quote": 1, "get_daily_bars": 2, "get_finance_news": 2, reviewTool: 2}, d.market.calls)
		require.Len(t, built[0].Suggestions, 2)
		assert.ElementsMatch(t, built[0].Suggestions, built[1].Suggestions)
		for i := range built {
			require.Equal(t, built[i%2], built[i])
		}
	})
}

func TestCancellingTheWriterHandsItsViewsOn(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		release := d.model.Hold()
		service := d.withModel()
		ctx, cancel := context.WithCancel(t.Context())
		first := begin(ctx, service)
		d.model.WaitForCall(1)
		neighbour, replica := begin(t.Context(), service), begin(t.Context(), d.withModel())

		cancel()
		_, err := first()
		require.ErrorIs(t, err, context.Canceled)
		d.model.WaitForCall(2) // the clock stands still, so the claim was released
		release()
		for _, wait := range []func() (strategy.Strategy, error){neighbour, replica} {
			built, err := wait()
			require.NoError(t, err)
			assert.Len(t, built.Suggestions, 2)
		}
		assert.Equal(t, 2, d.model.Count())
	})
}

func TestAnExpiredClaimIsTakenOverAndItsLateAnswerDiscarded(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		stalled, healthy := newDesk(t, db), newDesk(t, db)
		release := stalled.model.Hold()
		late := begin(t.Context(), stalled.withModel())
		stalled.model.WaitForCall(1)

		healthy.wall.Advance(5 * time.Second) // the stalled replica's renewals fall short of this
		winner := healthy.build(healthy.withRules(), closing)
		release()
		got, err := late()
		require.NoError(t, err)
		assert.Equal(t, winner, got)
		assert.False(t, got.AIWritten)
		assert.Len(t, healthy.views(), 2)
	})
}

func TestAClaimIsRenewedWhileTheModelWorks(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	release := d.model.Hold()
	wait := begin(t.Context(), d.withModel())
	d.model.WaitForCall(1)
	d.wall.Advance(3 * time.Second)
	require.Eventually(t, func() bool {
		var claim model.ViewClaim
		return d.db.Read(t.Context()).Take(&claim).Error == nil && claim.ExpiresAt.Time().Sub(d.wall.Now()) == 4*time.Second
	}, 20*time.Second, 50*time.Millisecond)
	release()
	_, err := wait()
	require.NoError(t, err)
}

func TestAFailureIsRememberedForThirtySeconds(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		d.model.Queue(llmtest.Reply{Status: 402})
		notice := d.build(d.withModel(), closing)
		assert.Contains(t, notice.Summary, "暂时无法生成")
		assert.Empty(t, notice.Suggestions)
		assert.Empty(t, d.views())

		d.wall.Advance(29 * time.Second)
		replica := d.withModel()
		assert.Equal(t, notice, d.build(replica, closing))
		_, ready, err := replica.BuildIfReady(t.Context(), closing)
		require.NoError(t, err)
		assert.True(t, ready)
		assert.Equal(t, 1, d.model.Count())

		d.wall.Advance(time.Second)
		assert.Len(t, d.build(replica, closing).Suggestions, 2)
	})
}

func TestBuildIfReadyDoesNoWork(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	service := d.withModel()
	isReady := func(req strategy.Request) bool {
		_, ready, err := service.BuildIfReady(t.Context(), req)
		require.NoError(t, err)
		return ready
	}
	assert.False(t, isReady(closing))
	assert.Empty(t, d.market.calls)

	release := d.model.Hold()
	wait := begin(t.Context(), service)
	d.model.WaitForCall(1)
	assert.False(t, isReady(closing), "while the views are being written")
	release()
	cold, err := wait()
	require.NoError(t, err)

	clear(d.market.calls)
	warm, ready, err := service.BuildIfReady(t.Context(), closing)
	require.NoError(t, err)
	assert.True(t, ready)
	assert.Equal(t, cold, warm)
	assert.Empty(t, d.market.calls)

	d.market.stuck = "get_positions"
	assert.False(t, isReady(strategy.Request{Type: strategy.Closing, UserID: "u_001", IncludePosition: true}))
}

func TestEqualStrategiesShareARow(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		save := func(s strategy.Strategy) (id string) {
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) (err error) {
				id, err = s.Save(tx, d.wall.Now())
				return err
			}))
			return id
		}
		built := d.build(d.withModel(), closing)
		id := save(built)
		assert.Equal(t, id, save(d.build(d.withModel(), closing)))
		assert.NotEqual(t, id, save(d.build(d.withModel(), only(strategy.Closing, "sh600000"))))

		loaded, err := strategy.Load(t.Context(), db, id)
		require.NoError(t, err)
		assert.Equal(t, built, loaded)
		var links []model.StrategyLink
		require.NoError(t, db.Read(t.Context()).Find(&links).Error)
		assert.ElementsMatch(t, []model.StrategyLink{
			{ViewID: built.Suggestions[0].ViewID, StrategyID: id},
			{ViewID: built.Suggestions[1].ViewID, StrategyID: id},
		}, links)

		_, err = strategy.Load(t.Context(), db, "nothing")
		assert.ErrorIs(t, err, strategy.ErrNotFound)
	})
}

func BenchmarkBuildIfReady(b *testing.B) {
	d := newDesk(b, modeltest.Open(b))
	service := d.withModel()
	d.build(service, closing)
	for b.Loop() {
		if _, ready, err := service.BuildIfReady(b.Context(), closing); !ready {
			b.Fatal("not ready:", err)
		}
	}
}
