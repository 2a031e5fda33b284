package compliance

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// trading is the plainest words for a direction, as a pattern.
const trading = `(?i)[加减建清补平满空换]仓|[增减]持|持有|买|卖|申购|赎回|抄底|止[损盈]|介入|离场|\bbuy|\bsell`

// anyAdvice matches a direction or a code. It errs towards a match.
var anyAdvice = regexp.MustCompile(trading + `|\d{6}`)

// givesAdvice reports whether the passage speaks of trading, or names a code other than the one that it is about.
func (p Passage) givesAdvice() bool {
	text := norm.NFKC.String(p.Text)
	if p.Evidence.About != nil {
		for _, name := range p.Evidence.About.Names {
			text = strings.ReplaceAll(text, name, "")
		}
	}
	return anyAdvice.MatchString(text)
}
