package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

func (d *desk) consents(openid string) (granted []string) {
	require.NoError(d, d.db.Read(d.Context()).Model(&model.Consent{}).
		Where("openid = ? AND granted = ?", openid, true).Order("topic").Pluck("topic", &granted).Error)
	return granted
}

func (d *desk) record(openid string) (follower model.Follower) {
	require.NoError(d, d.db.Read(d.Context()).Take(&follower, "openid = ?", openid).Error)
	return follower
}

var allTopics = []string{"closing", "intraday", "morning", "notice", "position_change", "rebalance"}

func TestEachModeWorksAndNoWeakerOneIsAccepted(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"plain", "compatible", "safe"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, setup{settings: []string{"WECHAT__MODE=" + mode}}).serve()
			require.NoError(t, d.wx.VerifyURL(t.Context()))
			assert.Contains(t, d.ask(d.follower("oA"), "你好"), "收盘复盘")

			d.set("WECHAT__MODE=plain")
			plain, err := d.process().NewSimulator(simulator.Options{})
			require.NoError(t, err)
			defer plain.Close()
			ack, err := plain.Deliver(t.Context(), d.click("oB", "SUBSCRIBE"))
			require.NoError(t, err)
			assert.Equal(t, mode == "plain", ack.Status == http.StatusOK)
		})
	}
}

func TestUnsignedAndOversizedCallbacksAreRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	status, body := d.get(d.url + "/wechat?echostr=hello&signature=0&timestamp=1&nonce=2")
	assert.Equal(t, http.StatusForbidden, status)
	assert.NotContains(t, body, "hello")

	for body, want := range map[string]int{"<xml/>": http.StatusForbidden, strings.Repeat("x", 65<<10): http.StatusRequestEntityTooLarge} {
		response, err := http.Post(d.url+"/wechat", "text/xml", strings.NewReader(body))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode)
	}
	assert.Zero(t, d.count(&model.Job{}, "kind = 'event'"))
}

func TestCallbackThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	rename := func(from, to string) {
		require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error { return tx.Migrator().RenameTable(from, to) }))
	}
	click := d.click(d.follower("oA"), "SUBSCRIBE")
	rename("jobs", "out_of_reach")
	ack, err := d.wx.Deliver(t.Context(), click)
	require.NoError(t, err)
	assert.Equal(t, http.StatusServiceUnavailable, ack.Status)

	rename("out_of_reach", "jobs")
	d.deliver(click)
	d.settled("oA")
	assert.Equal(t, []string{"text delivered"}, d.ledger("oA"), "the resend is not mistaken for a duplicate")
}

func TestFollowingIsNotConsent(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		require.NoError(t, d.wx.Scan(t.Context(), "oA", "poster"))
		assert.Contains(t, d.settled("oA")[0].Text, "欢迎关注示例投顾")
		assert.Equal(t, "poster", d.record("oA").Scene)
		assert.Empty(t, d.consents("oA"))

		assert.Contains(t, d.tap("oA", "SUBSCRIBE").Text, "已为您订阅")
		assert.Equal(t, allTopics, d.consents("oA"))
		assert.Contains(t, d.ask("oA", "退订 盘中策略"), "已退订：盘中策略")
		assert.Equal(t, []string{"closing", "morning", "notice", "position_change", "rebalance"}, d.consents("oA"))

		require.NoError(t, d.wx.Unfollow(t.Context(), "oA"))
		d.settled("oA")
		assert.Equal(t, model.NotFollowing, d.record("oA").Status)
		assert.Len(t, d.consents("oA"), 5, "unfollowing keeps the consent")
	})
}

func TestEventsApplyInTheOrderTheyHappened(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	now := d.wall.Now().Unix()
	for _, callback := range []simulator.Callback{
		{CreateTime: now, Event: "unsubscribe"},
		{CreateTime: now - 1, Event: "CLICK", EventKey: "UNSUBSCRIBE"},
		{CreateTime: now - 2, Event: "CLICK", EventKey: "SUBSCRIBE"},
		{CreateTime: now - 3, Event: "subscribe"},
	} {
		callback.FromUserName = "oA"
		d.deliver(callback)
		d.settled("oA")
	}
	assert.Equal(t, model.NotFollowing, d.record("oA").Status)
	assert.Empty(t, d.consents("oA"))
}

