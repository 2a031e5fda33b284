package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// bearer adds an API key to each request.
type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}

// toolSession is the official SDK's client, which shares no code with our server.
type toolSession struct {
	testing.TB
	*sdk.ClientSession
}

func (d *desk) connect(transport sdk.Transport) toolSession {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(context.Background(), transport, nil)
	require.NoError(d, err)
	d.Cleanup(func() { _ = session.Close() })
	return toolSession{d, session}
}

func (d *desk) streamable(endpoint, key string) toolSession {
	return d.connect(&sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearer(key)}})
}

// call returns the result's structured content, having checked that its text says the same.
func (s toolSession) call(tool, arguments string) string {
	s.Helper()
	result, err := s.CallTool(s.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(s, err, tool)
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(s, err)
	require.JSONEq(s, string(structured), result.Content[0].(*sdk.TextContent).Text)
	require.Equal(s, result.IsError, strings.Contains(string(structured), `"ok":false`))
	return string(structured)
}

// readCalls has a call of every read tool, and something that its result must hold.
var readCalls = map[string][2]string{
	"get_etf_quote":         {`{"codes": "[\"510300\", \"159915.SZ\"]"}`, `"159915.SZ":{`},
	"get_daily_bars":        {`{"code": "510300", "days": "2"}`, `"date":"2026-06-30"`},
	"get_market_review":     {`{"date": "2026-06-30"}`, `"name":"沪深300"`},
	"get_finance_news":      {`{"code": "510300", "limit": 3}`, `"news":[]`},
	"get_positions":         {`{"user_id": "u_001"}`, `"quantity":1200`},
	"analyze_portfolio":     {`{"weights": "{\"510300\": 0.6, \"510500\": 0.4}"}`, `"sharpe":`},
	"list_model_portfolios": {`{}`, `"title":"稳健组合"`},
	"get_model_portfolio":   {`{"name": "steady"}`, `"cash":1`},
	"get_strategy_accuracy": {`{}`, `"ok":true`},
	"check_follow_status":   {`{"user_id": "u_001"}`, `"opted_in":["closing"]`},
	"list_audiences":        {`{}`, `"audiences":[]`},
	"list_unreached_users":  {`{}`, `"users":[]`},
	"search_financials":     {`{"query": "net sales", "company": "acme"}`, `"doc":"ACME_2024_10K"`},
	"get_company_profile":   {`{"company": "Acme"}`, `"years":[2024]`},
	"compare_companies":     {`{"companies": "Acme"}`, `"value":1200000000`},
	"generate_risk_flags":   {`{"company": "Acme"}`, `"category":"competition"`},
	"get_market_news":       {`{"company": "Acme"}`, `"news":[]`},
	"portfolio_summary":     {`{"companies": ["Acme"]}`, `"category":"competition"`},
	"read_filing":           {`{"doc": "ACME_2024_10K", "pages": 3}`, `Net sales`},
}

func TestEveryReadToolWorksOverEveryTransport(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.optedIn("oA", "u_001", "closing")
	d.store(&model.Holding{Owner: "u_001", Symbol: "sh510300", Quantity: "1200"})
	d.shelve("ACME_2024_10K", acmeFiling)
	d.defineSteady()
	stdio := exec.Command(os.Args[0], "mcp", "--config", d.configPath)
	stdio.Env = append([]string{"WXADVISOR_TEST_RUN_MAIN=1"}, d.environ...)

	for name, session := range map[string]toolSession{
		"streamable": d.streamable(d.url+"/mcp", testAPIKey),
		"sse":        d.connect(&sdk.SSEClientTransport{Endpoint: d.url + "/sse", HTTPClient: &http.Client{Transport: bearer(testAPIKey)}}),
		"stdio":      d.connect(&sdk.CommandTransport{Command: stdio}),
	} {
		listed, err := session.ListTools(t.Context(), nil)
		require.NoError(t, err, name)
		assert.Empty(t, listed.NextCursor, "Dify reads only the first page")
		assert.Len(t, listed.Tools, len(readCalls), name)
		for _, tool := range listed.Tools {
			assert.True(t, tool.Annotations.ReadOnlyHint, tool.Name)
			assertDifyTakes(t, tool)
			call, known := readCalls[tool.Name]
			require.True(t, known, tool.Name)
			result := session.call(tool.Name, call[0])
			assert.Contains(t, result, `"ok":true`, name)
			assert.Contains(t, result, call[1], name)
			assert.Contains(t, session.call(tool.Name, `{"nonsense": 1}`), "nonsense", "an error names the argument")
		}
		assert.NotContains(t, session.call("list_model_portfolios", `{"max_risk": 2}`), "稳健组合", name)
	}
}

func TestStdioAnswersWhatWasPipedInAndPrintsNothingElse(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	piped := exec.Command(os.Args[0], "mcp", "--config", d.configPath)
	piped.Env = []string{"WXADVISOR_TEST_RUN_MAIN=1"}
	piped.Stdin = strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "sh", "version": "1"}}}
{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_daily_bars", "arguments": {"code": "510300", "days": 1}}}
`)
	output, err := piped.Output()
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	require.Len(t, lines, 2)
	assert.True(t, json.Valid([]byte(lines[0])) && json.Valid([]byte(lines[1])))
	assert.Contains(t, string(output), `"date":"2026-06-30"`)
}

// assertDifyTakes checks what Dify needs of a tool: one type for each value, and
// no result key that would replace a node's own outputs.
func assertDifyTakes(t *testing.T, tool *sdk.Tool) {
	type schema struct {
		Type       string
		Properties map[string]struct{ Type, Description string }
	}
	var input, output schema
	for target, source := range map[*schema]any{&input: tool.InputSchema, &output: tool.OutputSchema} {
		encoded, err := json.Marshal(source)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(encoded, target), tool.Name)
		assert.NotContains(t, string(encoded), `"type":[`)
		assert.Equal(t, "object", target.Type)
	}
	for name, property := range input.Properties {
		assert.NotEmpty(t, property.Type, name)
		assert.NotEmpty(t, property.Description, name)
	}
	assert.Contains(t, output.Properties, "ok")
	for _, reserved := range []string{"text", "json", "files"} {
		assert.NotContains(t, output.Properties, reserved, tool.Name)
	}
}

func TestGatewaySaysDeliveredOnlyWhenItIs(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.optedIn("oA", "u_001", "closing")
	d.wx.AddUsers(simulator.User{OpenID: "oGone"}, simulator.User{OpenID: "oBlocks", Following: true, BlocksTemplates: true})
	gateway := d.streamable(d.url+"/gateway/mcp", testAPIKey)
	listed, err := gateway.ListTools(t.Context(), nil)
	require.NoError(t, err)
	for _, tool := range listed.Tools {
		assertDifyTakes(t, tool)
		assert.Equal(t, tool.Name != "push_wechat_message", tool.Annotations.ReadOnlyHint)
	}
	// push repeats a call, as a client may, until its message has stopped moving.
	push := func(arguments string) (result string) {
		d.eventually("the outcome is known", func() bool {
			result = gateway.call("push_wechat_message", arguments)
			return !strings.Contains(result, `"state":"queued"`) && !strings.Contains(result, `"state":"sending"`) && !strings.Contains(result, `"state":"accepted"`)
		})
		return result
	}

	sent := push(`{"user_id": "u_001", "message": {"summary": "市场平稳。"}, "idempotency_key": "run-1"}`)
	assert.Contains(t, sent, `"delivered":true`)
	id := d.startPush(`{"user_id": "u_001", "message": {"summary": "市场平稳。"}, "idempotency_key": "run-1"}`)
	assert.Contains(t, sent, id, "the API and the gateway share their keys")
	assert.Len(t, d.wx.Messages("oA"), 1)
	assert.Contains(t, gateway.call("get_push_status", fmt.Sprintf(`{"push_id": %q}`, id)), `"delivered":true`)

	assert.Regexp(t, `"delivered":false.*"reason":"not_following"`, push(`{"user_id": "oGone", "message": "市场平稳。"}`))
	assert.Regexp(t, `"delivered":false.*"reason":"refused"`, push(`{"user_id": "oBlocks", "message": "市场平稳。"}`))
	assert.Contains(t, push(`{"user_id": "u_001", "message": "市场平稳。", "msg_type": "robot"}`), `"delivered":true`)
	assert.Regexp(t, `"error":"message: .*目标价5元`, push(`{"user_id": "u_001", "message": "目标价5元。"}`))
	assert.Contains(t, push(`{"message": "市场平稳。"}`), `"error":"user_id: `)
	assert.Contains(t, gateway.call("check_follow_status", `{"user_id": "oGone"}`), `"following":false`)
	assert.Regexp(t, `"next":"oBlocks".*"openid":"oBlocks"`, gateway.call("list_unreached_users", `{"limit": 1}`))
	assert.Contains(t, gateway.call("list_unreached_users", `{"after": "oBlocks"}`), `"openid":"oGone"`)
}

func TestGatewayDoesNotTakeAcceptedForDelivered(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{wechat: simulator.Options{Receipts: simulator.ReceiptsNever}}).serve()
	result := d.streamable(d.url+"/gateway/mcp", testAPIKey).call("push_wechat_message", `{"user_id": "`+d.follower("oA")+`", "message": "市场平稳。"}`)
	assert.Regexp(t, `"delivered":false.*"ok":true`, result)
	d.messages("oA", 1)
}

