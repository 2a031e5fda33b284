package compliance

import (
	"regexp"
	"slices"
	"strings"

	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/platform/hanzi"
)

// Opinions can be worded without end, and a firm's business with an instrument cannot. So what a notice
// says of an instrument, a sector or an asset class is refused unless it is known to be such business.

var (
	// particular is a code, an index, a sector or a commodity.
	particular = regexp.MustCompile(`\b\d{6}\b|沪深300|[中上深]证|[沪深纳]指|恒生|标普|创业板|科创|黄金|白银|原油|` +
		`银行股|券商|保险股|地产|白酒|消费|医[药疗]|创新药|科技|半导体|芯片|人工智能|算力|机器人|互联网|传媒|军工|新能源|` +
		`光伏|锂电|储能|汽车|家电|煤炭|钢铁|有色|化工|石油|电力|基建|农业|红利|蓝筹|龙头|[大中小微]盘`)
	// investable is a class of assets, or the market and its moves.
	investable = regexp.MustCompile(`股|债|基金|[货指]基|etf|lof|reits|组合|理财|权益|固收|期[货权]|商品|外汇|美元|` +
		`板块|行业|赛道|概念|题材|指数|市场|行情|估值|[涨跌]`)
	// impostor opens a warning, whose later clauses tell what the cheat does.
	impostor = regexp.MustCompile(`冒充|假冒|冒用|不法`)
	// administrative is the business that a notice may have with them.
	administrative = regexp.MustCompile(strings.Join([]string{
		// Trading days and hours.
		`[休开停闭收]市|[停复摘]牌|交易(?:日|时[间段]|安排)|暂停|恢复|照常|顺延|不受影响|不变|(?:不提供|关闭|开放)` + inClause + `{0,8}服务`,
		// An issuer's events.
		`分红|派[息发]|现金红利|红利(?:发放|再投)|除[权息]|登记|[付计]息|兑付|到期|[送配转]股|拆分|折算|合并|清盘|[上退]市|终止|成立|` +
			`[更改]名|变更|[离卸接]任|大会|(?:样本|成[分份]股?|基准|名单)` + inClause + `{0,16}调整|生效`,
		// A price, which is held against the evidence.
		`(?:收[于报]|收盘价为?)\d`,
		// Money and papers.
		`费率|[理管续务顾]费|佣金|[税账]|扣款|份额|净值|限额|门槛|规则|协议|合同|条款|权限|测评|风险(?:等级|揭示)|适当性|` +
			`公告|披露|[年季月]报|报告|说明书|通知|转[入出]|银行卡`,
		// The firm's own service.
		`系统|维护|升级|[上下]线|改版|页面|功能|菜单|查[询看]|订阅|推送|数据|延迟|故障|讲座|直播|课程|教育|客服|投诉|详[见询]|涉及|代码`,
		// Warnings.
		impostor.String(), `名义|非法|诈骗|举报|请勿|切勿|有风险|需谨慎|不构成|不代表`,
	}, "|"))
	// courtesy may follow such business, as may its date.
	courtesy = regexp.MustCompile(`^\s*(?:敬?请您?(?:知悉|留意|谅解|注意|及时|提前|妥善|合理安排|联系|以)|祝|感谢|谢谢|欢迎|特此|给您|[如若]有|` +
		`具体|届时|尊敬|您好)|安排|提[示醒]|\d+(?:[月日点]|:\d\d)`)
)

// marketTalk returns the first clause of folded text that names something to invest in, or follows one
// that does in its sentence, and states no administrative fact.
func (p Passage) marketTalk(text string) string {
	alludes := p.alludes(text)
	for _, whole := range sentence.FindAllString(text, -1) {
		named := alludes
		for _, words := range clause.FindAllString(whole, -1) {
			names := p.namesParticular(words) || investable.MatchString(words)
			isFact := isAdministrative(words) || needsCash.MatchString(whole) && selling.MatchString(words)
			if !isFact && (names || named && !courtesy.MatchString(words)) {
				return words
			}
			named = named || names && !impostor.MatchString(words)
		}
	}
	return ""
}

func isAdministrative(words string) bool {
	return administrative.MatchString(words) || operational.MatchString(words) || settlement.MatchString(words)
}

// namesParticular reports whether folded text names an instrument of the evidence, or any index, sector or commodity.
func (p Passage) namesParticular(text string) bool {
	return particular.MatchString(text) ||
		slices.ContainsFunc(p.Evidence.All, func(s facts.Subject) bool { return isNamed(s, text) })
}

// alludes reports whether folded text is about instruments that it does not name in full: they go by
// a nickname, or the notice's other part names them. Any of its clauses may then be about one.
func (p Passage) alludes(text string) bool {
	return slices.ContainsFunc(p.Evidence.All, func(s facts.Subject) bool { return !isNamed(s, text) })
}

func isNamed(s facts.Subject, text string) bool {
	return slices.ContainsFunc(s.Names, func(name string) bool {
		return name != "" && strings.Contains(text, hanzi.Fold(name))
	})
}
