package inbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/portfolio/subscription"
)

func TestWordsAboutPortfolios(t *testing.T) {
	t.Parallel()
	words := newVocabulary(nil)
	labels := []subscription.Label{
		{Name: "steady", Title: "稳健组合"}, {Name: "steady2", Title: "稳健组合二号"}, {Name: "pick", Title: "盘中精选"},
		{Name: "income", Title: "分红优选"}, {Name: "bond", Title: "固收"}, {Name: "plus", Title: "固收+"}, {Name: "all", Title: "全部"},
	}
	read := func(said string) string {
		c := words.aboutPortfolios(said, labels, words.lookUp(said))
		parts := []string{string(c.verb)}
		for _, label := range c.portfolios {
			parts = append(parts, label.Name)
		}
		if len(c.topics) == len(follower.AllTopics()) {
			return strings.Join(parts, " ") + " everything"
		}
		for _, topic := range c.topics {
			parts = append(parts, string(topic))
		}
		return strings.Join(parts, " ")
	}
	for want, messages := range map[string][]string{
		"list_portfolios":       {"组合", "組合", "投顾组合", "查看组合", "订阅组合", "订阅组合 没有这个"},
		"show_portfolio steady": {"稳健组合", "组合 steady", "查看稳健组合"},
		"join_portfolio steady": {"订阅 steady", "订阅 STEADY", "订阅组合 稳健组合", "訂閱穩健組合", "我要订阅稳健组合！", "订阅稳健", "订阅稳健组合的调仓提醒", "订阅「稳健组合」"},
		"join_portfolio plus":   {"订阅 固收+", "订阅组合：固收＋"},
		"join_portfolio pick":   {"订阅盘中精选"},
		"SUBSCRIBE rebalance":   {"订阅调仓提醒"},
		"SUBSCRIBE everything":  {"订阅", "订阅全部"},
		"join_portfolio bond":   {"订阅固收", "订阅固收组合"},
		"join_portfolio all":    {"订阅组合 全部"},
		"end_portfolio steady": {
			"退订 steady", "退订组合 稳健组合", "取消订阅稳健组合", "关闭稳健组合", "稳健组合不要了", "别再给我发稳健组合了",
			"退订稳健组合的调仓提醒", "退订稳健组合，保留盘中精选", "退订稳健组合，盘中精选不错", "稳健组合别再发了",
			"取消关注稳健组合", "稳健组合不跟了", "不再关注稳健组合了", "怎么又亏了，退订稳健组合",
		},
		"how_to_end steady": {"稳健组合怎么退订？", "如何取消稳健组合", "稳健组合可以退订吗", "怎么取消关注稳健组合", "退订稳健组合收费吗"},
		"end_portfolio steady2 pick income bond plus all closing intraday position_change notice morning": {
			"除了稳健组合都别发了", "只要稳健组合，别的不要发了",
		},
		"UNSUBSCRIBE closing":             {"退订收盘复盘，保留稳健组合"},
		"end_portfolio steady2":           {"退订稳健组合二号", "停止推送稳健组合二号"},
		"end_portfolio pick":              {"退订盘中精选", "盘中精选的提醒关了吧"},
		"end_portfolio income":            {"退订分红优选", "不要再发分红优选了"},
		"end_portfolio steady pick":       {"退订稳健组合和盘中精选"},
		"end_portfolio steady closing":    {"退订稳健组合和收盘复盘"},
		"end_portfolio steady everything": {"退订稳健组合，以后不要再给我发消息"},
		"UNSUBSCRIBE rebalance":           {"退订组合", "退订组合 稳建", "退订调仓提醒", "退订所有组合"},
		"UNSUBSCRIBE everything":          {"退订", "退订全部", "退订 稳建", "稳健组合太差了，退订", "组合亏了，别再给我发消息"},
		"unrecognised":                    {"我的组合怎么样", "固收", "不要退订稳健组合", "不要取关稳健组合"},
	} {
		for _, said := range messages {
			assert.Equal(t, want, read(said), said)
		}
	}
	assert.Equal(t, unrecognised, words.aboutPortfolios("组合", nil, words.lookUp("组合")).verb, "a firm without any keeps the word")
}
