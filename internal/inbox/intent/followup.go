package intent

// maxFollowUp is the most characters that a message which leaves out its subject is taken to have.
const maxFollowUp = 12

var (
	bareWhy = whole(
		`(?:这是|这又是|你们?)?(?:为什么|为啥|为何|凭什么|凭啥|why)`+
			`(?:[这那][么样](?:说|看|建议|判断|认为)?|要?(?:建议|是)?(?:[加减]仓|持有|观望|[买卖][入出]?|看[多空好]))?[呢啊呀]?`,
		`(?:有|是)?(?:什么|啥)?(?:理由|原因|依据|根据|逻辑)(?:是什么|是啥|何在)?[呢吗啊]?|怎么说|怎么讲|何以见得|解释|(?:详细|具体|展开)[点些说]*`,
	)
	// pointsBack refers to an instrument that has been spoken of.
	pointsBack = anyOf(`它|[这那该此][只支个]?(?:股|票|基金)|[这那][只支]|[这那]家`)
	// heldOrPriced asks what is asked of an instrument, with nothing in front that could be a subject.
	heldOrPriced = anyOf(
		`\A(?:` + when + `|我|还|到底|那|这个?|最新)*(?:(?:能|会|可以|要|该|值得|适合|继续|建议|什么时候|何时|为什么|怎么|多少钱?|不|再)+` +
			`(?:[涨跌买卖拿留抛进追割]|持有|入手|上车|[加减补建]仓|止[损盈]|反弹)|股价|多少钱|什么价|价格|[涨跌]了|止损[点位价]|支撑|压力|[停复]牌|有什么(?:消息|新闻))`,
	)
	stocksAtLarge = anyOf(`[买炒](?:股|基金)`)
	hasTime       = anyOf(`[今明][天日]|下周|[节年]后`)
	// movesOnly could be asked of the market as well as of a stock.
	movesOnly = anyOf(`[涨跌]|反弹`)
	otherTime = whole(`(?:` + when + `|[去前]年|\d+年|[短中长][线期])的?(?:呢|怎么样|如何|怎么看)`)
)

// followUp reads a message that leaves its subject to the context.
func (m message) followUp(previous Kind) (Kind, bool) {
	wasNamed := previous == Instrument || previous == Filing || previous == Promise || previous == Why
	isShort := length(m.core) <= maxFollowUp
	switch {
	case m.has(generalQuestion), m.has(stocksAtLarge):
		return "", false
	case m.asksOfFiling() && (m.has(pointsBack) || isShort && wasNamed):
		return Filing, true
	case m.has(pointsBack) && (m.isAboutSecurity() || isShort && wasNamed):
		return Instrument, true
	case otherTime.in(m.core) && (previous == Market || previous == Portfolio || previous == Filing):
		return previous, true
	case otherTime.in(m.core) && wasNamed:
		return Instrument, true
	case !isShort || !heldOrPriced.in(m.core):
		return "", false
	case wasNamed:
		return Instrument, true
	case previous == Market || previous == Portfolio:
		return previous, true
	case m.has(hasTime) && m.has(movesOnly):
		return Market, true
	}
	return Instrument, !m.has(ownResult)
}
