package intent

import "strings"

const (
	when    = `(?:[今明昨后][天日年儿晚早]|[本这下上]个?[周月]|周[一二三四五]|[上下]午|午后|[早尾]盘|早上|[节年][前后]|下半年|最近|近期|现在|目前|接下来|后面|后续|这[轮波])`
	sectors = `(?:白酒|医药|医疗|半导体|芯片|新能源车?|光伏|锂电池?|军工|券商|证券|银行|保险|房?地产|煤炭|有色|钢铁|消费|科技|` +
		`人工智能|ai|算力|传媒|电力|农业|汽车|稀土|黄金|蓝筹|权重|题材|红利|[小微]盘|中概)`
)

var (
	// wholeMarket names the market, an index or a sector.
	wholeMarket = anyOf(
		`#|大盘(?:$|[^股鸡])|大[势市]|股市|a股|大a|[沪深两]市|沪深|[沪深股综成]指|上证|深[证成]|创业板|创指|科创(?:板|\d)|中证a?\d|北[证交]|指数(?:$|[^基增型])`,
		`^(?:.{0,4}日|`+when+`)?[港美]股|恒[生指]|纳[指斯]|道[指琼]|标普|[牛熊]市|股灾|救市|千股|[北南][向上]资金|赚钱效应|[涨跌]停?家数`,
		`资本市场|证券市场|板块|`+sectors+`(?:股|行业|概念|赛道)|[2-6][\d千]\d*点|[三四五六]千点`,
	)
	// marketHint is about the market when the message has no other subject.
	marketHint = anyOf(
		`市场|行情|盘面|[港美]股|国家队|政策[面底]|[涨跌]幅榜|龙虎榜|资金(?:面|流)|外围|反[弹转]|跳水|企稳|变盘|杀跌`,
		`点位|^`+when+`.*\n[会还要是又再不]+[涨跌]|后市|[开收早尾午]盘|[开休]市|热点|主线|外资|成交[量额]|抄底|[见触]底|到底[了部]|持[股币]|见顶|降[准息]|普[涨跌]`,
		`[涨跌]停.{0,3}(?:哪些|多少|几[只个家]|[潮榜池])|(?:哪些|多少|满屏|一片|全线).{0,3}[涨跌红绿]`,
		when+`.{0,6}(?:[涨跌红绿]|反弹|走势|怎么走|[高低]开|跳水|操作|[入进]场|入市|[加减]仓|股票|调整|方向|机会)`,
		when+`.{0,6}(?:[拉砸冲][回起上下]|企稳|变盘|回暖|杀|崩)`,
		`^`+sectors+`$`,
		sectors+`.{0,6}(?:[涨跌]|怎么[样看了]|咋|如何|还[能有行会]|能买|机会|行情|走势|反弹)`,
	)
	// marketMoves asks how the market stands, or where it is going.
	marketMoves = anyOf(
		`[涨跌]|走势|行情|反[弹转]|回调|调整|震荡|跳水|[抄见触]底|到底[了部]|见顶|突破|站[上稳]|失守|重[回返]|新[高低]|来了|结束|后市|\d点`,
	)
	// asSetting makes the market the scene of a question, rather than its subject.
	asSetting   = anyOf(`(?:股市|a股|[牛熊]市)[里中上]|在(?:股市|a股)`)
	indexLevel  = anyOf(`#|\d点`)
	dated       = anyOf(when, `\d[月日号]`)
	indexName   = whole(`(?:科创|上证|中证|沪深|北证|深证|国证)a?\d+(?:指数)?|创业板|科创板|恒生科技|纳斯达克|标普500`)
	sectorName  = whole(sectors)
	groupSuffix = anyOf(`\A(?:板块|行业|概念|赛道|类|产业)`)
)

// namesSector reports that a doubtful name, with the text after it, is that of an industry.
func namesSector(name, after string) bool { return sectorName.in(name) || groupSuffix.in(after) }

func (m message) hasDate() bool { return m.has(dated) }

func (m message) isAboutMarket() bool {
	switch {
	case !m.has(wholeMarket):
		return false
	case m.hasDate():
		return true
	case m.has(asSetting):
		return m.has(indexLevel)
	}
	return m.has(marketMoves) || !m.has(generalQuestion)
}

// hintsAtMarket needs a date or a move as well in a long message, where the hint may be a passing word.
func (m message) hintsAtMarket() bool {
	return m.has(marketHint) && !m.has(everyday) && (!m.isLong() || m.hasDate() || m.has(marketMoves))
}

// onlyIllustratesMarket reports a message that begins and ends with the market, and names a stock between.
func (m message) onlyIllustratesMarket() bool {
	opening, _, _ := strings.Cut(m.masked, instrumentMark)
	question := lastClause(m.masked)
	return !m.hasCode() && wholeMarket.in(opening) && !strings.Contains(question, instrumentMark) &&
		!pointsBack.in(question) && (wholeMarket.in(question) || marketHint.in(question) || commentary.in(question))
}
