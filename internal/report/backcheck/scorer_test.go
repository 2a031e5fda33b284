package backcheck_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/report/backcheck"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

const fund = "sh510990"

type fixture struct {
	*testing.T
	db  *model.DB
	dir string
	now *clock.Shifted
}

func newFixture(t *testing.T, db *model.DB, today market.Date) *fixture {
	return &fixture{T: t, db: db, dir: t.TempDir(), now: clock.Frozen(today.At(16, 0))}
}

// prices writes a close for each weekday from first: 0 is no bar, and a negative one has no volume.
func (r *fixture) prices(first market.Date, closes ...float64) {
	text, day := "date,open,high,low,close,volume\n", first
	for _, price := range closes {
		if price != 0 {
			text += fmt.Sprintf("%s,%[2]v,%[2]v,%[2]v,%[2]v,%[3]d\n", day, max(price, -price), int(max(price, 0)*100))
		}
		day = nextWeekday(day)
	}
	r.write(fund+".csv", text)
}

func nextWeekday(day market.Date) market.Date {
	if day.At(0, 0).Weekday() == time.Friday {
		return day.AddDays(3)
	}
	return day.AddDays(1)
}

func (r *fixture) write(name, text string) {
	require.NoError(r, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
}

func (r *fixture) scorer() *backcheck.Scorer {
	source, err := csvdir.New(r.dir)
	require.NoError(r, err)
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(r, err)
	return backcheck.New(backcheck.Options{
		Calendar: calendar, Logger: slog.New(slog.DiscardHandler),
		DB: r.db, Market: market.NewService(market.Options{Sources: []market.Source{source}, Wall: r.now}), Wall: r.now,
		Thresholds: backcheck.Thresholds{AddPercent: 1, ReducePercent: 1, HoldPercent: 2},
	})
}

func view(symbol, slot, action string) model.StrategyView {
	id := model.NewID()
	return model.StrategyView{
		ID: id, Variant: id, Symbol: symbol, Slot: slot, TradingDate: slot[:10], Action: action,
		Evidence: "{}", RiskTips: []string{}, Engine: "llm", PromptVersion: "v1",
	}
}

// send stores a view in a message with a ledger row in each state.
func (r *fixture) send(v model.StrategyView, states ...model.DeliveryState) {
	message := model.Message{ID: model.NewID(), StrategyID: model.NewID()}
	require.NoError(r, r.db.Write(r.Context(), func(tx *model.Tx) error {
		for _, record := range []any{&v, &message, &model.StrategyLink{ViewID: v.ID, StrategyID: message.StrategyID}} {
			require.NoError(r, tx.Create(record).Error)
		}
		for _, state := range states {
			row := model.Delivery{Origin: v.ID, OpenID: model.NewID(), State: state, MessageID: message.ID, CreatedAt: model.MillisOf(r.now.Now())}
			require.NoError(r, tx.Create(&row).Error)
		}
		return nil
	}))
}

// report scores on two replicas at once.
func (r *fixture) report(filter backcheck.Filter) backcheck.Report {
	var replicas errgroup.Group
	for range 2 {
		scorer := r.scorer()
		replicas.Go(func() error { return scorer.ScoreDue(r.Context()) })
	}
	require.NoError(r, replicas.Wait())
	report, err := r.scorer().Report(r.Context(), filter)
	require.NoError(r, err)
	return report
}

func (r *fixture) score(v model.StrategyView, horizon int) (score model.Score) {
	r.report(backcheck.Filter{})
	require.NoError(r, r.db.Read(r.Context()).Take(&score, "view_id = ? AND horizon = ?", v.ID, horizon).Error)
	return score
}

func TestOnlyWhatWentOutIsScoredAndOnlyOnce(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newFixture(t, db, "2026-03-02")
		r.prices("2026-03-02", 10, 9.8, 9.9, 10, 10.1, 10.5)
		add := view(fund, "2026-03-02", "add")
		r.send(add, model.Delivered, model.Delivered)
		r.send(view(fund, "2026-03-02", "reduce"), model.Accepted)
		r.send(view(fund, "2026-03-02", "hold"), model.Unknown)
		r.send(view(fund, "2026-03-02", "add"))
		r.send(view(fund, "2026-03-02", "add"), model.Unreached, model.Failed, model.Skipped)
		r.send(view(fund, "2026-03-02", "add"), model.Queued)
		madeUp := view(fund, "2026-03-02", "add")
		madeUp.Simulated = true
		r.send(madeUp, model.Delivered)

		r.now.Set(market.Date("2026-03-03").At(14, 59))
		report := r.report(backcheck.Filter{})
		assert.Equal(t, 3, report.Pending)
		assert.Nil(t, report.Overall)

		r.now.Advance(time.Hour)
		report = r.report(backcheck.Filter{})
		assert.Equal(t, &backcheck.Tally{
			Key: "all", Samples: 3, Wrong: 1, Accuracy: 0.6667, Low: 0.2077, High: 0.9385, Always: backcheck.Baselines{Reduce: 1, Hold: 1},
		}, report.Overall, "a fall of exactly 2% leaves hold right")
		assert.Len(t, report.ByAction, 3)

		// Days later the queued row is sent, and the source has changed its mind.
		r.now.Set(market.Date("2026-03-09").At(16, 0))
		assert.InDelta(t, 0.05, r.score(add, 5).TotalReturn, 1e-9)
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
			return tx.Exec("UPDATE deliveries SET state = ? WHERE state = ?", model.Delivered, model.Queued).Error
		}))
		r.prices("2026-03-02", 10, 10)
		assert.Equal(t, 4, r.report(backcheck.Filter{From: "2026-03-02", To: "2026-03-02"}).Overall.Samples)
		assert.InDelta(t, -0.02, r.score(add, 1).TotalReturn, 1e-9)
		assert.Equal(t, 4, r.report(backcheck.Filter{Horizon: 20}).Pending)
		assert.Nil(t, r.report(backcheck.Filter{From: "2026-03-03"}).Overall)
	})
}

