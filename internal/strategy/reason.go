package strategy

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/platform/clock"
)

// maxQuoted is how many headlines a reason quotes.
const maxQuoted = 2

// alwaysStated keep an engine from showing only the figures that suit its direction.
var alwaysStated = []string{"return_20d", "ma20_gap"}

// stateFacts is the part of a reason that code writes: the figures with the keys, and the
// headlines with the numbers. Any that the evidence lacks are ignored.
func (e Evidence) stateFacts(keys, headlines []string) string {
	stated := slices.DeleteFunc(e.subject("").Facts, func(f facts.Fact) bool {
		// The price stands above the reason in every message.
		return f.Kind == facts.Price || !slices.Contains(keys, f.Key()) && !slices.Contains(alwaysStated, f.Key())
	})
	text, quoted := facts.Say(stated), 0
	for i, headline := range e.News {
		if quoted < maxQuoted && slices.Contains(headlines, strconv.Itoa(i+1)) && headline.isQuotable() &&
			!e.contradicts(headline) {
			text += headline.quotation()
			quoted++
		}
	}
	return text
}

// contradicts reports whether a headline written after the evidence's prices states others.
func (e Evidence) contradicts(h Headline) bool {
	all := facts.Evidence{All: []facts.Subject{e.subject("")}}
	return !h.Time.Before(e.DataTime) && len(all.Check(h.Title).Contradictions) > 0
}

// isQuotable refuses a title that advises or forecasts, which a reader would take for the firm's view,
// and one that may have been cut, since its end could reverse it.
func (h Headline) isQuotable() bool {
	return h.source() != "" && utf8.RuneCountInString(h.Title) < maxTitleLength &&
		compliance.IsQuotableNews(h.Title, h.Source)
}

func (h Headline) quotation() string {
	return fmt.Sprintf("%s%s报道：“%s”。", h.source(), h.Time.In(clock.Shanghai).Format("1月2日15:04"), h.Title)
}

// source names the publisher or, failing that, the site.
func (h Headline) source() string {
	address, err := url.Parse(h.URL)
	if h.Source != "" || err != nil {
		return h.Source
	}
	// WeChat would make a link of a whole host name.
	if labels := strings.Split(address.Hostname(), "."); len(labels) > 1 && net.ParseIP(address.Hostname()) == nil {
		at := len(labels) - 2
		if at > 0 && slices.Contains([]string{"com", "net", "org", "gov", "co"}, labels[at]) {
			at--
		}
		return cmp.Or(publishers[labels[at]], labels[at]+" ")
	}
	return ""
}

// publishers names the sites of the built-in sources of news.
var publishers = map[string]string{"eastmoney": "东方财富", "sina": "新浪财经"}
