package intent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// TestCrossValidation reads each line of the corpus with a regression that was not trained on it, and logs the recall.
// An OptOut and a MaybeOptOut both count as right for a request to stop.
func TestCrossValidation(t *testing.T) {
	const folds = 10
	all := corpusSamples()
	labelled, byRules, right := map[Kind]int{}, map[Kind]int{}, map[Kind]int{}
	for fold := range folds {
		var training, held []sample
		for i, s := range all {
			if i%folds == fold {
				held = append(held, s)
			} else {
				training = append(training, s)
			}
		}
		r := fit(training)
		for _, s := range held {
			want := classes[s.class].kind
			before, after := readWith(regression{}, s.text, nil, ""), readWith(r, s.text, nil, "")
			labelled[want]++
			byRules[want] += score(before.Kind, want)
			right[want] += score(after.Kind, want)
			if after.Kind != before.Kind {
				assert.Equal(t, Other, before.Kind, "a guess overrules no request: %s", s.text)
				assert.NotEqual(t, OptOut, after.Kind, s.text)
				assert.True(t, after.Unclear, s.text)
			}
		}
	}
	for kind, least := range map[Kind]float64{Human: 0.6, MaybeOptOut: 0.65, Portfolio: 0.7, Market: 0.6, Other: 0.85} {
		t.Logf("%-13s of %d: rules %d, with guesses %d", kind, labelled[kind], byRules[kind], right[kind])
		assert.GreaterOrEqual(t, float64(right[kind])/float64(labelled[kind]), least, kind)
	}
}

func score(got, want Kind) int {
	if got == want || got == OptOut && want == MaybeOptOut {
		return 1
	}
	return 0
}

func TestGuesses(t *testing.T) {
	for text, want := range map[string]Reading{
		"催了好几次了还是老样子": {Kind: Human, IsComplaint: true, Unclear: true},
		"帮我改一下绑定的号码":  {Kind: Human, Unclear: true},
		"往后这些就免了吧":    {Kind: MaybeOptOut, Unclear: true},
		"龘靐齉":         {Kind: Other, Unclear: true},
	} {
		assert.Equal(t, want, Read(text, nil, ""), text)
	}
	for _, text := range []string{"不要退订", "别停止推送", "我不想错过推送", "怎么取消委托"} {
		assert.Equal(t, Other, Read(text, nil, "").Kind, text)
	}
}

func TestTrainingIsRepeatable(t *testing.T) {
	assert.Equal(t, trained(), fit(corpusSamples()))
}

func TestEveryGroupWordCanMatch(t *testing.T) {
	for line := range corpusLines("groups") {
		for _, word := range strings.Fields(line)[1:] {
			assert.Equal(t, fold(word), word)
			assert.LessOrEqual(t, length(word), longestWord, word)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for b.Loop() {
		fit(corpusSamples())
	}
}