func TestReturns(t *testing.T) {
	for name, c := range map[string]struct {
		slot, evidence, action string
		closes                 []float64
		horizon                int
		state                  model.ScoreState
		want                   float64
	}{
		"a dividend":               {"2026-03-02", "{}", "0.5,1", []float64{10, 9.6}, 1, model.Scored, 0.01},
		"a split":                  {"2026-03-02", "{}", "0,2", []float64{10, 5.1}, 1, model.Scored, 0.02},
		"an unrecorded split":      {"2026-03-02", "{}", "", []float64{10, 5.1}, 1, model.ScorePending, 0},
		"intraday":                 {"2026-03-02T10:00", `{"price":8}`, "0,2", []float64{10, 5}, 1, model.Scored, 0.25},
		"a caller's intraday":      {"2026-03-02T10:00", "{}", "", []float64{10, 11}, 1, model.Scored, 0.1},
		"suspended at the end":     {"2026-03-02", "{}", "", []float64{10, 0, 11}, 1, model.ScoreSuspended, 0},
		"listed without volume":    {"2026-03-02", "{}", "", []float64{10, -10, 11}, 1, model.ScoreSuspended, 0},
		"suspended on the way":     {"2026-03-02", "{}", "", []float64{10, 0, -10, 9, 9, 11, 12}, 5, model.Scored, 0.1},
		"prices are late":          {"2026-03-02", "{}", "", []float64{10}, 1, model.ScorePending, 0},
		"prices start too late":    {"2026-03-02", "{}", "", []float64{0, 10, 11}, 1, model.ScorePending, 0},
		"over a holiday":           {"2026-04-03", "{}", "", []float64{10, 0, 11}, 1, model.Scored, 0.1},
		"over an unlisted holiday": {"2040-04-03", "{}", "", []float64{10, 0, 11}, 1, model.Scored, 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := view(fund, c.slot, "add")
			v.Evidence = c.evidence
			r := newFixture(t, modeltest.Open(t), market.Date(v.TradingDate).AddDays(9))
			r.prices(market.Date(v.TradingDate), c.closes...)
			if c.action != "" {
				r.write("actions.csv", "symbol,ex_date,cash_per_unit,units_after_per_unit\n"+fund+",2026-03-03,"+c.action+"\n")
			}
			r.send(view("sh600000", c.slot, "add"), model.Delivered) // has no prices, and must not hold up the other
			r.send(v, model.Delivered)
			score := r.score(v, c.horizon)
			assert.Equal(t, c.state, score.State)
			assert.InDelta(t, c.want, score.TotalReturn, 1e-9)
		})
	}
}

