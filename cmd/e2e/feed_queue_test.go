package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/simulated"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

const (
	crowdSize, crowdHoldings             = 20, 6
	crowdDay                 market.Date = "2026-06-30"
)

// crowd is followers with no holding in common, and a feed that is called at Tencent's rate limits.
type crowd struct {
	*desk
	feed                       loopbackFeed
	symbols                    []market.Symbol
	quoteRequests, barRequests atomic.Int32
	quoteStamp                 atomic.Pointer[time.Time] // if set, in place of the close
}

func newCrowd(t *testing.T, at time.Time) *crowd {
	t.Parallel()
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(t, err)
	c := &crowd{
		desk: newDesk(t, setup{settings: []string{"REPLAY_AT=" + at.Format(time.RFC3339)}}).subscribers(3),
		feed: loopbackFeed{simulated.New(calendar), crowdDay},
	}
	address := c.serveLoopback(c)
	c.set("MARKET__SOURCES=tencent",
		"MARKET__HOSTS__TENCENT_QUOTES="+address, "MARKET__HOSTS__TENCENT_BARS="+address, "MARKET__HOSTS__TENCENT_SEARCH="+address)
	var rows []model.Holding
	for i := range crowdSize * crowdHoldings {
		c.symbols = append(c.symbols, market.Symbol(fmt.Sprint("sh", 600000+i)))
		rows = append(rows, model.Holding{
			Owner: fmt.Sprint("oCrowd", i/crowdHoldings), Symbol: string(c.symbols[i]), Quantity: "100", Source: "follower",
			StatedAt: model.MillisOf(at.AddDate(0, -1, 0)), // so that splits are looked for too
		})
	}
	require.NoError(t, c.db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(rows).Error }))
	return c
}

func (c *crowd) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/q=") {
		c.quoteRequests.Add(1)
	} else if r.URL.Query().Has("param") {
		c.barRequests.Add(1)
	}
	body := answerOf(c.feed, r, nil).Body.Bytes()
	if stamp := c.quoteStamp.Load(); stamp != nil {
		const layout = "20060102150405"
		body = bytes.ReplaceAll(body, []byte(crowdDay.CloseTime().Format(layout)), []byte(stamp.Format(layout)))
	}
	_, _ = w.Write(body)
}

// tapTogether has everyone tap during a broadcast, and returns how many bars were requested meanwhile.
func (c *crowd) tapTogether(key string) int32 {
	quotesBefore, barsBefore, start := c.quoteRequests.Load(), c.barRequests.Load(), time.Now()
	waits := make([]time.Duration, crowdSize)
	var taps sync.WaitGroup
	for i := range crowdSize {
		openid := c.follower(fmt.Sprint("oCrowd", i))
		before := len(c.wx.Messages(openid))
		taps.Go(func() {
			assert.NoError(c, c.wx.Tap(c.Context(), openid, key))
			for n := before; waits[i] == 0; n++ {
				if text := c.messages(openid, n+1)[n].Text; !strings.Contains(text, "请稍候") {
					waits[i] = time.Since(start)
					assert.Regexp(c, "510300|信号为", text, "as text, or as a template once the window has closed")
				}
			}
		})
	}
	id := c.startPush(fmt.Sprintf(`{"audience": "subscribers", "idempotency_key": %q}`, key))
	assert.Equal(c, delivery.Counts{Delivered: 3}, c.finished(id))
	broadcastTook := time.Since(start)
	taps.Wait()

	slot := "slot = ?"
	if key != closing {
		slot = "slot > ?"
	}
	assert.EqualValues(c, len(c.symbols), c.count(&model.StrategyView{}, slot+" AND symbol IN ?", crowdDay, c.symbols))
	assert.NotContains(c, c.logs.String(), "market source failed")
	slices.Sort(waits)
	bars := c.barRequests.Load() - barsBefore
	c.Logf("%s: median wait %v, longest %v, broadcast %v; %d requests for quotes and %d for bars",
		key, waits[crowdSize/2], waits[crowdSize-1], broadcastTook, c.quoteRequests.Load()-quotesBefore, bars)
	return bars
}

// unlimitedFeed stands for a morning's preloading without its rate limit.
type unlimitedFeed struct{ *simulated.Source }

func (unlimitedFeed) Health() []market.SourceHealth { return nil }

func TestACrowdAtTheCloseNeedsOnlyQuotes(t *testing.T) {
	c := newCrowd(t, crowdDay.At(15, 5))
	morning := market.NewService(market.Options{
		Sources: []market.Source{unlimitedFeed{c.feed.prices}}, DB: c.db, Business: clock.Frozen(crowdDay.At(7, 0)),
	})
	for _, symbol := range append([]market.Symbol{"sh510300", "sh510500", "sh000300"}, c.symbols...) {
		morning.Preload(t.Context(), symbol)
	}
	c.serve()
	assert.Zero(t, c.tapTogether(closing))
}

func TestACrowdWithNothingStoredGetsEveryView(t *testing.T) {
	testenv.Long(t)
	c := newCrowd(t, crowdDay.At(15, 5))
	c.serve()
	c.tapTogether(closing)
}

func TestTheRoutinePreloadsForACrowd(t *testing.T) {
	testenv.Long(t)
	c := newCrowd(t, crowdDay.At(14, 5))
	c.quoteStamp.Store(new(crowdDay.At(14, 5)))
	c.serve()
	c.eventually("the histories are stored", func() bool { return c.count(&model.Job{}, "kind = 'preload' AND state = ?", model.JobDone) == 2 })
	assert.Zero(t, c.tapTogether("STRATEGY_INTRADAY"))

	c.quoteStamp.Store(nil)
	c.wall.Advance(time.Hour)
	assert.Zero(t, c.tapTogether(closing))
}
