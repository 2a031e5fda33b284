package guard

import (
	_ "embed"
	"math"
	"strconv"
	"strings"
	"sync"
)

// The dictionary adds 0.9 MB to the binary. It is loaded when first needed, in about 30 ms, and takes 3.5 MB.
//
//go:generate dictionary/build.sh
//go:embed dictionary/words.txt
var wordCounts string

const (
	longestWord = 4 // characters
	// phraseCount is how often a forbidden phrase is taken to occur, on the dictionary's scale. It is that of a
	// common word, so that a doubtful reading is blocked.
	phraseCount = 1000
	// rareCount stands in for a character that the dictionary lacks.
	rareCount = 10
)

// A dictionary gives each word's count in a corpus of total words.
type dictionary struct {
	counts map[string]int32
	total  float64
}

// words loads the dictionary at first use. Text with no forbidden phrase never needs it.
var words = sync.OnceValue(loadDictionary)

func loadDictionary() dictionary {
	d := dictionary{counts: make(map[string]int32, strings.Count(wordCounts, "\n"))}
	for line := range strings.Lines(wordCounts) {
		word, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		count, _ := strconv.ParseInt(digits, 10, 32) // a test checks every line
		d.counts[word] = int32(count)
		d.total += float64(count)
	}
	return d
}

// cost is the negative log probability of a word with this count.
func (d dictionary) cost(count int32) float64 { return math.Log(d.total / float64(count)) }

// costs returns, for each n, the cost of the likeliest division of text[:n] into words.
func (d dictionary) costs(text []rune) []float64 {
	best := make([]float64, len(text)+1)
	for end := 1; end <= len(text); end++ {
		best[end] = best[end-1] + d.cost(rareCount)
		for start := max(0, end-longestWord); start < end; start++ {
			if count, known := d.counts[string(text[start:end])]; known {
				best[end] = min(best[end], best[start]+d.cost(count))
			}
		}
	}
	return best
}

// costOf is the cost of the likeliest division of text into words.
func (d dictionary) costOf(text []rune) float64 { return d.costs(text)[len(text)] }

// openVerb ends a phrase that keeps its sense when the verb grows into a longer word: 必涨 in 必/涨停.
var openVerb = ending(`涨 赚 挣 盈 赢 拉 翻 红 飞 火 亏 赔 买 卖 炒 押 投 借 贷`)

// straddlesWords reports whether m is only pieces of neighbouring words, as 内参 is in 范围/内/参与. That is so
// when some division inside m is likelier than any reading that keeps m whole.
func straddlesWords(m mention) bool {
	before, phrase := []rune(tail(m.before, 2*longestWord)), []rune(m.text)
	if len(phrase) > longestWord {
		return false // too long to arise by chance
	}
	after := head(m.after, 2*longestWord)
	if openVerb.matches(m.text) {
		after = ""
	}
	d, text := words(), []rune(string(before)+m.text+after)
	start, end := len(before), len(before)+len(phrase)
	upTo := d.costs(text)
	whole := upTo[start] + min(d.cost(max(phraseCount, d.counts[m.text])), d.costOf(phrase)) + d.costOf(text[end:])
	const rounding = 1e-9
	for cut := start + 1; cut < end; cut++ {
		if upTo[cut]+d.costOf(text[cut:]) < whole-rounding {
			return true
		}
	}
	return false
}
