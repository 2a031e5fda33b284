package compliance

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/compliance/guard"
	"wxadvisor/internal/platform/fault"
)

var (
	markup = regexp.MustCompile("[{}`\\\\]" + `|</?[a-zA-Z!][^<>]*>|\*\*|__|~~|^#+ |\]\(|"\s*:|\[\s*"|&#?\w+;`)
	// A code such as 510300.SH is not a host, so only common domains are listed.
	address = regexp.MustCompile(`(?i)://|\bwww\.|[a-z0-9]\.(?:com|cn|net|org|io|cc|co|me|ly|top|xyz|vip|info|app|link|site)\b`)
)

// wordingFlaws finds JSON, markup, links, and wording that the guard forbids.
func wordingFlaws(text string) (flaws []Flaw) {
	folded := norm.NFKC.String(text)
	if markup.MatchString(folded) || strings.ContainsFunc(text, isUnprintable) {
		flaws = append(flaws, Flaw{"markup", fault.Say("flaw.markup",
			"it must be plain text, without JSON, Markdown, HTML or control characters")})
	}
	if address.MatchString(folded) {
		flaws = append(flaws, Flaw{"link", fault.Say("flaw.link", "it may hold no link or web address")})
	}
	return append(flaws, guardFlaws(text)...)
}

func guardFlaws(text string) (flaws []Flaw) {
	for _, violation := range guard.Check(text) {
		flaws = append(flaws, Flaw{string(violation.Kind), explain(violation)})
	}
	return flaws
}

func advertisingFlaws(text string) (flaws []Flaw) {
	for _, clause := range guard.Advertising(text) {
		flaws = append(flaws, Flaw{"advertising", fault.Say("flaw.advertising",
			"“%.40s” advertises a low risk, a high return or a figure for the return", clause)})
	}
	return flaws
}

func isUnprintable(r rune) bool { return r == utf8.RuneError || r != '\n' && !unicode.IsGraphic(r) }

func explain(v guard.Violation) *fault.Text {
	switch v.Kind {
	case guard.PricePoint:
		return fault.Say("flaw.price_point", "“%.40s” gives a price or a level", v.Clause)
	case guard.PromisedReturn:
		return fault.Say("flaw.promised_return", "“%.40s” promises or forecasts a return", v.Clause)
	case guard.AllIn, guard.Leverage:
		return fault.Say("flaw.all_in", "“%.40s” urges going all in, or borrowing", v.Clause)
	case guard.Insider:
		return fault.Say("flaw.insider", "“%.40s” passes on an inside tip or a rumour", v.Clause)
	default:
		return fault.Say("flaw.forbidden", "“%.40s” is forbidden wording", v.Clause)
	}
}
