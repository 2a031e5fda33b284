package verify

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Doubt says why a figure or a citation could not be verified.
type Doubt string

// The doubts.
const (
	// UnseenPage is a citation of a page that no tool returned.
	UnseenPage Doubt = "unseen_page"
	// NotOnPage is a figure that is neither on the page it cites nor calculated.
	NotOnPage Doubt = "not_on_page"
	// Uncited is a figure that cites nothing, and is neither calculated nor market data.
	Uncited Doubt = "uncited"
	// SpelledOut is a figure in Chinese numerals.
	SpelledOut Doubt = "spelled_out"
)

// Explain words the doubt for a reader of the brief, or its author.
func (d Doubt) Explain() string {
	return map[Doubt]string{
		UnseenPage: "工具结果中没有这一页",
		NotOnPage:  "所引页面和计算结果中都没有这个数字，或单位、币种不符",
		Uncited:    "没有注明出处，也不是计算结果",
		SpelledOut: "须用阿拉伯数字才能核对",
	}[d]
}

// Span is a run of text: a citation, a figure, or the words between them.
type Span struct {
	Text string `json:"text"`
	// Doc and Page are set for a citation.
	Doc    string `json:"doc,omitempty"`
	Page   int    `json:"page,omitempty"`
	Figure bool   `json:"figure,omitempty"`
	// Doubt is empty for what is verified or needs no verifying.
	Doubt Doubt `json:"doubt,omitempty"`
}

// Citation returns the page that the span cites, if it is a citation.
func (s Span) Citation() (Citation, bool) { return Citation{s.Doc, s.Page}, s.Doc != "" }

// Check cuts the parts of one line, such as a paragraph or the cells of a
// table's row, into spans. A figure answers to the first run of citations after
// it in the line, or failing that the last one before it.
func (e *Evidence) Check(parts ...string) [][]Span {
	return e.check(parts, make([]unit, len(parts)))
}

func (e *Evidence) check(parts []string, units []unit) [][]Span {
	line := make([][]Span, len(parts))
	var runs [][]Citation
	adjacent := false
	for i, part := range parts {
		line[i] = splitCitations(plainWidth(part))
		for _, span := range line[i] {
			at, cites := span.Citation()
			if cites && !adjacent {
				runs = append(runs, nil)
			}
			if cites {
				runs[len(runs)-1] = append(runs[len(runs)-1], at)
			}
			adjacent = cites || adjacent && strings.Trim(span.Text, " ,;，；、") == ""
		}
	}

	cited := 0 // citations passed so far
	for i, spans := range line {
		line[i] = nil
		for _, span := range spans {
			at, cites := span.Citation()
			if !cites {
				line[i] = append(line[i], e.checkFigures(span.Text, units[i], runAfter(runs, cited))...)
				continue
			}
			if cited++; e.pages[at] == nil {
				span.Doubt = UnseenPage
			}
			line[i] = append(line[i], span)
		}
	}
	return line
}

// runAfter returns the run that follows n citations, or the last.
func runAfter(runs [][]Citation, n int) (run []Citation) {
	for _, run = range runs {
		if n -= len(run); n < 0 {
			break
		}
	}
	return run
}

var (
	brackets = regexp.MustCompile(`[\[【][^\[\]【】]+[\]】]|[(（][^\[\]【】()（）]+[)）]`)
	// onePage is one entry between brackets. Without a name it continues the document before it.
	onePage = regexp.MustCompile(`^(?:([^;；]*?)[ ,，]+)??(?i:pp?\.?|pages?|第) ?(\d{1,5})(?: ?[-–—~至] ?(\d{1,5}))?(?: ?页)?(?:[ ,;，；、]+|$)`)
)

