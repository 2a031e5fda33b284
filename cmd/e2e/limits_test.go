package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/cmd/internal/cli"
	"wxadvisor/internal/access"
	"wxadvisor/internal/access/link"
	"wxadvisor/model"
	"wxadvisor/tasks"
	"wxadvisor/wechat"
)

// bodyLimit is what the docs state for the routes under a prefix, and how a refusal names it.
type bodyLimit struct {
	prefix string
	bytes  int64
	named  string
}

func consoleLimit(prefix string, bytes int64) bodyLimit {
	return bodyLimit{"/console" + prefix, bytes, fmt.Sprintf("%d KB", bytes>>10)}
}

// bodyLimits are tried in order. A route that takes a body and has none here fails the test.
var bodyLimits = []bodyLimit{
	{"/wechat", wechat.MaxCallbackBytes, fmt.Sprintf("%d bytes", wechat.MaxCallbackBytes)},
	{"/api/v1/holdings/import", 256 << 20, "256 MiB"},
	{"/api/v1/clients/import", 256 << 20, "256 MiB"},
	{"/api/v1/ratings/import", 32 << 20, "32 MiB"},
	{"/api/", 8 << 20, "8 MiB"},
	{"/mcp", 1 << 20, "1048576 bytes"},
	{"/gateway/mcp", 1 << 20, "1048576 bytes"},
	{"/sse/message", 1 << 20, "1048576 bytes"},
	{"/dify/retrieval", 64 << 10, "64 KiB"},
	{"/p/", 4 << 10, "4 KB"},
	{"/m/", 4 << 10, "4 KB"},
	{"/console/imports/new/", 256<<20 + 256<<10, "256 MiB"},
	consoleLimit("/followers/:id/holdings", 8<<20*4/3+256<<10),
	consoleLimit("/replies/:id/delete", 256<<10),
	consoleLimit("/replies/:id", 30<<20+256<<10),
	consoleLimit("/research/filings/:name", 256<<10),
	{"/console/research/filings", 1<<30 + 256<<10, "1024 MiB"},
	{"/console/audit/inspection", 1<<30 + 256<<10, "1024 MiB"},
	consoleLimit("/pushes/:id", 256<<10),
	consoleLimit("/pushes", 8<<20),
	consoleLimit("/", 256<<10),
}

// endless is a body that opens as its type should and never ends. It counts what is read of it.
type endless struct {
	opening string
	read    int64
}

var endlessFilling = bytes.Repeat([]byte("a"), 64<<10)

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.opening)
	e.opening = e.opening[n:]
	n += copy(p[n:], endlessFilling)
	e.read += int64(n)
	return n, nil
}

// door calls the service's routes directly, so that it is known how much of a body
// they read, and with every credential, so that nothing is refused for want of one.
type door struct {
	routes    http.Handler
	sessions  map[access.Role][]*http.Cookie
	portfolio string // the path of a follower's page
	messages  string // where an SSE session takes its messages
}

func (d *desk) withDoor(use func(door)) {
	d.set("API_KEYS__0={name: all, key: " + testAPIKey + ", scopes: [read, push, clients, control]}")
	d.withAdvisers().set("API_KEYS__1={name: adviser, key: adviser-" + testAPIKey + ", scopes: [control], staff: first}")
	require.NoError(d, d.process().WithApp(d.Context(), func(a *app.App) error {
		redis, err := tasks.OpenRedis("")
		require.NoError(d, err)
		defer redis.Close()
		routes, err := a.Routes(d.Context(), redis)
		require.NoError(d, err)
		defer d.background(func(ctx context.Context) error { return app.ServeHTTP(ctx, d.listener, routes, a.Log) })()

		request, err := http.NewRequestWithContext(d.Context(), http.MethodGet, d.url+"/sse", http.NoBody)
		require.NoError(d, err)
		request.Header.Set("Authorization", "Bearer "+testAPIKey)
		stream, err := http.DefaultClient.Do(request)
		require.NoError(d, err)
		defer stream.Body.Close()
		var messages string
		for events := bufio.NewScanner(stream.Body); !strings.HasPrefix(messages, "/") && events.Scan(); {
			messages = strings.TrimPrefix(events.Text(), "data: ")
		}

		console, err := url.Parse(d.url + "/console/")
		require.NoError(d, err)
		sessions := map[access.Role][]*http.Cookie{}
		for _, role := range []access.Role{access.Admin, access.Adviser} {
			sessions[role] = d.logIn(role).client.Jar.Cookies(console)
		}
		use(door{
			routes: routes, sessions: sessions, messages: messages,
			portfolio: strings.TrimPrefix(a.Links.URL(link.Portfolio, "oLimits"), d.url),
		})
		return nil
	}))
}

var forAdvisers = regexp.MustCompile(`^/(api/v1|console)/(reviews/|proposals/|views$)`)

