package compliance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
)

func TestAStaffReplyThatGivesADirectionIsAdvice(t *testing.T) {
	files, err := templates.Open("")
	require.NoError(t, err)
	firm := Firm{Name: "示例投顾", Phone: "400-000-0000", Signatures: map[string]string{"desk1": "客服一部"}}
	wording, err := NewWording(files, Template{}, firm, "")
	require.NoError(t, err)
	db := modeltest.Open(t)
	reply := func(rules Rules, text string) (*Message, error) {
		gate := &Gate{Rules: rules, DB: db, Wording: wording}
		return gate.StaffReply(t.Context(), "text", StaffWords{Author: "staff:desk1", Text: text})
	}

	for _, text := range []string{
		"建议减仓", "可以買一點", "可以加 仓", "加*仓吧", "先拿着别动", "逢低布局新能源", "这只我们不看好", "Please SELL it", "不如换成债基",
	} {
		message, err := reply(Rules{}, text)
		require.NoError(t, err, text)
		assert.True(t, message.IsStoppable(), text)
		assert.Contains(t, message.Text(""), "市场有风险", text)
		for _, rules := range []Rules{{Review: true}, {RequireClient: true}} {
			_, err := reply(rules, text)
			require.Error(t, err, text)
			assert.Equal(t, "reply_gives_direction", fault.Of(err).Code, text)
		}
	}
	for _, text := range []string{
		"很抱歉，多扣的费用会在三个工作日内退回。", "您的客户号是 100234，请致电 400-000-0000。", "您的持仓已经更新。",
		strings.Repeat("好", StaffText.MaxLength()),
	} {
		message, err := reply(Rules{Review: true, RequireClient: true}, text)
		require.NoError(t, err, text)
		assert.False(t, message.IsStoppable(), text)
		assert.Equal(t, text+"\n\n—— 客服一部", message.Text(""))
	}
	for text, code := range map[string]string{
		"本产品保证收益翻倍": "wording_refused", "请打我手机13800138000": "wording_refused", `<a href="x">点这里</a>`: "wording_refused",
		strings.Repeat("好", 501): "too_long", "好" + strings.Repeat("😀", 499): "too_long",
	} {
		_, err := reply(Rules{}, text)
		require.Error(t, err, text)
		assert.Equal(t, code, fault.Of(err).Code, text)
	}
}
