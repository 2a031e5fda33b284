package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

const (
	today market.Date = "2026-06-30"

	large market.Symbol = "sh510300"
	small market.Symbol = "sh510500"
	// quoteLife is longer than quotes, and the list of what to watch, are cached.
	quoteLife = time.Minute
)

// feed is a market.Source with each instrument's change in percent.
type feed map[market.Symbol]float64

func (feed) Name() string { return "test" }

func (f feed) Quotes(_ context.Context, at market.Session, symbols []market.Symbol) (map[market.Symbol]market.Quote, error) {
	quotes := map[market.Symbol]market.Quote{}
	for _, s := range symbols {
		quotes[s] = market.Quote{State: market.StateTrading, PrevClose: 100, Price: 100 + f[s], ChangePct: f[s], Time: at.Now}
	}
	return quotes, nil
}

func (feed) Bars(context.Context, market.Symbol, market.Date, int) (market.History, error) {
	return market.History{}, market.ErrUnknownSymbol
}

func (feed) TradedDays(context.Context, market.Date, market.Date) ([]market.Date, error) {
	return nil, errors.ErrUnsupported
}

// fixture is a Watcher over real services. Pushes are started, and never sent.
type fixture struct {
	*Watcher
	t        *testing.T
	clock    *clock.Shifted
	feed     feed
	holdings *portfolio.Store
	runner   *jobs.Runner
	seen     map[string]bool // ids of the pushes that started has returned
}

// newFixture begins at ten o'clock on a trading day.
func newFixture(t *testing.T, db *model.DB, rules Rules) *fixture {
	wall, log := clock.Frozen(today.At(10, 0)), slog.New(slog.DiscardHandler)
	f, store := &fixture{t: t, clock: wall, feed: feed{}, seen: map[string]bool{}}, jobs.NewStore(db, wall)
	files := fstest.MapFS{"messages/none.txt": {}}
	wording, err := compliance.NewWording(files, compliance.Template{ID: "T"}, compliance.Firm{}, "")
	require.NoError(t, err)
	gate := &compliance.Gate{DB: db, Wall: wall, Wording: wording}
	prices := market.NewService(market.Options{Sources: []market.Source{f.feed}, Wall: wall, Logger: log})
	strategies := strategy.New(strategy.Options{DB: db, Sessions: prices, Wall: wall, Logger: log})
	pushes := push.New(push.Options{
		DB: db, Jobs: store, Gate: gate, Market: prices, Wall: wall, Logger: log, Policy: push.Policy{Lifetime: time.Hour},
		Sources: (&advice.Desk{DB: db, Strategies: strategies, Gate: gate, Market: prices, Wall: wall}).Sources(),
		Outbox:  delivery.New(delivery.Options{DB: db, Jobs: store, Gate: gate, Wall: wall, Logger: log}),
	})
	f.Watcher = New(Options{
		DB: db, Jobs: store, Market: prices, Strategies: strategies, Pushes: pushes, Rules: rules, Wall: wall, Logger: log,
	})
	f.holdings = portfolio.NewStore(db, store, wall)
	f.runner = jobs.NewRunner(store, f.Handlers(), logging.NewRedactor(), log, nil)
	return f
}

func each(t *testing.T, rules Rules, test func(t *testing.T, f *fixture)) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) { test(t, newFixture(t, db, rules)) })
}

func (f *fixture) write(change func(*model.Tx) error) {
	require.NoError(f.t, f.DB.Write(f.t.Context(), change))
}

func (f *fixture) choose(openid string, granted bool, topics ...follower.Topic) {
	f.write(func(tx *model.Tx) error {
		return errors.Join(
			follower.Record(tx, follower.Contact{OpenID: openid, At: f.clock.Now(), Status: model.Following}),
			follower.Choose(tx, follower.Choice{OpenID: openid, Topics: topics, Granted: granted, At: f.clock.Now()}))
	})
}

func (f *fixture) edit(userID string, edit func(*portfolio.Book)) {
	_, err := f.holdings.Edit(f.t.Context(), userID, func(book *portfolio.Book) error { edit(book); return nil })
	require.NoError(f.t, err)
}

func (f *fixture) hold(userID string, symbol market.Symbol, quantity int64) {
	f.edit(userID, func(book *portfolio.Book) {
		book.Set(portfolio.Position{Symbol: symbol, Quantity: decimal.NewFromInt(quantity)})
	})
}