func TestARealDividendAndSplitAreNotFalls(t *testing.T) {
	r := newFixture(t, modeltest.Open(t), "2026-01-19")
	r.dir = testenv.Data(t, "market", "bars")
	dividend, split := view("sh510300", "2026-01-16", "add"), view("sh512800", "2025-07-04", "add")
	r.send(dividend, model.Delivered)
	r.send(split, model.Delivered)
	assert.InDelta(t, 0.0004, r.score(dividend, 1).TotalReturn, 0.00005)
	assert.InDelta(t, 0.0062, r.score(split, 1).TotalReturn, 0.00005)
	assert.Zero(t, r.report(backcheck.Filter{}).Overall.Wrong)
}

func TestAnInstrumentIsFlaggedOnEnoughSeparateDays(t *testing.T) {
	r := newFixture(t, nil, "2026-09-01")
	var (
		closes                []float64
		adds, reduces, oneDay []model.StrategyView
	)
	for day, price := market.Date("2026-07-01"), 100.0; len(closes) < 30; day, price = nextWeekday(day), price*0.97 {
		closes = append(closes, price)
		adds, reduces = append(adds, view(fund, string(day), "add")), append(reduces, view(fund, string(day), "reduce"))
		oneDay = append(oneDay, adds[0])
	}
	r.prices("2026-07-01", closes...)
	trial := func(views []model.StrategyView, horizon int) backcheck.Report {
		report, err := r.scorer().Trial(t.Context(), views, backcheck.Filter{Horizon: horizon})
		require.NoError(t, err)
		return report
	}
	report := trial(adds[:20], 1)
	assert.Equal(t, []market.Symbol{fund}, report.Flagged)
	assert.Contains(t, report.Text(), "systematically off")
	assert.Equal(t, "2026-06-29", report.ByWeek[0].Key)
	assert.Equal(t, 3, report.ByWeek[0].Samples)
	for _, report := range []backcheck.Report{trial(adds[:19], 1), trial(adds, 5), trial(oneDay, 1), trial(reduces, 1)} {
		assert.Empty(t, report.Flagged)
	}
}

func TestAnAdvisersEditIsScoredAsTheirs(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newFixture(t, db, "2026-03-03")
		r.prices("2026-03-02", 10, 10.5)
		engines := view(fund, "2026-03-02", "reduce")
		engines.Variant, engines.Evidence = "", `{"code":"`+fund+`"}`
		r.send(engines)
		message := model.Message{ID: model.NewID(), StrategyID: model.NewID()}
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
			id, err := strategy.Revise(tx, engines.ID, "add", "可适度加仓。", strategy.Author{Name: "staff:first"}, r.now.Now())
			if err != nil {
				return err
			}
			sent := model.Delivery{Origin: id, OpenID: "oA", State: model.Delivered, MessageID: message.ID}
			return errors.Join(tx.Create(&message).Error, tx.Create(&sent).Error,
				tx.Create(&model.StrategyLink{ViewID: id, StrategyID: message.StrategyID}).Error)
		}))

		assert.Zero(t, r.report(backcheck.Filter{}).Overall.Wrong)
		var scores []model.Score
		require.NoError(t, db.Read(t.Context()).Find(&scores, "horizon = 1").Error)
		require.Len(t, scores, 1, "the engine's view never went out")
		assert.Equal(t, strategy.AdviserEngine, scores[0].Engine)
		assert.Empty(t, r.report(backcheck.Filter{}).ByPromptVersion)
		assert.Equal(t, "staff:first", scores[0].Author)
	})
}
