package advice

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
)

var (
	// buying is the vocabulary of adding to a position. It errs towards a match.
	buying = regexp.MustCompile(`(?i)[买買购購]|[加建补補增][仓倉]|[增超加][持配]|加[码碼]|配置|[布佈]局|定投|抄底|低吸|吸[纳納]|介入|[入进進][场場]|入手|上[车車]|做多|[换換调調][仓倉入]|\b(buy|buying|add|adding|accumulate|overweight)\b`)
	// discouraging ends the words before a kind of buying that is being advised against.
	discouraging = regexp.MustCompile(`(不宜|不建议|不要|暂不|暂缓|避免|切勿|无需)(盲目|追高|急于|继续|再)*$`)
	number       = regexp.MustCompile(`\d+(\.\d+)?[元万亿股份手]?`)
)

// urgesBuying reports whether text speaks of buying other than to advise against it.
func urgesBuying(text string) bool {
	text = norm.NFKC.String(text)
	return slices.ContainsFunc(buying.FindAllStringIndex(text, -1), func(at []int) bool {
		return !discouraging.MatchString(text[:at[0]])
	})
}

// codesIn returns the six-digit numbers in text that could be an instrument's code.
func codesIn(text string) []string {
	return slices.DeleteFunc(number.FindAllString(norm.NFKC.String(text), -1), func(n string) bool {
		return len(n) != 6 || strings.Trim(n, "0123456789") != ""
	})
}

// mentions reports whether text names any of the instruments: by code, by name,
// or by what a fund tracks, as 中证500 for 中证500ETF南方.
func mentions(text string, suggestions []strategy.Suggestion) bool {
	text = strings.ToUpper(norm.NFKC.String(text))
	return slices.ContainsFunc(suggestions, func(s strategy.Suggestion) bool {
		return slices.ContainsFunc([]string{s.Code.Code(), strings.TrimSuffix(market.BaseName(s.Name), "ETF")},
			func(name string) bool { return name != "" && strings.Contains(text, name) })
	})
}

// straysFrom reports whether some clause of text urges buying without naming one of adds.
func straysFrom(text string, adds []strategy.Suggestion) bool {
	clauses := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("，。；！？,;!?\n", r) })
	return slices.ContainsFunc(clauses, func(clause string) bool {
		return urgesBuying(clause) && !mentions(clause, adds)
	})
}

// requireJudgeable refuses a caller's strategy that does not say, in codes and actions, what it advises.
func requireJudgeable(own strategy.Strategy, mentioned []market.Instrument) error {
	refuse := func(why error) error {
		return fault.Refused.New("not_judgeable", "message",
			"refused, as compliance.require_client matches advice to risk grades: %v", why)
	}
	if len(own.Suggestions) == 0 {
		return refuse(fault.Say("not_judgeable.prose",
			"prose cannot be judged; send suggestions, each with a code and an action"))
	}
	prose := append([]string{own.Summary}, own.RiskTips...)
	for i, suggestion := range own.Suggestions {
		if suggestion.Code == "" {
			return refuse(fault.Say("not_judgeable.plain",
				"suggestions[%d] is a plain string; give it a code and an action", i))
		}
		if suggestion.Action != strategy.Add && urgesBuying(suggestion.Reason) {
			return refuse(fault.Say("not_judgeable.buying",
				"the reason of suggestions[%d] speaks of buying, but its action is %s", i, suggestion.Action))
		}
		prose = append(prose, suggestion.Reason)
	}
	for _, text := range prose {
		for _, code := range codesIn(text) {
			hasCode := func(s strategy.Suggestion) bool { return s.Code.Code() == code }
			if !slices.ContainsFunc(own.Suggestions, hasCode) {
				return refuse(fault.Say("not_judgeable.uncovered", "the text names %s, which has no suggestion", code))
			}
		}
	}
	for _, in := range mentioned {
		// A fund that shares its name with one that has a suggestion is taken to be that one.
		isCovered := func(s strategy.Suggestion) bool { return s.Code == in.Symbol }
		if in.Symbol.Kind() != market.KindIndex && !slices.ContainsFunc(own.Suggestions, isCovered) &&
			!mentions(in.Name, own.Suggestions) {
			return refuse(fault.Say("not_judgeable.uncovered",
				"the text names %s, which has no suggestion", in.Symbol.Code()))
		}
	}
	return nil
}
