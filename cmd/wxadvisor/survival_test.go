package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/simulator"
	"wxadvisor/internal/testenv"
	"wxadvisor/model"
)

func TestPushSurvivesEverything(t *testing.T) {
	const audience, sendRate = 2100, 200
	// One database at a time: each case already runs several processes.
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres, model.MySQL} {
		t.Run(string(dialect), func(t *testing.T) {
			settings := []string{fmt.Sprint("WECHAT__SEND_RATE=", sendRate), "WECHAT__TIMEOUT=2s", "LOG__LEVEL=info"}
			// The embedded Redis is lost with its process, which covers both.
			flushRedis, restartRedis := func() {}, func() {}
			if dialect != model.SQLite {
				redis := testenv.StartRedis(t)
				settings, flushRedis, restartRedis = append(settings, "REDIS="+redis.URL()), redis.Flush, redis.Restart
			}
			d := newDesk(t, setup{dialect: dialect, settings: settings, wechat: simulator.Options{Latency: 50 * time.Millisecond}}).subscribers(audience)
			unreachable := map[string]bool{}
			for n := 10; n <= audience; n += 70 {
				d.wx.AddUsers(
					simulator.User{OpenID: nth(n)},
					simulator.User{OpenID: nth(n + 1), Following: true, RefusesTemplates: true},
					simulator.User{OpenID: nth(n + 2), Following: true, BlocksTemplates: true},
				)
				unreachable[nth(n)], unreachable[nth(n+1)], unreachable[nth(n+2)] = true, true, true
			}
			send := simulator.PathTemplateSend
			d.wx.Inject(simulator.Fault{Path: send, After: 100, Every: 90, Times: 4, Delay: 3 * time.Second, Perform: true})
			d.wx.Inject(simulator.Fault{Path: send, After: 150, Every: 90, Times: 4, Drop: true})
			d.wx.Inject(simulator.Fault{Path: send, After: 1200, Times: 10, ErrCode: 45011})

			first := d.spawn("")
			if dialect != model.SQLite {
				d.spawn(testenv.FreeAddress(t))
			}
			id := d.startPush(broadcast)
			d.waitDelivered(200)
			flushRedis()
			d.waitDelivered(400)
			kill(first)
			d.spawn("")
			d.waitDelivered(700)
			d.wx.RevokeTokens()
			d.waitDelivered(900)
			restartRedis()

			counts := d.finished(id)
			assert.Equal(t, delivery.Counts{Delivered: audience - len(unreachable), Unreached: len(unreachable)}, counts)
			for n := 1; n <= audience; n++ {
				if !unreachable[nth(n)] {
					require.Len(t, d.wx.Messages(nth(n)), 1, nth(n))
				}
			}
			assert.LessOrEqual(t, d.wx.Stats().PeakSendRate, sendRate)
			assert.Zero(t, d.wx.Stats().ForcedRefreshes)

			var theirs []string
			for _, person := range d.wx.Unreached() {
				theirs = append(theirs, person.OpenID)
			}
			assert.Len(t, theirs, len(unreachable))
			assert.Equal(t, theirs, d.reportedUnreached())
		})
	}
}

func (d *desk) reportedUnreached() (openids []string) {
	status, answer := d.api(http.MethodGet, "/api/v1/reports/unreached?format=json", "")
	require.Equal(d, http.StatusOK, status, answer)
	var report struct{ Users []struct{ OpenID string } }
	require.NoError(d, json.Unmarshal([]byte(answer), &report))
	for _, user := range report.Users {
		openids = append(openids, user.OpenID)
	}
	return openids
}
