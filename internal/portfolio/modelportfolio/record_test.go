package modelportfolio

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/simulated"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func values(curve []nav.Point) []float64 {
	return collect.Map(curve, func(p nav.Point) float64 { return p.Value })
}

func TestARecordStartsAtOneAndFillsAtTheNextOpen(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		assert.Empty(t, d.get(mon.At(20, 0)).NAV)
		first := d.publish(tue.At(9, 29), weights{"510300": 0.5})
		assert.Equal(t, tue, first.FillsOn)
		assert.Equal(t, []market.Symbol{fund}, first.Unrated)
		assert.Equal(t, []nav.Point{{Date: mon, Value: 1}}, d.get(tue.At(14, 59)).NAV)

		overtaken := d.publish(thu.At(9, 30), weights{fund: 1})
		last := d.publish(thu.At(20, 0), weights{stock: 0.5})
		assert.Equal(t, fri, overtaken.FillsOn)
		require.Len(t, last.Changes, 2)
		assert.Equal(t, Change{Symbol: stock, Target: 0.5}, last.Changes[0])
		assert.InDelta(t, 0.5125/1.0125, last.Changes[1].Previous, 1e-12)

		p := d.get(nextMon.At(15, 0))
		assert.InDeltaSlice(t, []float64{1, 1, 1.025, 1.0125, 1, 0.5 + 0.5*10.8/10.6}, values(p.NAV), 1e-12)
		assert.InDeltaSlice(t, []float64{1, 1.01, 1.02, 1, 0.99, 1}, values(p.BenchmarkNAV), 1e-12)
		assert.Equal(t, []Status{Filled, Replaced, Filled}, collect.Map(p.Rebalances, func(r Rebalance) Status { return r.Status }))
		assert.Equal(t, []string{first.ID, overtaken.ID, last.ID}, d.announced)
		assert.InDelta(t, 1, p.Holdings[0].Weight+p.Cash, 1e-12)
		for _, want := range p.Rebalances {
			got, err := d.Rebalance(t.Context(), want.ID)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	})
}

func TestReplicasCatchUpTogether(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		d.Announce = nil
		var replicas errgroup.Group
		for range 4 {
			replicas.Go(func() error {
				_, err := d.try(weights{fund: 1})
				return err
			})
		}
		require.NoError(t, replicas.Wait())
		d.clock.Set(nextMon.At(16, 0))
		for range 4 {
			replicas.Go(func() error { return d.CatchUpAll(t.Context()) })
		}
		require.NoError(t, replicas.Wait())

		d.use() // all is stored
		p := d.get(nextMon.At(16, 0))
		assert.Len(t, p.Rebalances, 1)
		assert.InDeltaSlice(t, []float64{1, 1, 1.05, 1.025, 1, 1.05}, values(p.NAV), 1e-12)
	})
}

func TestNothingIsRewrittenOrBackdated(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.publish(mon.At(20, 0), weights{fund: 1})
	before := d.get(thu.At(16, 0))

	d.bars(fund, 4, 3.9, 4, 4.1, 4, 4.2)
	assert.Equal(t, before, d.get(thu.At(17, 0)))
	assert.Equal(t, "fixed_once_published", d.redefine(func(d *Definition) { d.Commission = 0.001 }))
	assert.Equal(t, "fixed_once_published", d.redefine(func(d *Definition) { d.Benchmark = fund }))
	assert.Equal(t, "fixed_once_published", d.redefine(func(d *Definition) { d.Title = "另一组合" }))

	d.clock.Set(thu.At(9, 0))
	assert.Equal(t, "rebalance_backdated", codeOf(d.try(weights{stock: 1})))
	assert.Equal(t, before, d.get(thu.At(17, 0)))
}

func TestLateBarsAreNoSuspension(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.publish(mon.At(20, 0), weights{stock: 1})
	d.bars(stock, 10, 10)
	p := d.get(wed.At(16, 0))
	assert.Equal(t, tue, p.Date)
	assert.Equal(t, &Delay{Day: wed, Cause: "sh600000: its bars end on 2026-06-02, and no source says that it is suspended"}, p.Delay)
	require.NoError(t, d.CatchUpAll(t.Context()), "bars may come in the evening")

	require.NoError(t, os.WriteFile(filepath.Join(d.dir, stock+".csv"), []byte("broken"), 0o600))
	assert.Equal(t, &Delay{Day: wed, Cause: "sh600000: no market source gave its bars"}, d.get(thu.At(16, 0)).Delay)
	require.ErrorContains(t, d.CatchUpAll(t.Context()), "steady: its record waits at 2026-06-03")

	d.bars(stock, 10, 10, 10.4, 5.1)
	assert.Contains(t, d.get(thu.At(16, 0)).Delay.Cause, "add the missing split")

	d.bars(stock, 10, 10, 10.4, 10.2)
	p = d.get(thu.At(16, 0))
	assert.Nil(t, p.Delay)
	assert.InDeltaSlice(t, []float64{1, 1, 1.04, 1.02}, values(p.NAV), 1e-12)
}

