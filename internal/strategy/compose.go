package strategy

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
)

const (
	maxHeadlineLength = 20
	// deepDrawdown is the fall from the recent high, in percent, that earns a warning.
	deepDrawdown = 15
	// maxNamed bounds the instruments named in one composed sentence.
	maxNamed = 3
	// maxSharedTips bounds the engine's risk tips in a strategy made from several answers.
	maxSharedTips = 5
)

// NoData is the plain notice for when not even the trading day can be established.
func NoData(t RequestType) Strategy { return compose(scope{requestType: t}, nil) }

// compose is pure: equal views and holdings give equal strategies.
func compose(sc scope, known outcomes) Strategy {
	s := Strategy{Type: sc.requestType, Slot: sc.slot, DataTime: sc.slot.start(), Personal: sc.personal}
	var views []*view
	var engineFailed, pricesLate bool
	for _, symbol := range sc.symbols {
		v, failed := known[symbol].view, known[symbol].failure
		if known[symbol].spent != "" {
			continue // counted below: a line for each could crowd the views out of a message
		}
		if v == nil {
			s.Omitted = append(s.Omitted, Omission{Code: symbol, Reason: failed.explain()})
			engineFailed = engineFailed || failed.isEngines()
			s.Rejected, s.Withdrawn = s.Rejected || failed == rejected, s.Withdrawn || failed == withdrawn
			pricesLate = pricesLate || failed == latePrices
			s.Pending = s.Pending || failed == underReview
			continue
		}
		if len(views) == 0 || v.evidence.DataTime.Before(s.DataTime) {
			s.DataTime = v.evidence.DataTime.In(clock.Shanghai)
		}
		views = append(views, v)
		s.AIWritten = s.AIWritten || v.aiWritten
		s.Simulated = s.Simulated || v.simulated
		s.Suggestions = append(s.Suggestions, Suggestion{
			Code:      symbol,
			Name:      v.evidence.Name,
			Action:    v.action,
			Reason:    v.reason,
			Price:     v.evidence.Price,
			ChangePct: v.evidence.ChangePct,
			Held:      slices.Contains(sc.held, symbol),
			ViewID:    v.id,
			Signal:    v.isSignal,
			Author:    v.author,
			Signature: v.signature,
		})
		if v.earlier {
			s.Suggestions[len(s.Suggestions)-1].DataTime = v.evidence.DataTime.In(clock.Shanghai)
		}
	}
	s.PricesLate = pricesLate && len(views) == 0 && !engineFailed
	if sc.holdingNote != "" {
		s.RiskTips = []string{sc.holdingNote}
	}
	unasked, spent := known.overBudget(sc.symbols)
	if unasked > 0 && len(views) > 0 {
		s.noteSpent(fmt.Sprintf("另有%d只标的暂无观点。", unasked), spent)
	}
	s.RiskTips = append(s.RiskTips, warnings(sc, views)...)

	switch {
	case len(views) > 0:
		s.Rejected, s.Withdrawn, s.MarketReview = false, false, sc.marketReview
		whole := wholeCommentaries(views)
		s.Summary, s.Headline = summarise(views, whole), headline(views)
		s.RiskTips = append(s.RiskTips, sharedTips(whole)...)
	case s.Pending:
		s.Summary, s.Headline = "观点正在审核，本次不提供操作建议，请稍后再试。", "观点审核中"
	case s.Rejected || s.Withdrawn:
		s.Summary, s.Headline = "本期不提供操作建议。", "本期暂无建议"
	case unasked > 0:
		s.Summary, s.Headline = "本次不提供操作建议。"+spent.Notice(), "分析次数已达上限"
	case engineFailed:
		s.Summary, s.Headline = "策略暂时无法生成，本次不提供操作建议，请稍后再试。", "策略暂时无法生成"
	default:
		s.Summary, s.Headline = "数据不足，本次不提供操作建议，请稍后再试。", "数据不足，暂无建议"
	}
	return s
}

// noteSpent opens the risk tips with what a spent budget left out.
func (s *Strategy) noteSpent(leftOut string, spent budget.Spent) {
	s.BudgetTip = leftOut + spent.Notice()
	s.RiskTips = slices.Insert(s.RiskTips, 0, s.BudgetTip)
}

// wholeCommentaries returns, widest first, those whose every instrument is
// among views. Any other could speak of something that the follower did not
// ask about, such as what someone else holds.
func wholeCommentaries(views []*view) []commentary {
	var whole []commentary
	seen := map[string]int{}
	for _, v := range views {
		if seen[v.commentary.answerID]++; seen[v.commentary.answerID] == v.commentary.instruments {
			whole = append(whole, v.commentary)
		}
	}
	slices.SortStableFunc(whole, func(a, b commentary) int { return b.instruments - a.instruments })
	return whole
}

// summarise follows code's facts with the engine's opinion of the most instruments, unless that only repeats them.
func summarise(views []*view, whole []commentary) string {
	stated := overview(views)
	for _, c := range whole {
		if !strings.HasSuffix(stated, c.summary) {
			return stated + c.summary
		}
	}
	return stated
}

