package intent

const holdings = `(?:持仓|仓位|账[户号面]|组合|股票|基金|资产|收益|盈亏|市值|自选|本金|持股|票|配置)`

var (
	// ownHoldings speaks of what the follower holds, or of how it has done.
	ownHoldings = anyOf(
		`我(?:的|这些?|那些?|现在的?|目前的?|今[天年]的?|手[里上头]的?|[买持]有?的|这?几[只个支]|总)+`+holdings,
		`我(?:持仓|仓位|账户|组合)|手[里上头]的?(?:这些|那些|几只)?(?:股|票|基金)|(?:我|手[里上]).{0,4}(?:持有|买|拿)[了着的]?(?:什么|哪些|啥|那些|这些)`,
		`我(?:`+when+`|一共|总共|到底|已经|还|又|都|是|的股票|的基金)*(?:[赚亏赔挣][了得多还的钱]|盈[利亏]|亏损|浮[亏盈]|被套|回本)`,
		`我.{0,4}跑[赢输]|我(?:还|一共|现在)?有(?:几|多少|哪些|什么).?(?:股|票|基金|仓)|我[投买放][进入]?去?的钱`,
		`myportfolio|myholdings`,
	)
	// ownResult is a gain, a loss or a position. With no subject, it is the speaker's.
	ownResult = anyOf(
		`[亏赔赚挣](?:了|损|钱|得|多少|惨|麻|成|\d)|(?:一直|总是?|老是?|还是?|又|都|是)在?[亏赔]|本金|账[上里面]|[浮巨血][亏盈]|盈[亏利]|[被解深]套|套[牢住了]|回本|割肉|回撤|收益`,
		`持仓|仓位|[满重清调减加补]仓|几成仓|账户|总资产|止[损盈]|赎回|(?:停止?|暂停|继续|取消)定投|定投.{0,6}(?:停|继续)`,
		`(?:基金|股票)(?:一直|都|全|又|天天)+在?[跌绿亏]`,
	)
	someoneElse = anyOf(`为什么.{0,8}(?:人|散户)|有人|[多数些的]人|别人|散户|股民|基民|投资者|[他她]|公司|企业|机构|经理|巴菲特|你们?的|大家`)
	// seeksWayOut asks what to do about one's own position.
	seeksWayOut = anyOf(`\A[^如假]*(?:怎么办|咋办|该不该|要不要|该怎么|该如何|我)`)
)

func (m message) isAboutOwnResult() bool {
	return m.has(ownResult) && !m.has(someoneElse) && (!m.has(generalQuestion) || m.has(seeksWayOut))
}
