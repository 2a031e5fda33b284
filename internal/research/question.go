package research

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wxadvisor/internal/research/facts"
	"wxadvisor/internal/research/filings/lexicon"
	"wxadvisor/internal/research/verify"
)

// question is what a follower asks of a company's annual reports.
type question struct {
	years []int
	// metrics is set only if every other word is filler, since any word may make the figure another: 海外收入.
	metrics []facts.Metric
	// subjects must all be in a passage, each in one of its wordings.
	subjects                                            [][]string
	wantsRisks, wantsReason, wantsAmount, wantsDividend bool
}

var (
	writtenYear = regexp.MustCompile(`(?:fy ?|\b)((?:19|20)\d\d)\b|\b([0-3]\d)财?年|大前年|前年|去年|今年|明年|后年`)
	yearsAgo    = map[string]int{"大前年": 3, "前年": 2, "去年": 1, "今年": 0, "明年": -1, "后年": -2}
	partOfYear  = regexp.MustCompile(`季|半年|中报|中期|[\d一二三四五六七八九十个每]月|\bq[1-4]|\dq[1-4]|\bh[12]\b`)

	reasonWords   = regexp.MustCompile(`为什么|为何|为啥|原因`)
	dividendWords = regexp.MustCompile(`(?:分红|派息|股息|利润分配)(?:[方预]案)?`)
	amountWords   = regexp.MustCompile(`多少|几[个亿万人]|金额|数值|[率额]是`)
	// overviewWords ask how the company did, and earningWords what it earned.
	overviewWords = regexp.MustCompile(`(?:经营)?业绩|财务(?:状况|数据)`)
	earningWords  = regexp.MustCompile(`亏损|[赚挣亏]了?钱?|盈利|利润`)
	// filler is the words of a question that do not narrow it.
	filler = regexp.MustCompile(`保留.{0,3}位小数点?|(?:股份)?有限公司|(?:这家|该|贵)?公司|年度报告|财务报[告表]|[年财]报|报告期?内?|` +
		`[全财]年|年[度末底]?|最新|最近|请问|你好|您好|谢谢|麻烦|能否|能不能|可以|告诉|帮|给|想|知道|了解|根据|简[要单]|详细|具体|` +
		`介绍|分析|解读|提供|查询?|看看?|一?下|披露|提到|[说讲写]|有没有|是否|多少钱?|几个?亿|什么|哪些|啥|如何|[怎咋]么?样|情况|` +
		`表现|面[临对]|存在|可能|主要|分别|一共|总共|大概|到底|达到|金额|数[值据额]|同比|比上年|[增涨降][长加速幅]率?|下[降滑]|` +
		`减少|变[动化]|[亿万]?元|里面?|[请我你它他那这其的了吗呢啊吧呀是为有在中和与及都还又]`)
)

// wordings gives, for what followers say, what annual reports call it.
var wordings = []struct {
	asked   *regexp.Regexp
	written []string
}{
	{regexp.MustCompile(`[做干](?:什么|啥|嘛)|靠(?:什么|啥)赚钱|主[营要]业务|主业`), []string{"主要业务", "主营业务"}},
	{dividendWords, []string{"利润分配预案", "派发现金"}},
	{regexp.MustCompile(`(?:未来)?(?:发展)?(?:战略|规划)`), []string{"发展战略"}},
}

// readQuestion reads a question in lower case, from which the companies' names have been taken.
// It returns false for one about a part of a year.
func readQuestion(text string, thisYear int) (q question, ok bool) {
	if partOfYear.MatchString(text) {
		return q, false
	}
	text = q.cutYears(lexicon.PlainYears(text), thisYear)
	q.wantsReason, q.wantsAmount = reasonWords.MatchString(text), amountWords.MatchString(text)
	text = reasonWords.ReplaceAllString(text, " ")
	q.wantsDividend = dividendWords.MatchString(text) && !q.wantsReason &&
		len(contentWords(dividendWords.ReplaceAllString(text, " "))) == 0
	for _, w := range wordings {
		if w.asked.MatchString(text) {
			q.subjects, text = append(q.subjects, w.written), w.asked.ReplaceAllString(text, " ")
		}
	}
	words := contentWords(strings.ReplaceAll(text, "风险", " 风险")) // 原材料风险 is 原材料供应风险
	if metrics, ok := onlyMetrics(text); ok && len(q.subjects) == 0 {
		q.askFor(metrics)
	} else if q.wantsRisks = len(q.subjects) == 0 && slices.Equal(words, []string{"风险"}); !q.wantsRisks {
		for _, word := range words {
			q.subjects = append(q.subjects, []string{word})
		}
	}
	return q, true
}

