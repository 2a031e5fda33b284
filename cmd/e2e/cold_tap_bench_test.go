package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/model"
)

// BenchmarkColdTapDuringPush times a tap while a personalised push needs 2,000 views from a model that
// takes 2 s, and then a typed edit while 70 of its recipients also wait for cold taps. Of the
// first tap's ten holdings, the push has claimed three and has yet to come to seven.
func BenchmarkColdTapDuringPush(b *testing.B) {
	const recipients, each, tapping = 500, 4, 70
	d := newDesk(b, setup{withModel: true, settings: []string{"LOG__LEVEL=warn"}}).stockholders(recipients, each)
	d.spawn("")
	d.model.SetDelay(2 * time.Second)
	d.startPush(personalBroadcast)
	d.model.WaitForCall(5)
	timed := func(openid, typed, awaited string) float64 {
		start := time.Now()
		require.NoError(b, d.wx.Type(b.Context(), openid, typed))
		d.waitText(openid, awaited)
		return time.Since(start).Seconds()
	}

	var claimed []string
	working := d.db.Read(b.Context()).Model(&model.ViewClaim{}).Where("state = ?", model.ClaimWorking)
	require.NoError(b, working.Order("symbol").Pluck("symbol", &claimed).Error)
	held := []string{claimed[0], claimed[len(claimed)/2], claimed[len(claimed)-1]}
	for n := range 7 {
		held = append(held, stocks(1000+100*n, 1)...)
	}
	b.ReportMetric(timed(d.stockholder("oCold", held...), "收盘复盘", "【收盘复盘】"), "cold-tap-s")
	require.EqualValues(b, len(held), d.count(&model.StrategyView{}, "symbol IN ?", held))

	for n := range tapping {
		require.NoError(b, d.wx.Tap(b.Context(), nth(recipients-n), closing))
	}
	d.eventually(fmt.Sprint(tapping, " taps have reached the engine's queue"), func() bool {
		return d.count(&model.Job{}, "kind = 'answer'") > tapping
	})
	b.ReportMetric(timed(d.follower("oTypist"), "持仓 510300 1000", "510300"), "edit-s")
	b.ReportMetric(0, "ns/op")
}