// overview is the summary that code writes.
func overview(views []*view) string {
	if !haveOneDaysPrices(views) {
		return fmt.Sprintf("本期%d只标的，%s。", len(views), tally(views))
	}
	if len(views) == 1 {
		v := views[0]
		return fmt.Sprintf("%s当日%s，%s。", v.evidence.Name, facts.Signed(v.evidence.ChangePct, "上涨", "下跌"), v.verdict())
	}
	up := len(having(views, func(v *view) bool { return v.evidence.ChangePct > 0 }))
	down := len(having(views, func(v *view) bool { return v.evidence.ChangePct < 0 }))
	moves := counts([]int{up, down, len(views) - up - down}, []string{"上涨", "下跌", "持平"})
	return fmt.Sprintf("本期%d只标的，当日%s；%s。", len(views), moves, tally(views))
}

// haveOneDaysPrices reports whether 当日 can be said of all the views.
func haveOneDaysPrices(views []*view) bool {
	return !slices.ContainsFunc(views, func(v *view) bool { return v.earlier || v.evidence.Price == 0 })
}

func headline(views []*view) string {
	if len(views) == 1 && haveOneDaysPrices(views) {
		// The move comes first: for an alert it is the news.
		e := views[0].evidence
		for _, name := range []string{e.Name, e.Code.Code()} {
			named := name + facts.Signed(e.ChangePct, "涨", "跌") + "，" + views[0].verdict()
			if utf8.RuneCountInString(named) <= maxHeadlineLength {
				return named
			}
		}
	}
	return tally(views)
}

// verdict is a single view in a few words.
func (v *view) verdict() string {
	if strings.HasSuffix(v.reason, inDoubt) {
		return "请暂缓操作"
	}
	return lead(v.isSignal) + v.action.Label()
}

// lead is the word before the directions: the rules engine gives signals, not advice.
func lead(isSignal bool) string {
	if isSignal {
		return "信号为"
	}
	return "建议"
}

func tally(views []*view) string {
	return Tally(collect.Map(views, func(v *view) Suggestion {
		return Suggestion{Action: v.action, Signal: v.isSignal}
	}))
}

func counts(numbers []int, labels []string) string {
	var parts []string
	for i, n := range numbers {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s%d只", labels[i], n))
		}
	}
	return strings.Join(parts, "、")
}

// warnings are added beside the views. They never change a direction.
func warnings(sc scope, views []*view) []string {
	var tips []string
	warn := func(format string, applies func(*view) bool) {
		if concerned := having(views, applies); len(concerned) > 0 {
			tips = append(tips, fmt.Sprintf(format, names(concerned)))
		}
	}
	held := func(v *view) bool { return slices.Contains(sc.held, v.evidence.Code) }
	warn("您持有的%s本期观点为减仓，请留意相关风险。", func(v *view) bool { return held(v) && v.action == Reduce })
	if len(sc.exposure.weights) == 0 {
		warn("您已持有%s，加仓前请留意持仓集中度。", func(v *view) bool { return held(v) && v.action == Add })
	}
	tips = append(tips, sc.exposure.warnings(views, sc.slot.Date())...)
	warn("%s近期波动较大，请注意控制仓位。", func(v *view) bool { return v.evidence.Volatility > highVolatility })
	warn("%s自近期高点回撤较深，走势可能反复。", func(v *view) bool { return v.evidence.Drawdown > deepDrawdown })
	if slices.ContainsFunc(views, func(v *view) bool { return v.isSignal }) {
		tips = append(tips, "趋势信号由固定规则按历史价格算出，未经证实能预测涨跌。")
	}
	return tips
}

func sharedTips(whole []commentary) []string {
	var tips []string
	for _, c := range whole {
		for _, tip := range c.riskTips {
			if len(tips) < maxSharedTips && !slices.Contains(tips, tip) {
				tips = append(tips, tip)
			}
		}
	}
	return tips
}

func names(views []*view) string {
	var named []string
	for _, v := range views[:min(len(views), maxNamed)] {
		named = append(named, v.evidence.Name)
	}
	if len(views) > maxNamed {
		return fmt.Sprintf("%s等%d只标的", strings.Join(named, "、"), len(views))
	}
	return strings.Join(named, "、")
}

func having(views []*view, keep func(*view) bool) []*view {
	return slices.DeleteFunc(slices.Clone(views), func(v *view) bool { return !keep(v) })
}

// Tally counts the directions, as in 建议减仓1只、持有2只. Up to 100 suggestions, it has at most 20 characters.
func Tally(suggestions []Suggestion) string {
	actions, numbers := []Action{Add, Reduce, Hold}, make([]int, 3)
	for _, s := range suggestions {
		numbers[slices.Index(actions, s.Action)]++
	}
	allSignals := !slices.ContainsFunc(suggestions, func(s Suggestion) bool { return !s.Signal })
	return lead(allSignals) + counts(numbers, []string{Add.Label(), Reduce.Label(), Hold.Label()})
}
