package intent

import (
	"embed"
	"iter"
	"strings"
	"sync"
)

// corpus holds model-written, model-labelled messages, one to a line, in a file for each class, and groups.txt.
//
//go:embed corpus/*.txt
var corpus embed.FS

// classes are what a guess may be. None is an OptOut, since only a rule may stop a follower's pushes.
var classes = [...]struct {
	file        string
	kind        Kind
	isComplaint bool
}{
	{"other", Other, false},
	{"complaint", Human, true},
	{"request", Human, false},
	{"stop", MaybeOptOut, false},
	{"portfolio", Portfolio, false},
	{"market", Market, false},
}

// The probabilities that a guess needs. Other keeps 85% recall in cross-validation with them.
const (
	// likely is enough where the rules found nothing.
	likely = 0.6
	// nearCertain is needed where they found a general question or everyday talk.
	nearCertain = 0.9
)

// trained is fitted to the corpus at first use.
var trained = sync.OnceValue(func() regression { return fit(corpusSamples()) })

func corpusLines(name string) iter.Seq[string] {
	file, err := corpus.ReadFile("corpus/" + name + ".txt")
	if err != nil {
		panic(err) // The files are compiled in.
	}
	return strings.Lines(string(file))
}

func corpusSamples() (samples []sample) {
	for class, c := range classes {
		for line := range corpusLines(c.file) {
			samples = append(samples, sample{text: fold(line), class: class})
		}
	}
	return samples
}

// guess reconsiders a message that the rules read as Other, by its likeness to the corpus. A guess is always Unclear.
func (m message) guess(r regression, byRules Reading) Reading {
	if m.core == "" || smallTalk.in(m.core) || m.isCommentary() || m.has(otherAssets) {
		return byRules
	}
	needed := nearCertain
	if byRules.Unclear {
		needed = likely
	}
	p := r.predict(m.text)
	best, ofKind := 0, map[Kind]float64{}
	for class, c := range classes {
		ofKind[c.kind] += p[class]
		if p[class] > p[best] {
			best = class
		}
	}
	c := classes[best]
	if c.kind == Other || ofKind[c.kind] < needed || c.kind == MaybeOptOut && m.rulesOutStop() {
		return byRules
	}
	return Reading{Kind: c.kind, IsComplaint: c.isComplaint, Unclear: true}
}

// rulesOutStop reports words of stopping that are negated, or are about something else. N-grams cannot tell.
func (m message) rulesOutStop() bool { return m.has(keepsGoing) || m.has(otherBusiness) }
