package names

import (
	"regexp"
	"slices"
	"strings"

	"wxadvisor/internal/market"
)

var (
	// latinRun is a code, or whatever longer number, word or address its digits are a part of.
	latinRun    = regexp.MustCompile(`[a-z0-9]+(?:[-.:_/@=][a-z0-9]+)*`)
	bareCode    = regexp.MustCompile(`^\d{6}$`)
	codeSeries  = regexp.MustCompile(`^\d{6}(?:/\d{6})+$`)
	markedCode  = regexp.MustCompile(`^[a-z]+[.:_]?\d{6}$|^\d{6}\.?[a-z]+$`)
	dateOrRound = regexp.MustCompile(`^(?:19|20)\d\d(?:0[1-9]|1[0-2])$|^\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])$|000$`)

	// numberBefore and unitAfter show that six digits are an amount or some other number.
	numberBefore = regexp.MustCompile(`(?:[¥$]|(?:[亏赚赔花投]了|亏损?|盈利|本金|资金|金额|成本|市值|余额|存款|人民币|` +
		`验证码|绑定码?|密码|邮编|尾号|[账帐单卡工]号|电话|手机号?|qq号?)[是为有约: ]?)$`)
	unitAfter = regexp.MustCompile(`^(?:[%元块万亿份张]|多[元块万股]|美元|港[元币]|人民币|股(?:$|[^票价东息份吧性])|手(?:$|[^里上中头]))`)
)

// contextBytes is as much of the text before a mention as any pattern needs.
const contextBytes = 16

// codes returns the mentions by code.
func (x *Index) codes(text folded) (found []located) {
	for _, run := range latinRun.FindAllStringIndex(text.text, -1) {
		from, _ := slices.BinarySearch(text.offsets, run[0])
		parts := []string{text.text[run[0]:run[1]]}
		if codeSeries.MatchString(parts[0]) {
			parts = strings.Split(parts[0], "/")
		}
		for _, part := range parts {
			s := span{from, from + len(part)}
			if candidates, doubtful := x.readCode(text, s); len(candidates) > 0 {
				found = append(found, located{s, Mention{Candidates: candidates, IsCode: true, Doubtful: doubtful}})
			}
			from = s.to + 1
		}
	}
	return found
}

func (x *Index) readCode(text folded, s span) (candidates []market.Instrument, doubtful bool) {
	code, before := text.slice(s), text.before(s)
	if markedCode.MatchString(code) {
		symbol, err := market.ParseSymbol(code)
		if err != nil {
			return nil, false
		}
		in, _ := x.instrument(symbol)
		return []market.Instrument{in}, false
	}
	if !bareCode.MatchString(code) || unitAfter.MatchString(text.after(s)) ||
		numberBefore.MatchString(before[max(0, len(before)-contextBytes):]) {
		return nil, false
	}
	return x.readDigits(code)
}

// readDigits reads a bare code as market.ParseSymbol does, unless only an open-end fund is known to have it.
func (x *Index) readDigits(code string) (candidates []market.Instrument, doubtful bool) {
	usual, err := market.ParseSymbol(code)
	if in, ok := x.instrument(usual); ok {
		return []market.Instrument{in}, strings.HasSuffix(code, "0000")
	}
	for _, in := range x.byCode[code] {
		if err != nil && in.Symbol.Exchange() != market.OffExchange { // a stock and a major index
			candidates = append(candidates, in)
		}
	}
	switch fund, isFund := x.instrument(market.Symbol(string(market.OffExchange) + code)); {
	case len(candidates) > 0:
		return candidates, false
	case isFund:
		return []market.Instrument{fund}, false
	case err == nil && !dateOrRound.MatchString(code):
		return []market.Instrument{{Symbol: usual}}, true
	}
	return nil, false
}
