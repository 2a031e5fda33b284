package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/market"
	"wxadvisor/internal/report/backcheck"
	"wxadvisor/mcp"
	"wxadvisor/model"
)

func (d *desk) accuracy(args ...string) (report backcheck.Report, stderr string) {
	d.Helper()
	ran := d.run(slices.Concat([]string{"backcheck"}, args, []string{"--json"})...)
	require.Zero(d, ran.status, ran.stderr)
	require.NoError(d, json.Unmarshal([]byte(ran.stdout), &report))
	return report, ran.stderr
}

func TestAdviceIsScoredAfterTheNextClose(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.tap(d.follower("oA"), closing)
	request := func(method, path string) (int, []byte) {
		req, err := http.NewRequestWithContext(t.Context(), method, d.url+path, nil)
		require.NoError(t, err)
		req.Header.Set("Authorization", "Bearer "+testAPIKey)
		response, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, body
	}
	report, _ := d.accuracy()
	assert.Equal(t, 2, report.Pending)

	d.wall.Advance(24 * time.Hour)
	report, _ = d.accuracy()
	require.Len(t, report.ByEngine, 1)
	assert.Equal(t, "rules", report.ByEngine[0].Key)
	assert.Equal(t, 2, report.Overall.Samples)
	assert.Regexp(t, "sh510500.* 中证500ETF", d.run("backcheck").stdout)

	var fromAPI, fromTool backcheck.Report
	_, body := request(http.MethodGet, "/api/v1/backcheck?horizon=1")
	require.NoError(t, json.Unmarshal(body, &fromAPI))
	assert.Equal(t, report, fromAPI)
	status, body := request(http.MethodGet, "/api/v1/backcheck?horizon=3")
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, string(body), "horizon")

	require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
		client, err := mcp.NewInProcessClient(t.Context(), a.Tools)
		require.NoError(t, err)
		defer client.Close()
		return client.Call(t.Context(), "get_strategy_accuracy", struct{}{}, &fromTool)
	}))
	assert.Equal(t, report, fromTool)
}

func TestReplayCountsItsCallsAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true})
	week := []string{"--from", "2026-06-08", "--to", "2026-06-12"}
	report, said := d.accuracy(append([]string{"replay"}, week...)...)
	assert.Contains(t, said, "10 views from 2026-06-08 to 2026-06-12, with 5 model calls")
	assert.Equal(t, 10, report.Overall.Samples)
	assert.Equal(t, "llm", report.ByEngine[0].Key)
	for _, table := range []any{&model.StrategyView{}, &model.Score{}, &model.Delivery{}, &model.Setting{}} {
		assert.Zero(t, d.count(table, "1 = 1"))
	}

	for want, args := range map[string][]string{
		"raise --max-calls": append([]string{"--max-calls", "9"}, week...),
		"ambiguous":         append([]string{"--codes", "000001"}, week...),
		"needs --from":      {},
		"is after":          {"--from", "2026-06-12", "--to", "2026-06-08"},
		"not a date":        {"--from", "June", "--to", "2026-06-08"},
		"no day from":       {"--from", "2026-07-01", "--to", "2026-07-31"},
	} {
		ran := d.run(append([]string{"backcheck", "replay"}, args...)...)
		assert.Equal(t, 1, ran.status)
		assert.Contains(t, ran.stderr, want)
	}
}

func TestReplayDoesNotLookAhead(t *testing.T) {
	t.Parallel()
	const cut = market.Date("2026-05-15")
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(t, err)
	// replay returns the views up to the cut and after it, with later prices moving by drift a day.
	replay := func(drift float64) (upTo, after []string) {
		dir, bars, price := t.TempDir(), "date,open,high,low,close,volume\n", 10.0
		for n, day := 0.0, market.Date("2026-01-05"); day <= "2026-06-30"; n, day = n+1, day.AddDays(1) {
			if price *= 1 + math.Sin(n/9)/200; day > cut {
				price *= 1 + drift
			}
			if calendar.IsTradingDay(day) {
				bars += fmt.Sprintf("%s,%.3[2]f,%.3[2]f,%.3[2]f,%.3[2]f,1000\n", day, price)
			}
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "sh510300.csv"), []byte(bars), 0o600))
		d := newDesk(t, setup{settings: []string{"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + dir}})
		require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
			plan, err := a.Strategies.PlanReplay(t.Context(), []market.Symbol{"sh510300"}, "2026-03-02", "2026-06-30")
			require.NoError(t, err)
			views, err := plan.Run(t.Context(), func(int, int) {})
			for _, v := range views {
				if line := v.Slot + v.Action + v.Reason; market.Date(v.TradingDate) <= cut {
					upTo = append(upTo, line)
				} else {
					after = append(after, line)
				}
			}
			return err
		}))
		return upTo, after
	}
	beforeRally, rally := replay(0.01)
	beforeSlump, slump := replay(-0.01)
	require.Greater(t, len(beforeRally), 40)
	assert.ElementsMatch(t, beforeRally, beforeSlump)
	assert.NotElementsMatch(t, rally, slump)
}
