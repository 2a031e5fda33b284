package intent

import "strings"

// The lengths, in characters, of what may be a security's name.
const shortestName, longestName = 2, 10

var (
	// askedOfSecurity follows the subject of a question on a security.
	askedOfSecurity = anyOf(
		`的?(?:股价|股票|股份|[港美]股|[开收]盘价|市值|[涨跌]停|[涨跌]幅|走势|k线|净值|etf|行情|[停复]牌|目标价|营收|净利润|[财年]报)`,
		`(?:现在)?还?(?:能不能|能|可以|值得|要不要|该不该)(?:买入?|卖|拿|持有|[加补]仓)(?:[吗么不]|$)`,
		`(?:基金|混合)(?:怎么样|如何|好不好)`,
		`(?:`+when+`)(?:[涨跌]了|为什么[涨跌])`,
	)
	// leadIn is what precedes a subject.
	leadIn = anyOf(`^.*(?:(?:如何|怎么|怎样)(?:看待|评价|看)|为什么|为啥|为何|觉得|听说)`)
	// besideSubject is no part of a subject.
	besideSubject = anyOf(when, `最新|近日|实时|当前|\d+[年月日号]|的$`)
	// notAName shows that the words before a price are no company's name.
	notAName = anyOf(
		`[我你他她它这那哪啥谁么些]|如果|是否|影响|导致|决定|[一几][只支个]|[买卖炒选看做玩把被对和与让有是在会能要不没的了]|[前后时]$`,
		`公司$|^(?:个股|股票|基金|新股|推荐|所有|热门|优质|整体|全[部线场]|满屏|集体|连续|历史|适合|到底|短线|长线|指数|债券|货币|[公私]募|场[内外]|型)+$`,
	)
	unlistedCode = anyOf(`(?:^|[^\d号码是为qx信]|代码)(?:00|30|60|68|51|15|92)\d{4}(?:$|[^\d元块万股])`)
)

// hasUnlistedSubject reports a question on a security that has a name or a code, though not one of ours.
func (m message) hasUnlistedSubject() bool {
	if m.has(unlistedCode) {
		return true
	}
	for clause := range strings.SplitSeq(courtesy.removeFrom(m.masked), "\n") {
		if at := askedOfSecurity.FindStringIndex(clause); at != nil {
			subject := besideSubject.removeFrom(leadIn.removeFrom(clause[:at[0]]))
			n := length(subject)
			if n >= shortestName && n <= longestName && !notAName.in(subject) && !marketHint.in(subject) {
				return !m.has(generalQuestion)
			}
		}
	}
	return false
}
