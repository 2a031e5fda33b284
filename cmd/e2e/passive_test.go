package e2e

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// answered delivers a callback, and returns its passive reply.
func (d *desk) answered(callback simulator.Callback) string {
	d.Helper()
	ack, err := d.wx.Deliver(d.Context(), callback)
	require.NoError(d, err)
	require.Empty(d, ack.Malformed)
	return ack.Reply
}

// warm serves with the views written.
func (d *desk) warm() *desk {
	d.serve().tap(d.follower("oFirst"), closing)
	return d
}

func TestWarmTapIsAnsweredInTheCallbackAndRecorded(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true}).warm()
		calls, jobs := d.wx.Stats().Calls[simulator.PathCustomSend], d.count(&model.Job{}, "kind = 'event'")

		replies := make([]string, 100)
		var taps sync.WaitGroup
		for n := range replies {
			taps.Go(func() { replies[n] = d.answered(d.click(d.follower(nth(n)), closing)) })
		}
		taps.Wait()

		links := map[string]bool{}
		for n, reply := range replies {
			if reply == "" { // a starved machine leaves it to a job
				reply, calls, jobs = d.settled(nth(n))[0].Text, -1, jobs+1
			}
			assert.Contains(t, reply, llmtest.Reason)
			assert.Contains(t, reply, "本内容由AI生成")
			assert.Equal(t, []string{"text delivered"}, d.ledger(nth(n)))
			links[linkPattern.FindString(reply)] = true
		}
		assert.Len(t, links, len(replies), "each has a link of their own")
		assert.EqualValues(t, len(replies), d.count(&model.Follower{}, "status = 'following' AND openid <> 'oFirst'"))
		assert.Equal(t, jobs, d.count(&model.Job{}, "kind = 'event'"))
		if calls >= 0 {
			assert.Equal(t, calls, d.wx.Stats().Calls[simulator.PathCustomSend])
		}
		assert.EqualValues(t, 1, d.count(&model.Message{}, "strategy_id <> ''"), "the same words as the job's answer")
		_, page := d.get(linkPattern.FindString(d.tap(d.follower("oReader"), closing).Text))
		assert.Contains(t, page, llmtest.Reason)
	})
}

func TestResendGetsTheStoredReplyUnlessItMayNoLongerGo(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).warm()
		click := d.click(d.follower("oA"), closing)
		first := d.answered(click)
		require.Contains(t, first, "510300")

		d.wall.Advance(2 * time.Minute)
		require.Contains(t, d.ask("oA", "持仓 600519 100股"), "600519")
		assert.Equal(t, first, d.answered(click), "though a new answer would differ")

		d.must("sending", "stop")
		assert.Empty(t, d.answered(click))
		assert.Contains(t, d.settled("oA")[2].Text, "已有变化")
		d.must("sending", "resume")
		assert.Equal(t, first, d.answered(click))
		d.must("views", "withdraw", d.standingView("sh510300").ID)
		assert.Empty(t, d.answered(click))
		assert.EqualValues(t, 1, d.count(&model.Delivery{}, "detail = ?", model.PassiveReply))
	})
}

func TestAnotherProcessesControlsHoldForTheNextWarmTap(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true, settings: []string{"COMPLIANCE__REVIEW=true"}}).withAdvisers().warm()
		taps := 0
		tap := func() string {
			taps++
			return d.tap(d.follower(nth(taps)), closing).Text
		}
		assert.Contains(t, tap(), "正在审核")
		for _, symbol := range []string{"sh510300", "sh510500"} {
			d.must("review", "approve", d.standingView(symbol).ID, "--as", "first")
		}
		assert.Equal(t, 2, strings.Count(tap(), llmtest.Reason))
		assert.Equal(t, 2, strings.Count(tap(), llmtest.Reason))

		d.must("sending", "stop")
		assert.NotContains(t, tap(), llmtest.Reason)
		d.must("sending", "resume")
		assert.Contains(t, tap(), llmtest.Reason)

		d.must("views", "withdraw", d.standingView("sh510300").ID)
		text := tap()
		assert.Equal(t, 1, strings.Count(text, llmtest.Reason))
		assert.Contains(t, text, "本期观点已撤回")
		assert.NotZero(t, d.count(&model.Delivery{}, "detail = ?", model.PassiveReply))
	})
}

func TestWarmTapOfAHolderIsTheirOwn(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).warm()
	d.ask(d.follower("oHolder"), "持仓 510300 1000股")
	d.wall.Advance(time.Minute)
	assert.Contains(t, d.tap("oHolder", closing).Text, "已持有")
	assert.NotContains(t, d.tap(d.follower("oOther"), closing).Text, "已持有")
}

func TestRapidWarmTapsShareAnAnswer(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).warm()
	first := d.click(d.follower("oA"), closing)
	second := first
	second.CreateTime++
	d.deliver(first)
	d.deliver(second)
	assert.Len(t, d.settled("oA"), 1)
}

// In plain mode a signed address lets anyone post any body, and the reply would go to them.
func TestPlainModeNeverAnswersInTheCallback(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__MODE=plain"}}).warm()
	assert.Empty(t, d.answered(d.click(d.follower("oA"), closing)))
	assert.Contains(t, d.settled("oA")[0].Text, "510300")
}

func TestReplyThatWasNotHandedOverStaysUnknownUntilItsResend(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).warm()
	click := d.click(d.follower("oA"), closing)
	event := wechat.Event{From: "oA", CreateTime: click.CreateTime, MsgType: wechat.TypeEvent, Event: click.Event, EventKey: closing}
	require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
		defer a.Outbox.Passive.Wait()
		_, err := a.Inbox.Accept(t.Context(), event, func(wechat.Reply) error { return io.ErrClosedPipe })
		assert.ErrorIs(t, err, io.ErrClosedPipe)
		return nil
	}))
	assert.EqualValues(t, 1, d.count(&model.Delivery{}, "openid = 'oA' AND state = 'unknown'"))
	assert.Contains(t, d.answered(click), "510300")
	assert.Equal(t, []string{"text delivered"}, d.ledger("oA"))
}

func TestLateTapsDoNotHoldUpAnOptOut(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__SEND_RATE=1"}}).warm()
	const crowd = 200 // more than there are workers, and more than can be sent while the test waits
	for n := range crowd {
		click := d.click(d.follower(nth(n)), closing)
		click.CreateTime -= 120
		d.deliver(click)
	}
	require.NoError(t, d.wx.Type(t.Context(), d.follower("oLeaving"), "退订"))
	assert.Contains(t, d.messages("oLeaving", 1)[0].Text, "退订")
	assert.Less(t, d.wx.Stats().Calls[simulator.PathTemplateSend], crowd/2)
}

func TestWarmTapFollowsTheClientsStandingAtOnce(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true, settings: []string{"COMPLIANCE__REQUIRE_CLIENT=true"}}).warm()
		d.clientCall(http.MethodPut, "clients/u_1", liveTerms)
		d.ask(d.follower("oA"), "绑定 "+d.bindingCode("u_1"))
		click := d.click("oA", closing)
		assert.Contains(t, d.answered(click), llmtest.Reason)
		assert.NotContains(t, d.tap(d.follower("oNoClient"), closing).Text, llmtest.Reason)

		d.clientCommand("clients", "set", "u_1", "--agreement-until", "2020-12-31")
		assert.Empty(t, d.answered(click), "a resend of the advice")
		d.wall.Advance(10 * time.Second)
		assert.Contains(t, d.tap("oA", closing).Text, "不含投资建议")
	})
}