// send declares the body's length, or sends it in chunks if that is -1.
func (o door) send(method, route, contentType string, body io.Reader, length int64) *httptest.ResponseRecorder {
	target := map[string]string{"/p/:token": o.portfolio, "/sse/message": o.messages}[route]
	request := httptest.NewRequest(method, "http://127.0.0.1"+cmp.Or(target, fillRoute(route, model.NewID())), body)
	if request.ContentLength = length; length < 0 {
		request.TransferEncoding = []string{"chunked"}
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Authorization", "Bearer "+testAPIKey)
	role := access.Admin
	if forAdvisers.MatchString(route) {
		request.Header.Set("Authorization", "Bearer adviser-"+testAPIKey)
		role = access.Adviser
	}
	for _, cookie := range o.sessions[role] {
		request.AddCookie(cookie)
	}
	response := httptest.NewRecorder()
	o.routes.ServeHTTP(response, request)
	return response
}

func TestEveryRouteRefusesABodyPastItsLimit(t *testing.T) {
	t.Parallel()
	type kind struct{ contentType, opening string }
	var (
		object = kind{"application/json", `{"a": "`}
		form   = kind{"application/x-www-form-urlencoded", "a="}
		upload = kind{"multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=file; filename=a.csv\r\n\r\n"}
	)
	d := newDesk(t, setup{})
	routes := d.everyRoute()
	d.withDoor(func(o door) {
		for _, route := range routes {
			if route.Method == http.MethodGet {
				continue
			}
			name := route.Method + " " + route.Path
			i := slices.IndexFunc(bodyLimits, func(l bodyLimit) bool { return strings.HasPrefix(route.Path, l.prefix) })
			require.NotEqual(t, -1, i, "%s has no stated limit", name)
			limit, declared, chunked := bodyLimits[i], object, object
			switch {
			case strings.HasPrefix(route.Path, "/console") && strings.HasSuffix(limit.named, "MiB"): // a limit on files
				declared, chunked = upload, upload
			case strings.HasPrefix(route.Path, "/console"), strings.HasPrefix(route.Path, "/api/"):
				declared, chunked = form, upload
			case strings.HasSuffix(route.Path, "/:token"):
				declared, chunked = form, form
			}
			for length, sent := range map[int64]kind{limit.bytes + 1: declared, -1: chunked} {
				source := &endless{opening: sent.opening}
				var body io.Reader = source
				if length >= 0 {
					body = io.LimitReader(source, length)
				}
				response := o.send(route.Method, route.Path, sent.contentType, body, length)
				assert.LessOrEqual(t, source.read, limit.bytes+1, "%s read past its limit", name)
				if strings.HasSuffix(route.Path, "/mcp") && route.Method != http.MethodPost {
					continue // mounted for every method, and only POST takes a body
				}
				assert.Equal(t, http.StatusRequestEntityTooLarge, response.Code, "%s with a length of %d", name, length)
				assert.Contains(t, response.Body.String(), limit.named, name)
			}
		}

		// What a route leaves unread, the server does not drain.
		for _, line := range []string{"POST /wechat", "POST /mcp", "GET /healthz"} {
			conn, err := net.Dial("tcp", d.listener.Addr().String())
			require.NoError(t, err)
			_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: 127.0.0.1\r\nTransfer-Encoding: chunked\r\n\r\n", line)
			for sent := 0; err == nil && sent < 128<<20; sent += len(endlessFilling) { // far more than sockets buffer
				_, err = fmt.Fprintf(conn, "%x\r\n%s\r\n", len(endlessFilling), endlessFilling)
			}
			assert.Error(t, err, "%s was not hung up on", line)
			_ = conn.Close()
		}
	})
}

func TestDeepAndLongJSONWithinTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)
	nested := strings.Repeat("[", 5000) + strings.Repeat("]", 5000) // which the decoder still takes
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	call := func(tool, arguments string) string {
		return `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "` + tool + `", "arguments": ` + arguments + `}}`
	}
	filter := func(conditions string) string { return `{"metadata_condition": {"conditions": ` + conditions + `}}` }
	newDesk(t, setup{}).withDoor(func(o door) {
		for _, c := range []struct{ route, body, says string }{
			{"POST /api/v1/pushes", `{"user_ids": ` + deep + `}`, "max depth"},
			{"POST /api/v1/pushes", `{"user_ids": ` + nested + `}`, "list of texts"},
			{"POST /api/v1/pushes", `{"user_ids": ` + list(`"u"`, 100_001) + `}`, "more than 100000 items"},
			{"POST /api/v1/pushes", `{"user_id": "oLimits", "message": {"a": ` + nested + `}}`, "no JSON object"},
			{"PUT /api/v1/holdings/:user_id", `{"positions": ` + list("{}", 100_000) + `}`, "at most 500"},
			{"POST /mcp", call("get_etf_quote", `{"codes": `+deep+`}`), "not valid json"},
			{"POST /mcp", call("get_etf_quote", `{"codes": `+nested+`}`), "list of texts"},
			{"POST /mcp", call("get_etf_quote", `{"codes": `+list("1", 20_000)+`}`), "more than 50 items"},
			{"POST /mcp", call("get_etf_quote", `{"codes": `+list("1", 50_000)+`}`), "more than 50 items"},
			{"POST /dify/retrieval", filter(deep), "max depth"},
			{"POST /dify/retrieval", filter(list("{}", 20_000)), "up to 20 conditions"},
			{"POST /dify/retrieval", filter(list(`{"name": "company", "comparison_operator": "is", "value": `+list("1", 50)+`}`, 20)), "up to 100 values"},
		} {
			method, route, _ := strings.Cut(c.route, " ")
			response := o.send(method, route, "application/json", strings.NewReader(c.body), int64(len(c.body)))
			assert.Less(t, response.Code, http.StatusInternalServerError, c.says)
			assert.Contains(t, response.Body.String(), c.says)
			assert.Less(t, response.Body.Len(), 1000, "the refusal repeats the request")
		}
	})
}

func TestStandardInputPastItsLimitIsRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	for command, limit := range map[string]bodyLimit{"mcp": {bytes: 1 << 20, named: "1 MiB"}, "guard": {bytes: 64 << 10, named: "64 KiB"}} {
		line := &endless{}
		var stderr lockedBuffer
		p := &cli.Process{Stdin: line, Stdout: io.Discard, Stderr: &stderr, Environ: d.environ, Env: app.Env{Wall: d.wall}}
		assert.NotZero(t, p.Run(t.Context(), []string{command, "--config", d.configPath}), command)
		assert.Contains(t, stderr.String(), limit.named, command)
		assert.Less(t, line.read, limit.bytes+16<<10, command)
	}
}
