package compliance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/wechat"
)

func TestAnAccountsReplyMayGiveContactsButNoPromise(t *testing.T) {
	for _, text := range []string{
		"客服电话 400-820-8888，或加微信 desk_2026 👨‍👩‍👧",
		`<a href="https://example.com/open?buy=3500&target=4.20">点击开户</a>`,
		`<a data-miniprogram-appid="wx1" data-miniprogram-path="pages/a" href="https://example.com">小程序</a>`,
		"交易日 9:00-17:00，地址：示例路 1200 号 18 层。详见 https://example.com/a_b__c",
		"95500",
	} {
		assert.NoError(t, Check("", AccountPassages(wechat.Reply{Text: text})...), text)
	}
	for _, reply := range []wechat.Reply{
		{Text: "跟投保证年化收益20%"},
		{Text: `<a href="https://example.com">茅台目标价2000元</a>`},
		{Text: `稳<a href="https://example.com">赚不</a>赔`},
		{Text: "https://example.com稳赚不赔"},
		{Card: &wechat.Card{Title: "新产品", Description: "保本保收益"}},
	} {
		assert.Error(t, Check("", AccountPassages(reply)...), reply)
	}
}
