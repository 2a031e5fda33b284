package e2e

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/sim/testenv"
)

// yearOfRebalances holds stocks and funds through dividends and a split, and trades on the ex-date of each kind.
var yearOfRebalances = []struct {
	publishedAt, fillsOn string
	weights              map[string]float64
}{
	{"2024-12-31T20:00", "2025-01-02", map[string]float64{"sh510300": 0.3, "sh510880": 0.2, "sh600519": 0.2, "sz300750": 0.2}},
	{"2025-06-18T09:00", "2025-06-18", map[string]float64{"sh510300": 0.1, "sh512800": 0.4, "sh600519": 0.3, "sh511260": 0.2}},
	{"2025-07-04T10:00", "2025-07-07", map[string]float64{"sh512800": 0.25, "sz300750": 0.15, "sh511260": 0.3, "sh518880": 0.2}},
	{"2025-10-01T12:00", "2025-10-09", map[string]float64{"sh512800": 0.2, "sh600519": 0.1, "sh511260": 0.5, "sz159915": 0.2}},
}

func TestARecordAgreesWithAnIndependentCalculationOverAYear(t *testing.T) {
	t.Parallel()
	dir := testenv.Data(t, "market", "bars")
	d := newDesk(t, setup{settings: []string{
		"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + dir, "MARKET__NEWS_SOURCES=[]", "API_KEYS__0__SCOPES=read,control",
	}})
	d.defineSteady()
	for _, r := range yearOfRebalances {
		d.set("REPLAY_AT=" + r.publishedAt + ":00+08:00")
		server := d.spawn("")
		weights, err := json.Marshal(r.weights)
		require.NoError(t, err)
		status, answer := d.api(http.MethodPost, steadyPath+"/rebalances", `{"reason": "定期调仓。", "weights": `+string(weights)+`}`)
		require.Equal(t, http.StatusOK, status, answer)
		kill(server)
	}
	d.set("REPLAY_AT=2025-12-31T16:00:00+08:00")
	d.spawn("")
	d.eventually("the record has caught up", func() bool { return d.steadyRecord().Date == "2025-12-31" })

	got, want, worst := d.steadyRecord().NAV, netValuesByHand(t, dir), 0.0
	require.Len(t, got, len(want))
	for _, point := range got {
		assert.InDelta(t, want[string(point.Date)], point.Value, 1e-9, point.Date)
		worst = max(worst, math.Abs(want[string(point.Date)]-point.Value))
	}
	t.Logf("%d days, ending at %.6f; the largest difference is %.1e", len(got), got[len(got)-1].Value, worst)
}

// netValuesByHand shares no code with the service. It reads the files itself, follows each holding's worth
// rather than its units, and finds the value after costs by bisection.
func netValuesByHand(t *testing.T, dir string) map[string]float64 {
	rows := func(name string) [][]string {
		text, err := os.ReadFile(filepath.Join(dir, name+".csv"))
		require.NoError(t, err)
		all, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		require.NoError(t, err)
		return all[1:]
	}
	number := func(cell string) float64 {
		n, err := strconv.ParseFloat(cell, 64)
		require.NoError(t, err)
		return n
	}
	actions := map[string][2]float64{}
	for _, row := range rows("actions") {
		actions[row[0]+row[1]] = [2]float64{number(row[2]), number(row[3]) - 1}
	}
	// A move is what one yuan's worth does on a day: it pays a dividend, and grows overnight and then by day.
	type move struct{ dividend, overnight, byDay float64 }
	moves, worth := map[string]move{}, map[string]float64{}
	for _, r := range yearOfRebalances {
		for symbol := range r.weights {
			bars := rows(symbol)
			for i, row := range bars[1:] {
				before, open, action := number(bars[i][4]), number(row[1]), actions[symbol+row[0]]
				moves[symbol+row[0]] = move{action[0] / before, open * (1 + action[1]) / before, number(row[4]) / open}
			}
			worth[symbol] = 0
		}
	}

	cash, values := 1.0, map[string]float64{"2024-12-31": 1}
	total := func() float64 {
		sum := cash
		for _, w := range worth {
			sum += w
		}
		return sum
	}
	for _, row := range rows("sh000300") {
		day := row[0]
		if !strings.HasPrefix(day, "2025") {
			continue
		}
		for symbol, w := range worth {
			cash, worth[symbol] = cash+w*moves[symbol+day].dividend, w*moves[symbol+day].overnight
		}
		for _, r := range yearOfRebalances {
			if r.fillsOn == day {
				value := valueAfterCosts(total(), worth, r.weights)
				cash = value
				for symbol := range worth {
					worth[symbol] = r.weights[symbol] * value
					cash -= worth[symbol]
				}
			}
		}
		for symbol := range worth {
			worth[symbol] *= moves[symbol+day].byDay
		}
		values[day] = total()
	}
	return values
}

func valueAfterCosts(before float64, worth, weights map[string]float64) float64 {
	low, high := 0.0, before
	for range 100 {
		guess, costs := (low+high)/2, 0.0
		for symbol, w := range worth {
			trade := weights[symbol]*guess - w
			if costs += 0.00025 * math.Abs(trade); trade < 0 && (symbol == "sh600519" || symbol == "sz300750") {
				costs -= 0.0005 * trade
			}
		}
		if guess+costs > before {
			high = guess
		} else {
			low = guess
		}
	}
	return low
}
