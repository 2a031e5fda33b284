package names

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"wxadvisor/internal/market"
)

//go:generate go run words_generate.go

//go:embed words.txt
var wordsFile string

// bits measures rarity: what is met once in 2ⁿ words of prose has n. A phrase has the sum of its words'.
type bits int32

const (
	// unknownBits is the rarity of a character that is no word.
	unknownBits bits = 24
	// phraseBits is the greatest rarity of a phrase that people write without meaning a name.
	phraseBits bits = 26
	// maxWordRunes is the length of the longest word in words.txt.
	maxWordRunes = 4
)

// word is an entry in a dictionary of ordinary Chinese.
type word struct {
	rarity  bits
	isBrand bool
	// isGrammar marks pronouns, adverbs, particles and words of time, which make a name read as a sentence.
	isGrammar bool
}

var dictionary = sync.OnceValue(func() map[string]word {
	words := make(map[string]word, strings.Count(wordsFile, " "))
	for fields := range dataLines(wordsFile) {
		rarity, _ := strconv.ParseInt(fields[0], 10, 32) // the file is generated
		for _, text := range fields[2:] {
			words[text] = word{bits(rarity), fields[1] == "brand", fields[1] == "grammar"}
		}
	}
	return words
})

// dataLines yields the fields of each line that is not blank or a comment.
func dataLines(file string) func(yield func([]string) bool) {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(file) {
			if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" && !yield(fields) {
				return
			}
		}
	}
}

// isPlainWord reports whether text is a word other than a brand.
func isPlainWord(text string) bool {
	w, ok := dictionary()[text]
	return ok && !w.isBrand
}

// readsAsProse reports whether a name is also a word (老百姓), a likely phrase (大智慧), a pair of
// phrases (线上线下) or a piece of a sentence (好想你).
func readsAsProse(name string) bool {
	if _, ok := dictionary()[name]; ok {
		return true
	}
	text := fold(name)
	if runes := []rune(name); len(runes) == 4 && runes[0] == runes[2] && market.InformalName(name) == "" {
		return true
	}
	var rarity bits
	hasGrammar := false
	for _, piece := range segment(text, nil) {
		w, ok := dictionary()[text.slice(piece.span)]
		if !ok {
			return false
		}
		rarity, hasGrammar = rarity+w.rarity, hasGrammar || w.isGrammar && w.rarity <= commonBits(piece.span)
	}
	return hasGrammar || rarity <= phraseBits
}

// commonBits is the greatest rarity of an everyday word. Most single characters are met mainly in names.
func commonBits(s span) bits {
	if s.to-s.from == 1 {
		return 8
	}
	return 14
}