func TestToolsKeepToTheKeysScopes(t *testing.T) {
	t.Parallel()
	const reader, sender = "a-key-that-can-only-read", "a-key-that-can-only-push"
	d := newDesk(t, setup{settings: []string{
		"API_KEYS__1={name: reader, key: " + reader + ", scopes: [read]}", "API_KEYS__2={name: sender, key: " + sender + ", scopes: [push]}",
		"MCP__ALLOWED_HOSTS=host.docker.internal",
	}}).serve()

	reading := d.streamable(d.url+"/mcp", reader)
	assert.Contains(t, reading.call("get_etf_quote", `{"codes": ["510300"]}`), `"ok":true`)
	for _, tool := range []string{"get_positions", "analyze_portfolio", "check_follow_status"} {
		assert.Contains(t, reading.call(tool, `{"user_id": "u_001"}`), "lacks the clients scope", tool)
	}
	_, err := reading.CallTool(t.Context(), &sdk.CallToolParams{Name: "push_wechat_message"})
	require.Error(t, err)
	assert.Contains(t, d.streamable(d.url+"/gateway/mcp", sender).call("list_unreached_users", `{}`), "lacks the clients scope")

	for _, test := range []struct {
		method, path, key, host, origin string
		want                            int
	}{
		{path: "/mcp", want: 401}, {path: "/gateway/mcp", key: "wrong", want: 401}, {path: "/sse/message", want: 401},
		{method: "GET", path: "/sse", want: 401}, {method: "GET", path: "/sse", key: sender, want: 403},
		{path: "/gateway/mcp", key: reader, want: 403}, {path: "/mcp", key: sender, want: 403},
		{path: "/mcp", key: reader, host: "rebound.example", want: 403},
		{path: "/mcp", key: reader, origin: "https://other.example", want: 403}, {path: "/mcp", key: reader, origin: "null", want: 403},
		{path: "/mcp", key: reader, host: "host.docker.internal:8080", origin: "http://localhost:6274", want: 200},
		{method: "GET", path: "/mcp", key: reader, want: 405}, // Dify would hang on a stream
	} {
		request, err := http.NewRequest(cmp.Or(test.method, "POST"), d.url+test.path, strings.NewReader(
			`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "Dify", "version": "1"}}}`))
		require.NoError(t, err)
		request.Host = test.host
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + test.key}, "Origin": {test.origin}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, test.want, response.StatusCode, "%+v", test)
		assert.Empty(t, response.Header.Get("Mcp-Session-Id"))
	}
}

