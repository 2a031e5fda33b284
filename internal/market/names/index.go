// Package names finds the instruments that a sentence names, by code, name, short name or nickname.
package names

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"wxadvisor/internal/market"
)

const maxCandidates = 10

// closeness says how a form of words belongs to an instrument. The words mean only their closest instruments.
type closeness int

const (
	nickname closeness = iota
	listedName
	variant    // another way to write the whole name: 中国建设银行, 万科, 沪深300ETF
	shortening // a part of the name: 天齐 for 天齐锂业
)

// The rarities at which names compete with words. A shortening loses to two common characters.
const (
	nameBits       bits = 12
	shortNameBits  bits = 16
	shorteningBits bits = 22
)

// meaning is what a form of words names.
type meaning struct {
	candidates []market.Instrument
	closeness  closeness
	rarity     bits
	doubtful   bool
}

// Index knows a list of instruments by all their names. It never changes, and is safe for concurrent use.
type Index struct {
	names  map[string]*meaning
	byCode map[string][]market.Instrument
}

// NewIndex indexes instruments. If a symbol is listed again, its later names are other names for the first.
func NewIndex(instruments []market.Instrument) *Index {
	x := &Index{names: map[string]*meaning{}, byCode: map[string][]market.Instrument{}}
	terms := fundTerms(instruments)
	for _, listed := range likeliestFirst(instruments) {
		in, isKnown := x.instrument(listed.Symbol)
		whole := variant
		if !isKnown {
			in, whole = listed, listedName
			x.byCode[in.Symbol.Code()] = append(x.byCode[in.Symbol.Code()], in)
		}
		name := fold(listed.Name).text
		x.add(name, in, whole)
		variants, shortenings := formsOf(name, in.Symbol.Kind())
		for _, form := range variants {
			x.add(form, in, variant)
		}
		for _, form := range shortenings {
			if !terms[form] && !isPlainWord(form) {
				x.add(form, in, shortening)
			}
		}
	}
	for form, m := range x.names {
		m.weigh(form, m.closeness == shortening || readsAsProse(form) || isTheme(form, m.candidates[0]))
	}
	x.addNicknames()
	return x
}

// likeliestFirst puts well-known instruments first, and open-end funds last.
func likeliestFirst(instruments []market.Instrument) []market.Instrument {
	place := func(in market.Instrument) int {
		if in.Symbol.Exchange() == market.OffExchange {
			return 1
		}
		return nicknames().fame[in.Symbol]
	}
	return slices.SortedStableFunc(slices.Values(instruments), func(a, b market.Instrument) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Symbol, b.Symbol))
	})
}

// instrument returns a symbol with its name, if it is listed.
func (x *Index) instrument(symbol market.Symbol) (market.Instrument, bool) {
	for _, in := range x.byCode[symbol.Code()] {
		if in.Symbol == symbol {
			return in, true
		}
	}
	return market.Instrument{Symbol: symbol}, false
}

func (x *Index) add(form string, in market.Instrument, c closeness) {
	if utf8.RuneCountInString(form) < 2 {
		return
	}
	switch m := x.names[form]; {
	case m == nil || c < m.closeness:
		x.names[form] = &meaning{candidates: []market.Instrument{in}, closeness: c}
	case c == m.closeness && len(m.candidates) < maxCandidates && !slices.Contains(m.candidates, in):
		m.candidates = append(m.candidates, in)
	}
}

// weigh sets how readily a form is taken for a name. One that is also a word is as likely as that word.
func (m *meaning) weigh(form string, doubtful bool) {
	m.doubtful = doubtful
	switch w, isWord := dictionary()[form]; {
	case isWord && doubtful:
		m.rarity = w.rarity
	case m.closeness == shortening:
		m.rarity = shorteningBits
	case doubtful || utf8.RuneCountInString(form) == 2:
		m.rarity = shortNameBits
	default:
		m.rarity = nameBits
	}
}
