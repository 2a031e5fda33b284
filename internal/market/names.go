package market

// wellKnownNames gives the major indices and broad ETFs a name when their
// source has none.
var wellKnownNames = map[Symbol]string{
	"sh000001": "上证指数",
	"sh000016": "上证50",
	"sh000300": "沪深300",
	"sh000510": "中证A500",
	"sh000688": "科创50",
	"sh000852": "中证1000",
	"sh000905": "中证500",
	"sz399001": "深证成指",
	"sz399006": "创业板指",
	"bj899050": "北证50",
	"sh510050": "上证50ETF",
	"sh510300": "沪深300ETF",
	"sh510500": "中证500ETF",
	"sh510880": "红利ETF",
	"sh512100": "中证1000ETF",
	"sh518880": "黄金ETF",
	"sh588000": "科创50ETF",
	"sz159915": "创业板ETF",
	"sz159919": "沪深300ETF",
}
