package compliance

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/compliance/guard"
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
		flaws = append(flaws, Flaw{"markup", "须为纯文本，不能含 json、Markdown、HTML 或控制字符"})
	}
	if address.MatchString(folded) {
		flaws = append(flaws, Flaw{"link", "不能含链接或网址"})
	}
	return append(flaws, guardFlaws(text)...)
}

func guardFlaws(text string) (flaws []Flaw) {
	for _, violation := range guard.Check(text) {
		advice := fmt.Sprintf("“%.40s”%s", violation.Clause, cmp.Or(explanations[violation.Kind], "属于禁止的表述"))
		flaws = append(flaws, Flaw{string(violation.Kind), advice})
	}
	return flaws
}

func advertisingFlaws(text string) (flaws []Flaw) {
	for _, clause := range guard.Advertising(text) {
		flaws = append(flaws, Flaw{"advertising", fmt.Sprintf("“%.40s”宣传了低风险、高收益或收益数字", clause)})
	}
	return flaws
}

func isUnprintable(r rune) bool { return r == utf8.RuneError || r != '\n' && !unicode.IsGraphic(r) }

var explanations = map[guard.Kind]string{
	guard.PricePoint:     "给出了价位或点位",
	guard.PromisedReturn: "承诺或预测了收益",
	guard.AllIn:          "鼓励了满仓或杠杆",
	guard.Leverage:       "鼓励了满仓或杠杆",
	guard.Insider:        "涉及内幕或传闻",
}