func TestARecordGoesOnWithAMoveOnceItIsConfirmed(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		d.publish(mon.At(20, 0), weights{stock: 0.5})
		d.bars(stock, 10, 10, 11, 0, 6.6, 9.9)
		p := d.get(nextMon.At(16, 0))
		assert.InDeltaSlice(t, []float64{1, 1, 1.05, 1.05}, values(p.NAV), 1e-12, "the days before it are stored")
		assert.Equal(t, fri, p.BehindSince)
		assert.Contains(t, p.Delay.Cause, "sh600000 moved -40.00%")

		confirm := func(day market.Date, code string) string {
			return codeOf(d.ConfirmMoves(t.Context(), adviser, Confirmation{steady.Name, string(day), []string{code}}))
		}
		assert.Equal(t, "moves_not_awaited", confirm(fri, fund))
		assert.Equal(t, "moves_not_awaited", confirm(nextMon, stock))
		assert.Empty(t, confirm(fri, "600000"))
		assert.Equal(t, "moves_not_awaited", confirm(fri, stock))
		assert.Equal(t, nextMon, d.get(nextMon.At(16, 0)).Delay.Day, "the next move needs its own")
		assert.Empty(t, confirm(nextMon, stock))

		p = d.get(nextMon.At(16, 0))
		assert.InDeltaSlice(t, []float64{1, 1, 1.05, 1.05, 0.83, 0.995}, values(p.NAV), 1e-12)
		assert.Empty(t, p.BehindSince)
	})
}

func TestASuspendedPurchaseIsCarriedForward(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.bars(stock, 10, 0, 0, 10.2, 10.6)
	d.publish(mon.At(20, 0), weights{stock: 0.5, fund: 0.5})
	p := d.get(wed.At(16, 0))
	assert.Equal(t, wed, p.Date)
	assert.Equal(t, Carried, p.Rebalances[0].Status)
	assert.Equal(t, []nav.Carried{{Symbol: stock, Cause: nav.Suspended}}, p.Rebalances[0].Carried)

	r := d.get(fri.At(16, 0)).Rebalances[0]
	assert.Equal(t, Filled, r.Status)
	assert.Equal(t, []market.Date{tue, thu}, collect.Map(r.Fills, func(f nav.Fill) market.Date { return f.Date }))
}

func TestSimulatedPricesStayOutOfARealRecord(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.publish(mon.At(20, 0), weights{fund: 1})
	d.use(d.folder(), simulated.New(d.Calendar))
	assert.Equal(t, "prices_mixed", codeOf(d.try(weights{"sh510500": 1})))

	d.use(simulated.New(d.Calendar))
	assert.Equal(t, "prices_mixed", codeOf(d.try(weights{stock: 1})))
	p := d.get(wed.At(16, 0))
	assert.Len(t, p.NAV, 1)
	assert.Contains(t, p.Delay.Cause, "simulated and real prices")
}

// halted is a source whose every quote is of a suspension at one price.
type halted struct {
	market.Source
	price float64
}

func (h halted) Quotes(_ context.Context, at market.Session, symbols []market.Symbol) (map[market.Symbol]market.Quote, error) {
	quotes := map[market.Symbol]market.Quote{}
	for _, symbol := range symbols {
		quotes[symbol] = market.Quote{State: market.StateSuspended, Price: h.price, Time: at.Now}
	}
	return quotes, nil
}

func TestAQuoteProvesASuspensionOnlyAtTheLastBarsClose(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.publish(mon.At(20, 0), weights{stock: 1})
	d.bars(stock, 10, 10)
	d.use(halted{d.folder(), 10.4})
	assert.Equal(t, tue, d.get(thu.At(16, 0)).Date, "it traded after its last bar")
	d.use(halted{d.folder(), 10})
	assert.Equal(t, thu, d.get(thu.At(16, 0)).Date)
}

func TestPastTheCalendarADayWithoutTradesGetsNoPoint(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	const bars = "date,open,high,low,close,volume\n2099-06-01,4,4,4,4,1\n2099-06-02,4,4,4,4,1\n2099-06-04,4,4,4,4,1\n2099-06-05,4,4,4,4,1\n"
	for _, symbol := range []string{fund, index} {
		require.NoError(t, os.WriteFile(filepath.Join(d.dir, symbol+".csv"), []byte(bars), 0o600))
	}
	d.use(d.folder())
	d.publish(market.Date("2099-06-01").At(20, 0), weights{fund: 1})
	dates := collect.Map(d.get(market.Date("2099-06-05").At(16, 0)).NAV, func(p nav.Point) market.Date { return p.Date })
	assert.Equal(t, []market.Date{"2099-06-01", "2099-06-02", "2099-06-04", "2099-06-05"}, dates)
}
