package facts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAReasonIsHeldAgainstItsWeights(t *testing.T) {
	e := Evidence{All: []Subject{
		Holding([]string{"沪深300ETF", "510300"}, 0.5, 0.3),
		Holding([]string{"国债ETF", "511010"}, 0.2, 0.6),
		Holding([]string{"黄金ETF", "518880"}, 0.1, 0),
	}}
	for _, reason := range []string{
		"增持沪深300ETF。", "清仓沪深300ETF。", "已卖出国债ETF。", "加仓510300。", "国债ETF减配5个百分点。", "减持沪深300ETF和国债ETF。",
		"卖出国债ETF买入沪深300ETF。", "降低国债ETF的仓位。", "国债ETF估值偏高，予以减持。", "沪深300ETF的权重由50%降至10%。",
		"减持沪深300ETF，仓位降至10%。", "因估值偏低买入黄金ETF。",
	} {
		assert.NotEmpty(t, e.Misreported(reason), reason)
	}
	for _, reason := range []string{
		"减持股票，增持国债ETF。", "减持股票增持国债ETF。", "卖出沪深300ETF买入国债ETF。", "清仓黄金ETF，沪深300ETF的权重降至30%。",
		"减仓并配置国债ETF。", "暂不增持沪深300ETF。", "若企稳，再加仓沪深300ETF。", "上月增持沪深300ETF，本次减持。", "北向资金买入沪深300ETF。",
		"沪深300ETF减配20个百分点，国债ETF增配。", "减持沪深300ETF，仓位降至30%。", "增持国债ETF，仓位升至90%。", "股票仓位降至30%。",
		"减持沪深300ETF、增持国债ETF。", "减持沪深300ETF、国债ETF增配。", "用卖出黄金ETF的资金买入国债ETF。", "保留国债ETF并减持股票。",
	} {
		assert.Empty(t, e.Misreported(reason), reason)
	}
}
