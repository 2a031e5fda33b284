package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"testing"
	"time"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/configs"
	"wxadvisor/model"

	"github.com/stretchr/testify/require"
)

// timeTap returns the time from a new follower's tap to the message on their phone.
func (d *desk) timeTap(openid string) time.Duration {
	d.follower(openid)
	time.Sleep(rand.N(30 * time.Millisecond)) // so that taps are spread over whatever else is running
	start := time.Now()
	require.NoError(d, d.wx.Tap(d.Context(), openid, closing))
	d.messages(openid, 1)
	return time.Since(start)
}

// timeIdleTaps times 500 taps, one after another, once the views are written.
func (d *desk) timeIdleTaps() (times []time.Duration) {
	d.tap(d.follower("oFirst"), closing)
	for n := range 500 {
		times = append(times, d.timeTap(fmt.Sprint("oIdle", n)))
	}
	return times
}

// tapper makes taps of the closing strategy, each by a follower who has not tapped before.
type tapper struct {
	*desk
	server  *exec.Cmd
	address string
	account configs.WeChat
	used    int
}

// newTapper starts a server in its own process, with so many followers and with the views written.
func newTapper(b *testing.B, dialect model.Dialect, followers int, settings ...string) *tapper {
	d := newDesk(b, setup{dialect: dialect, settings: append(settings, "LOG__LEVEL=warn")}).audience(followers)
	require.NoError(b, d.db.Analyse(b.Context(), "followers"))
	t := &tapper{desk: d, address: d.listener.Addr().String(), account: d.process().Config.WeChat}
	t.server = d.spawn("")
	d.tap(d.follower("oFirst"), closing)
	b.ReportMetric(0, "ns/op")
	return t
}

func (t *tapper) next(n int) (requests [][]byte) {
	for range n {
		const click = "<Event><![CDATA[CLICK]]></Event><EventKey><![CDATA[" + closing + "]]></EventKey>"
		requests = append(requests, t.sealedEvent(t.account, realisticOpenID(t.used), click))
		t.used++
	}
	return requests
}

// compare sends the same taps to the service and to the SDK's own server, in turns: bursts, and then one at a time.
func (t *tapper) compare(b *testing.B, burst, singles int) {
	theirs := t.spawnBaseline()
	var rates, baselines, ratios []float64
	var ourTimes, theirTimes []time.Duration
	for range tapRounds {
		requests := t.next(burst)
		baseline := float64(burst) / t.post(theirs, requests, isPassiveReply).Seconds()
		rate := float64(burst) / t.post(t.address, requests, isPassiveReply).Seconds()
		rates, baselines, ratios = append(rates, rate), append(baselines, baseline), append(ratios, rate/baseline)

		requests = t.next(singles)
		theirTimes = append(theirTimes, t.postOver(1, theirs, requests, isPassiveReply)...)
		ourTimes = append(ourTimes, t.postOver(1, t.address, requests, isPassiveReply)...)
	}
	require.EqualValues(b, t.used, t.count(&model.Delivery{}, "detail = ?", model.PassiveReply))
	b.ReportMetric(median(rates), "taps/s")
	b.ReportMetric(median(baselines), "SDK/s")
	b.ReportMetric(median(ratios), "x-SDK")
	b.ReportMetric(percentileMillis(ourTimes, 50), "single-p50-ms")
	b.ReportMetric(percentileMillis(ourTimes, 99), "single-p99-ms")
	b.ReportMetric(percentileMillis(theirTimes, 50), "SDK-single-p50-ms")
}

const tapRounds = 5

// BenchmarkWarmTap measures taps whose views exist, by followers with and without holdings of their own.
func BenchmarkWarmTap(b *testing.B) {
	b.Run("common", func(b *testing.B) {
		const burst, singles = 20_000, 400
		newTapper(b, model.SQLite, tapRounds*(burst+singles)).compare(b, burst, singles)
	})
	b.Run("personal", func(b *testing.B) {
		const burst, singles = 1_000, 100
		t := newTapper(b, model.SQLite, tapRounds*(burst+singles))
		symbols := []string{"sh600519", "sz000858", "sh601318", "sz300750", "sh600036", "sh510300"}
		var holdings []model.Holding
		for n := range tapRounds * (burst + singles) {
			for k := range 3 {
				holdings = append(holdings, model.Holding{
					Owner: realisticOpenID(n), Symbol: symbols[(n+k)%len(symbols)], Quantity: fmt.Sprint(100 + n*(k+1)),
				})
			}
		}
		for _, symbol := range symbols {
			holdings = append(holdings, model.Holding{Owner: "oHoldsAll", Symbol: symbol, Quantity: "100"})
		}
		t.insert(holdings)
		t.tap(t.follower("oHoldsAll"), closing)
		t.compare(b, burst, singles)
	})
}

// BenchmarkTenTimesTheTaps compares 200,000 warm taps with 20,000, each on a new installation of 200,000 followers.
func BenchmarkTenTimesTheTaps(b *testing.B) {
	const burst, many = 20_000, 10
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres} {
		b.Run(string(dialect), func(b *testing.B) {
			run := func(bursts int) (seconds, megabytes float64) {
				t := newTapper(b, dialect, many*burst)
				defer kill(t.server)
				for range bursts {
					seconds += t.post(t.address, t.next(burst), isPassiveReply).Seconds()
				}
				return seconds, peakMB(t.server)
			}
			fewSeconds, fewMB := run(1)
			seconds, megabytes := run(many)
			b.ReportMetric(many*burst/seconds, "taps/s")
			b.ReportMetric(megabytes, "peak-MB")
			b.ReportMetric(seconds/fewSeconds, "x-time")
			b.ReportMetric(megabytes/fewMB, "x-memory")
		})
	}
}

// BenchmarkFreshTapBehindLateOnes times a tap and an opt-out that follow 450 taps whose reply
// window has closed, as after an outage, at ten template messages a second.
func BenchmarkFreshTapBehindLateOnes(b *testing.B) {
	d := newDesk(b, setup{settings: []string{"LOG__LEVEL=warn", "WECHAT__SEND_RATE=10"}})
	server := d.spawn("")
	d.tap(d.follower("oFirst"), closing)
	kill(server)
	require.NoError(b, d.process().WithApp(b.Context(), func(a *app.App) error {
		d.wall.Advance(-2 * time.Minute)
		defer d.wall.Advance(2 * time.Minute)
		for n := range 450 {
			d.acceptClick(a, d.follower(realisticOpenID(n)), closing)
		}
		return nil
	}))
	d.spawn("")
	start := time.Now()
	require.NoError(b, d.wx.Type(b.Context(), d.follower("oLeaving"), "退订"))
	b.ReportMetric(d.timeTap("oFresh").Seconds(), "tap-s")
	d.messages("oLeaving", 1)
	b.ReportMetric(time.Since(start).Seconds(), "opt-out-s")
	b.ReportMetric(0, "ns/op")
}