// proxy stands in for nginx: it keeps the public Host, and takes the replicas in turn.
func proxy(tb testing.TB, rewrite func(*http.Request), replicas ...string) string {
	var turn atomic.Int32
	server := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(replicas[int(turn.Add(1))%len(replicas)], "http://")})
		r.Out.Host = r.In.Host
		rewrite(r.Out)
	}})
	tb.Cleanup(server.Close)
	return server.URL
}

func TestStreamableHTTPNeedsNoStickyRouting(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"PUBLIC_URL=https://advisor.example"}}).serve()
	d.listener = testenv.Listen(t)
	d.serve()
	front := proxy(t, func(r *http.Request) { r.Host = "advisor.example" }, d.url, d.listener.Addr().String())
	session := d.streamable(front+"/mcp", testAPIKey)
	for range 4 {
		assert.Contains(t, session.call("get_etf_quote", `{"codes": "510300"}`), `"ok":true`)
	}
}

func TestStrategyCanTakeItsDataFromARemoteServer(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/mcp", "/sse"} {
		t.Run(path[1:], func(t *testing.T) {
			t.Parallel()
			licensed, own := t.TempDir(), t.TempDir()
			openingAt(t, licensed, "sh510300", 10.77)
			openingAt(t, own, "sh510300", 10.11)
			vendor := newDesk(t, setup{settings: []string{"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + licensed}})
			d := newDesk(t, setup{settings: []string{
				"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + own, "STRATEGY__WATCHLIST=510300",
				"MCP__REMOTE={url: '" + vendor.url + path + "', api_key: " + testAPIKey + ", timeout: 20s}",
			}}).serve()

			server := vendor.spawn("")
			assert.Contains(t, d.tap(d.follower("oA"), closing).Text, "10.77")
			kill(server)
			d.wall.Advance(19 * time.Hour) // a new slot, and no vendor
			assert.Contains(t, d.tap(d.follower("oB"), "STRATEGY_INTRADAY").Text, "数据不足")

			vendor.spawn("")
			d.store(&model.Holding{Owner: "oC", Symbol: "sh510500", Quantity: "1"})
			openingAt(t, licensed, "sh510500", 10.55)
			assert.Contains(t, d.tap(d.follower("oC"), closing).Text, "10.55", "it reconnects, and holdings stay local")
		})
	}
}
