// Package e2e drives the whole service: tests, benchmarks, the fault run and the releases' fixtures.
package e2e

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/cmd/internal/cli"
	"wxadvisor/configs"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// patience bounds every wait. It is a guard against hangs, not a measure of speed.
const patience = 90 * time.Second

// TestMain lets the test binary stand in for the real one, in tests that kill it.
func TestMain(m *testing.M) {
	if os.Getenv("WXADVISOR_TEST_RUN_MAIN") != "" {
		if os.Getenv("WXADVISOR_TEST_BASELINE") != "" {
			panic(serveWithSDK(os.Args[len(os.Args)-1]))
		}
		offerProfiles(os.Getenv("WXADVISOR_TEST_PPROF"))
		cli.Main("")
	}
	// The tests mostly wait, for polls and retries, so more run at once than there are
	// cores. Many more would starve those that expect a prompt answer. -parallel overrides this.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const (
	testAPIKey = "a-long-random-string-0123456789"
	testSecret = "the-accounts-app-secret"
)

// desk is an installation under test: a configuration, a database, and the
// simulated WeChat in front of it. Prices are simulated unless a test says otherwise.
type desk struct {
	testing.TB
	configPath string
	binary     string // what spawn runs; by default this test binary
	environ    []string
	wall       *clock.Shifted
	listener   net.Listener
	url        string
	wx         *simulator.Server
	model      *llmtest.Server
	db         *model.DB
	logs       *lockedBuffer
}

// setup is what a test may change before its desk is built.
type setup struct {
	dialect model.Dialect
	// settings override the configuration, as in "WECHAT__SEND_RATE=50".
	settings  []string
	withModel bool
	wechat    simulator.Options
}

func newDesk(tb testing.TB, s setup) *desk {
	dir, wechat := tb.TempDir(), testenv.Listen(tb)
	d := &desk{
		TB: tb, configPath: filepath.Join(dir, "config.yaml"), wall: clock.Shift(clock.Wall{}, 0),
		listener: testenv.Listen(tb), logs: &lockedBuffer{},
	}
	d.url = "http://" + d.listener.Addr().String()
	require.NoError(tb, os.WriteFile(d.configPath, fmt.Appendf(nil, `
listen: %[1]s
public_url: http://%[1]s
data_dir: '%[2]s'
replay_at: 2026-06-30T15:40:00+08:00
log: {level: debug}
firm: {name: 示例投顾, adviser: 示例顾问, phone: 400-000-0000}
api_keys: [{name: dify, key: %[4]s, scopes: [read, push, clients]}]
wechat:
  app_id: wx0123456789abcdef
  app_secret: %[5]s
  token: token
  aes_key: abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG
  api_base: http://%[3]s
  send_rate: 0
  templates:
    strategy: {id: TEMPLATE_ID, fields: {thing1: "{{.Title}}", thing2: "{{.Summary}}", time3: "{{.Time}}"}}
robots: [{name: ops, kind: wecom, url: "http://%[3]s/cgi-bin/webhook/send?key=the-robots-key"}]
market: {sources: [simulated]}
`, d.listener.Addr(), filepath.Join(dir, "data"), wechat.Addr(), testAPIKey, testSecret), 0o600))

	if s.dialect != "" && s.dialect != model.SQLite {
		s.settings = append([]string{"DATABASE=" + modeltest.Address(tb, s.dialect), "REDIS=" + testenv.Redis(tb)}, s.settings...)
	}
	if s.withModel {
		d.model = llmtest.New(tb)
		s.settings = append(s.settings, "LLM__BASE_URL="+d.model.URL, "LLM__MODEL=scripted")
	}
	d.set(s.settings...)

	p := d.process()
	var err error
	d.db, err = model.Open(tb.Context(), p.Config.Database, p.Config.DataDir)
	require.NoError(tb, err)
	d.wx, err = p.NewSimulator(s.wechat)
	require.NoError(tb, err)
	tb.Cleanup(func() {
		require.NoError(tb, d.db.Close())
		if tb.Failed() {
			logs := d.logs.String()
			tb.Log(logs[max(0, len(logs)-6000):])
		}
	})
	d.background(func(ctx context.Context) error { return p.ServeSimulator(ctx, wechat, d.wx) })
	return d
}

// set overrides settings for whatever starts next.
func (d *desk) set(settings ...string) {
	for _, setting := range settings {
		name, _, _ := strings.Cut("WXADVISOR_"+setting, "=")
		d.environ = append(deletePrefixed(d.environ, name+"="), "WXADVISOR_"+setting)
	}
}