func splitCitations(text string) (spans []Span) {
	done := 0
	for _, at := range brackets.FindAllStringIndex(text, -1) {
		cited := citationsIn(strings.Trim(text[at[0]:at[1]], "[]【】()（） "))
		if len(cited) == 0 {
			continue
		}
		spans = appendText(spans, text[done:at[0]])
		for _, c := range cited {
			spans = append(spans, Span{Text: c.String(), Doc: c.Doc, Page: c.Page})
		}
		done = at[1]
	}
	return appendText(spans, text[done:])
}

// longestRange is the most pages that one citation may span.
const longestRange = 10

// citationsIn returns nothing unless list consists of citations alone.
func citationsIn(list string) (cited []Citation) {
	var doc string
	for list != "" {
		match := onePage.FindStringSubmatch(list)
		if match == nil {
			return nil
		}
		if doc = cmp.Or(match[1], doc); doc == "" {
			return nil
		}
		first, _ := strconv.Atoi(match[2]) // at most five digits
		last, _ := strconv.Atoi(cmp.Or(match[3], match[2]))
		if last < first || last-first >= longestRange {
			return nil
		}
		for page := first; page <= last; page++ {
			cited = append(cited, Citation{doc, page})
		}
		list = list[len(match[0]):]
	}
	return cited
}

func appendText(spans []Span, text string) []Span {
	if text == "" {
		return spans
	}
	return append(spans, Span{Text: text})
}

func (e *Evidence) checkFigures(text string, heading unit, cited []Citation) (spans []Span) {
	sources, doubt := slices.Concat(e.results, e.pages[Citation{}].sources), Uncited
	if len(cited) > 0 {
		sources, doubt = slices.Concat(e.results, e.sourcesOn(cited)), NotOnPage
	}
	done := 0
	for _, n := range numbersIn(text) {
		if n.isLabel(text) || e.isProduct(n, text) {
			continue
		}
		n = heading.apply(n, text)
		figure := Span{Text: text[n.start:n.end], Figure: true, Doubt: doubt}
		for _, s := range sources {
			if _, ok := s.reading(n); ok && !s.contradicts(n, text) {
				figure.Doubt = ""
			}
		}
		spans, done = append(appendWords(spans, text[done:n.start]), figure), n.end
	}
	return appendWords(spans, text[done:])
}

// appendWords appends text that has no figure in digits.
func appendWords(spans []Span, text string) []Span {
	done := 0
	for _, at := range spelledOut.FindAllStringIndex(text, -1) {
		spans = append(appendText(spans, text[done:at[0]]), Span{Text: text[at[0]:at[1]], Figure: true, Doubt: SpelledOut})
		done = at[1]
	}
	return appendText(spans, text[done:])
}

func (e *Evidence) sourcesOn(cited []Citation) (sources []source) {
	for _, at := range cited {
		if p, ok := e.pages[at]; ok {
			sources = append(sources, p.sources...)
		}
	}
	return sources
}

// coarsest is the most that rounding may change an amount by. Without it, 1亿
// would stand for anything from 0.5亿 to 1.5亿.
const coarsest = 0.05

// reading returns the scale at which the source is what n claims.
func (s source) reading(n number) (scale float64, ok bool) {
	otherCurrency := n.currency != "" && len(s.currencies) > 0 && !slices.Contains(s.currencies, n.currency)
	unsigned := n.percent && s.maybePercent && s.printed == n.printed && n.step < 1
	if otherCurrency || n.multiple && !s.multiple || n.minus && !s.negative || n.percent != s.percent && !unsigned {
		return 0, false
	}
	rounds := func(value, unit float64) bool {
		gap := math.Abs(value - n.printed*unit)
		return gap <= n.step*unit*(0.5+1e-6) && (n.percent || gap <= coarsest*value)
	}
	if n.scale == 0 && n.currency == "" && rounds(s.printed, 1) {
		return s.scales[0], true
	}
	for _, scale := range s.scales {
		if rounds(s.printed*scale, cmp.Or(n.scale, 1)) {
			return scale, true
		}
	}
	return 0, false
}
