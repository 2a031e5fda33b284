package names

import (
	"regexp"
	"strings"

	"wxadvisor/internal/market"
)

var (
	// stockName takes apart a folded name: the exchange's marks of status, the name, and those of its class of share.
	stockName = regexp.MustCompile(`^(?:xd|xr|dr|n|c)?(s?st|退市)?(\p{Han}.*?)(?:-?[uwd]{1,3}|a|退)?$`)
	bank      = regexp.MustCompile(`^(\p{Han})\p{Han}银行$`)
	broker    = regexp.MustCompile(`^(\p{Han})\p{Han}证券$`)
)

// formsOf returns the other ways in which people write a folded name, whole and in part.
func formsOf(name string, kind market.Kind) (variants, shortenings []string) {
	switch {
	case kind == market.KindStock:
		return stockForms(name)
	case kind == market.KindIndex:
		return []string{strings.TrimSuffix(name, "指数") + "指数"}, nil
	case kind.IsListedFund():
		return fundForms(name), nil
	}
	return nil, nil
}

func stockForms(listed string) (variants, shortenings []string) {
	name, status := listed, ""
	if parts := stockName.FindStringSubmatch(listed); parts != nil {
		status, name = parts[1], parts[2]
	}
	runes := []rune(name)
	if len(runes) <= 2 && (status != "" || name != listed && isPlainWord(name)) { // ST海洋 is not called 海洋
		return []string{"st" + name}, []string{name}
	}
	variants = []string{name, "xd" + string(runes[:min(3, len(runes))])} // the mark displaces a fourth character
	if len(runes) < 4 {
		return variants, nil
	}
	stem := string(runes[:len(runes)-2])
	shortenings = []string{stem}
	if rest := strings.ToLower(market.InformalName(name)); rest != "" {
		return variants, append(shortenings, rest)
	}
	variants = append(variants, "中国"+name)
	if !isPlainWord(stem) {
		variants = append(variants, "st"+stem, stem+"股份", stem+"集团")
	}
	if parts := bank.FindStringSubmatch(name); parts != nil {
		shortenings = append(shortenings, parts[1]+"行")
	}
	if parts := broker.FindStringSubmatch(name); parts != nil {
		shortenings = append(shortenings, parts[1]+"证")
	}
	return variants, shortenings
}

// fundForms gives 中证500ETF南方 as 中证500ETF and 500ETF, each also with its manager before or after.
func fundForms(name string) (forms []string) {
	base := strings.ToLower(market.BaseName(name))
	manager := strings.TrimPrefix(name, base)
	for _, form := range []string{base, strings.ToLower(market.InformalName(name))} {
		if strings.HasSuffix(form, "etf") {
			forms = append(forms, form, manager+form, form+manager)
		}
	}
	return forms
}

var shortHanName = regexp.MustCompile(`^\p{Han}{2,4}$`)

// isTheme reports whether a fund is listed under no more than what it invests in, such as 军工龙头.
func isTheme(name string, in market.Instrument) bool {
	return in.Symbol.Kind().IsListedFund() && shortHanName.MatchString(name)
}

// fundTerms returns the pairs of characters that several funds have in their names. They are markets, sectors and
// managers, which the dictionary may lack: 恒生 and 科创 are not short for a company.
func fundTerms(instruments []market.Instrument) map[string]bool {
	const several = 5
	counts, terms := map[string]int{}, map[string]bool{}
	for _, in := range instruments {
		if !in.Symbol.Kind().IsListedFund() {
			continue
		}
		for name := []rune(in.Name); len(name) >= 2; name = name[1:] {
			pair := string(name[:2])
			if counts[pair]++; counts[pair] == several {
				terms[pair] = true
			}
		}
	}
	return terms
}