func deletePrefixed(list []string, prefix string) (kept []string) {
	for _, item := range list {
		if !strings.HasPrefix(item, prefix) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (d *desk) process() *cli.Process {
	config, err := configs.Load(d.configPath, d.environ)
	require.NoError(d, err)
	p := &cli.Process{Stdout: io.Discard, Stderr: d.logs, Env: app.Env{Wall: d.wall}}
	p.Configure(config, p.Stderr)
	return p
}

// background runs work until stop is called or the test ends.
func (d *desk) background(work func(ctx context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(d, <-done)
	})
	d.Cleanup(stop)
	return stop
}

// serve starts the service in this process.
func (d *desk) serve() *desk {
	p := d.process()
	d.background(func(ctx context.Context) error {
		return p.WithApp(context.WithoutCancel(ctx), func(a *app.App) error { return a.Serve(ctx, d.listener) })
	})
	d.waitReady(d.url)
	return d
}

// spawn starts `wxadvisor serve` as a process of its own, at listen or else at the desk's address.
func (d *desk) spawn(listen string) *exec.Cmd {
	if listen == "" {
		listen = d.listener.Addr().String()
		_ = d.listener.Close()
	}
	server := exec.Command(cmp.Or(d.binary, os.Args[0]), "serve", "--config", d.configPath)
	server.Env = append([]string{"WXADVISOR_TEST_RUN_MAIN=1", "GORACE=halt_on_error=1", "WXADVISOR_TEST_PPROF=" + os.Getenv("WXADVISOR_TEST_PPROF")}, d.environ...)
	server.Env = append(server.Env, "WXADVISOR_LISTEN="+listen)
	server.Stderr = d.logs
	require.NoError(d, server.Start())
	d.Cleanup(func() {
		kill(server)
		require.NotContains(d, d.logs.String(), "DATA RACE")
	})
	d.waitReady("http://" + listen)
	return server
}

func kill(server *exec.Cmd) {
	_ = server.Process.Kill()
	_ = server.Wait()
}

func (d *desk) waitReady(url string) {
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		response, err := http.Get(url + "/readyz")
		if err == nil {
			if err = response.Body.Close(); response.StatusCode != http.StatusOK {
				err = errors.New(response.Status)
			}
		}
		if err == nil {
			return
		}
		require.True(d, time.Now().Before(deadline), "gave up waiting until %s is ready: %v", url, err)
	}
}

func (d *desk) eventually(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(d, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

type result struct {
	stdout, stderr string
	status         int
}

// run runs a command beside the service.
func (d *desk) run(args ...string) result {
	return runCommand(d, "", d.environ, d.wall, append(args, "--config", d.configPath)...)
}

func runCommand(tb testing.TB, stdin string, environ []string, wall clock.Clock, args ...string) result {
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	var stdout, stderr lockedBuffer
	p := &cli.Process{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Environ: environ, Env: app.Env{Wall: wall}}
	status := p.Run(ctx, args)
	return result{stdout.String(), stderr.String(), status}
}

// follower adds someone who follows the account, without a callback.
func (d *desk) follower(openid string) string {
	d.wx.AddUsers(simulator.User{OpenID: openid, Following: true})
	return openid
}

func (d *desk) deliver(callback simulator.Callback) {
	d.Helper()
	ack, err := d.wx.Deliver(d.Context(), callback)
	require.NoError(d, err)
	require.Empty(d, ack.Malformed)
}

// messages waits until the follower has n messages, and returns all they have.
func (d *desk) messages(openid string, n int) []simulator.Message {
	d.Helper()
	ctx, cancel := context.WithTimeout(d.Context(), patience)
	defer cancel()
	messages, err := d.wx.WaitMessages(ctx, openid, n)
	require.NoError(d, err, "waiting for message %d; there are %v", n, messages)
	return messages
}

// settled waits until no job is open, and returns the follower's messages other
// than notices, which depend on how busy the machine is.
func (d *desk) settled(openid string) (messages []simulator.Message) {
	d.Helper()
	d.eventually("every job has ended", func() bool {
		soon := model.MillisOf(d.wall.Now().Add(time.Minute))
		return d.count(&model.Job{}, "state = ? AND due_at < ? AND kind <> 'notice'", model.JobOpen, soon) == 0
	})
	d.confirmed()
	for _, message := range d.wx.Messages(openid) {
		if !strings.Contains(message.Text, "请稍候") {
			messages = append(messages, message)
		}
	}
	return messages
}

// ask types a message and returns the answer.
func (d *desk) ask(openid, text string) string {
	d.Helper()
	before := len(d.settled(openid))
	require.NoError(d, d.wx.Type(d.Context(), openid, text))
	messages := d.settled(openid)
	require.Len(d, messages, before+1)
	return messages[before].Text
}

// tap taps a button and returns the answer.
func (d *desk) tap(openid, key string) simulator.Message {
	d.Helper()
	before := len(d.settled(openid))
	require.NoError(d, d.wx.Tap(d.Context(), openid, key))
	messages := d.settled(openid)
	require.Len(d, messages, before+1)
	return messages[before]
}

func (d *desk) count(table any, where string, args ...any) (n int64) {
	d.Helper()
	require.NoError(d, d.db.Read(d.Context()).Model(table).Where(where, args...).Count(&n).Error)
	return n
}

// confirmed waits until every passive reply is recorded as delivered.
func (d *desk) confirmed() {
	d.Helper()
	d.eventually("passive replies are confirmed", func() bool {
		return d.count(&model.Delivery{}, "detail = ? AND state <> ?", model.PassiveReply, model.Delivered) == 0
	})
}

// ledger returns a recipient's rows as "channel state reason", notices aside.
func (d *desk) ledger(openid string) (rows []string) {
	d.confirmed()
	var stored []model.Delivery
	require.NoError(d, d.db.Read(d.Context()).Where("openid = ? AND origin NOT LIKE '%/notice'", openid).Order("id").Find(&stored).Error)
	for _, row := range stored {
		rows = append(rows, strings.TrimSpace(fmt.Sprint(row.Channel, " ", row.State, " ", row.Reason)))
	}
	return rows
}

var linkPattern = regexp.MustCompile(`http://[^\s"]+`)

func eachDialect(t *testing.T, test func(t *testing.T, dialect model.Dialect)) {
	t.Parallel()
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres, model.MySQL} {
		t.Run(string(dialect), func(t *testing.T) {
			t.Parallel()
			test(t, dialect)
		})
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
