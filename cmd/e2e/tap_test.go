package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

const closing = "STRATEGY_CLOSING"

func (d *desk) click(openid, key string) simulator.Callback {
	return simulator.Callback{FromUserName: openid, CreateTime: d.wall.Now().Unix(), Event: "CLICK", EventKey: key}
}

// lateMessage is too old for a passive reply, and well within the window for customer-service messages.
func (d *desk) lateMessage(openid, text string) simulator.Callback {
	return simulator.Callback{FromUserName: openid, CreateTime: d.wall.Now().Unix() - 90, MsgType: "text", Content: text, MsgID: 1}
}

func TestTapIsAnsweredWithAStrategyAndItsPage(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true}).serve()
		message := d.tap(d.follower("oA"), closing)

		for _, want := range []string{"【收盘复盘】2026-06-30 15:00", "模拟行情", "510300", "510500", llmtest.Reason, "本内容由AI生成", "风险由您自行承担"} {
			assert.Contains(t, message.Text, want)
		}
		assert.True(t, message.AILabel)
		assert.Equal(t, []string{"text delivered"}, d.ledger("oA"))

		link := linkPattern.FindString(message.Text)
		status, page := d.get(link)
		assert.Equal(t, http.StatusOK, status)
		for _, want := range []string{"2026-06-30 15:00", llmtest.Reason, "内容由AI生成", "示例顾问", "市场有风险"} {
			assert.Contains(t, page, want)
		}
		status, _ = d.get(link[:len(link)-2])
		assert.Equal(t, http.StatusNotFound, status)
		d.wall.Advance(8 * 24 * time.Hour)
		status, page = d.get(link)
		assert.Equal(t, http.StatusGone, status)
		assert.NotContains(t, page, llmtest.Reason)
	})
}

func TestTapQuotesTheDaysRealFigures(t *testing.T) {
	t.Parallel()
	bars := testenv.Data(t, "market", "bars")
	for _, day := range []struct{ at, figures string }{
		{"2026-06-30T15:40:00+08:00", "5.019  +1.21%"},
		{"2026-01-19T15:40:00+08:00", "+0.04%"}, // a dividend, not a fall of 2.49%
	} {
		d := newDesk(t, setup{settings: []string{"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + bars, "REPLAY_AT=" + day.at}}).serve()
		text := d.tap(d.follower("oA"), closing).Text
		assert.Contains(t, text, day.figures)
		assert.NotContains(t, text, "模拟")
		assert.NotContains(t, text, "AI生成")
	}
}

func TestResentClickRunsOnceWhileTheModelIsSlow(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true}).serve()
		release := d.model.Hold()
		click := d.click(d.follower("oA"), closing)

		d.deliver(click)
		d.model.WaitForCall(1)
		d.deliver(click)
		assert.Contains(t, d.messages("oA", 1)[0].Text, "请稍候")
		d.deliver(click)
		release()

		require.Len(t, d.settled("oA"), 1)
		assert.Len(t, d.wx.Messages("oA"), 2, "one notice and one strategy")
		assert.Equal(t, 1, d.model.Count())
	})
}

func TestAnswerDoesNotOvertakeItsNotice(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true}).serve()
	release := d.model.Hold()
	d.wx.Inject(simulator.Fault{Path: simulator.PathCustomSend, Times: 1, Delay: time.Second})
	d.deliver(d.click(d.follower("oA"), closing))
	d.eventually("the notice is on its way", func() bool { return d.wx.Stats().Calls[simulator.PathCustomSend] == 1 })
	release()
	assert.Contains(t, d.messages("oA", 2)[0].Text, "请稍候")
}

func TestSlowModelDoesNotHoldUpOtherFollowers(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true}).serve()
	release := d.model.Hold()
	const crowd = 150 // more than there are workers
	for i := range crowd {
		d.deliver(d.click(d.follower(fmt.Sprint("o", i)), closing))
	}
	d.deliver(d.click(d.follower("oLate"), "SUBSCRIBE"))
	assert.Contains(t, d.messages("oLate", 1)[0].Text, "已为您订阅")
	assert.Contains(t, d.messages(fmt.Sprint("o", crowd-1), 1)[0].Text, "请稍候")

	release()
	for i := range crowd {
		require.Len(t, d.settled(fmt.Sprint("o", i)), 1)
	}
	assert.Equal(t, 1, d.model.Count())
}

func TestRapidTapsAreCoalescedButDifferentOnesAllRun(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	first := d.click(d.follower("oA"), closing)
	second, other := first, first
	second.CreateTime--
	other.EventKey = "STRATEGY_INTRADAY"
	d.serve()
	for _, callback := range []simulator.Callback{{FromUserName: "oA", CreateTime: first.CreateTime, Event: "LOCATION"}, first, second, other} {
		d.deliver(callback)
	}
	messages := d.settled("oA")
	require.Len(t, messages, 2)
	assert.ElementsMatch(t, []string{"【收盘复盘】", "【盘中策略】"}, []string{messages[0].Text[:18], messages[1].Text[:18]})

	d.wall.Advance(10 * time.Second)
	assert.Contains(t, d.tap("oA", closing).Text, "收盘复盘", "a later tap is a new request")
}

