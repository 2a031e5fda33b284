package main

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/silenceper/wechat/v2/cache"
	"github.com/silenceper/wechat/v2/credential"
	"github.com/silenceper/wechat/v2/officialaccount"
	sdkconfig "github.com/silenceper/wechat/v2/officialaccount/config"
	"github.com/silenceper/wechat/v2/officialaccount/message"
	"github.com/silenceper/wechat/v2/util"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/simulator"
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
}

func newPushDesk(b *testing.B, dialect model.Dialect, audience, sendRate int, receipts simulator.ReceiptMode) *desk {
	return newDesk(b, setup{
		dialect: dialect, withModel: true, wechat: simulator.Options{Latency: benchLatency, Receipts: receipts},
		settings: []string{fmt.Sprint("WECHAT__SEND_RATE=", sendRate), "WECHAT__DAILY_QUOTA=10000000", "LOG__LEVEL=warn"},
	}).subscribers(audience)
}

// timePush times a broadcast from the request to its end, follow checks
// included, while followers tap one after another.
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
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); err == nil && peak != nil {
		kilobytes, _ := strconv.ParseFloat(string(peak[1]), 64)
		run.peakMB = kilobytes / 1024
	}
	return run
}

func (r pushRun) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(r.perSecond, "msg/s")
	b.ReportMetric(percentileMillis(r.taps, 99), "tap-p99-ms")
	b.ReportMetric(r.peakMB, "peak-MB")
}

// BenchmarkPush needs -benchtime 1x.
func BenchmarkPush(b *testing.B) {
	b.Run("rate=500", func(b *testing.B) {
		d := newPushDesk(b, model.SQLite, benchAudience, 500, simulator.ReceiptsAfter)
		run := d.timePush(d.spawn(""), benchAudience)
		require.LessOrEqual(b, d.wx.Stats().PeakSendRate, 500)
		run.report(b)
		b.ReportMetric(run.perSecond/500, "x-send-rate")
	})
	b.Run("unthrottled", func(b *testing.B) {
		d := newPushDesk(b, model.SQLite, benchAudience, 0, simulator.ReceiptsAfter)
		run := d.timePush(d.spawn(""), benchAudience)
		run.report(b)
		b.ReportMetric(run.perSecond/d.serialSDKRate(), "x-serial-SDK")
	})
}

// serialSDKRate measures the usual first attempt: the SDK's own Send, in a loop.
func (d *desk) serialSDKRate() float64 {
	account := d.process().config.WeChat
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
		_, err := sdk.GetTemplate().Send(&message.TemplateMessage{ToUser: nth(n), TemplateID: "TEMPLATE_ID", Data: map[string]*message.TemplateDataItem{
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
