package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/market"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// barsDesk is a desk with two subscribers, whose prices are files that end on the day given to writeBars.
type barsDesk struct {
	*desk
	dir string
}

func newBarsDesk(t *testing.T, now string, lastBar market.Date, settings ...string) barsDesk {
	dir := t.TempDir()
	settings = append(settings, "REPLAY_AT="+now+":00+08:00", "MARKET__SOURCES=csv", "MARKET__CSV_DIR="+dir, "STRATEGY__WATCHLIST=510300")
	d := barsDesk{newDesk(t, setup{settings: settings}).subscribers(2), dir}
	d.writeBars(lastBar)
	return d
}

func (d barsDesk) writeBars(last market.Date) {
	calendar, err := market.NewCalendar([]market.Date{"2028-01-03"}, "")
	require.NoError(d, err)
	text := "date,open,high,low,close,volume\n"
	for day := last.Month().Add(-3).First(); day <= last; day = day.AddDays(1) {
		if calendar.IsTradingDay(day) {
			text += fmt.Sprint(day, ",4,4.1,3.9,4,1000\n")
		}
	}
	require.NoError(d, os.WriteFile(filepath.Join(d.dir, "sh510300.csv"), []byte(text), 0o600))
}

func (d *desk) pushes() int64 { return d.count(&model.Push{}, "1 = 1") }

// awaitAlert waits until the robot has said something that holds words.
func (d barsDesk) awaitAlert(words string) {
	d.eventually("the robot says "+words, func() bool { return strings.Contains(fmt.Sprint(d.wx.RobotMessages("ops")), words) })
}

func TestCalendarKeepsItselfCurrent(t *testing.T) {
	t.Parallel()
	d := newBarsDesk(t, "2027-12-20T10:00", "2027-12-17")
	var published atomic.Bool
	d.set("MARKET__HOSTS__SZSE_CALENDAR=" + d.serveLoopback(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := `{"data": []}`
		if month := r.URL.Query().Get("month"); published.Load() {
			reply = testenv.ExchangeMonth(month, "2027-12-20", "2028-01-03")
		}
		_, _ = io.WriteString(w, reply)
	})))
	d.serve()
	d.awaitAlert("交易日历即将到期")
	assert.Contains(t, d.run("doctor").stdout, "it ends on 2027-12-31")

	published.Store(true)
	d.wall.Advance(7 * time.Hour)
	d.eventually("the months are stored", func() bool { return d.count(&model.Setting{}, "value LIKE '%2028-12%'") == 1 })
	published.Store(false)
	assert.Contains(t, d.run("doctor").stdout, "holidays are known through 2028-12-31")
	assert.Equal(t, "market_closed", d.waitPush(d.startPush(broadcast), model.PushDone).Reason, "the exchange overrides the built-in year")
}

func TestSimulatedPricesNeverAskTheExchange(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"REPLAY_AT=2027-12-20T10:00:00+08:00"}})
	d.set("MARKET__HOSTS__SZSE_CALENDAR=" + d.serveLoopback(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the exchange was asked")
	})))
	assert.Contains(t, d.serve().robotSays(1)[0], "交易日历即将到期")
}

func TestNothingIsSentOnAnUnknownHoliday(t *testing.T) {
	t.Parallel()
	d := newBarsDesk(t, "2028-01-03T08:30", "2027-12-31", "SCHEDULES=[{name: morning, at: '08:30', request_type: closing, audience: subscribers}]")
	d.serve()
	id := d.startPush(broadcast)
	assert.Equal(t, "awaiting_trades", d.waitPush(id, model.PushHeld).Reason)
	d.wall.Advance(80 * time.Minute)
	d.awaitAlert("定时推送尚未发出")
	d.wall.Advance(time.Hour)
	assert.Equal(t, delivery.Counts{Skipped: 2}, d.waitPush(id, model.PushDone).Counts)
	assert.EqualValues(t, 1, d.pushes())
	assert.Zero(t, d.count(&model.Delivery{}, "channel = 'template' AND state <> 'skipped'"))
}

func TestAnUnknownDaysPushesGoOnceItTrades(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{
		"REPLAY_AT=2028-01-05T08:30:00+08:00", "SCHEDULES=[{name: morning, at: '08:30', request_type: closing, audience: subscribers}]",
	}}).subscribers(2).serve()
	id := d.startPush(broadcast)
	d.eventually("its chunk waits", func() bool { return d.count(&model.Job{}, "kind = 'chunk' AND claims > 0 AND lease_token = ''") == 1 })
	assert.Zero(t, d.sendCalls())
	d.wall.Advance(62 * time.Minute)
	assert.Equal(t, delivery.Counts{Delivered: 2}, d.finished(id))
	d.eventually("the schedule's push has gone too", func() bool { return d.sendCalls() == 4 })
}

func TestAClosingPushWaitsForLatePrices(t *testing.T) {
	t.Parallel()
	for day, alert := range map[market.Date]string{"2026-06-30": "收盘行情迟到", "2028-01-05": "定时推送尚未发出"} {
		t.Run(string(day), func(t *testing.T) {
			t.Parallel()
			d := newBarsDesk(t, string(day)+"T15:40", day.AddDays(-1), "SCHEDULES=[{name: closing, at: '15:40', request_type: closing, audience: subscribers}]")
			d.serve()
			if day < "2028" {
				d.eventually("it is held", func() bool { return d.count(&model.Push{}, "reason = 'awaiting_prices'") == 1 })
			}
			d.wall.Advance(16 * time.Minute)
			d.awaitAlert(alert)
			assert.Zero(t, d.sendCalls())

			d.writeBars(day)
			d.wall.Advance(2 * time.Hour)
			d.eventually("it is sent", func() bool { return d.sendCalls() == 2 })
			assert.EqualValues(t, 1, d.count(&model.Push{}, "slot = ?", day))
		})
	}
}

func TestDailyWorkCatchesUpAcrossMidnight(t *testing.T) {
	t.Parallel()
	d := newBarsDesk(t, "2026-06-27T00:10", "2026-06-26", // a Saturday
		"SCHEDULES=[{name: late, at: '23:50', request_type: closing, audience: subscribers}]",
		"UNREACHED_SUMMARY={weekday: friday, at: '18:00'}", "PUSH__QUIET_HOURS=02:00-03:00")
	d.serve()
	d.eventually("Friday's push is sent", func() bool { return d.sendCalls() == 2 })
	assert.Len(t, d.robotSays(1), 1, "Friday's summary, and no word of earlier days")
	assert.EqualValues(t, 1, d.pushes())

	d.wall.Advance(3*24*time.Hour + 9*time.Hour)
	d.awaitAlert("late（2026-06-29）")
}
