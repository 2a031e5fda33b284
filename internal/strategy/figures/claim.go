package figures

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// claim is a figure that a text states as fact.
type claim struct {
	written   string  // digits and unit
	lead      string  // the words since the previous claim
	value     float64 // not negative
	step      float64 // of its last digit
	direction float64 // 1, -1, or 0 when the text gives none
	bound     bound
	measures  []measure // what it may be a figure of
	mayBeNews bool      // its words name nothing that we measure
}

type measure struct {
	kind Kind
	days int // 0 is any window
}

type bound int

const (
	exactly bound = iota
	roughly
	atLeast
	atMost
)

// The groups of number.
const (
	signGroup = iota + 1
	digitsGroup
	unitGroup
)

const (
	// minIndexLevel tells 4500点 from the time of day 14点.
	minIndexLevel = 100
	tradingYear   = 252 // days
)

var (
	number = regexp.MustCompile(`([+-]?)(\d+(?:\.\d+)*) ?(%|个百分点|个点|万亿|亿|万|元|块|点[位评]?|倍|成|个?交易日|个?月|[日天周年])?`)

	condition    = regexp.MustCompile(`若[^干]|如果|一旦|假如|假设|倘|警惕|防范`)
	weightBefore = regexp.MustCompile(`(?:仓|权重|比例|占比|配置|增配|减配|增持|减持|买入|卖出|止损|止盈|资金的|资产的|组合的|现金|每次|单次)[^涨跌升降幅撤率线益价日走]*$|(?:仓位?|权重|比例|占比)[^涨跌]{0,4}[至到]$`)
	weightAfter  = regexp.MustCompile(`^(?:[-~至到][\d.]+%)?(?:左右|以[内上下])?的?(?:仓|底仓|权重|比例|配置|现金|资金)`)
	rangeStart   = regexp.MustCompile(`^ ?[-~至到] ?[\d.]+ ?%`)
	connector    = regexp.MustCompile(`^ ?[-~至到和与及、/]? ?$`)
	priceBefore  = regexp.MustCompile(`(?:收于|收报|收在|报收|收盘|现报|价格?|净值)[为于在是报: ]*$`)
	volumeWords  = regexp.MustCompile(`量|成交`)

	boundBefore = regexp.MustCompile(`(不足|不到|不超过|未超过?|低于|小于)$|(超过|超|逾|高于|大于)$|(大约|约为?|接近|将近|近)$`)
	boundAfter  = regexp.MustCompile(`^(以内|以下)|^(以上|多)|^(左右|上下)`)

	// A verb before 至 or 到 moves the figure, not the price: 涨幅回落至1%.
	directionWords = regexp.MustCompile(`(偏离|距|但|而|后)|(涨跌|涨|升|反弹|走[高强]|上行|上扬|高于|高出|上方|之上|站上|站稳|突破|收益|回报|高$)|(跌|降|回落|回调|回撤|挫|走[低弱]|缩水|下行|下滑|低于|下方|之下|亏损|负收益|为负|低$)`)
	movesFigure    = regexp.MustCompile(`(幅)\p{Han}{1,3}[至到]$`)
	directionAfter = regexp.MustCompile(`^的?(?:(涨幅)|(跌幅))`)

	averageWords  = regexp.MustCompile(`(?i)(\d+) ?[日天](?:移动平均|均)?线|MA ?(\d+)|均线`)
	windowWords   = regexp.MustCompile(`\d+月\d+日|(\d+) ?(?:个?交易日|[日天])(移动平均|均?线|年化|波动|内?最?高|均量)?`)
	todayWords    = regexp.MustCompile(`[今当单本]日|[今当]天|日内|盘中|收[涨跌]`)
	returnWords   = regexp.MustCompile(`涨|跌(?:[^破]|$)|收益|回报|反弹|亏损|走[高低强弱]|缩水`)
	yearWords     = regexp.MustCompile(`今年|年[初内]|[一半]年`)
	drawdownWords = regexp.MustCompile(`回撤|高点|高位|峰值`)
)

