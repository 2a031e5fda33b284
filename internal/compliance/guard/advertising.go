package guard

const (
	degree = `(?:很|极|较|超|更|最|非常|相对|比较)?`
	// reaching may stand between a return and its figure.
	reaching       = `(?:目标|预期|预计|有望|力争|累计|平均|已经?|可|能|高?达到?|超过?|逾|约|近|为|是|在|了|至少|不低于|:)*`
	advertisedSize = `\d[\d.]*(?:-\d[\d.]*)?(?:%|倍|成|个点|个百分点)`
)

var (
	sellingPoints = anywhere(
		`[低零0无微小]风险 没有风险 风险`+degree+`[低小]`,
		`高额?(?:收益|回报) (?:收益|回报)`+degree+`(?:高|丰厚|可观) (?:丰厚|可观)的?(?:收益|回报)`,
		`(?:收益|回报|净值|本金|[年月])翻[倍番] 翻[倍番](?:组合|计划|策略)`,
		`年化`+reaching+`\d (?:收益率?|回报率?|盈利|获利|赚|[年月]息)`+reaching+advertisedSize,
		`(?:组合|净值)`+gap(4)+`(?:涨幅?|增长)`+reaching+advertisedSize,
		advertisedSize+`(?:以上|左右)?的?(?:年化|年?收益|年?回报)`)
	// otherSubject ends in a verb that takes the phrase's first character, or names a yield or a company's earnings.
	otherSubject = anywhere(`[降压减调拉][低小]风险 缩小风险 [提抬]高(?:收益|回报)`,
		`(?:债券?|到期|股息|净资产|无风险)(?:收益|回报)`)
	// otherNoun goes on to make an asset, a rate, a measure of risk or a comparison of the phrase.
	otherNoun = opening(`高收益(?:信用|公司|企业|美元)?债 无风险(?:利率|收益率) 风险[低小][于幅] (?:收益|回报)高于`,
		advertisedSize+`(?:以上|左右)?的?年化波动`)
)

// Advertising returns the clauses that sell a product by low risk, high returns or a figure of return,
// which marketing may not do. Unlike a promise, these are refused even when they are true.
func Advertising(text string) (found []string) {
	for _, c := range clauses(text) {
		if assertsUnless(c, sellingPoints, sellsNothing) {
			found = append(found, c.written)
		}
	}
	return found
}

func sellsNothing(_ clause, m mention) bool {
	lead := tail(m.before, 3)
	for _, at := range otherSubject.spans(lead + m.text) {
		if at[0] < len(lead) && at[1] > len(lead) {
			return true
		}
	}
	return otherNoun.matches(m.text + m.after)
}
