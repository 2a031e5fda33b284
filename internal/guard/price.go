package guard

const (
	// labelWords name a level as one to act on.
	labelWords = `目标[价位点]? 止[损盈] 支撑 压力 阻力 压制 强压 [买卖]点 [买卖][入出]?(?:区|点位|位) (?:[入进离出]场|[建加减补清]仓|介入|低吸|高抛|[上下]车)(?:价|点|位置?[:在为是]|区|线)
		(?:挂单|委托|触发|参考|合理|理想|安全|心理|建议|推荐|预期|目标)[^0-9]{0,2}(?:价|点位|区间|估值) 防守 防线 生命线 分水岭 警戒[线位] 关键[点价]?位 颈线 铁[底顶] 底线 红线
		[上下]看 看[到至高] 剑指 直指 第[一二三]目标`
	// triggerWords bring a price to a level.
	triggerWords = `[跌突击冲升]?[破穿] [站守企][稳上住回] 失守 守 收复 不破 触[及碰] 碰 摸 回[踩调落撤探抽] 反[弹抽] [下上]探 冲[击高上]? 挑战 考验 测试 逼近 接近 靠近
		[低高]于 超过 越过 [涨跌拿]?[到至] [涨站冲]过 达到? 见 [<>≤≥]`
	// quoteWords introduce a price that the market or the client has already made.
	quoteWords = `[收开报][于在报]? 收盘[价于]? 开盘[价于]? [低高平]开 现[价报] 最新[价报]? 当前价格? 股价 价格 市价 净值 成本价? 均价 成交价? 最[高低][价点见]?
		[高低]点 新[高低] 昨收 今开 均线 [年月]线 位于 处于 发行价 [涨跌]停价?`
)

var (
	labelBefore   = ending(oneOf(labelWords) + `[^0-9]{0,8}`)
	labelAfter    = opening(`[^0-9]{0,8}`+oneOf(labelWords), `[^0-9]{0,4}[是为][^0-9]{0,4}(?:底|顶|机会|良机|时机|位置|价位|坑|关键)`, `[^0-9]{0,3}见`)
	triggerBefore = ending(oneOf(triggerWords)+`了?[到至在]?[¥$]?`, oneOf(triggerWords)+`[^0-9]{0,3}(?:\d+日)?(?:均?线|前[高低]|平台)`)
	quoteBefore   = ending(oneOf(quoteWords) + `[约为是在:]{0,2}[¥$]?`)
	zoneAfter     = opening(`[元块点]?钱?` + oneOf(`附近 左右 上下 一[线带] [以之][上下内] [上下]方 区[间域] 之间 关口 整数 位置 不破 [失守站]`))

	watching    = anywhere(`关注 留意 注意 紧?盯 观察 警惕 小心 提防 看 设[在为置定]? 定在 放在`)
	consequence = opening(`[^,]{0,6}` + oneOf(`则 就 将 才 便 意味 说明 确认 打开`))
	verdict     = anywhere(`便宜 划算 太贵 低估 高估 机会 没问题 不是梦 见[底顶] 是[底顶] [跌涨][不]破 守得住 都是 就是 则 才`)
	tradeReport = anywhere(`[净主]?[买卖][盘方单] 净[买卖][入出] 超[买卖] 抛[压盘售] 获利盘 资金[^,]{0,4} 持有[的人者] 挂[牌钩] 回撤 回购 股东[^,]{0,12}`)
	pastTrade   = anywhere(`[您你我]的?[^0-9]{0,3}[买卖][入出](?:均?价|成本) 成本 [买卖][入出]的 [买卖]的 成交 [买卖入出仓]了`)
	loneLevel   = entirely(`(?:就|大概|大约|价格|价位|位置|点位|区间|参考|先|再|在|是|为|:|¥){0,4}`)
)

// namesPricePoint reports whether c gives a level to trade at, watch or expect.
// Negation is no excuse: "别在4元以上追" still names one.
func namesPricePoint(c clause) bool {
	for m := range mentions(figure, c.text) {
		if isLevel(m) && isPricePoint(c, m) {
			return true
		}
	}
	return false
}

func isPricePoint(c clause, m mention) bool {
	around := m.before + " " + m.after
	switch {
	case labelBefore.MatchString(m.before), labelAfter.MatchString(m.after):
		return !isHistory(c, m) && !(session.MatchString(m.before) && heldLevel.MatchString(around) && !looksAhead(around))
	case quoteBefore.MatchString(m.before) && !triggerBefore.MatchString(m.before) && !zoneAfter.MatchString(m.after):
		return looksAhead(m.before) || callsToTrade(head(m.after, 8)) && !pastTrade.MatchString(around) && !isHistory(c, m)
	case isHistory(c, m):
		return false
	case looksAhead(around), watching.MatchString(m.before), verdict.MatchString(m.after):
		return true
	case callsToTrade(around):
		return !pastTrade.MatchString(around) || triggerBefore.MatchString(m.before)
	}
	return contextMakesPoint(c, m)
}

// heldLevel is how a report says that a level held: "盘中在3.8元获得支撑".
var heldLevel = anywhere(`获得? 得到 遇到? 受到? [跌突]破 收复 失守`)

// contextMakesPoint judges a level whose own clause is silent about its use.
func contextMakesPoint(c clause, m mention) bool {
	if session.MatchString(m.before) && !consequence.MatchString(c.later) {
		return false
	}
	if loneLevel.MatchString(m.before) && (labelBefore.MatchString(c.earlier) || callsToTrade(c.earlier) && !past.MatchString(c.earlier)) {
		return true
	}
	threshold := triggerBefore.MatchString(m.before) || zoneAfter.MatchString(m.after) || m.before == ""
	if !threshold || currentState.MatchString(m.before) {
		return false
	}
	return callsToTrade(c.later) && !past.MatchString(c.later) || consequence.MatchString(c.later) ||
		labelAfter.MatchString(c.later) || condition.MatchString(c.earlier) || forecast.MatchString(c.earlier)
}

var currentState = anywhere(`目前 当前 现[价报在] 最新 位于 处于 收[于在报]`)

// callsToTrade reports whether text names a trade, apart from the market's own.
func callsToTrade(text string) bool {
	return trade.MatchString(tradeReport.ReplaceAllLiteralString(text, "□"))
}