func (q *question) cutYears(text string, thisYear int) string {
	for _, found := range writtenYear.FindAllStringSubmatch(text, -1) {
		year := thisYear - yearsAgo[found[0]]
		if found[1]+found[2] != "" {
			year, _ = strconv.Atoi(cmp.Or(found[1], "20"+found[2])) // four digits
		}
		if !slices.Contains(q.years, year) {
			q.years = append(q.years, year)
		}
	}
	return writtenYear.ReplaceAllString(text, " ")
}

// onlyMetrics returns the figures that text asks for, and false if it says anything else.
func onlyMetrics(text string) ([]facts.Metric, bool) {
	metrics, rest := verify.CutMetrics(text)
	if earningWords.MatchString(rest) && !slices.Contains(metrics, facts.NetIncome) {
		metrics = append(metrics, facts.NetIncome)
	}
	rest = overviewWords.ReplaceAllString(earningWords.ReplaceAllString(rest, " "), " ")
	return metrics, len(contentWords(rest)) == 0
}

// askFor asks for figures, or for the reason why they changed. Naming none asks for the main ones.
func (q *question) askFor(metrics []facts.Metric) {
	switch {
	case q.wantsReason:
		for _, metric := range metrics {
			q.subjects = append(q.subjects, verify.Names(metric))
		}
	case len(metrics) == 0:
		q.metrics = []facts.Metric{facts.Revenue, facts.NetIncome, facts.OperatingCashFlow}
	case slices.Equal(metrics, []facts.Metric{facts.NetIncome}): // the news reports the owners' share
		q.metrics = []facts.Metric{facts.NetIncome, facts.NetIncomeToParent}
	default:
		q.metrics = metrics
	}
}

func contentWords(text string) []string {
	return strings.FieldsFunc(filler.ReplaceAllString(text, " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// query returns the words to search for, or nothing if they are too slight to tell a relevant passage by.
func (q question) query() string {
	words := slices.Concat(q.subjects...)
	if !slices.ContainsFunc(words, func(word string) bool { return utf8.RuneCountInString(word) > 1 }) {
		return ""
	}
	if q.wantsReason {
		words = append(words, "变动原因")
	}
	return strings.Join(words, " ")
}

// isAbout reports whether text has every subject.
func (q question) isAbout(text string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(q.subjects, func(subject []string) bool {
		return !slices.ContainsFunc(subject, func(wording string) bool { return strings.Contains(text, wording) })
	})
}

var (
	// leadIn is all that may come before a sentence's subject. Anything else may make it a subsidiary's or a part's.
	leadIn = regexp.MustCompile(`^(?:截[至止]|本?报告期[内末]?|本[年期]度?|20\d\d ?年(?:[度末底]| ?12 ?月 ?31 ?日)?|[,， ]|` +
		`本?(?:公司|集团)|本行|的|全年|实现|共有|拥有|(?:无|不存在|未发生)(?:重大)?)*`)
	givesReason = regexp.MustCompile(`^[^。]{0,40}(?:增|减|降|变动).*(?:原因|主要[系是因]|由于|所致|得益于)`)
	givesAmount = regexp.MustCompile(`^(?:总[额数]|金额|余额|人数|合计|共计?|为|达到?|人民币| )*\d[\d,.]* ?[%元万亿人名家项]`)
	// proposesDividend leaves out a dividend that has been paid, which is the year before's.
	proposesDividend = regexp.MustCompile(`(?:[预方]案|拟|建议).*每 ?(?:10|十)? ?股.{0,12}(?:现金|股息|红利)`)
	paidAlready      = regexp.MustCompile(`已[^，,]{0,30}[派发实]|实施完`)
	// A sentence is of the first fiscal year that it names, or else of the first year.
	fiscalYearOf = regexp.MustCompile(`(?:19|20)\d\d ?年度`)
	anyYear      = regexp.MustCompile(`(?:19|20)\d\d ?年`)
)

// isAnsweredBy reports whether a sentence in the report for a year answers the question. It must open with the
// subject, since one that only has the words is mostly about something else.
func (q question) isAnsweredBy(sentence string, year int) bool {
	sentence = strings.ToLower(sentence)
	first := cmp.Or(fiscalYearOf.FindString(sentence), anyYear.FindString(sentence))
	switch {
	case first != "" && !strings.HasPrefix(first, strconv.Itoa(year)):
		return false
	case q.wantsDividend:
		return proposesDividend.MatchString(sentence) && !paidAlready.MatchString(sentence)
	case len(q.subjects) != 1:
		return false
	}
	return slices.ContainsFunc(q.subjects[0], func(wording string) bool {
		rest, ok := strings.CutPrefix(sentence[len(leadIn.FindString(sentence)):], wording)
		if q.wantsReason {
			return ok && givesReason.MatchString(rest)
		}
		return ok && (!q.wantsAmount || givesAmount.MatchString(rest))
	})
}

// isAnsweredUnder reports whether the section under a heading answers the question.
func (q question) isAnsweredUnder(heading string) bool {
	return !q.wantsDividend && !q.wantsAmount && !q.wantsReason && q.isAbout(heading)
}