func TestTypedWordsMirrorTheMenu(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__MENU=[{name: 今日看点, key: STRATEGY_CLOSING}]"}}).serve()
	for i, test := range []struct{ typed, want string }{
		{" 收盘复盘。", "【收盘复盘】"}, {"今日看点", "【收盘复盘】"}, {"盘中", "【盘中策略】"}, {"我的持仓", "暂无您的持仓"},
		{"订阅！", "已为您订阅"}, {"我要退订，谢谢", "已退订"}, {"ＴＤ", "已退订"},
		{"不想退订", "您可以点击下方菜单"}, {"\x01<b>明天买什么", "您可以点击下方菜单"},
	} {
		assert.Contains(t, d.ask(d.follower("o"+string(rune('A'+i))), test.typed), test.want, test.typed)
	}
	require.NoError(t, d.wx.Voice(t.Context(), d.follower("oVoice")))
	assert.Contains(t, d.settled("oVoice")[0].Text, "请改用文字")
}

func TestSharedMessageIDDoesNotHideAnotherSender(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	for _, openid := range []string{"oA", "oB"} {
		d.deliver(simulator.Callback{FromUserName: d.follower(openid), MsgType: "text", MsgID: 42, Content: "帮助"})
		assert.Len(t, d.settled(openid), 1)
	}
}

func TestARevokedAuthorisationIsNoOptOut(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.tap(d.follower("oA"), "SUBSCRIBE")
	d.tap(d.follower("oB"), "SUBSCRIBE")

	require.NoError(t, d.wx.RevokeAuthorization(t.Context(), "oA"))
	d.deliver(simulator.Callback{FromUserName: "oB", Event: "invented_next_year"})
	assert.Len(t, d.settled("oB"), 1)
	assert.Equal(t, allTopics, d.consents("oA"))
	assert.EqualValues(t, 2, d.count(&model.Follower{}, "1 = 1"), "the platform is not a follower")
}

func TestAPlainRequestStopsPushesAndTheWelcomeSaysWhatIsLeft(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.tap(d.follower("oA"), "SUBSCRIBE")
	say := func(text string, count int) string {
		require.NoError(t, d.wx.Type(t.Context(), "oA", text))
		return d.messages("oA", count)[count-1].Text
	}
	followAgain := func(count int) string {
		require.NoError(t, d.wx.Unfollow(t.Context(), "oA"))
		d.wall.Advance(time.Minute)
		require.NoError(t, d.wx.Follow(t.Context(), "oA"))
		return d.messages("oA", count)[count-1].Text
	}
	assert.Contains(t, say("消息太多了，a[b[0]]>1", 2), "发送“退订”")
	assert.Contains(t, say("盘中的别再发了", 3), "已退订：盘中策略，")
	assert.Contains(t, followAgain(4), "您已订阅：收盘复盘、持仓变动、调仓提醒、服务通知、每日早报，")
	say("不要再推送了", 5)
	assert.Empty(t, d.consents("oA"))
	assert.Contains(t, followAgain(6), "没有订阅")
}

func TestLogsAndJobsHoldNoTextOrSecret(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.wx.Inject(simulator.Fault{Path: simulator.PathStableToken, HTTPStatus: 502, Times: 1})
	d.wx.Inject(simulator.Fault{Path: simulator.PathCustomSend, HTTPStatus: 502})
	require.NoError(t, d.wx.Type(t.Context(), d.follower("oA"), "持仓50万"))
	d.settled("oA")

	assert.Contains(t, d.logs.String(), "send did not succeed")
	for _, private := range []string{"持仓", "菜单", testSecret, "access_token="} {
		assert.NotContains(t, d.logs.String(), private)
		assert.Zero(t, d.count(&model.Job{}, "payload LIKE ? OR last_error LIKE ?", "%"+private+"%", "%"+private+"%"))
	}
}
