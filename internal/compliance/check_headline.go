package compliance

import (
	"regexp"
	"strings"

	"wxadvisor/internal/platform/hanzi"
)

var (
	// commentary marks a headline as advice, a rating or a forecast. A question invites one.
	commentary = regexp.MustCompile(strings.Join([]string{
		`建议|不妨|机[会遇]|时机|[可宜应]关注|重点关注|唱[多空衰]|(?:[可应宜该]以?|继续|坚定|择机)[增减]持`,
		`评级|研报|点评|策略[:周月日报会]|(?:维持|给予|首予|重申|调至)` + inClause + `{0,12}(?:[增减]持|中性|跑[赢输]|[优强弱]于)`,
		`有望|[或料恐][将迎现]|可期|看至|[上下]看|剑指|展望|前瞻|预[测判]|研判|拐点|将迎|` +
			`(?:下[周月]|明[天日年]|节后|短期|中期|长期)` + inClause + `{0,8}(?:行情|走势|` + priceMove + `)|\?`,
	}, "|"))
	// pundit gives the word to someone whose trade is opinion.
	pundit = regexp.MustCompile(`(?:机构|券商|证券|投行|私募|基金|基金经理|分析师|首席|专家|大v|高盛|大摩|小摩|瑞银|花旗|中金|中金公司)` +
		`(?::|认为|看|观点|解读|热议|称)`)
	// filing ends the title of a company's own disclosure, which starts with its name as a pundit's words do.
	filing = regexp.MustCompile(`(?:公告|[年季]度报告|中期报告|摘要|预告|快报|说明书|意见书?|决议|通知)(?:\([^()]*\))?$`)
	// reportedDealing is what a company, its holders or a fund have done, in words that could also advise.
	reportedDealing = regexp.MustCompile(`[增减]持|净(?:买入|卖出|申购|赎回)|融资买入|持有[人期]|` +
		`(?:员工|股东)持股|持股(?:计划|比例|\d)|购买(?:资产|理财)`)
	// filedDealing is what a disclosure may name besides.
	filedDealing = regexp.MustCompile(dealing + `|持[有股]|配置`)
	creditRating = strings.NewReplacer("信用评级", "", "跟踪评级", "", "主体评级", "")
)

// IsQuotableNews reports whether code may quote a headline, unreviewed, to people who may not be given advice.
func IsQuotableNews(title, source string) bool {
	return IsNews(title) && IsQuotable(title+"。"+source)
}

// IsNews reports whether a headline only tells what has happened, and does not advise, rate or forecast.
// It goes by wording, and errs towards no.
func IsNews(title string) bool {
	title = hanzi.Fold(title)
	if commentary.MatchString(creditRating.Replace(title)) || opinion.MatchString(title) {
		return false
	}
	rest := reportedDealing.ReplaceAllString(title, ",")
	if filing.MatchString(title) {
		return !direction.MatchString(filedDealing.ReplaceAllString(rest, ","))
	}
	return !pundit.MatchString(title) && !direction.MatchString(operational.ReplaceAllString(rest, ","))
}
