package modelportfolio

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/templates"
)

// The days of the bar files: Monday 1 June 2026 to the next Monday.
const mon, tue, wed, thu, fri, nextMon market.Date = "2026-06-01", "2026-06-02", "2026-06-03", "2026-06-04", "2026-06-05", "2026-06-08"

const stock, fund, index = "sh600000", "sh510300", "sh000300"

var (
	week    = []market.Date{mon, tue, wed, thu, fri, nextMon}
	adviser = access.Actor{Door: access.Console, Login: "first", Role: access.Adviser}
	steady  = Definition{Name: "steady", Title: "稳健组合", Risk: "R3", Benchmark: index}
)

type weights = map[string]float64

// noPrices finds no instrument in a reason. The whole service's tests hold reasons against prices.
type noPrices struct{}

func (noPrices) Examine(context.Context, string, []market.Symbol) (facts.Evidence, []compliance.Contradiction, error) {
	return facts.Evidence{}, nil, nil
}

// desk has the portfolio steady, on Monday evening, over a folder of bars.
type desk struct {
	*Service
	t         *testing.T
	dir       string
	clock     *clock.Shifted
	announced []string
}

// unheard is a firm without a robot. The whole service's tests read the alerts.
type unheard struct{}

func (unheard) Alert(*model.Tx, string, string, any) error { return nil }

func newDesk(t *testing.T, db *model.DB) *desk {
	files, err := templates.Open("")
	require.NoError(t, err)
	wording, err := compliance.NewWording(files, compliance.Template{}, compliance.Firm{Name: "示例投顾"}, "")
	require.NoError(t, err)
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(t, err)

	d := &desk{t: t, dir: t.TempDir(), clock: clock.Frozen(mon.At(20, 0))}
	d.Service = &Service{
		DB: db, Audit: audit.Log{DB: db, Wall: d.clock}, Gate: &compliance.Gate{DB: db, Wall: d.clock, Wording: wording},
		Examiner: noPrices{}, Calendar: calendar, Alerts: unheard{},
		Announce: func(tx *model.Tx, id string) error {
			tx.AfterCommit(func() { d.announced = append(d.announced, id) })
			return nil
		},
	}
	d.bars(index, 4000, 4040, 4080, 4000, 3960, 4000)
	d.bars(fund, 4, 4, 4.2, 4.1, 4, 4.2)
	d.bars(stock, 10, 10, 10.4, 10.2, 10.6, 10.8)
	_, err = d.Put(t.Context(), adviser, steady)
	require.NoError(t, err)
	return d
}

// bars writes a file whose days each open and close at one price, where 0 is a day without a row, and restarts the market.
func (d *desk) bars(symbol string, prices ...float64) {
	rows := []string{"date,open,high,low,close,volume"}
	for i, price := range prices {
		if price > 0 {
			rows = append(rows, fmt.Sprintf("%s,%v,%[2]v,%[2]v,%[2]v,1000", week[i], price))
		}
	}
	require.NoError(d.t, os.WriteFile(filepath.Join(d.dir, symbol+".csv"), []byte(strings.Join(rows, "\n")), 0o600))
	d.use(d.folder())
}

func (d *desk) folder() market.Source {
	source, err := csvdir.New(d.dir)
	require.NoError(d.t, err)
	return source
}

func (d *desk) use(sources ...market.Source) {
	d.Market = market.NewService(market.Options{Sources: sources, Calendar: d.Calendar, Wall: d.clock, Timeout: time.Minute})
}

func (d *desk) rate(symbol, rating string) {
	clients := &client.Service{DB: d.DB, Wall: d.clock}
	_, err := clients.Rate(d.t.Context(), access.System("test"), client.RatingChange{Code: symbol, Rating: rating})
	require.NoError(d.t, err)
}

func (d *desk) try(w weights) (Rebalance, error) {
	return d.Publish(d.t.Context(), adviser, Rebalancing{Name: steady.Name, Weights: w, Reason: "分散配置。"})
}

func (d *desk) publish(at time.Time, w weights) Rebalance {
	d.t.Helper()
	d.clock.Set(at)
	r, err := d.try(w)
	require.NoError(d.t, err)
	return r
}

func (d *desk) get(at time.Time) Portfolio {
	d.t.Helper()
	d.clock.Set(at)
	p, err := d.Get(d.t.Context(), steady.Name)
	require.NoError(d.t, err)
	return p
}

// redefine returns the code of the refusal, if any.
func (d *desk) redefine(change func(*Definition)) string {
	changed := steady
	change(&changed)
	return codeOf(d.Put(d.t.Context(), adviser, changed))
}

func codeOf[T any](_ T, err error) string {
	if mistake := fault.Of(err); mistake != nil {
		return mistake.Code
	} else if err != nil {
		return err.Error()
	}
	return ""
}
