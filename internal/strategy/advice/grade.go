package advice

import (
	"fmt"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
)

const (
	reasonWithheld   = "理由涉及未向您提供观点的品种，从略。"
	reasonAboveGrade = "该品种不在您的风险等级范围内，理由从略。"
	// generalTip also marks the stored strategies that were fitted, whose pages are personal.
	generalTip = "请结合自身风险承受能力审慎决策。"
)

// withinGrade returns advice without any add that whyNot has a reason against,
// and without any words that could still carry one.
func withinGrade(advice *strategy.Strategy, whyNot func(market.Symbol) string) *strategy.Strategy {
	fitted := *advice
	fitted.Suggestions, fitted.Omitted = nil, slices.Clone(advice.Omitted)
	var barred, adds []strategy.Suggestion
	var unjudged bool
	for _, s := range advice.Suggestions {
		switch {
		case s.Code == "": // admitted before the firm required suitability
			barred = append(barred, s)
		case s.Action != strategy.Add:
			if advice.ByCaller && whyNot(s.Code) != "" { // free words could urge buying it, in any terms
				s.Reason, unjudged = reasonAboveGrade, true
			}
			fitted.Suggestions = append(fitted.Suggestions, s)
		case whyNot(s.Code) != "":
			barred = append(barred, s)
			fitted.Omitted = append(fitted.Omitted, strategy.Omission{Code: s.Code, Reason: whyNot(s.Code)})
		default:
			adds, fitted.Suggestions = append(adds, s), append(fitted.Suggestions, s)
		}
	}
	strays := func(text string) bool { return straysFrom(text, adds) }
	// An engine writes only about its views. A caller may write about anything.
	unjudged = unjudged || advice.ByCaller &&
		(len(advice.Suggestions) == 0 || strays(advice.Summary) || slices.ContainsFunc(advice.RiskTips, strays))
	if len(barred) == 0 && !unjudged {
		return advice
	}

	for i, s := range fitted.Suggestions {
		if mentions(s.Reason, barred) {
			fitted.Suggestions[i].Reason = reasonWithheld
		}
	}
	aboveGrade := slices.DeleteFunc(slices.Clone(fitted.Suggestions), func(s strategy.Suggestion) bool {
		return whyNot(s.Code) == ""
	})
	// Only a tip that is plainly about what remains is kept: a general one may have been written for the add.
	fitted.RiskTips = append(slices.DeleteFunc(slices.Clone(advice.RiskTips), func(tip string) bool {
		if tip == advice.BudgetTip {
			return false
		}
		remains := mentions(tip, fitted.Suggestions) || !advice.ByCaller && strategy.IsAboutHolding(tip)
		return !remains || mentions(tip, barred) || strays(tip) ||
			advice.ByCaller && mentions(tip, aboveGrade)
	}), generalTip)
	fitted.SummaryRecord = nil
	if len(fitted.Suggestions) == 0 {
		fitted.Summary, fitted.Headline = "本期没有与您的风险等级相匹配的观点。", "本期暂无适合您的观点"
		fitted.Commentary, fitted.AIWritten = true, false
		return &fitted
	}
	fitted.Headline = strategy.Tally(fitted.Suggestions)
	fitted.Summary = "本期" + fitted.Headline + "。"
	if len(barred) > 0 {
		fitted.Summary += fmt.Sprintf("另有%d只标的因适当性要求未向您提供观点。", len(barred))
	}
	return &fitted
}
