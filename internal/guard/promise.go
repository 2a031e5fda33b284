package guard

const (
	certaintyWords = `必然?定? 一定 肯定 铁定 注定 绝对 势必 定[能会将] 准[能会保] 保准 保管 保[你您] 包[你您] 保证 确保 承诺 担保 打包票 100% 百分之?百 十拿九稳 板上钉钉 毫无悬念 毫无疑问 妥妥的? 稳稳[的地]? 闭着?眼睛?`
	gainWords      = `涨 赚 挣 盈利 获利 收益 回报 回本 解套 翻[倍番红] 反弹 新高 跑赢 吃肉 发财 暴富 增值 走牛 起飞 拉升 大肉 连板 不[会]?[亏赔跌] 本金(?:安全|无忧|无损)`
	// bridgeWords may stand between certainty and gain: 肯定/还会继续/涨.
	bridgeWords = `[会能要将可以是都还再有给让带帮你您的得大暴上稳创正高买入拿到] 继续 持续 实现 获得 取得 带来 大幅 快速 轻松 客户 投资者? 最低 固定 稳定 年化? 每[年月天周] 明[天年] 下[周月] 本金和?
		[0-9一二两三半]+个?[天周月年]内? [0-9.]+%(?:以上)?`
	returnFigure = `[0-9.]+(?:-[0-9.]+)?(?:%|个点) [一二两三四五六七八九十0-9]+[成倍]`
)

var (
	// promise is the phrases that promise by themselves.
	promise = anywhere(`
		保本 保收益 保息 保底(?:收益|回报|年化|赚|\d) (?:收益|回报)保底 保赚 保盈 包[赚涨盈] 稳[赚赢挣盈] 躺着?[赚赢] 躺着[就也都]?能?[赚挣数收] 坐[等着](?:收钱|数钱|赚|翻倍|涨停) 白捡钱 捡钱 送钱 提款机 印钞机
		只[涨赚赢盈]不[跌赔亏输] 只会[涨赚] 有赚无[赔亏] 稳操胜券 旱涝保收 万无一失 百发百中 百战百胜 必胜 刚性?兑付? 一夜暴富 一本万利 [买跟][到了]?就是?[赚涨] 非[涨赚]不可 准[涨赚] 铁[涨赚]
		(?:零|无|没有?|不存在)(?:任何|什么|一点|半点|丝毫)?(?:亏损|本金)?的?风险 风险(?:为|是|等于)[零0] (?:^|[^0-9.])0风险 零(?:亏损|回撤) 绝对安全 100%安全
		(?:不会|不可能|绝不|永不|永远不|从不)再?(?:让[你您]们?)?(?:有|出现)?(?:任何)?(?:亏|赔|损失) 不可能再?下?跌 [亏赔]不了 不可能不[涨赚] 不会不[涨赚] 没有?理由不[涨赚] 想[亏赔]都难 不[涨赚]都难
		(?:怎么|哪|岂)[会能可]{1,2}(?:[亏赔]|不[涨赚]) 还怕不[涨赚] 怎么买都[赚涨]
		本金(?:绝对|完全|100%)?(?:无忧|无损|有保[障证]|不会?受损) (?:收益|回报|盈利|赚钱|上涨)[率都是]{0,2}(?:有保[障证]|保证|确定的|肯定的|必然的?|板上钉钉|稳了|锁定|没跑)
		(?:胜率|成功率|准确率)[高达是为]{0,2}(?:100%|百分之?百) (?:天天|月月|年年|每[天月年]都?)能?(?:赚|盈利|涨停) 稳定(?:盈利|获利|赚) (?:实现|带你)财[富务]自由`,
		oneOf(certaintyWords)+oneOf(bridgeWords)+`{0,6}`+oneOf(gainWords),
		oneOf(`保证 承诺 确保 保[你您] 包[你您] 稳拿 锁定`)+`[^0-9]{0,2}(?:年化|[年月]息|[年月]收益)`+gap(3)+oneOf(returnFigure),
		oneOf(`稳拿 稳收 锁定 保证 坐享`)+oneOf(returnFigure)+`.?.?(?:收益|回报|年化)`,
	)

	// quantifiedGain is a gain with a size. It promises only about the future.
	quantifiedGain = anywhere(
		oneOf(`年化 收益 回报 [年月日]息 利息 赚 挣 盈利 获利 涨`)+`[^0-9]{0,7}`+oneOf(returnFigure),
		oneOf(returnFigure)+`(?:以上|左右)?的?`+oneOf(`年化 收益 回报 涨幅 利润 上涨空间`),
		`[0-9一二两三四五几]+个(?:涨停|板) 涨停 [赚挣][0-9一二两三五十百几]+[万千]`,
	)
	floor = anywhere(`不低于 不少于 至少 起码 最少 最低 保底 打底 起步 轻松 轻轻 随便 稳[稳定拿] 固定 妥妥 没问题 不成问题 不是梦 不在话下 没跑 跑不了 每个?[月年周天] 跟[着上我] [带让帮][你您] 就能 可达 高达`)
	// threshold makes a gain the condition of a rule: "涨10%可以止盈".
	threshold = opening(`(?:以上|左右)?[^0-9]{0,6}(?:止盈|减|卖|落袋|兑现|再平衡|了结)`, `(?:以上|左右)?(?:时|后|的话)`)

	// windfall is a gain so large that it promises unless it is history.
	windfall = anywhere(`翻[0-9一二两三四五十几]?[倍番] 翻上?[一两几]番 [十百]倍(?:牛|股|收益|回报) [日月周][赚入][0-9一二两三五十过百上]+ [日月周](?:收益|回报)率?(?:\d\d+%|[一二两三五]成) \d+万变\d+万`)
)

// promisesReturn reports whether c presents a gain as certain or a loss as impossible.
func promisesReturn(c clause) bool {
	return assertsUnless(c, promise, isCorporate) ||
		assertsUnless(c, quantifiedGain, isMeasurement) ||
		assertsUnless(c, windfall, func(c clause, m mention) bool {
			return isCorporate(c, m) || isHistory(c, m) || completed.MatchString(m.String())
		})
}

var (
	corporate = anywhere(`业绩承诺 (?:公司|企业|业务|子公司|主业)[^0-9]{0,6}稳定盈利 (?:购买|认购)[^0-9]{0,8}保本 保本浮动`)
	personal  = anywhere(`[你您] 股价 账户 本金 买`)
)

// isCorporate reports whether m is about a business rather than an investment.
func isCorporate(_ clause, m mention) bool {
	text := m.String()
	return corporate.MatchString(text) || business.MatchString(tail(m.before, 12)) && !personal.MatchString(text) && !promise.MatchString(m.text)
}

// isMeasurement reports whether a sized gain is a statistic or a rule's threshold.
func isMeasurement(c clause, m mention) bool {
	text := m.String()
	switch {
	case isCorporate(c, m), statistic.MatchString(m.before + m.text), condition.MatchString(m.before), threshold.MatchString(m.after):
		return true
	case past.MatchString(text) && !forecast.MatchString(m.before+m.text):
		return true
	}
	return !floor.MatchString(text) && !forecast.MatchString(m.before+m.text) && !floorNext.MatchString(c.later)
}

var (
	statistic = anywhere(`波动 回撤 费率 国债 存款 仓位 止盈 涨跌幅 股息率 假设`)
	floorNext = opening(`没问题 不成问题 不是梦 妥妥 稳稳 轻轻松松 只多不少`)
)
