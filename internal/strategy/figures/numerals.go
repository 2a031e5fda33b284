package figures

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var spelledPercentage = regexp.MustCompile(`百分之([\d.]+|[零一二两三四五六七八九十百]+(?:点[零一二三四五六七八九]+)?)`)

// spellPercentages rewrites 百分之三点五 as 3.5%.
func spellPercentages(text string) string {
	return spelledPercentage.ReplaceAllStringFunc(text, func(spelled string) string {
		spelled = strings.TrimPrefix(spelled, "百分之")
		if spelled[0] <= '9' {
			return spelled + "%"
		}
		whole, fraction, hasFraction := strings.Cut(spelled, "点")
		digits := strconv.Itoa(wholeNumber(whole))
		if hasFraction {
			digits += "." + strings.Map(func(r rune) rune { return '0' + rune(digit(r)) }, fraction)
		}
		return digits + "%"
	})
}

func wholeNumber(numerals string) int {
	total, pending := 0, 0
	for _, r := range numerals {
		switch r {
		case '百':
			total, pending = total+max(pending, 1)*100, 0
		case '十':
			total, pending = total+max(pending, 1)*10, 0
		default:
			pending = digit(r)
		}
	}
	return total + pending
}

func digit(numeral rune) int {
	if numeral == '两' {
		return 2
	}
	return slices.Index([]rune("零一二三四五六七八九"), numeral)
}
