package intent

var (
	// definition asks what a term means.
	definition = anyOf(
		`什么(?:是|叫)|啥(?:是|叫)|何[为谓]|(?:什么|啥)意思|含义|定义|区别|优[劣缺]`,
		`(?:^|[^因点块线向由])是(?:什么|啥)$|怎么(?:计?算|编制)|如何(?:计算|编制)|原理`,
	)
	// procedure asks how an account or the exchange works.
	procedure = anyOf(
		`[开销转]户(?:$|[^数量潮热人])|开.{0,10}账[户号]|开通|权限|门槛|手续费|佣金|费率|印花税是|[哪什][些么]条件|流程|交易(?:规则|时间|制度|软件)`,
		`几点(?:钟)?[开收][盘市]|银证|密码|(?:怎么|如何)(?:打新|申购|撤单|挂单|下单|转账|取消委托)|涨跌幅限制|什么(?:规则|限制|要求)|[港沪深]股通`,
	)
	// generalQuestion is about investing at large, rather than about anything's state today.
	generalQuestion = anyOf(
		`新手|小白|入门|初学|学习|自学|书籍?|课程|技巧|方法|经验|心得|心态|诀窍|秘诀|知识|理论|本质|逻辑是|体验|普通人|年轻人|大学生|职业|为生`,
		`(?:如何|怎么|怎样)(?:才能|正确|快速|有效|合理)?(?:[选挑学炒]|判断|识别|理解|设置?|培养|做到|做好|理财|投资|[看读]懂|看(?:k线|财报|盘)|分析|赚|买(?:股票|基金))`,
		`一般|通常|往往|总是|大多数|大部分|很多人|[什哪][么些](?:因素|指标|情况下|样的)|是否会?影响|会不会影响|制度|历史上|应该?设|多少(?:算|合适)|思维`,
		`需要多少|可以.{0,2}几[个次]|有没有用|有用吗|是好事|哪[个种].{0,3}(?:划算|风险|适合)|价值投资|技术分析`,
		`为什么.{0,4}(?:有的|有些|有人|经理|散户|机构|说)|[后时前](?:股价|股票)|(?:[买炒](?:股票?|基金)|定投)(?:真的|到底)?(?:能|可以|靠谱)`,
	)
	supposing = anyOf(`^(?:如果|假如|假设|要是)[^我]*$`)
	// otherAssets have prices too, but are none of ours.
	otherAssets = anyOf(`房价|楼市|房子|[买卖]房|比特币|以太|虚拟货?币|币圈|btc|彩票|汇率|[猪牛羊]肉.{0,3}价|菜价|油价|二手|涨工资`)
	smallTalk   = whole(`(?:[你您]好|在[吗么不]|早上?好?|[晚午]安|[晚下中][上午]好|好的?|` +
		`[嗯哦哈呵]+|ok|hi|hello|收到|知道了|明白了?|再见|拜拜|测试|\d{1,5}|[啊呀啦了])+`)
)

// isOutsideOurSubjects reports a question on a term, a procedure or another kind of asset, unless it also asks after
// the follower's holdings or tells of the market's moves.
func (m message) isOutsideOurSubjects() bool {
	tellsOfMarket := m.has(wholeMarket) && m.has(marketMoves) && (m.hasDate() || m.isLong())
	switch {
	case tellsOfMarket:
		return false
	case m.has(definition) && !m.hasDate():
		return true
	}
	return !m.has(ownHoldings) && (m.has(procedure) || m.has(otherAssets) && !m.has(wholeMarket))
}