// claimsIn reads the claims of one clause.
func claimsIn(clause string) []claim {
	var claims []claim
	leadStart := 0
	listWords := "" // what introduced the current percentage, or the list or range that it is in
	for _, at := range number.FindAllStringSubmatchIndex(clause, -1) {
		group := func(n int) string {
			if at[2*n] < 0 {
				return ""
			}
			return clause[at[2*n]:at[2*n+1]]
		}
		digits, unit := group(digitsGroup), group(unitGroup)
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil && strings.Count(digits, ".") > 1 {
			continue // a date
		}
		before, lead, after := clause[:at[0]], strings.TrimSpace(clause[leadStart:at[0]]), clause[at[1]:]
		_, decimals, _ := strings.Cut(digits, ".")
		c := claim{written: digits + unit, lead: lead, value: value, step: math.Pow10(-len(decimals))}
		words := c.readBound(lead, after)

		switch {
		case unit == "%" || unit == "个百分点" || unit == "个点":
			if !connector.MatchString(lead) {
				listWords = words
			}
			leadStart = at[1]
			if weightBefore.MatchString(listWords) || weightAfter.MatchString(after) || condition.MatchString(before) {
				continue
			}
			c.direction = directionOf(group(signGroup), listWords, after)
			c.measures, c.mayBeNews = percentMeasures(before + directionAfter.FindString(after))
		case unit == "元" || unit == "块" || unit == "点" && value >= minIndexLevel || unit == "" && priceBefore.MatchString(words):
			c.measures, c.mayBeNews = []measure{{kind: Price}}, !priceBefore.MatchString(words)
		case unit == "倍" || unit == "" && strings.Contains(words, "量比") && decimals != "":
			if condition.MatchString(before) {
				continue
			}
			c.measures, c.mayBeNews = []measure{{kind: VolumeRatio}}, !volumeWords.MatchString(before)
		case unit == "万亿" || unit == "亿" || unit == "万":
			c.mayBeNews = true // we measure no amounts
		case unit == "" && decimals != "" && !rangeStart.MatchString(after):
			c.measures, c.mayBeNews = append(anyPercentage(), measure{kind: Price}, measure{kind: VolumeRatio}), true
		default:
			continue
		}
		claims = append(claims, c)
		leadStart = at[1]
	}
	return claims
}

// readBound notes words such as 超过 and 左右, and returns lead without them.
func (c *claim) readBound(lead, after string) string {
	words := boundBefore.FindStringSubmatch(lead)
	if words != nil {
		lead = strings.TrimSuffix(lead, words[0])
	} else {
		words = boundAfter.FindStringSubmatch(after)
	}
	switch {
	case words == nil:
	case words[1] != "":
		c.bound = atMost
	case words[2] != "":
		c.bound = atLeast
	default:
		c.bound = roughly
	}
	return lead
}

// directionOf takes a written sign first, and else the nearest word that has a direction.
func directionOf(sign, lead, after string) float64 {
	up, down := sign == "+", sign == "-"
	if sign == "" {
		if noun := directionAfter.FindStringSubmatch(after); noun != nil {
			up, down = noun[1] != "", noun[2] != ""
		} else if words := directionWords.FindAllStringSubmatch(movesFigure.ReplaceAllString(lead, "$1"), -1); words != nil {
			nearest := words[len(words)-1]
			up, down = nearest[2] != "", nearest[3] != ""
		}
	}
	switch {
	case up:
		return 1
	case down:
		return -1
	default:
		return 0
	}
}

// percentMeasures lists the measures that the words before a percentage name,
// or all of them if the words name none.
func percentMeasures(before string) (measures []measure, unnamed bool) {
	days := func(digits string) int {
		n, _ := strconv.Atoi(digits) // none means any window
		return n
	}
	for _, m := range averageWords.FindAllStringSubmatch(before, -1) {
		window := days(m[1] + m[2])
		if strings.Contains(before, "分别") {
			window = 0 // as in 20日和60日均线
		}
		measures = append(measures, measure{AverageGap, window})
	}
	if strings.Contains(before, "波动") {
		measures = append(measures, measure{kind: Volatility})
	}
	if drawdownWords.MatchString(before) {
		measures = append(measures, measure{kind: Drawdown})
	}

	var windows []measure
	for _, m := range windowWords.FindAllStringSubmatch(before, -1) {
		if m[1] != "" && m[2] == "" {
			windows = append(windows, measure{Return, days(m[1])})
		}
	}
	if todayWords.MatchString(before) {
		windows = append(windows, measure{Return, 1})
	}
	if yearWords.MatchString(before) {
		windows = append(windows, measure{Return, tradingYear})
	}
	namesReturn := returnWords.MatchString(before)
	switch {
	case len(windows) > 0 && (namesReturn || len(measures) == 0 || strings.Contains(before, "回撤")):
		return append(measures, windows...), false
	case namesReturn:
		return append(measures, measure{kind: Return}), false
	case len(measures) > 0:
		return measures, false
	default:
		return anyPercentage(), true
	}
}

func anyPercentage() []measure {
	return []measure{{kind: Return}, {kind: AverageGap}, {kind: Volatility}, {kind: Drawdown}}
}
