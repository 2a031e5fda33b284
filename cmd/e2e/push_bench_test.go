package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/silenceper/wechat/v2/cache"
	"github.com/silenceper/wechat/v2/credential"
	"github.com/silenceper/wechat/v2/officialaccount"
	sdkconfig "github.com/silenceper/wechat/v2/officialaccount/config"
	"github.com/silenceper/wechat/v2/officialaccount/message"
	"github.com/silenceper/wechat/v2/util"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

const (
	benchAudience = 100_000
	benchLatency  = 50 * time.Millisecond
)

// pushRun is what one timed broadcast measured.
type pushRun struct {
	perSecond float64
	taps      []time.Duration
	peakMB    float64
	// cpu is the server's processor time for each recipient.
	cpu time.Duration
}

func newPushDesk(b *testing.B, dialect model.Dialect, audience, sendRate int, receipts simulator.ReceiptMode) *desk {
	return newDesk(b, setup{
		dialect: dialect, withModel: true, wechat: simulator.Options{Latency: benchLatency, Receipts: receipts},
		settings: []string{fmt.Sprint("WECHAT__SEND_RATE=", sendRate), "WECHAT__DAILY_QUOTA=10000000", "LOG__LEVEL=warn"},
	}).audience(audience)
}

// timePush times a broadcast from the request to its end, follow checks
// included, while followers tap one after another. Then it ends the server.
func (d *desk) timePush(server *exec.Cmd, audience int) (run pushRun) {
	start := time.Now()
	id := d.startPush(broadcast)
	d.waitDelivered(1)
	for d.count(&model.Push{}, "id = ? AND finished_at = 0", id) == 1 {
		run.taps = append(run.taps, d.timeTap(fmt.Sprint("oTap", len(run.taps))))
	}
	run.perSecond = float64(audience) / time.Since(start).Seconds()

	counts := d.pushState(id).Counts
	require.Equal(d, audience, counts.Accepted+counts.Delivered)
	require.Equal(d, audience, d.wx.Stats().TemplatesDelivered)
	require.Equal(d, 1, d.model.Count())
	run.peakMB = peakMB(server)
	run.cpu = cpuUsed(server) / time.Duration(audience)
	return run
}

func (r pushRun) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(r.perSecond, "msg/s")
	b.ReportMetric(percentileMillis(r.taps, 99), "tap-p99-ms")
	b.ReportMetric(r.peakMB, "peak-MB")
	b.ReportMetric(float64(r.cpu.Microseconds()), "cpu-µs/msg")
}

func BenchmarkPush(b *testing.B) {
	b.Run("rate=500", func(b *testing.B) {
		d := newPushDesk(b, model.SQLite, benchAudience, 500, simulator.ReceiptsAfter)
		run := d.timePush(d.spawn(""), benchAudience)
		require.LessOrEqual(b, d.wx.Stats().PeakSendRate, 500)
		run.report(b)
		b.ReportMetric(run.perSecond/500, "x-send-rate")
	})
	b.Run("receipts=on", func(b *testing.B) {
		d := newPushDesk(b, model.SQLite, benchAudience, 0, simulator.ReceiptsAfter)
		run := d.timePush(d.spawn(""), benchAudience)
		run.report(b)
		b.ReportMetric(run.perSecond/d.serialSDKRate(), "x-serial-SDK")
	})
	b.Run("receipts=off", func(b *testing.B) {
		d := newPushDesk(b, model.SQLite, benchAudience, 0, simulator.ReceiptsNever)
		server := d.spawn("")
		idle := percentileMillis(d.timeIdleTaps(), 99)
		run := d.timePush(server, benchAudience)
		bare := d.bareLoopRate(benchAudience)
		run.report(b)
		b.ReportMetric(bare, "bare-msg/s")
		b.ReportMetric(run.perSecond/bare, "x-bare-loop")
		b.ReportMetric(idle, "idle-tap-p99-ms")
		b.ReportMetric(percentileMillis(run.taps, 99)/idle, "x-idle-tap")
	})
}

// BenchmarkPersonalisedPush sends each of 100,000 clients, or 5,000 with -short, a strategy on
// their own holdings, fitted to their risk grade. The time includes writing the views, by the rules.
func BenchmarkPersonalisedPush(b *testing.B) {
	audience := benchAudience
	if testing.Short() {
		audience /= 20
	}
	d := newDesk(b, setup{
		wechat:   simulator.Options{Latency: benchLatency, Receipts: simulator.ReceiptsNever},
		settings: []string{"COMPLIANCE__REQUIRE_CLIENT=true", "WECHAT__DAILY_QUOTA=10000000", "LOG__LEVEL=warn"},
	}).investors(audience, 300)
	server := d.spawn("")

	start := time.Now()
	id := d.startPush(`{"audience": "subscribers", "include_position": true}`)
	require.Eventually(b, func() bool { return d.pushState(id).Status.IsFinal() }, 30*time.Minute, 100*time.Millisecond)
	rate := float64(audience) / time.Since(start).Seconds()
	require.Equal(b, audience, d.pushState(id).Counts.Accepted)
	require.Equal(b, audience, d.wx.Stats().TemplatesDelivered)
	require.Greater(b, int(d.count(&model.Message{}, "strategy_id <> ''")), audience*9/10, "nearly all differ")

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "msg/s")
	b.ReportMetric(peakMB(server), "peak-MB")
	b.ReportMetric(float64(cpuUsed(server).Microseconds())/float64(audience), "cpu-µs/msg")
	bare := d.bareLoopRate(audience)
	b.ReportMetric(bare, "bare-msg/s")
	b.ReportMetric(rate/bare, "x-bare-loop")
}

