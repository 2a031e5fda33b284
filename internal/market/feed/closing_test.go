package feed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestAQuoteGivesTheClosingBarOnlyOnAnOrdinaryDay(t *testing.T) {
	for name, c := range map[string]struct {
		action      market.Action
		name, stamp string
		missedDays  int
		unadjusted  bool // the quote's previous close is the raw one
		quoted      bool
	}{
		"ordinary":            {stamp: "15:00:03", quoted: true},
		"dividend":            {stamp: "15:00:03", action: market.Action{Cash: 0.1}},
		"split":               {stamp: "15:00:03", action: market.Action{Units: 2}},
		"unadjusted split":    {stamp: "15:00:03", action: market.Action{Units: 2}, unadjusted: true},
		"marked as ex-date":   {stamp: "15:00:03", action: market.Action{Cash: 0.1}, unadjusted: true, name: "XD"},
		"quote before 15:00":  {stamp: "14:59:57"},
		"another day missing": {stamp: "15:00:03", missedDays: 1},
	} {
		t.Run(name, func(t *testing.T) {
			actions := map[int]market.Action{99: c.action}
			bars, db := withActions(t, 100, actions), modeltest.Open(t)
			last, prevClose := bars[99], bars[98].Close
			if !c.unadjusted {
				prevClose = (prevClose - c.action.Cash) / max(c.action.Units, 1)
			}
			hosts := routes{"eastmoney_bars": klines(bars, actions), "sina_quotes": reply(fmt.Sprintf(
				`var hq_str_%s="%s示例,%.3f,%.3f,%.3f,%.3f,%.3f,0,0,700,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,%s,%s,00";`,
				etf, c.name, last.Open, prevClose, last.Close, last.High, last.Low, friday, c.stamp))}
			serve(t, bars[99-c.missedDays].Date.At(7, 0), db, hosts, "sina", "eastmoney").Preload(t.Context(), etf)

			r := serve(t, friday.At(15, 40), db, hosts, "sina", "eastmoney")
			got := r.bars(t, etf, 80)
			assertBars(t, bars[20:], got)
			assert.Equal(t, []any{last.Open, last.High, last.Low, int64(700)}, []any{got[79].Open, got[79].High, got[79].Low, got[79].Volume})
			assert.Equal(t, c.quoted, r.asked("eastmoney_bars") == 0)
			stored, err := model.Count(db.Read(t.Context()).Model(&model.DailyBar{}).Where("day = ?", friday))
			require.NoError(t, err)
			assert.Equal(t, c.quoted, stored == 0, "only a feed's own bar is stored")
		})
	}
}

func TestPreloadingSparesTheNextFeed(t *testing.T) {
	r := serve(t, friday.At(7, 0), modeltest.Open(t), nil, "tencent", "eastmoney")
	r.Preload(t.Context(), etf)
	assert.Positive(t, r.asked("tencent"))
	assert.Zero(t, r.asked("eastmoney"))
}

func TestAPauseEndsTheWaitsForAPermit(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusBadGateway} {
		const burst, queued = 5, 20
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(server.Close)
		host, err := feed.NewHost(feed.Config{URL: server.URL, Rate: 0.001, Burst: burst, BlockPause: time.Hour})
		require.NoError(t, err)
		var callers sync.WaitGroup
		for range burst + queued {
			callers.Go(func() {
				_, err := feed.Fetch(t.Context(), host, "/", feed.Variables)
				if assert.Error(t, err) {
					assert.Regexp(t, fmt.Sprint(status, "|", market.ErrPaused), err.Error())
				}
			})
		}
		callers.Wait()
	}
}
