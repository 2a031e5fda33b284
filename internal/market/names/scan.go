package names

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"wxadvisor/internal/market"
)

// Mention is a place where a text names an instrument.
type Mention struct {
	// Text is as it was written.
	Text string
	// Candidates has the likeliest first, and at most ten. Several mean that the writer must choose. A code that is
	// not in the list gives one without a name.
	Candidates []market.Instrument
	IsCode     bool
	// Doubtful marks ordinary words, a loose shortening, or digits that may be another number. They are an instrument
	// only if they stand alone, or the rest of the sentence is about a security.
	Doubtful bool
}

type located struct {
	span
	Mention
}

// Scan returns the mentions in a text, in order. A name beside its code is one mention.
func (x *Index) Scan(original string) []Mention {
	text := fold(original)
	found := x.codes(text)
	for _, p := range segment(text, x.names) {
		if m := p.meaning; m != nil && !endsAnotherName(text, p.span) {
			found = append(found, located{p.span, Mention{Candidates: slices.Clone(m.candidates), Doubtful: m.doubtful}})
		}
	}
	slices.SortFunc(found, func(a, b located) int { return cmp.Compare(a.from, b.from) })
	var mentions []Mention
	for i := 0; i < len(found); i++ {
		l := found[i]
		if i+1 < len(found) && l.absorb(found[i+1], text) {
			i++
		}
		l.Text = text.written(l.span)
		mentions = append(mentions, l.Mention)
	}
	return mentions
}

// indexFamily ends the words before the number of an index.
var indexFamily = regexp.MustCompile(`(?:[板创证普指股]|红利|恒生|日经)$`)

// endsAnotherName reports whether a name such as 50ETF is only the end of one that is not listed: 创业板50ETF.
func endsAnotherName(text folded, s span) bool {
	first, before := text.slice(s)[0], text.before(s)
	return '0' <= first && first <= '9' && indexFamily.MatchString(before[max(0, len(before)-contextBytes):])
}

// absorb joins a name and the code beside it, as in 平安(000001), if they agree on one instrument.
func (l *located) absorb(next located, text folded) bool {
	if l.IsCode == next.IsCode || next.from < l.to || strings.Trim(text.slice(span{l.to, next.from}), " ([【:-") != "" {
		return false
	}
	name, code := l.Candidates, next.Candidates
	if l.IsCode {
		name, code = code, name
	}
	agreed := slices.DeleteFunc(slices.Clone(code), func(in market.Instrument) bool {
		isSameFund := in.Symbol.Kind().IsListedFund() && market.BaseName(in.Name) == market.BaseName(name[0].Name)
		return !isSameFund && !slices.Contains(name, in)
	})
	if len(agreed) != 1 {
		return false
	}
	l.to, l.Mention = next.to, Mention{Candidates: agreed, IsCode: true}
	return true
}
