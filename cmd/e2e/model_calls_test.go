package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

const personalBroadcast = `{"audience": "subscribers", "include_position": true}`

// stocks returns n codes, starting with the one numbered first.
func stocks(first, n int) (codes []string) {
	for i := range n {
		codes = append(codes, fmt.Sprint("sh", 600000+first+i))
	}
	return codes
}

func holdingsOf(openid string, codes ...string) (rows []model.Holding) {
	for _, code := range codes {
		rows = append(rows, model.Holding{Owner: openid, Symbol: code, Quantity: "100", Source: "follower"})
	}
	return rows
}

// stockholder adds a follower who holds the codes.
func (d *desk) stockholder(openid string, codes ...string) string {
	d.insert(holdingsOf(openid, codes...))
	return d.follower(openid)
}

// stockholders adds n subscribers, each with so many stocks that no other holds.
func (d *desk) stockholders(n, each int) *desk {
	var rows []model.Holding
	for i := range n {
		rows = append(rows, holdingsOf(nth(i+1), stocks(i*each, each)...)...)
	}
	d.subscribers(n).insert(rows)
	return d
}

func (d *desk) wasAskedAbout(code string) bool {
	return slices.ContainsFunc(d.model.Calls(), func(call llmtest.Call) bool { return slices.Contains(call.Codes, code) })
}

// waitText waits for a message to the follower that holds the words, while other jobs may still be open.
func (d *desk) waitText(openid, words string) {
	d.Helper()
	d.eventually(openid+" is told "+words, func() bool {
		return slices.ContainsFunc(d.wx.Messages(openid), func(m simulator.Message) bool { return strings.Contains(m.Text, words) })
	})
}

func TestWhoeverWaitsReachesTheModelWhileAPushFillsItsShare(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true, settings: []string{"MODEL_CALLS__AT_ONCE=10"}}).stockholders(40, 5).serve()
	release := d.model.Hold()
	id := d.startPush(personalBroadcast)
	d.model.WaitForCall(5)
	var claimed []string
	d.eventually("the push has claimed ten batches", func() bool {
		require.NoError(t, d.db.Read(t.Context()).Model(&model.ViewClaim{}).Pluck("symbol", &claimed).Error)
		return len(claimed) >= 80
	})
	assert.Len(t, claimed, 80)
	assert.Equal(t, 5, d.model.Count())

	queued := claimed[slices.IndexFunc(claimed, func(code string) bool { return !d.wasAskedAbout(code) })]
	unclaimed := stocks(192, 8)
	require.NoError(t, d.wx.Tap(t.Context(), d.stockholder("oJoins", queued), closing))
	assert.Contains(t, d.model.WaitForCall(6).Codes, queued, "the push's batch is promoted")
	require.NoError(t, d.wx.Tap(t.Context(), d.stockholder("oCold", unclaimed...), closing))
	assert.Equal(t, unclaimed, d.model.WaitForCall(7).Codes, "what the push has not come to takes one call")
	single := d.startPush(`{"user_ids": ["` + d.stockholder("oNamed", "sh601398") + `"], "include_position": true}`)
	assert.Equal(t, []string{"sh601398"}, d.model.WaitForCall(8).Codes)

	release()
	assert.Equal(t, 40, d.finished(id).Delivered)
	assert.Equal(t, 1, d.finished(single).Delivered)
	d.waitText("oJoins", queued[2:])
	d.waitText("oCold", unclaimed[0][2:])
	var asked []string
	for _, call := range d.model.Calls() {
		asked = append(asked, call.Codes...)
	}
	assert.Len(t, asked, 2+200+1, "each instrument is asked about once")
	assert.LessOrEqual(t, d.model.Count(), 27, "in full batches")
}

func TestHoldingsAreAnsweredWhileEveryEngineWorkerWaitsForTheModel(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true}).subscribers(70).serve()
	defer d.model.Hold()()
	for n := 1; n <= 70; n++ {
		require.NoError(t, d.wx.Tap(t.Context(), nth(n), closing))
	}
	d.waitMetric(`jobs{queue="engine",state="running"} 64`)

	require.NoError(t, d.wx.Type(t.Context(), d.follower("oTypist"), "持仓 510300 1000"))
	d.waitText("oTypist", "510300")
	require.NoError(t, d.wx.Type(t.Context(), d.stockholder("oHolder", "sh600519"), "我的持仓"))
	d.waitText("oHolder", "查看和修改持仓")
	require.NoError(t, d.wx.Type(t.Context(), d.follower("oWatcher"), "我的自选"))
	d.waitText("oWatcher", "查看和修改持仓")
	assert.Zero(t, d.count(&model.StrategyView{}, "1 = 1"))
}

