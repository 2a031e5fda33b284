package verify

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/research/facts"
)

// figureName matches the longest name of a figure.
var figureName = func() *regexp.Regexp {
	names := slices.Concat(slices.Collect(maps.Values(metricNames))...)
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return regexp.MustCompile(strings.Join(names, "|"))
}()

// CutMetrics returns the figures that a text in lower case names, and the text with spaces in their place.
func CutMetrics(text string) (metrics []facts.Metric, rest string) {
	rest = figureName.ReplaceAllStringFunc(text, func(name string) string {
		for metric, names := range metricNames {
			if slices.Contains(names, name) && !slices.Contains(metrics, metric) {
				metrics = append(metrics, metric)
			}
		}
		return " "
	})
	return metrics, rest
}

// Names returns all the Chinese names of a metric.
func Names(metric facts.Metric) []string { return slices.Clone(metricNames[metric]) }

// State words a figure with its year, which may be that of either column of the statements.
func (s *Source) State(metric facts.Metric, year int) (statement string, at Citation, ok bool) {
	f := s.figure(metric)
	if f == nil || year != f.year && (year != f.year-1 || !f.hasPrior) {
		return "", at, false
	}
	uncited := *f
	uncited.rows = nil
	for _, span := range (mention{&uncited, year != f.year}).statement() {
		statement += span.Text
	}
	if f.formula != "" {
		statement += "（据报表计算）"
	}
	return statement, Citation{f.rows[0].Doc, f.rows[0].Page}, true
}

// Sentences returns those of a page that may be quoted and are wanted.
func (s *Source) Sentences(at Citation, wanted func(sentence string) bool) []string {
	return slices.DeleteFunc(slices.Clone(s.sentencesOn(at)), func(sentence string) bool {
		return !wanted(sentence) || !s.mayQuote(sentence)
	})
}

var (
	numberedHeading = regexp.MustCompile(`^[(（]?(?:[一二三四五六七八九十]+|\d{1,2}(?:\.\d)*)[)）、. ]\s*([^\d，。；]{2,30})$`)
	// applies is the tick with which a report's form says that a section follows.
	applies = regexp.MustCompile(`^√\s*适用\s*□\s*不适用$`)
)

// Opening returns the first sentences, in at most maxRunes, under a wanted heading on a page. It is empty unless
// prose follows the heading at once.
func (s *Source) Opening(at Citation, wanted func(heading string) bool, maxRunes int) string {
	var lines []string
	for line := range strings.Lines(s.Page(at)) {
		if line = strings.TrimSpace(line); line != "" && !applies.MatchString(line) {
			lines = append(lines, line)
		}
	}
	for i, line := range lines {
		if heading := numberedHeading.FindStringSubmatch(line); heading != nil && wanted(heading[1]) {
			if opening := s.opening(lines[i+1:], maxRunes); opening != "" {
				return opening
			}
		}
	}
	return ""
}

func (s *Source) opening(section []string, maxRunes int) (opening string) {
	if len(section) > 0 && numberedHeading.MatchString(section[0]) { // its first part
		section = section[1:]
	}
	if end := slices.IndexFunc(section, numberedHeading.MatchString); end >= 0 {
		section = section[:end]
	}
	sentences, _ := splitPage(strings.Join(section, "\n"))
	if len(sentences) == 0 || !strings.HasPrefix(lettersOf(strings.Join(section, "")), lettersOf(sentences[0])) {
		return ""
	}
	for _, sentence := range sentences {
		if utf8.RuneCountInString(opening+sentence) > maxRunes || !s.mayQuote(sentence) {
			break
		}
		opening += sentence
	}
	return opening
}