// subscribe opts a follower in to alerts, and gives them a watchlist.
func (f *fixture) subscribe(openid string, watchlist ...market.Symbol) {
	f.choose(openid, true, "intraday")
	f.edit(openid, func(book *portfolio.Book) { book.Watchlist = watchlist })
}

// move lets some time pass, sets an instrument's change, polls, and returns the pushes that this starts.
func (f *fixture) move(symbol market.Symbol, percent float64) []string {
	f.clock.Advance(quoteLife)
	f.feed[symbol] = percent
	require.NoError(f.t, f.Poll(f.t.Context()))
	return f.started()
}

// started runs the watcher's due jobs, and describes the new pushes as "type [codes] to openids".
func (f *fixture) started() (pushes []string) {
	ctx := f.t.Context()
	for _, queue := range []jobs.Queue{alertJob.Queue, portfolio.Changed.Queue} {
		tickets, err := f.Jobs.Due(ctx, queue, 100)
		require.NoError(f.t, err)
		for _, ticket := range tickets {
			if ticket.Kind == alertJob.Name || ticket.Kind == portfolio.Changed.Name {
				require.NoError(f.t, f.runner.Run(ctx, ticket))
			}
		}
	}
	failures, err := model.Find[string](f.DB.Read(ctx).Table("jobs").Select("last_error").Where("last_error <> ''"))
	require.NoError(f.t, err)
	require.Empty(f.t, failures)

	rows, err := model.Find[model.Push](f.DB.Read(ctx))
	require.NoError(f.t, err)
	for _, row := range rows {
		if f.seen[row.ID] {
			continue
		}
		f.seen[row.ID] = true
		// A push's recipients wait in the job that lists them.
		listing, err := model.First[model.Job](f.DB.Read(ctx).Where("id = ?", "list:"+row.ID))
		var spec push.Spec
		require.NoError(f.t, errors.Join(err, json.Unmarshal([]byte(row.Request), &spec), json.Unmarshal([]byte(listing.Payload), &spec)))
		assert.True(f.t, spec.Unprompted, "it keeps the quiet hours")
		pushes = append(pushes, fmt.Sprint(spec.RequestType, " ", spec.TargetCodes, " to ", strings.Join(spec.UserIDs, " ")))
	}
	return pushes
}

func alertOf(symbol market.Symbol, openids string) []string {
	return []string{fmt.Sprintf("intraday [%s] to %s", symbol, openids)}
}

func TestEachLevelOfAMoveAlertsOnce(t *testing.T) {
	each(t, Rules{MovePercent: 3, DailyCap: 100}, func(t *testing.T, f *fixture) {
		f.subscribe("oA", large)
		for _, step := range []struct {
			percent float64
			alerts  bool
		}{
			{2.99, false}, {3, true}, {5.9, false}, {1, false}, {3.5, false},
			{9.1, true}, {6.5, false}, // a level that was jumped over does not alert later
			{-2.99, false}, {-3, true}, {-4, false}, {9.5, false}, {-6, true},
		} {
			assert.Equal(t, step.alerts, len(f.move(large, step.percent)) == 1, "at %v%%", step.percent)
		}
		levels, err := model.Find[int](f.DB.Read(t.Context()).Table("price_alerts").Select("level").Order("seen_at"))
		require.NoError(t, err)
		assert.Equal(t, []int{1, 3, -1, -2}, levels)

		f.clock.Set(today.At(15, 30))
		assert.Empty(t, f.move(large, -9.5), "the market has closed")
		f.clock.Set(today.AddDays(1).At(10, 0))
		assert.Equal(t, alertOf(large, "oA"), f.move(large, 3), "each day starts afresh")
	})
}

func TestRoundingDoesNotHideALevel(t *testing.T) {
	t.Parallel()
	f := newFixture(t, modeltest.Open(t), Rules{MovePercent: 0.1, DailyCap: 100})
	f.subscribe("oA", large)
	assert.NotEmpty(t, f.move(large, 0.2))
	assert.NotEmpty(t, f.move(large, 0.3))
}

func TestOnlyThoseConcernedAndOptedInAreAlerted(t *testing.T) {
	each(t, Rules{MovePercent: 3, DailyCap: 100}, func(t *testing.T, f *fixture) {
		f.subscribe("oWatches", large)
		f.subscribe("oElsewhere", small)
		f.subscribe("oHolds")
		f.subscribe("oCustomer")
		f.write(func(tx *model.Tx) error { return follower.SetCustomerID(tx, "oCustomer", new("u_1")) })
		f.choose("oOptedOut", false, "intraday")
		f.choose("oClosingOnly", true, "closing")
		f.choose("oNoChoice", false)
		for _, userID := range []string{"oHolds", "u_1", "oOptedOut", "oClosingOnly", "oNoChoice", "u_unbound"} {
			f.hold(userID, large, 100)
		}
		assert.Equal(t, alertOf(large, "oCustomer oHolds oWatches"), f.move(large, 4))
	})
}

