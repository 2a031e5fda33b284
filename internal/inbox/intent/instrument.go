package intent

import (
	"slices"
	"strings"

	"wxadvisor/internal/market/names"
)

var (
	// trading is said only of securities.
	trading = anyOf(
		`股价|股票|个股|[这那该此][只支个]?[股票]|@股|[ah港美]股|行情|走势|盘面|[开收尾早]盘|[涨跌]停|[涨跌]幅|涨跌|市值|净值|[停复]牌|退市`,
		`[k均日周月年]线|[短中长]线|macd|kdj|量能|[放缩]量|成交[量额]|换手|支撑|[压阻]力位|破位|背[驰离]|金叉|死叉|[买卖]点|技术面|基本面`,
		`[加减补建清满空重轻持半]仓|仓位|持有|持股|止[损盈]|割肉|[被解深]套|套[牢住了在]|回本|抄底|追[高涨]|低吸|做t|定投|换股|[买卖][入出进]`,
		`估值|[高低]估|市[盈净]率|股息|分红|派息|除权|解禁|[增减]持|回购|定增|重组|借壳|利[好空]|主力|庄家|[洗护]盘|出货|龙虎榜|资金流|北向`,
		`反弹|回调|见[底顶]|[大暴猛狂连补阴][涨跌]|跌[破超近]|涨[超近]|新[高低]|跳水|拉升|闪崩|腰斩|[高低]开|横盘|后市|目标价|投资|[爆暴]雷`,
		`冲高|回落|[走转][强弱]|蒸发|砸盘|封板|连板|涨势|跌势|[红绿]盘|筹码|散户|基金|etf`,
		`(?:能|可以|该|要|继续)(?:不[能该要])?(?:[拿留抛割]|上车)|拿着|拿到|看[多空涨跌]`,
	)
	// dealing is said of securities, and of goods too.
	dealing = anyOf(
		`[涨跌买卖亏赚抛]|价[格位钱]|[现报]价|多少钱|几块|成本|入手|[能可]以?[进入追出]|[进入]场|介入|怎么走|操作|趋势|表现|机会|风险|前景`,
		`看好|潜力|空间|消息|新闻|代码|观点|建议`,
	)
	// companyEvent is news that bears on a stock.
	companyEvent = anyOf(`[涨跌]|公告|业绩|评级|ipo|[收并]购|立案|处罚|问询|股东|董事长|财务造假|债务|违约|亏`)
	// everyday is talk of a brand's goods, services or jobs.
	everyday = anyOf(
		`味道|口感|好[喝吃用开玩看]|[喝吃尝]|[一几两每][瓶箱斤杯台辆]|真假|正品|哪[里儿]?(?:能|可以)?买|收藏|假[酒货]|送[礼人]|[酱浓]香|\d度|飞天|[涨降]价|零售价|批发?价|@的?酒`,
		`@的?(?:新|电动?|汽)?(?:车|手机|空调|冰箱|电视|电池|牛奶|酱油|产品|房子|楼盘|家电|药)|车型|试驾|提车|续航|油耗|质量|售后|保修|维修`,
		`@的.{1,8}(?:值得买|耐用|哪款)|怎么(?:兑换|办理|申请|注册|激活|安装|退货)|会员|积分|[哪这那]款`,
		`[在用从]@(?:上|里|的?app)?(?:办|开[的户通]|转账?|存|看到|刷到|付|绑)|转账|[没未]到账|付款|[支扣]付`,
		`招聘|面试|校招|工资|待遇|[加上下]班|入职|实习|offer|工作|员工|[信储银][用蓄行]卡|办卡|贷款|房贷|存款|网点|营业[厅部时]|客服`,
		`话费|套餐|宽带|流量|信号|快递|[机门车]票|航班|加油[站卡]|理赔|保单|[车寿]险|旅游|景[点区]|天气|怎么去|在哪里?$|地址|app|下载|优惠|打折`,
	)
	// quoted follows the name of a firm that only gives its opinion.
	quoted = anyOf(`\A的?(?:首席|策略|研究[所员]|分析师|经济学家|研报[称说指认]|(?:表示|认为|称|预[计测]|喊|看[多空]).{0,12}(?:a股|市场?|#))`)
	// aloneWith is all that may stand beside a name that stands alone.
	aloneWith = anyOf(
		`@|[和与跟或及]|还是|对比|哪个更?好|现在|今[天日年]|明天|最近|近期|目前|后面|下周|[你您]们?|觉得|这个|的|情况`,
		`怎么?样|咋样|如何|怎么[看了办]|咋了|好不好|行不行|可以|还?[行好]|多少|[呢吗么啊呀吧了]`,
	)
	sameAgain = whole(`(?:换成?)?@(?:[和与跟]?@)*的?(?:呢|怎么样|如何|又如何|多少)?`)

	// ownsQuote follows a name that can only be a security's.
	ownsQuote = anyOf(`\A的?(?:股价|股票|这[只支个][股票]|[涨跌]停|[开收]盘价|市值|k线)`)
	// joinsNames is all that stands between two names in a list or a comparison.
	joinsNames = whole(`\n?(?:[和与跟或及比]|还是|还有|或者|以及|换[成到]?)?`)
)

// meant returns the mentions that the message means as instruments.
func (m message) meant() []names.Mention {
	var meant []names.Mention
	around := strings.Split(m.masked, instrumentMark)
	for i, mention := range m.mentions {
		before, after := around[i], around[i+1]
		isInList := i > 0 && joinsNames.in(before) || i+1 < len(m.mentions) && joinsNames.in(after)
		switch {
		case quoted.in(after):
		case mention.IsCode && !mention.Doubtful, ownsQuote.in(after), m.standsAlone(),
			mention.Doubtful && m.confirmsDoubtful(isInList),
			!mention.Doubtful && m.allowsCertain():
			meant = append(meant, mention)
		}
	}
	return meant
}

// allowsCertain reports that nothing speaks against taking a company's name for its stock.
func (m message) allowsCertain() bool {
	return !m.has(procedure) && (m.isAboutSecurity() || !m.has(everyday) && !m.has(commentary))
}

// confirmsDoubtful reports that the message is about a security, and has no likelier subject than the doubtful name.
func (m message) confirmsDoubtful(isInList bool) bool {
	hasCertain := slices.ContainsFunc(m.mentions, func(mention names.Mention) bool { return !mention.Doubtful })
	if hasCertain {
		return isInList && m.allowsCertain()
	}
	return m.isAboutSecurity() && !m.has(wholeMarket) && !wholeMarket.in(m.text) &&
		!slices.ContainsFunc([]cue{procedure, definition, generalQuestion, otherAssets, ownHoldings}, m.has)
}

func (m message) isAboutSecurity() bool {
	if m.has(trading) || m.has(filingItem) {
		return true
	}
	return !m.has(everyday) && (m.has(companyEvent) || m.has(priceTarget) || m.has(dealing) && !m.has(commentary))
}

func (m message) standsAlone() bool { return aloneWith.removeFrom(m.core) == "" }

func (m message) hasCode() bool {
	return slices.ContainsFunc(m.mentions, func(mention names.Mention) bool { return mention.IsCode })
}