// investors adds n subscribers who are clients, of grades C1 to C5. Each holds from one to
// eleven of so many shares, which are rated R1 to R5.
func (d *desk) investors(n, instruments int) *desk {
	const batch = 5000
	random, stated := rand.New(rand.NewPCG(1, 2)), model.MillisOf(market.Date("2026-06-29").At(15, 0))
	ratings := make([]model.Rating, instruments)
	for i := range ratings {
		ratings[i] = model.Rating{Symbol: fmt.Sprint("sh", 600000+i), Risk: 1 + i%5}
	}
	d.insert(ratings)
	for first := 0; first < n; first += batch {
		var (
			followers []model.Follower
			consents  []model.Consent
			terms     []model.ClientTerms
			holdings  []model.Holding
		)
		for i := first; i < min(n, first+batch); i++ {
			openid, customer := realisticOpenID(i), fmt.Sprintf("c%07d", i)
			d.wx.AddUsers(simulator.User{OpenID: openid, Following: true})
			followers = append(followers, model.Follower{OpenID: openid, CustomerID: &customer, Status: model.FollowUnknown})
			consents = append(consents, model.Consent{OpenID: openid, Topic: "closing", Granted: true})
			terms = append(terms, model.ClientTerms{
				CustomerID: customer, Agreement: "A-" + customer, AgreementFrom: "2026-01-01", AgreementUntil: "2099-12-31",
				Grade: 1 + i%5, GradeUntil: "2099-12-31",
			})
			for _, held := range random.Perm(instruments)[:1+random.IntN(11)] {
				holdings = append(holdings, model.Holding{
					Owner: customer, Symbol: ratings[held].Symbol, Source: "firm", StatedAt: stated, UpdatedAt: stated,
					Quantity: fmt.Sprint(100 * (1 + random.IntN(50))), Cost: fmt.Sprintf("%.2f", 5+45*random.Float64()),
				})
			}
		}
		d.insert(followers, consents, terms, holdings)
	}
	return d
}

// BenchmarkMillion compares a push to a million with one to 100,000, each on a PostgreSQL schema of its own.
func BenchmarkMillion(b *testing.B) {
	timed := func(b *testing.B, audience int) pushRun {
		d := newPushDesk(b, model.Postgres, audience, 0, simulator.ReceiptsNever)
		run := d.timePush(d.spawn(""), audience)
		run.report(b)
		return run
	}
	var small pushRun
	b.Run("100k", func(b *testing.B) { small = timed(b, benchAudience) })
	b.Run("1M", func(b *testing.B) {
		large := timed(b, 10*benchAudience)
		if small.perSecond > 0 {
			b.ReportMetric(10*small.perSecond/large.perSecond, "x-time")
			b.ReportMetric(large.peakMB/small.peakMB, "x-memory")
		}
	})
}

// bareLoopRate measures the most that 256 connections can send: no ledger, no checks, no links.
func (d *desk) bareLoopRate(audience int) float64 {
	const connections = 256
	account := d.process().Config.WeChat
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	defer client.CloseIdleConnections()
	post := func(path, body string) ([]byte, error) {
		response, err := client.Post(account.APIBase+path, "application/json", strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}
	answer, err := post(simulator.PathStableToken, fmt.Sprintf(`{"grant_type":"client_credential","appid":%q,"secret":%q}`, account.AppID, account.AppSecret))
	require.NoError(d, err)
	var token credential.ResAccessToken
	require.NoError(d, json.Unmarshal(answer, &token))

	before, start := d.wx.Stats().TemplatesDelivered, time.Now()
	var next atomic.Int64
	var senders errgroup.Group
	for range connections {
		senders.Go(func() (err error) {
			for n := int(next.Add(1)) - 1; n < audience && err == nil; n = int(next.Add(1)) - 1 {
				_, err = post(simulator.PathTemplateSend+"?access_token="+token.AccessToken, `{"touser":"`+realisticOpenID(n)+
					`","template_id":"TEMPLATE_ID","data":{"thing1":{"value":"收盘复盘"},"thing2":{"value":"建议持有2只"},"time3":{"value":"2026-06-30 15:00"}}}`)
			}
			return err
		})
	}
	require.NoError(d, senders.Wait())
	rate := float64(audience) / time.Since(start).Seconds()
	require.Equal(d, audience, d.wx.Stats().TemplatesDelivered-before)
	return rate
}

// serialSDKRate measures the usual first attempt: the SDK's own Send, in a loop.
func (d *desk) serialSDKRate() float64 {
	account := d.process().Config.WeChat
	base, err := url.Parse(account.APIBase)
	require.NoError(d, err)
	original := util.DefaultHTTPClient
	util.DefaultHTTPClient = &http.Client{Transport: redirect{base}}
	defer func() { util.DefaultHTTPClient = original }()
	sdk := officialaccount.NewOfficialAccount(&sdkconfig.Config{AppID: account.AppID, AppSecret: account.AppSecret, Cache: cache.NewMemory()})
	sdk.SetAccessTokenHandle(credential.NewStableAccessToken(account.AppID, account.AppSecret, "bench", cache.NewMemory()))

	const sends = 100
	start := time.Now()
	for n := 1; n <= sends; n++ {
		_, err := sdk.GetTemplate().Send(&message.TemplateMessage{ToUser: realisticOpenID(n), TemplateID: "TEMPLATE_ID", Data: map[string]*message.TemplateDataItem{
			"thing1": {Value: "收盘复盘"}, "thing2": {Value: "建议持有2只"}, "time3": {Value: "2026-06-30 15:00"},
		}})
		require.NoError(d, err)
	}
	return sends / time.Since(start).Seconds()
}

// redirect sends every request to the simulator, whatever host it names.
type redirect struct{ to *url.URL }

func (r redirect) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = r.to.Scheme, r.to.Host, ""
	return http.DefaultTransport.RoundTrip(request)
}
