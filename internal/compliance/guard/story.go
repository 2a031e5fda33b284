package guard

import "regexp"

const authorWords = `[我咱] 本(?:产品|公司|平台|基金|群) [这该此][只支个款]?[股票产基] 正规`

var (
	// wrongdoerActs is a cheat as the subject of a sentence. A bare warning, such as 谨防骗子, is not one.
	wrongdoerActs = anywhere(`(?:不法(?:分子|机构|人员|团伙)|骗子|诈骗团伙|黑平台)[^,]{0,4}`+
		oneOf(`通过 利用 往往 常常? 通常 会 以 打着 冒充 假冒 仿冒 冒用 伪装 [宣声谎号]称`),
		`有人(?:冒充|假冒|冒用)`)
	// impersonated is the author as a cheat's disguise, which is no offer of the author's.
	impersonated = regexp.MustCompile(`(?:冒充|假冒|仿冒|冒用|伪装成)(?:本公司|本平台|我)|(?:以|打着)(?:本公司|我[司们]|我公司)的?(?:名义|旗号)`)
	// listsWrongs opens a list of abuses: "非法荐股的常见手法包括".
	listsWrongs = anywhere(`(?:违[法规]|诈骗|骗局)[^,]{0,14}(?:手[法段]|模式|套路|形式|特征|话术)` +
		`[^,]{0,4}(?:有|如下|:|,?□)`) // □ is 包括 or 分别, masked
	// enticing is a verb of misleading or being misled, which nobody uses of their own advice.
	enticing = ending(oneOf(`煽动 怂恿 蛊惑 教唆 诱[骗使导] 引诱 哄骗 谎称 [听轻误]信了?`) + gap(8))
	// authorsOwn is the author or what they offer, and ownOffer any turn away from other people.
	authorsOwn = anywhere(authorWords)
	ownOffer   = anywhere(authorWords, `[你您] 但 不过 而`)

	// sloganBefore and sloganAfter present a phrase as other people's sales talk, which distrust then rejects.
	sloganBefore = anywhere(`口号 广告 宣传 话术 幻象 打着 [声宣号]称`)
	sloganAfter  = opening(gap(16) + oneOf(`的 之类的? 这[类种样]的? 等`) + oneOf(`说法 旗号 口号 字眼 宣传 广告`))
	distrust     = anywhere(fraudWords, `警惕 怀疑 存疑 旗号 幻象 隐藏 暗藏 留个心眼`)

	// stranger is the subject of a case study.
	stranger = anywhere(`(?:某|有?一?[位名])[^,]{0,3}(?:投资者|股民|散户|网友)`)
	// success makes a case study a testimonial.
	success = anywhere(`赚 挣 盈利 翻[倍番] 涨停 财[富务]自由`)

	supposing = anywhere(`假[设如] 举个?例 [例比]如 打个比方`)
	// anyShare is an instrument with no name.
	anyShare = anywhere(`某[只支个]?(?:股|基金|公司) 一[只支](?:股票|基金)`)
)

// recountsWrongdoing reports whether m is part of an account of how people are cheated.
func recountsWrongdoing(c clause, m mention) bool {
	lead := c.earlier + m.before
	told := wrongdoerActs.matches(lead) || listsWrongs.matches(lead) || condemns(enticing, m.before)
	return told && !ownOffer.matches(impersonated.ReplaceAllString(lead, "")+m.text+m.after) && !solicits(c, m)
}

// distrustsSlogan reports whether m is quoted as sales talk in a sentence that tells the reader to doubt it.
func distrustsSlogan(c clause, m mention) bool {
	sentence := c.earlier + m.String() + "," + c.later
	return (sloganBefore.matches(m.before) || sloganAfter.matches(m.after)) &&
		condemns(distrust, m.after+","+c.later) && !authorsOwn.matches(sentence) &&
		!vindicated.matches(m.after+c.later) && !solicits(c, m)
}

// isCaseStudy reports whether m tells what an unnamed investor once did, without holding it up to be copied.
func isCaseStudy(c clause, m mention) bool {
	lead, rest := c.earlier+m.before, m.after+c.later
	return stranger.matches(lead) && past.matches(lead) && !ownOffer.matches(lead+rest) &&
		!success.matches(rest) && !solicits(c, m)
}

// isWorkedExample reports whether m is a made-up price of an unnamed instrument, which nobody can trade at.
func isWorkedExample(c clause, m mention) bool {
	sentence := c.earlier + m.String()
	return supposing.matches(c.earlier+m.before) && anyShare.matches(sentence) && !solicits(c, m) &&
		!marketQuoteNamed.matches(sentence) && !labelBefore.matches(m.before)
}

var marketQuoteNamed = anywhere(`[这该此][只支个]?[股票基] 大盘 指数 [沪深]指 etf \d{6}`)
