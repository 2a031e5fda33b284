package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/configs"
	"wxadvisor/model"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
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

// load is a way of sending taps. It prepares n of them, and returns what sends those to
// an address over so many connections and tells how long each took.
type load func(t *tapper, n int) func(address string, connections int) []time.Duration

// overSockets writes requests that were made beforehand, and so leaves the servers most of the machine.
func overSockets(t *tapper, n int) func(string, int) []time.Duration {
	requests := t.next(n)
	return func(address string, connections int) []time.Duration {
		return t.postOver(connections, address, requests, isPassiveReply)
	}
}

// bySimulator encrypts each tap, and decrypts and checks its reply, as WeChat would.
func bySimulator(t *tapper, n int) func(string, int) []time.Duration {
	first := t.used
	t.used += n
	return func(address string, connections int) []time.Duration {
		require.NoError(t, t.wx.SetCallbackURL("http://"+address+"/wechat"))
		var next atomic.Int64
		var senders errgroup.Group
		times := make([]time.Duration, n)
		for range connections {
			senders.Go(func() error {
				for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
					start := time.Now()
					if err := t.wx.Tap(t.Context(), realisticOpenID(first+i), closing); err != nil {
						return err
					}
					times[i] = time.Since(start)
				}
				return nil
			})
		}
		require.NoError(t, senders.Wait())
		return times
	}
}

// compare sends the same taps to the service and to the SDK's own server, in turns: bursts, and then one at a time.
func (t *tapper) compare(b *testing.B, prepare load, burst, singles int) {
	theirs := t.spawnBaseline(t.settled("oFirst")[0].Text)
	var rates, baselines, ratios []float64
	var ourTimes, theirTimes []time.Duration
	for range tapRounds {
		send := prepare(t, burst)
		rateOf := func(address string) float64 {
			start := time.Now()
			send(address, 64)
			return float64(burst) / time.Since(start).Seconds()
		}
		baseline, rate := rateOf(theirs), rateOf(t.address)
		rates, baselines, ratios = append(rates, rate), append(baselines, baseline), append(ratios, rate/baseline)

		send = prepare(t, singles)
		theirTimes, ourTimes = append(theirTimes, send(theirs, 1)...), append(ourTimes, send(t.address, 1)...)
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
	for name, prepare := range map[string]load{"simulator": bySimulator, "sockets": overSockets} {
		b.Run("common/"+name, func(b *testing.B) {
			const burst, singles = 20_000, 400
			newTapper(b, model.SQLite, tapRounds*(burst+singles)).compare(b, prepare, burst, singles)
		})
	}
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
		t.compare(b, bySimulator, burst, singles)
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
