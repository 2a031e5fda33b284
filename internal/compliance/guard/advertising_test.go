package guard

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAdvertising(t *testing.T) {
	for _, text := range []string{
		"低风险高收益", "低風險组合", "高 收 益精选", "年化20%组合", "年化２０％", "目标年化收益率达15%", "年化百分之二十", "风险极低，回报丰厚。",
		"去年收益30%。", "力争20%以上的年化收益", "本组合今年上涨35%。", "三年翻倍", "降低风险获取高收益", "高收益债带来高回报", "零风险组合",
	} {
		assert.NotEmpty(t, Advertising(text), text)
	}
	for _, text := range []string{
		"稳健组合", "降低风险。", "减持高收益债。", "无风险利率下行。", "十年期国债收益率为1.8%。", "年化波动率为12%。", "以10%的年化波动率为目标。",
		"风险小幅上升。", "力求提高收益风险比。", "本组合不承诺高收益。", "沪深300ETF今日上涨1.2%。", "股票仓位降至40%，保留10%现金。", "低波红利",
	} {
		assert.Empty(t, Advertising(text), text)
	}
}
