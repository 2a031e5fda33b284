package compliance

import (
	"regexp"
	"strings"
)

// priceMove is what a price may be said to be about to do.
const priceMove = `(?:[上大补看续领][涨跌]|下跌|反弹|反转|回[调升落暖]|走[强弱高低牛熊]|[上下]行|冲[高击]|突破|新[高低]|企稳|` +
	`震荡|承压|翻[倍番]|跑[赢输]|[涨跌][到至破超])`

// opinion is a pick, a valuation or a forecast, none of which needs a word of trading.
var opinion = regexp.MustCompile(strings.Join([]string{
	`[金牛]股|首[选推]|[多少标]配|逢[低高]|捡(?:便宜|漏|筹码)|值得` + inClause + `{0,4}(?:关注|投资|拥有|期待|留意)|` +
		`(?:投资|配置|结构性)(?:机[会遇]|价值|主线)|良机|[买卖]点`,
	`[低高]估|估值(?:偏|[过较太][低高]|[低高]|处于|合理|修复|洼地|优势)|性价比|目标价|[见筑探]底|见顶|[底顶]部|[涨跌]到位`,
	`(?:有望|预计|预期|可能|[将必会或料])` + inClause + `{0,4}` + priceMove + `|后市|[牛熊]市|(?:上涨|下跌|上行|下行)空间`,
}, "|"))
