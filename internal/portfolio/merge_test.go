package portfolio_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/portfolio"
	"wxadvisor/model"
)

// lines returns a book as "code quantity cost", separated by commas.
func (r rig) lines(userID string) string {
	book, err := r.Book(r.Context(), userID)
	require.NoError(r, err)
	var lines []string
	for _, p := range book.Positions {
		line := fmt.Sprint(p.Symbol.Code(), " ", p.Quantity)
		if p.Cost.Valid {
			line += " " + p.Cost.Decimal.String()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

// state is the firm's import of one book.
func (r rig) state(userID string, merge bool, positions ...portfolio.Position) portfolio.Preview {
	people, err := r.Identify(r.Context(), userID)
	require.NoError(r, err)
	statement := portfolio.Statement{Person: people[0], Positions: positions, Merge: merge}
	preview, err := r.Import(r.Context(), access.System("test"), []portfolio.Statement{statement}, false)
	require.NoError(r, err)
	return preview
}

func (r rig) insert(row any) {
	require.NoError(r, r.db.Write(r.Context(), func(tx *model.Tx) error { return tx.Create(row).Error }))
}

func (r rig) bind(openid string, customerID *string) {
	require.NoError(r, r.db.Write(r.Context(), func(tx *model.Tx) error {
		return follower.SetCustomerID(tx, openid, customerID)
	}))
}

func TestOwnEntriesOutliveBindingsAndImports(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		r.insert(&model.Follower{OpenID: "oA"})
		r.insert(&model.Holding{Owner: "oA", Symbol: "sh600001", Quantity: "1"}) // of unknown source
		require.NoError(t, r.set("oA", held("sh600002", "2", "")))
		r.state("u_1", false, held("sh600003", "30", ""), held("sh600004", "40", ""), held("sh600005", "50", ""))
		r.state("u_2", false, held("sh600004", "400", ""))

		r.bind("oA", new("u_1"))
		assert.Equal(t, "600001 1, 600002 2, 600003 30, 600004 40, 600005 50", r.lines("oA"))
		require.NoError(t, r.set("oA", held("sh600003", "3", "")))
		require.NoError(t, r.set("oA", held("sh600004", "0", "")))
		assert.Equal(t, "600001 1, 600002 2, 600003 3, 600005 50", r.lines("u_1"))
		const join = "SELECT h.symbol FROM holdings h JOIN followers f ON h.owner IN (f.openid, f.customer_id) WHERE "
		alerted, err := model.Find[string](r.db.Read(t.Context()).Raw(join + model.HoldingInForce))
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"sh600001", "sh600002", "sh600003", "sh600005"}, alerted)

		r.bind("oA", new("u_2"))
		assert.Equal(t, "600001 1, 600002 2, 600003 3, 600004 400", r.lines("oA"))
		assert.Equal(t, "600003 30, 600004 40, 600005 50", r.lines("u_1"), "untouched by the follower's edits")

		r.bind("oA", new("u_1"))
		r.state("u_1", false, held("sh600002", "20", ""), held("sh600004", "40", ""))
		assert.Equal(t, "600001 1, 600002 20, 600004 40", r.lines("oA"), "the later statement counts")
		r.state("u_1", false)
		assert.Equal(t, "600001 1", r.lines("oA"), "an entry that the firm restated does not come back after its sale")
		r.bind("oA", nil)
		assert.Equal(t, "600001 1, 600003 3", r.lines("oA"))

		r.state("oA", true, held("sh600003", "0", ""))
		assert.Equal(t, "600001 1", r.lines("oA"), "removed by name")
	})
}

// splitMarket has 512800 split two for one over a weekend, and 600001 issue bonus shares with cash, then consolidate.
func splitMarket(t *testing.T, business clock.Clock) *market.Service {
	dir := t.TempDir()
	bars := func(closes ...float64) (text string) {
		for i, day := range []string{"2025-07-02", "2025-07-03", "2025-07-04", "2025-07-07", "2025-07-08"} {
			text += fmt.Sprintf("%s,%[2]v,%[2]v,%[2]v,%[2]v,100\n", day, closes[i])
		}
		return "date,open,high,low,close,volume\n" + text
	}
	for name, content := range map[string]string{
		"sh512800.csv": bars(1.7, 1.7, 1.8, 0.9, 0.91), "sh600001.csv": bars(18.2, 18.2, 18.2, 10, 20),
		"actions.csv": "symbol,ex_date,cash_per_unit,units_after_per_unit\n" +
			"sh512800,2025-07-07,0,2\nsh600001,2025-07-07,0.2,1.8\nsh600001,2025-07-08,0,0.5\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	files, err := csvdir.New(dir)
	require.NoError(t, err)
	return market.NewService(market.Options{Sources: []market.Source{files}, Business: business})
}

func TestSplitsAreCarriedOnceAndOnlyOverEarlierAmounts(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		now := clock.Frozen(market.Date("2025-07-03").At(16, 0))
		moveTo := func(day market.Date, hour int) { now.Advance(day.At(hour, 0).Sub(now.Now())) }
		r.UseMarket(splitMarket(t, now))
		before, after := held("sh512800", "1000", "1.7"), held("sh512800", "2000", "0.85")
		require.NoError(t, r.set("oA", before))
		require.NoError(t, r.set("oA", held("sh600001", "100", "18")))
		r.insert(&model.Holding{Owner: "oOld", Symbol: "sh512800", Quantity: "1000", UpdatedAt: model.MillisOf(now.Now())})
		for _, customer := range []string{"u_current", "u_repeated", "u_weekend"} {
			r.state(customer, false, before)
		}
		moveTo("2025-07-05", 12)
		assert.Equal(t, "512800 1000 1.7, 600001 100 18", r.lines("oA"))
		r.state("u_weekend", false, after)

		for _, hour := range []int{10, 16} { // from the quote, and then from the bar
			moveTo("2025-07-07", hour)
			assert.Equal(t, "512800 2000 0.85, 600001 180 10", r.lines("oA"))
		}
		assert.Contains(t, r.shown("oA"), "已按 2025-07-07 份额拆分（1份变为2份）折算数量和成本，现为 2000 份")
		require.NoError(t, r.set("oA", held("sh510300", "1", "")))
		require.NoError(t, r.set("oLate", after))
		assert.Empty(t, r.state("u_current", false, after).Differences, "a split is no trade")
		assert.Empty(t, r.state("u_repeated", false, before).Differences)

		moveTo("2025-07-08", 16)
		assert.Equal(t, "510300 1, 512800 2000 0.85, 600001 90 20", r.lines("oA"))
		assert.Equal(t, "512800 2000", r.lines("oOld"))
		for _, id := range []string{"oLate", "u_current", "u_repeated", "u_weekend"} {
			assert.Equal(t, "512800 2000 0.85", r.lines(id), id)
		}
		assert.NotContains(t, r.shown("u_current"), "拆分")
		assert.Equal(t, r.lines("oA"), newRig(t, r.db).lines("oA"), "known splits need no market")
	})
}
