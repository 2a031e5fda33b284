package lexicon

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/hanzi"
)

var (
	exchangeCode = regexp.MustCompile(`^(?:sh|sz|bj)?\.?(\d{6})(?:\.?(?:sh|ss|sz|bj))?$`)
	hongKongCode = regexp.MustCompile(`^(?:hk)?(\d{1,5})(?:\.hk)?$`)
	legalForm    = regexp.MustCompile(
		`(?: (?:inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|com|group|holdings?|and)` +
			`|集团|股份有限公司|有限责任公司|有限公司|公司)+$`)
)

// CompanyKey is equal for names that differ only in case, width, script, spacing,
// punctuation, legal form or a stock code's exchange.
func CompanyKey(name string) string {
	name = strings.TrimSpace(hanzi.Fold(name))
	if code := exchangeCode.FindStringSubmatch(name); code != nil {
		return code[1]
	}
	if code := hongKongCode.FindStringSubmatch(name); code != nil {
		return strings.Repeat("0", len("00700")-len(code[1])) + code[1]
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name = legalForm.ReplaceAllString(strings.TrimPrefix(strings.Join(words, " "), "the "), "")
	return strings.ReplaceAll(strings.ReplaceAll(name, " and ", ""), " ", "")
}

var (
	bracketed = regexp.MustCompile(`^(.*)\(([^()]+)\)$`)
	exchange  = regexp.MustCompile(`(?i)^(?:nasdaq\w*|nyse ?\w*|amex|otc|us|sse|szse|sh[ae]|hkex|hk|纳斯达克|纽交所) ?: ?` +
		`|^\$|[. ](?:oq?|n|us|hk)$`)
)

// SplitTicker takes apart the ways that quote services write a company, such as
// "Apple (AAPL)", "NASDAQ:AAPL" and "AAPL.O". The name may be empty.
func SplitTicker(text string) (name, ticker string) {
	ticker = strings.TrimSpace(norm.NFKC.String(text))
	if parts := bracketed.FindStringSubmatch(ticker); parts != nil {
		name, ticker = parts[1], strings.TrimSpace(parts[2])
	}
	return name, exchange.ReplaceAllString(ticker, "")
}

// Similarity is the share, from 0 to 1, of neighbouring characters that two keys have in common.
func Similarity(a, b string) float64 {
	left, right := []rune("^"+a+"$"), "^"+b+"$"
	shared := 0
	for i := range len(left) - 1 {
		if strings.Contains(right, string(left[i:i+2])) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(left), len([]rune(right)))-1)
}

// WellKnownCompanies lists, for each of some widely held companies, its names and tickers.
func WellKnownCompanies() [][]string {
	return collect.Map(data().Companies, func(names string) []string { return strings.Split(names, "|") })
}