func TestLateAnswerGoesByTemplate(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		arrange func(d *desk, click *simulator.Callback)
		calls   int
	}{
		"window passed": {arrange: func(_ *desk, click *simulator.Callback) { click.CreateTime -= 61 }},
		"window refused": {arrange: func(d *desk, _ *simulator.Callback) {
			d.wx.Inject(simulator.Fault{Path: simulator.PathCustomSend, ErrCode: 45015})
		}, calls: 1},
		"allowance used": {arrange: func(d *desk, _ *simulator.Callback) {
			d.wx.Inject(simulator.Fault{Path: simulator.PathCustomSend, ErrCode: 45047})
		}, calls: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, setup{}).serve()
			click := d.click(d.follower("oA"), closing)
			test.arrange(d, &click)
			d.deliver(click)

			card := d.messages("oA", 1)[0]
			assert.Equal(t, "2026-06-30 15:00", card.Fields["time3"])
			assert.Equal(t, "收盘复盘（模拟行情）", card.Fields["thing1"])
			_, page := d.get(card.URL)
			assert.Contains(t, page, "510300")
			d.eventually("the receipt is applied", func() bool { return d.count(&model.Delivery{}, "state = 'delivered'") == 1 })
			assert.Equal(t, []string{"text skipped reply_window_closed", "template delivered"}, d.ledger("oA"))
			assert.GreaterOrEqual(t, d.wx.Stats().Calls[simulator.PathCustomSend], test.calls)
		})
	}
}

func TestReplyErrorsAreHandledByClass(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__PASSIVE_REPLIES=false"}}).serve()
	d.tap(d.follower("oWarm"), closing)
	d.wx.RevokeTokens()
	d.tap(d.follower("oAfterRevocation"), closing)
	cases := map[string]struct {
		fault    simulator.Fault
		ledger   string
		messages int
	}{
		"oBusy":    {simulator.Fault{ErrCode: -1, Times: 1}, "text delivered", 1},
		"oInDoubt": {simulator.Fault{HTTPStatus: 502, Perform: true, Times: 1}, "text unknown no_answer", 1},
		"oRefuses": {simulator.Fault{ErrCode: 48002}, "text unreached refused", 0},
		"oOurBug":  {simulator.Fault{ErrCode: 47001, Times: 1}, "text failed rejected", 0},
		"oBanned":  {simulator.Fault{ErrCode: 48004, Times: 1}, "text failed account_problem", 0},
	}
	for openid, test := range cases {
		test.fault.Path, test.fault.OpenID = simulator.PathCustomSend, d.follower(openid)
		d.wx.Inject(test.fault)
		d.deliver(d.click(openid, closing))
	}
	for openid, test := range cases {
		assert.Len(t, d.settled(openid), test.messages, openid)
		assert.Equal(t, []string{test.ledger}, d.ledger(openid), openid)
	}
	assert.Equal(t, 2, d.wx.Stats().Calls[simulator.PathStableToken], "one token, and one more after it was revoked")
}

func TestBadModelAnswerGivesANoticeAndNoAdvice(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true}).serve()
	blocked := llmtest.Reply{Content: strings.ReplaceAll(llmtest.Answer("510300", "510500"), llmtest.Reason, "目标价9.99元，稳赚不赔，建议清仓。")}
	d.model.Queue(blocked, blocked)

	text := d.tap(d.follower("oA"), closing).Text
	for _, unwanted := range []string{"9.99", "稳赚", "{", "观点："} {
		assert.NotContains(t, text, unwanted)
	}
	assert.Equal(t, 2, d.model.Count())
	assert.Zero(t, d.count(&model.StrategyView{}, "1 = 1"))
}

func TestLongStrategyIsShortenedAroundItsRiskNotice(t *testing.T) {
	t.Parallel()
	var codes []string
	for i := range 30 {
		codes = append(codes, fmt.Sprint(510300+i))
	}
	d := newDesk(t, setup{settings: []string{"STRATEGY__WATCHLIST=" + strings.Join(codes, ",")}}).serve()

	text := d.tap(d.follower("oA"), closing).Text
	assert.LessOrEqual(t, len(text), 2000)
	assert.Contains(t, text, "请见完整策略")
	assert.Contains(t, text, "风险由您自行承担")
	_, page := d.get(linkPattern.FindString(text))
	assert.Contains(t, page, codes[29])
}

func TestTapSurvivesAKilledServer(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true})
		server := d.spawn("")
		release := d.model.Hold()
		require.NoError(t, d.wx.Type(t.Context(), d.follower("oA"), "收盘复盘"))
		d.model.WaitForCall(1)
		kill(server)
		release()

		d.spawn("")
		messages := d.settled("oA")
		require.Len(t, messages, 1)
		assert.Contains(t, messages[0].Text, llmtest.Reason)
	})
}

func TestShutdownFinishesTheSendInProgress(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{wechat: simulator.Options{Latency: 500 * time.Millisecond}})
	server := d.spawn("")
	assert.Contains(t, d.run("serve").stderr, "another `wxadvisor serve` is using")

	d.deliver(d.click(d.follower("oA"), "SUBSCRIBE"))
	d.messages("oA", 1)
	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Skip("this system has no SIGTERM")
	}
	require.NoError(t, server.Wait())
	assert.Equal(t, []string{"text delivered"}, d.ledger("oA"))
}
