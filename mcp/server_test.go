package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/market/simulated"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/risk"
)

type holdings struct{}

func (holdings) Book(_ context.Context, userID string) (portfolio.Book, error) {
	switch userID {
	case "u_001":
		return portfolio.Book{Watchlist: []market.Symbol{"sh518880"}, Positions: []portfolio.Position{
			{Symbol: "sh510300", Name: "沪深300ETF", Quantity: decimal.NewFromInt(1000), Cost: decimal.NewNullDecimal(decimal.RequireFromString("4.125"))},
			{Symbol: "sz159915", Quantity: decimal.RequireFromString("0.5")},
		}}, nil
	case "huge":
		return portfolio.Book{Positions: make([]portfolio.Position, 10_000)}, nil
	case "error":
		return portfolio.Book{}, errors.New("password=hunter2")
	case "panic":
		panic("password=hunter2")
	}
	return portfolio.Book{}, nil
}

func connect(tb testing.TB, source market.Source) *Client {
	tb.Helper()
	service := market.NewService(market.Options{
		Sources: []market.Source{source}, Business: clock.Frozen(market.Date("2026-06-30").At(15, 40)),
	})
	s := NewServer(Deps{Market: service, Positions: holdings{}, Analyst: risk.NewAnalyst(service)})
	server.WithOutputSchemaValidation()(s.core) // so that every test also checks the declared schemas
	client, err := NewInProcessClient(tb.Context(), s)
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, client.Close()) })
	return client
}

