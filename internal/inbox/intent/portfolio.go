package intent

const holdings = `(?:持仓|仓位|账[户号面]|组合|股票|基金|资产|收益|盈亏|市值|自选|本金|持股|票|配置)`

var (
	// ownHoldings speaks of what the follower holds, or of how it has done.
	ownHoldings = anyOf(
		`我(?:的|这些?|那些?|现在的?|目前的?|今[天年]的?|手[里上头]的?|[买持]有?的|这?几[只个支]|总)+`+holdings,
		`我(?:持仓|仓位|账户|组合)|手[里上头]的?(?:这些|那些|几只)?(?:股|票|基金)|(?:我|手[里上]).{0,4}(?:持有|买|拿)[了着的]?(?:什么|哪些|啥|那些|这些)`,
		`我(?:`+when+`|一共|总共|到底|已经|还|又|都|是|的股票|的基金)*(?:[赚亏赔挣][了得多还的钱]|盈[利亏]|亏损|浮[亏盈]|被套|回本)`,
		`我.{0,4}跑[赢输]|我(?:还|一共|现在)?有(?:几|多少|哪些|什么).?(?:股|票|基金|仓)|我[投买放][进入]?去?的钱`,
		`我(?:的|手[里上头]的?|买的)(?:怎么|为什么|为啥|咋|还是?|都|全|却|就|一直|也)+[不没在是]?[涨跌绿红亏赔]`,
		`(?:我|手[里上头])的?[这那](?:几[只个支]|些)|我的钱|手[里上头]的?[拿持买全都]|我都?有些?(?:啥|什么)(?:股|票|基金)|跑[赢输].*我$`,
		`myportfolio|myholdings`,
	)
	// ownProfit asks how much the follower has made or lost on a named holding.
	ownProfit = anyOf(`我.{0,4}@.{0,4}(?:[赚亏赔挣]了?(?:多少|几)|盈亏|收益(?:是|有)?多少)`)
	// ownResult is a gain, a loss or a position. With no subject, it is the speaker's.
	ownResult = anyOf(
		`[亏赔][钱损]|[亏赔赚挣](?:了|得|多少|惨|麻|成|\d)`,
		`(?:一直|总是?|老是?|还是?|又|都|是)在?[亏赔]|本金|账[上里面]|[浮巨血][亏盈]|盈[亏利]|[被解深]套|套[牢住了]|回本|割肉|回撤|收益`,
		`持仓|仓位|[满空重轻清调减加补]仓|[成层半全]仓|账户|总资产|止[损盈]|赎回|(?:停止?|暂停|继续|取消)定投|定投.{0,6}(?:停|继续)`,
		`(?:基金|股票)(?:一直|都|全|又|天天)+在?[跌绿亏]|缩水|是正.{0,3}负|太(?:集中|分散)|(?:调整|优化|检查).{0,4}(?:配置|组合)|换股`,
		`^哪[只个支些几].{0,5}(?:[亏赚卖割减拖]|最[差好强弱])`,
	)
	// inLoss is the state of a holder rather than of a market, whatever else the message says.
	inLoss = anyOf(`[被深]套|套[牢住了]|解套|回本|[亏赔](?:了|损|\d)|浮亏`)
	// falling is said of unnamed holdings when the message goes on to ask what to do with them.
	falling = anyOf(`(?:基金|股票|[的只支]票|定投|理财).{0,6}(?:[跌绿亏赔]|下[滑降]|缩水|负的|不涨|没涨|不动|[涨赚]了)`)
	// investing is any word for holding securities or dealing in them.
	investing = anyOf(`股|基金|[的只支个些]票|仓|定投|理财|落袋|操作|配[置的得]|[买投拿选][的得]|[买投]了|收益|[亏赚赔]|成本`)
	// speakerActs has the speaker as the one who holds or deals, rather than the one who asks or thinks.
	speakerActs = anyOf(`(?:我|手[里上头]|自己)(?:[^们想觉认看问说听理感不要能可以也\n].{0,5})?(?:` + investing.String() + `)`)
	// wavers asks whether to change course.
	wavers       = anyOf(`(?:要不要|该不该|是不是该|是否[应该要]+|需不?需?要|还要|有必要|应该).{0,3}(?:[卖割抛减补换等走跑停]|继续|坚持|赎|落袋)|怎么办|咋办`)
	someoneElse  = anyOf(`为什么.{0,8}(?:人|散户)|有人|[多数些的]人|别人|散户|股民|基民|投资者|[他她]|公司|企业|机构|经理|巴菲特|你们?的|大家`)
	speaksOfSelf = anyOf(`\A[^如假]*(?:怎么办|咋办|该不该|要不要|该怎么|该如何|我|[亏赔套]了?\d)`)
	// seeksWayOut asks what to do about one's own position.
	seeksWayOut = anyOf(`\A[^如假]*(?:怎么办|咋办|该不该|要不要|该怎么|该如何|我|[卖割抛]|赎回|[补加减清]仓|出局|止[损盈]|拿着|持有|坚持)`)
)

func (m message) isAboutOwnResult() bool {
	hasCue := m.has(ownResult) || speakerActs.in(m.core) || m.has(investing) && m.has(wavers)
	return hasCue && m.isPersonal() || m.isInPredicament(falling)
}

// isInPredicament reports a message that tells of the state, and asks what to do about it.
func (m message) isInPredicament(state cue) bool {
	return m.has(state) && m.has(seeksWayOut) && m.isPersonal()
}

func (m message) isPersonal() bool {
	return !m.has(someoneElse) && !m.has(commentary) && !m.has(supposing) &&
		(!m.has(generalQuestion) || m.has(speaksOfSelf))
}
