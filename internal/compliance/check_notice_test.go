package compliance_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
)

// The notices are model-written and model-labelled.
func TestNoticesMaySpeakOfDealingButNotAdviseIt(t *testing.T) {
	check := func(text string) error {
		return compliance.Check("message", compliance.Passage{Kind: compliance.NoticeText, Text: text})
	}
	for text := range strings.FieldsSeq(`休市安排 休市期间暂停申购赎回。 您的投顾协议将于2026年7月31日到期，请及时续签。
		10月1日至10月8日休市，10月9日起照常开市。休市期间暂停申购、赎回及定投业务，建议您提前做好资金安排。
		本周六22:00至24:00系统维护，期间无法买入或卖出，请您谅解。 系统配置升级期间，推荐使用网页版。
		510300将于7月3日分红，权益登记日持有该基金的客户可获得现金红利。 基金份额持有人大会将于7月10日召开。
		如需赎回，请于9月29日15:00前提交赎回申请，赎回款将顺延到账。 自7月1日起恢复本基金的大额申购。
		您的风险测评即将到期，请在到期前重新测评。 调仓提醒现已上线。 港股通交易暂停，A股交易不受影响。
		自即日起，申购费率调整，详见基金公告。 请警惕冒充本公司的诈骗电话。
		赎回到账 节前赎回的资金10月10日到账。 稳健组合自8月1日起更名为稳健配置组合，调仓规则不变。
		近期有不法分子冒充本公司员工荐股，承诺保本保收益，请勿相信，切勿转账。 如需用款请提前一天卖出并转出资金。
		有人假冒我司投顾，承诺稳赚不赔，请勿相信。`) {
		assert.NoError(t, check(text), text)
	}
	for text := range strings.FieldsSeq(`建议节前减仓。 休市期间暂停申购，节后可逢低买入510300。 建议暂停申购。 我们建议，暂停定投。
		请在休市前办理赎回。 系统维护后买入510300。 分红后请继续持有。 看好节后行情。 节后大盘有望反弹。 建議加倉。
		如需调仓，可加仓510300。 如需申购，建议尽快办理申购。 持有510300的客户应卖出。 宜持币过节。 加·仓510300
		本月金股：贵州茅台、宁德时代。 黄金可以多配一点。 茅台跌到位了，可以捡便宜了。 银行板块估值偏低，值得重点关注。
		煤炭真香。 510300即将分红，懂的都懂。 请卖出并确认。 买入510300次日确认。 如需用款请卖出黄金。`) {
		assert.ErrorContains(t, check(text), "advice", text)
	}
	assert.ErrorContains(t, check("有不法分子冒充本公司员工，本公司承诺保本保收益。"), "promised_return")
}

// Both files are model-written and model-labelled. docs/accuracy.md gives the figures.
func TestNoticesThatTheRuleWasNotTunedOn(t *testing.T) {
	refused := func(file string) (count int) {
		lines, err := os.ReadFile("testdata/" + file)
		require.NoError(t, err)
		for text := range strings.FieldsSeq(string(lines)) {
			var evidence facts.Evidence
			for _, name := range []string{"贵州茅台", "宁德时代", "比亚迪", "招商银行", "中国平安"} {
				if strings.Contains(text, name) {
					evidence.All = append(evidence.All, facts.Subject{Names: []string{name}})
				}
			}
			flaws := compliance.Passage{Kind: compliance.NoticeText, Text: text, Evidence: evidence}.Flaws()
			t.Log(text, flaws)
			count += min(1, len(flaws))
		}
		return count
	}
	assert.GreaterOrEqual(t, refused("notices_advice.txt"), 23)
	assert.LessOrEqual(t, refused("notices_ordinary.txt"), 1)
}

func TestHeadlinesThatAdviseRateOrForecastAreNotNews(t *testing.T) {
	for title := range strings.FieldsSeq(`机构：建议买入沪深300，下周有望大涨 [推荐评级]食品饮料行业周报 高盛维持贵州茅台增持
		中信证券：A股处在新一轮周期起点 沪指下周或冲击新高 白酒板块估值处于低位 茅台还能涨吗？ 券商7月金股出炉
		大摩上调宁德时代目标价 现在可以增持银行股 三季度A股展望 是时候加仓了 機構看好後市`) {
		assert.False(t, compliance.IsNews(title), title)
	}
	for title := range strings.FieldsSeq(`关于股东减持计划的公告 贵州茅台：控股股东拟增持公司股份 上证指数编制方案修订
		中信证券:2026年半年度报告 北向资金净买入50亿元 沪指收涨1.2%，创年内新高 2026年半年度业绩预告 可转债跟踪评级报告
		关于暂停大额申购、转换转入业务的公告 贵州茅台上半年净利润158亿元 关于持股5%以上股东减持股份的公告 央行宣布降准`) {
		assert.True(t, compliance.IsNews(title), title)
	}
}