// askWith gives the follower one more holding, and returns the strategy that they then ask for.
func (d *desk) askWith(openid, code string) string {
	d.Helper()
	d.insert(holdingsOf(openid, code))
	require.NoError(d, d.db.Write(d.Context(), func(tx *model.Tx) error { // or it would count as a repeat
		return tx.Delete(&model.Tap{}, "openid = ?", openid).Error
	}))
	return d.ask(openid, "收盘复盘") // typed, since two equal clicks in a second are one event
}

func TestAFollowerPastTheirBudgetGetsWhatExists(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true, settings: []string{"MODEL_CALLS__FOLLOWER_BURST=2"}}).serve()
		eager := d.follower("oEager")
		d.askWith(eager, "sh600001")
		assert.NotContains(t, d.askWith(eager, "sh600002"), "上限")

		answer := d.askWith(eager, "sh600003")
		assert.Contains(t, answer, "600002（已持有）")
		assert.Contains(t, answer, "另有1只标的暂无观点。您的请求较频繁，分析次数已达上限，请十分钟后再试。")
		assert.Equal(t, 2, d.model.Count())
		d.waitMetric(`model_calls_refused_total{limit="follower_burst"} 1`)

		assert.Contains(t, d.askWith(d.follower("oOther"), "sh600003"), "600003（已持有）", "the refusal is not remembered")
		assert.Contains(t, d.askWith(eager, "sh600003"), "600003（已持有）", "a view that exists is free")
		d.waitMetric(`model_calls{part="followers"} 3`)
		for _, call := range d.model.Calls() {
			assert.NotContains(t, fmt.Sprint(string(call.Body), call.Header), eager)
		}

		d.clientCall(http.MethodPost, "clients/"+eager+"/erase", "")
		assert.Zero(t, d.count(&model.FollowerCall{}, "openid = ?", eager))
		assert.EqualValues(t, 1, d.count(&model.FollowerCall{}, "openid = 'oOther'"))
	})
}

func TestFollowersCannotSpendThePushesHalfOfTheDay(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true, settings: []string{"MODEL_CALLS__DAILY=4"}}).stockholders(2, 8).serve()
	d.askWith(d.follower("oFirst"), "sh601001")
	d.askWith(d.follower("oSecond"), "sh601002")
	assert.Contains(t, d.askWith(d.follower("oThird"), "sh601003"), "今日分析服务的次数已达上限")

	assert.Equal(t, 2, d.finished(d.startPush(personalBroadcast)).Delivered)
	assert.EqualValues(t, 2+2+16, d.count(&model.StrategyView{}, "1 = 1"))

	d.insert(holdingsOf(nth(1), stocks(100, 40)...))
	again := `{"audience": "subscribers", "include_position": true, "target_codes": ["510300"]}`
	assert.Equal(t, 2, d.finished(d.startPush(again)).Delivered, "with the views that exist")
	assert.Equal(t, 4, d.model.Count())
	d.waitMetric(`model_calls{part="used"} 4`)
}

func TestTheLargestPortfolioStaysWithinTheDefaultBudget(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true, settings: []string{"STRATEGY__PERSONAL_SUMMARY=true"}}).serve()
	watched := holdingsOf("oLarge", stocks(50, 50)...)
	for i := range watched {
		watched[i].Watched = true
	}
	d.insert(watched)
	d.tap(d.stockholder("oLarge", stocks(0, 50)...), closing)
	assert.EqualValues(t, 102, d.count(&model.StrategyView{}, "1 = 1"))
	assert.LessOrEqual(t, d.model.Count(), 15, "half of the burst, so that they may tap both buttons")
}

func TestAThrottledPersonalisedPushComposesWhatItCanSend(t *testing.T) {
	t.Parallel()
	const people = 96
	d := newDesk(t, setup{settings: []string{"WECHAT__SEND_RATE=8"}}).stockholders(people, 1).serve()
	assert.Equal(t, people, d.finished(d.startPush(personalBroadcast)).Delivered)

	_, scrape := d.get(d.url + "/metrics")
	lookUps := regexp.MustCompile(`tool_seconds_count{outcome="ok",tool="get_positions"} (\d+)`).FindStringSubmatch(scrape)
	composed, err := strconv.Atoi(lookUps[1])
	require.NoError(t, err)
	t.Log("composed", composed)
	assert.Less(t, composed, people*5/4, "only a pass that stalls composes anyone again")
}