func onFiles(tb testing.TB) *Client {
	tb.Helper()
	const header = "date,open,high,low,close,volume\n"
	dir := tb.TempDir()
	for name, text := range map[string]string{
		"sh510300.csv": header + "2026-06-29,4,4,4,4,100\n2026-06-30,4,4.1,3.9,4.044,200\n",
		"sh600000.csv": header + "2026-06-29,9,9,9,9,100\n2026-07-01,9,9,9,9,100\n",
		"sh600001.csv": header + "2026-06-29,9,9,9,9,100\n2026-06-30,9,9,9,9,100\n",
		"sh510500.csv": header,
	} {
		require.NoError(tb, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	source, err := csvdir.New(dir)
	require.NoError(tb, err)
	return connect(tb, source)
}

func TestResults(t *testing.T) {
	client := onFiles(t)
	for _, c := range []struct{ tool, args, want string }{
		{"get_etf_quote", `{"codes":["510300.SH","600000","600001","000001","159915","510500"]}`, `{"ok":true,"time":"2026-06-30T15:40:00+08:00","quotes":{
			"510300.SH":{"code":"sh510300","name":"沪深300ETF","state":"closed","price":4.044,"prev_close":4,"change_pct":1.1,"time":"2026-06-30T15:00:00+08:00","source":"csv","simulated":false},
			"600000":{"code":"sh600000","state":"suspended","prev_close":9,"time":"2026-06-29T15:00:00+08:00","source":"csv","simulated":false},
			"600001":{"code":"sh600001","state":"closed","price":9,"prev_close":9,"change_pct":0,"time":"2026-06-30T15:00:00+08:00","source":"csv","simulated":false},
			"000001":{"state":"unknown","simulated":false,"error":"\"000001\" is ambiguous: write sh000001 (index) or sz000001 (stock)"},
			"159915":{"code":"sz159915","state":"unknown","simulated":false,"error":"no market source knows this instrument"},
			"510500":{"code":"sh510500","state":"unknown","simulated":false,"error":"market data is unavailable: sh510500.csv: there are no bars under the header"}}}`},
		{"get_daily_bars", `{"code":510300,"days":"1"}`, `{"ok":true,"code":"sh510300","name":"沪深300ETF","source":"csv","simulated":false,
			"bars":[{"date":"2026-06-30","open":4,"high":4.1,"low":3.9,"close":4.044,"volume":200,"total_return":0.011}]}`},
		{"get_finance_news", `{"code":"510300","limit":null}`, `{"ok":true,"news":[]}`},
		{"get_positions", `{"user_id":"u_001"}`, `{"ok":true,"positions":[
			{"code":"sh510300","name":"沪深300ETF","quantity":1000,"cost":4.125},{"code":"sz159915","name":"","quantity":0.5}],"watchlist":["sh518880"]}`},
		{"get_positions", `{"user_id":"stranger"}`, `{"ok":true,"positions":[],"watchlist":[]}`},
	} {
		var got json.RawMessage
		require.NoError(t, client.Call(t.Context(), c.tool, json.RawMessage(c.args), &got), c.args)
		assert.JSONEq(t, c.want, string(got))
	}
}

func TestListsInEverySpelling(t *testing.T) {
	client := onFiles(t)
	for _, codes := range []string{
		`["510300","600000"]`, `[510300,600000]`, `"[\"510300\", \"600000\"]"`, `"510300，600000"`, `["510300, 600000"]`, `"['510300', '600000']"`,
	} {
		var got quoteResult
		require.NoError(t, client.Call(t.Context(), "get_etf_quote", json.RawMessage(`{"codes":`+codes+`}`), &got), codes)
		assert.Equal(t, []string{"510300", "600000"}, slices.Sorted(maps.Keys(got.Quotes)), codes)
	}
}

func TestFailuresNameTheArgumentAndNothingInternal(t *testing.T) {
	client := onFiles(t)
	for _, c := range []struct{ tool, args, want string }{
		{"get_etf_quote", `{}`, "codes: is required"},
		{"get_etf_quote", `[1]`, "the input must be a JSON object"},
		{"get_etf_quote", `{"codes":"[]"}`, "codes: is required"},
		{"get_etf_quote", `{"codes":[{}]}`, "codes: must be text or a list of texts"},
		{"get_etf_quote", `{"codes":"` + strings.Repeat("510300,", 51) + `"}`, "codes: has more than 50 items"},
		{"get_etf_quote", `{"codes":"510500"}`, "market data is unavailable: sh510500.csv: there are no bars under the header"},
		{"get_daily_bars", `{"code":"510500"}`, "market data is unavailable: sh510500.csv: there are no bars under the header"},
		{"get_market_review", `{}`, "market data is unavailable; try again later"},
		{"get_market_review", `{"date":"2026-07-01"}`, "date: 2026-07-01 is not a completed trading day of the last 30 days"},
		{"get_market_review", `{"date":"today"}`, `date: "today" is not a date like 2026-06-30`},
		{"get_daily_bars", `{"code":"159915"}`, "code: no market source has bars for sz159915"},
		{"get_daily_bars", `{"code":"510300","days":1301}`, "days: must be at most 1300"},
		{"get_daily_bars", `{"code":"510300","days":0}`, "days: must be at least 1"},
		{"get_daily_bars", `{"code":"510300","days":1.5}`, "days: must be a whole number"},
		{"get_daily_bars", `{"code":"510300","day":5}`, "day: unknown field; the fields are code, days"},
		{"get_finance_news", `{"code":true}`, "code: must be a single string"},
		{"get_positions", `{"user_id":" "}`, "user_id: is required"},
		{"get_positions", `{"user_id":"huge"}`, "the result is larger than 195000 bytes: ask for less"},
		{"get_positions", `{"user_id":"error"}`, "the tool failed; try again later"},
		{"get_positions", `{"user_id":"panic"}`, "the tool failed; try again later"},
	} {
		err := client.Call(t.Context(), c.tool, json.RawMessage(c.args), &struct{}{})
		assert.Equal(t, &ToolError{Tool: c.tool, Message: c.want}, err)
	}
}

func TestTheLongestHistoryFitsTheBudget(t *testing.T) {
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(t, err)
	var got barsResult
	require.NoError(t, connect(t, simulated.New(calendar)).Call(t.Context(), "get_daily_bars", barsArgs{"sz399001", market.MaxBars}, &got))
	assert.Len(t, got.Bars, market.MaxBars)
	assert.True(t, got.Simulated)
}

func TestToolsAreDeclaredAsDifyNeeds(t *testing.T) {
	listed, err := onFiles(t).conn.ListTools(t.Context(), mcpgo.ListToolsRequest{})
	require.NoError(t, err)
	require.NotEmpty(t, listed.Tools)
	for _, tool := range listed.Tools {
		assert.True(t, *tool.Annotations.ReadOnlyHint && !*tool.Annotations.DestructiveHint, tool.Name)
		encoded, err := json.Marshal(tool)
		require.NoError(t, err)
		// A list of types or a bare true does not decode into schema.
		var declared struct{ InputSchema, OutputSchema schema }
		require.NoError(t, json.Unmarshal(encoded, &declared), tool.Name)
		assert.NotEmpty(t, declared.InputSchema.Properties, tool.Name)
		assert.Equal(t, []string{"ok"}, declared.OutputSchema.Required, tool.Name)
		for _, reserved := range []string{"text", "json", "files"} {
			assert.NotContains(t, declared.OutputSchema.Properties, reserved, "it would overwrite Dify's own output")
		}
	}
}

func BenchmarkCachedCall(b *testing.B) {
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(b, err)
	service := market.NewService(market.Options{Sources: []market.Source{simulated.New(calendar)}})
	client, err := NewInProcessClient(b.Context(), NewServer(Deps{Market: service, Positions: holdings{}}))
	require.NoError(b, err)
	defer client.Close()
	b.Run("quotes", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, client.Call(b.Context(), "get_etf_quote", quoteArgs{[]string{"510300", "510500"}}, &quoteResult{}))
		}
	})
	b.Run("bars", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, client.Call(b.Context(), "get_daily_bars", barsArgs{"510300", 120}, &barsResult{}))
		}
	})
}