func TestCooldownAndDailyCap(t *testing.T) {
	each(t, Rules{MovePercent: 1, Cooldown: 10 * time.Minute, DailyCap: 2}, func(t *testing.T, f *fixture) {
		f.subscribe("oBoth", large, small)
		f.subscribe("oSmall", small)
		assert.Equal(t, alertOf(large, "oBoth"), f.move(large, 1))
		assert.Equal(t, alertOf(small, "oSmall"), f.move(small, 1), "the cool-down covers every instrument")

		f.clock.Advance(10*time.Minute - 2*quoteLife)
		assert.Equal(t, alertOf(small, "oBoth"), f.move(small, 2), "each person has a cool-down of their own")
		f.clock.Advance(10 * time.Minute)
		assert.Equal(t, alertOf(small, "oSmall"), f.move(small, 3), "oBoth has had two")
		f.clock.Advance(10 * time.Minute)
		assert.Empty(t, f.move(small, 4))

		f.clock.Set(today.AddDays(1).At(10, 0))
		f.feed[large] = -5
		assert.ElementsMatch(t, append(alertOf(large, "oBoth"), alertOf(small, "oSmall")...), f.move(small, 1),
			"of two moves at once, a person hears of the larger")
	})
}

func TestAnAlertThatRunsTwiceStartsOnePush(t *testing.T) {
	each(t, Rules{MovePercent: 3, Cooldown: time.Hour, DailyCap: 1}, func(t *testing.T, f *fixture) {
		queue := func(level int) {
			moves := []move{{Day: today, Symbol: large, Level: level}}
			f.write(func(tx *model.Tx) error { return f.Jobs.Add(tx, alertJob.New(model.NewID(), moves)) })
		}
		f.subscribe("oA", large)
		queue(1)
		queue(1)
		assert.Equal(t, alertOf(large, "oA"), f.started())

		f.subscribe("oB", large)
		queue(2)
		f.clock.Set(today.At(15, 30))
		assert.Empty(t, f.started(), "an alert that has waited past the close is dropped")
	})
}

func TestOneReplicaPollsAndAnotherTakesOver(t *testing.T) {
	each(t, Rules{MovePercent: 3, DailyCap: 100}, func(t *testing.T, f *fixture) {
		options := f.Options // the other replica sees a move that this one does not
		options.Market = market.NewService(market.Options{Sources: []market.Source{feed{large: 4}}, Wall: f.clock})
		other := New(options)
		f.subscribe("oA", large)
		for range 2 * pollerLease / PollEvery {
			require.NoError(t, errors.Join(f.Poll(t.Context()), other.Poll(t.Context())))
			f.clock.Advance(PollEvery)
		}
		assert.Empty(t, f.started())

		f.clock.Advance(pollerLease)
		require.NoError(t, other.Poll(t.Context()))
		assert.Equal(t, alertOf(large, "oA"), f.started())
		mine, err := f.claimPolling(t.Context())
		require.NoError(t, err)
		assert.False(t, mine)
	})
}

func TestARunOfEditsStartsOnePush(t *testing.T) {
	each(t, Rules{}, func(t *testing.T, f *fixture) {
		after := func(wait time.Duration) []string {
			f.clock.Advance(wait)
			return f.started()
		}
		one := []string{"position_change [] to oA"}
		f.choose("oA", true, "position_change")
		f.choose("oB", true, "closing", "intraday")
		f.hold("oB", large, 100)
		for quantity := range int64(3) {
			f.hold("oA", large, 100+quantity)
			assert.Empty(t, after(time.Second), "they may still be editing")
		}
		assert.Equal(t, one, after(10*time.Second))

		for quantity := range int64(3) {
			f.hold("oA", small, 100+quantity)
			assert.Empty(t, after(time.Minute), "they have just been sent one")
		}
		assert.Equal(t, one, after(editingPause))
		assert.Empty(t, after(editingPause))

		f.edit("oA", func(book *portfolio.Book) { book.Watchlist = []market.Symbol{large} })
		assert.Empty(t, after(editingPause), "no quantity has changed")
	})
}
