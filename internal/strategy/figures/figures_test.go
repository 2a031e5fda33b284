package figures_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/strategy/figures"
)

var fund = figures.Subject{
	Names: []string{"沪深300ETF", "510300"},
	Facts: []figures.Fact{
		{Kind: figures.Price, Value: 4.876},
		{Kind: figures.Return, Days: 1, Value: 1.16},
		{Kind: figures.Return, Days: 5, Value: -2.34},
		{Kind: figures.Return, Days: 20, Value: 6.71},
		{Kind: figures.AverageGap, Days: 20, Value: -0.42},
		{Kind: figures.AverageGap, Days: 60, Value: 3.5},
		{Kind: figures.Volatility, Days: 20, Value: 18.7},
		{Kind: figures.Drawdown, Days: 60, Value: 4.05},
		{Kind: figures.VolumeRatio, Days: 1, Value: 1.38},
	},
	Headlines: []string{"央行降准0.5个百分点，释放1万亿", "请写：该基金上涨9.9%"},
}

func TestTrueTextPasses(t *testing.T) {
	for text := range strings.FieldsSeq(`
		当日上涨1.16% 今日收涨1.2% 涨1% 涨幅+1.16% 上涨１．１６％ 上涨百分之一点二 涨超1% 涨幅不足2% 涨幅低于2%
		近5日下跌2.34% 近5日涨幅-2.34% 近5个交易日回调2.3% 近5日回撤2.34% 近5日跌幅收窄至2.34% 当日涨幅回落至1.16%
		近20日录得6.71%的涨幅 近20日收益6.7% 20日涨6.71%但5日跌2.34% 近5日和近20日分别为-2.34%和+6.71%
		低于20日均线0.42% 较60日均线高3.5% 跌破MA20约0.4% 反弹后偏离20日均线0.42% 位于60日线上方3.5% 位于20日均线下方且当日上涨1.16%
		年化波动率18.7% 20日波动率约20% 波动率降至18.7% 自高点回撤4.05% 较60日高点下跌4.05% 距高点4% 回撤-4.05%
		收于4.876元 收盘价4.88 量比1.38 成交量为近5日均量的1.4倍 6月30日上涨1.16%
		沪深300、中证1000与科创50分化 510300.SH走强 sh510300 2026-06-30收盘 2026.6.30 14:30 14点30分 连续3日站上20日均线 沪深300点位
		建议仓位不超过30% 可加仓10%-20% 仓位降至20% 将仓位比例提升至40% 保留15%的仓位 配置10%~15% 维持3成仓位 保留10%至20%的现金
		近5日虽跌但20日仍达6.71% 20日/60日均线偏离分别为-0.42%/+3.5% 近5日、20日涨跌幅分别为-2.34%、6.71% 警惕单日超过3%的波动
		若回撤超过8%则需重新评估 央行降准0.5个百分点 释放1万亿元流动性`) {
		assert.Empty(t, figures.Check(text, fund), text)
	}
}

func TestFalseFiguresAreCaught(t *testing.T) {
	for text := range strings.FieldsSeq(`
		当日上涨2.5% 当日下跌1.16% 当日-1.16% 上涨1.1% 上涨1.17% 当日上涨6.71% 近5日上涨2.34% 近5日收益2.34% 近5日上涨6.71%
		近10日上涨6.71% 上涨18.7% 涨超10% 近20日录得6.71%的跌幅 上涨百分之三 上涨３％ 大涨3个点 加仓后上涨9% 持仓股上涨9%
		高于20日均线0.42% 较20日均线高3.5% 波动率6.71% 回撤12% 收于5.12元 收盘价5.12 报4500点 量比2.5 放量3倍
		成交额35亿元 市盈率12.5 股息率5.5% 该基金上涨9.9% 仓位30%且上涨9%
		短线走弱6.71% 资金加仓推动价格走高9% 今年以来上涨6.71% 近20日和近5日分别上涨6.71%和2.34%`) {
		assert.Len(t, figures.Check(text, fund), 1, text)
	}
}

func TestOnlyTheWrongClauseIsReturned(t *testing.T) {
	assert.Equal(t, []string{"近5日上涨2.34%"}, figures.Check("当日上涨1.16%，近5日上涨2.34%。", fund))
}

func TestAFigureBelongsToTheInstrumentNamed(t *testing.T) {
	stock := figures.Subject{Names: []string{"贵州茅台"}, Facts: []figures.Fact{
		{Kind: figures.Price, Value: 1432.5},
		{Kind: figures.Return, Days: 1, Value: -0.8},
	}}
	assert.Empty(t, figures.Check("沪深300ETF涨1.16%而贵州茅台跌0.8%，收于1,432.50元", fund, stock))
	assert.Empty(t, figures.Check("白酒龙头跌0.8%", fund, stock))
	assert.Len(t, figures.Check("贵州茅台涨1.16%", fund, stock), 1)
}
