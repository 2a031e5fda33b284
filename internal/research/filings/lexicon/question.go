package lexicon

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"wxadvisor/internal/platform/collect"
)

// maxPhrases bounds the work of one search.
const maxPhrases = 48

// Question is what a question asks for.
type Question struct {
	// Words are its own terms, and Related the phrases that filings use for
	// them, as terms with a space between each.
	Words, Related []string
	// Companies are those it names.
	Companies []string

	wanted map[Sections]float64
	when   period
}

var (
	explanation = regexp.MustCompile(`(?i)(^\W*|[.?!,]\s+)why\b|\b(why (?:did|do|does|is|are|was|were|ha[sd]|have)` +
		`|drove|driv(?:e|es|en|ers?|ing)|reasons?|caused?|factors? behind|contribut\w+)\b|原因|为什么|为何|驱动`)
	stopWords     = sync.OnceValue(func() []string { return Terms(data().StopWords) })
	chineseFiller = regexp.MustCompile(`请问|请|是多少|是什么|为多少|多少|什么|哪些|如何|怎么样?|是否|分别|根据` +
		`|简要|介绍|一下|保留.{1,2}位小数|年度报告|年报|\d+年度?|[的了吗呢]`)
)

// ParseQuestion reads a question. Companies maps those it may name to all their names.
func ParseQuestion(text string, companies map[string][]string) Question {
	q := Question{wanted: map[Sections]float64{}, when: readPeriod(text)}
	subject := text
	for _, company := range slices.Sorted(maps.Keys(companies)) {
		if rest := WithoutNames(subject, companies[company]); rest != subject {
			subject, q.Companies = rest, append(q.Companies, company)
		}
	}
	q.findConcepts(" " + Phrase(subject) + " ")
	if explanation.MatchString(subject) {
		q.discount(statements, 0.3)
		q.wanted[discussion] = 0.5
	}
	for _, term := range Terms(chineseFiller.ReplaceAllString(periodWords.ReplaceAllString(subject, " "), " ")) {
		if utf8.RuneCountInString(term) > 1 && !slices.Contains(stopWords(), term) {
			q.Words = append(q.Words, term)
		}
	}
	if len(q.Words) == 0 {
		q.Words = Terms(text)
	}
	q.Words, q.Related = distinct(q.Words), distinct(q.Related)
	return q
}

// WithoutNames removes a company's names, which are on every page of its filings.
func WithoutNames(text string, names []string) string {
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, name := range slices.SortedFunc(slices.Values(names), longestFirst) {
		if first, _ := utf8.DecodeRuneInString(name); isHan(first) {
			text = strings.ReplaceAll(text, name, " ")
		}
	}
	compacted := compact(text)
	for i, name := range names {
		key := CompanyKey(name)
		if len(key) < 2 || !strings.Contains(compacted, key) {
			continue
		}
		pattern := `(?i)\b` + strings.Join(strings.Split(key, ""), `[ .'’&-]?`) + `\b`
		if isTicker := i > 0 && len(name) <= 5 && name == strings.ToUpper(name); isTicker {
			pattern = `\b` + regexp.QuoteMeta(name) + `\b` // COST is Costco, and cost is not
		}
		text = regexp.MustCompile(pattern).ReplaceAllString(text, " ")
	}
	return text
}

// concept maps the phrases that ask for something to the sections that report it
// and to the phrases that filings use for it. See concepts.yaml.
type concept struct {
	Asked    string
	Sections Sections
	Related  []string
	Named    bool
}

// conceptPhrase is a phrase, as terms, that asks for a concept.
type conceptPhrase struct {
	phrase string
	concept
}

// conceptPhrases has the longest first.
var conceptPhrases = sync.OnceValue(func() (all []conceptPhrase) {
	for _, c := range data().Concepts {
		for _, asked := range phrases(c.Asked) {
			all = append(all, conceptPhrase{asked, c})
		}
	}
	slices.SortStableFunc(all, func(a, b conceptPhrase) int { return cmp.Compare(len(b.phrase), len(a.phrase)) })
	return all
})

func phrases(list string) []string {
	return slices.DeleteFunc(collect.Map(strings.Split(list, ","), Phrase), func(p string) bool { return p == "" })
}

// findConcepts finds the concepts among terms. A phrase within a longer one, such
// as "sales" in "cost of sales", does not count.
func (q *Question) findConcepts(terms string) {
	var named Sections
	for _, t := range conceptPhrases() {
		if !strings.Contains(terms, " "+t.phrase+" ") {
			continue
		}
		terms = strings.ReplaceAll(terms, " "+t.phrase+" ", " | ")
		if t.Named {
			named |= t.Sections
			continue
		}
		if strings.Contains(t.phrase, " ") { // a single term is among the words already
			q.Related = append(q.Related, t.phrase)
		}
		q.Related = append(q.Related, phrases(strings.Join(t.Related, ","))...)
		q.want(t.Sections&statements, 0.8)
		q.want(t.Sections&^statements, 0.5)
	}
	// The primary statements do not show segments, adjusted figures, the outlook or risks.
	if q.wanted[segments]+q.wanted[nonGAAP]+q.wanted[outlook]+q.wanted[riskFactors] > 0 {
		q.discount(statements, 0.4)
	}
	q.want(named, 1)
}

func (q *Question) want(sections Sections, weight float64) {
	for s := range sections.each {
		q.wanted[s] = max(q.wanted[s], weight)
	}
}

func (q *Question) discount(sections Sections, factor float64) {
	for s := range q.wanted {
		if sections&s != 0 {
			q.wanted[s] *= factor
		}
	}
}

// Relevance says, from 0 to 1, how likely a page of these sections is to hold the answer.
func (q Question) Relevance(sections Sections) (weight float64) {
	for s := range sections.each {
		wanted := q.wanted[s]
		if s&statements != 0 && sections&secondary != 0 {
			wanted /= 2
		}
		weight = max(weight, wanted)
	}
	return weight
}

func distinct(all []string) (kept []string) {
	for _, p := range all {
		if len(kept) < maxPhrases && !slices.Contains(kept, p) {
			kept = append(kept, p)
		}
	}
	return kept
}
