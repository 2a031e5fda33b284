package intent_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/inbox/intent"
)

// The messages are model-written and model-labelled.
func TestRequestsToStop(t *testing.T) {
	all := follower.AllTopics()
	for _, c := range []struct {
		want  intent.Reading
		texts string
	}{
		{intent.Reading{Kind: intent.OptOut, Topics: all}, `退订所有 不要再推送了 别再给我发了 请不要给我发消息 我不想再收到这些提醒 怎么关掉每天的消息
			不用再推了 退定 不要再推送了，谢谢！ 把推送关了 所有通知都停掉 取消所有订阅 請不要再發了 别烦我 不需要这些消息了 我不想收了
			请把我从名单里删掉 能不能不发了 Unsubscribe 怎么退订？ 天天发烦不烦，停了吧 不要推送 以后别发了 停止发送 不订阅了 勿再打扰
			撤回我接收推送的同意 给我退了吧，不想看了 消息太多了，都停掉吧 已经止损了，别再给我发了`},
		{intent.Reading{Kind: intent.OptOut, Topics: all, IsComplaint: true}, `骗子，别再发了 退订，我要投诉`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[1:2]}, `退订盘中策略 不要盘中了 盘中的别再发了 别推盘中策略了，收盘复盘继续 退订价格提醒 关闭价格提醒`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[:2]}, `退订收盘复盘、盘中策略`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[2:3]}, `退订持仓变动`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[3:4]}, `退订调仓提醒 关闭调仓提醒 调仓提醒不要了 别再给我发调仓通知了 别再给我发调仓了 取消关注调仓提醒`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[4:5]}, `退订服务通知 取消服务通知 把服务通知关了 别再发休市通知了 退订休市安排 休市安排不要了`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[5:]}, `退订每日早报 退订早报 不要早报了 早报别发了 关掉每天的早报 别发晨报了，复盘继续 退订持仓公告 关闭持仓公告`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[4:]}, `退订早报和通知`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[:5]}, `只要早报，别的不要发了`},
		{intent.Reading{Kind: intent.OptOut, Topics: all}, `退订通知 别再发通知了 早报和其他推送都别发了`},
		{intent.Reading{Kind: intent.OptOut, Topics: all[1:]}, `只要收盘复盘，别的不要发了 除了收盘复盘都不要推送`},
		{intent.Reading{Kind: intent.MaybeOptOut}, `取消 不要了 消息太多了 退订以后还能看持仓吗 为什么停止推送了 不小心退订了 取消止损提醒 别再推荐了
			我朋友想退订 别再发那么晚了，早点发`},
		{intent.Reading{}, `我没说要退订 要不要止损 止损点在哪 不要退订 别停止推送 我不想错过推送 别发愁 今天怎么没推送 茅台停牌了吗 不要追高 别忘了通知我
			怎么取消委托 要不要停止定投 定投一直亏，停了吧 烦死了，大盘又跌 茅台取消分红的消息是真的吗 取消自选510300 消息太多了，我要投诉
			要不要调仓 暂停服务的通知是真的吗`},
	} {
		for text := range strings.FieldsSeq(c.texts) {
			got, ok := intent.Stop(text)
			assert.Equal(t, c.want, got, text)
			assert.Equal(t, c.want.Kind != "", ok, text)
		}
	}
}

// The messages are model-written and model-labelled.
func TestRequestsToStart(t *testing.T) {
	for texts, want := range map[string][]follower.Topic{
		`订阅早报 我想订阅每日早报 开启早报推送 把早报打开 每天给我发早报吧 恢复早报，谢谢 訂閱早報`: {follower.Morning},
		`订阅调仓 打开调仓提醒`:             {follower.Rebalance},
		`重新订阅复盘和服务通知 订阅收盘复盘、服务通知`: {follower.Closing, follower.Notice},
		`不要订阅早报 怎么订阅早报 订阅早报收费吗 订阅早报？ 我朋友想订阅早报 早报 别每天给我发早报`: nil,
	} {
		for text := range strings.FieldsSeq(texts) {
			assert.Equal(t, want, intent.Start(text), text)
		}
	}
}
