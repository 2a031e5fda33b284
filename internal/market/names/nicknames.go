package names

import (
	_ "embed"
	"math"
	"strings"
	"sync"

	"wxadvisor/internal/market"
)

//go:embed nicknames.txt
var nicknamesFile string

// nicknameList is the content of nicknames.txt, which explains its format.
type nicknameList struct {
	// symbols has what each folded nickname means, and doubtful those that are also ordinary words.
	symbols  map[string][]market.Symbol
	doubtful map[string]bool
	// fame is negative for the instruments in the file, and least for the first.
	fame map[market.Symbol]int
}

var nicknames = sync.OnceValue(func() nicknameList {
	list := nicknameList{map[string][]market.Symbol{}, map[string]bool{}, map[market.Symbol]int{}}
	for fields := range dataLines(nicknamesFile) {
		symbol := market.Symbol(fields[0])
		list.fame[symbol] = math.MinInt32 + len(list.fame)
		for _, field := range fields[1:] {
			name, doubtful := strings.CutSuffix(fold(field).text, "?")
			list.symbols[name] = append(list.symbols[name], symbol)
			list.doubtful[name] = list.doubtful[name] || doubtful
		}
	}
	return list
})

// addNicknames adds those of listed instruments. None takes a name from the instrument that is listed under it.
func (x *Index) addNicknames() {
	for name, symbols := range nicknames().symbols {
		m := &meaning{closeness: nickname}
		for _, symbol := range symbols {
			if in, ok := x.instrument(symbol); ok {
				m.candidates = append(m.candidates, in)
			}
		}
		if len(m.candidates) == 0 {
			continue
		}
		if owner := x.names[name]; owner != nil && owner.closeness == listedName &&
			owner.candidates[0].Symbol.Kind() == market.KindStock {
			m.candidates = owner.candidates
		}
		m.weigh(name, nicknames().doubtful[name])
		x.names[name] = m
	}
}
