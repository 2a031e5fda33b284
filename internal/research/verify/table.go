package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	unitPhrase = regexp.MustCompile(`[（(]?(?:单位[:：] ?)?(?:人民币)?([百千万亿]*[美港欧日]?元|%)(?:/股)?[)）]?$`)
	bareNumber = regexp.MustCompile(`^[-+−]?[\d,.]+$`)
)

// splitUnit takes the unit from the end of a heading such as 营收（亿元）.
func splitUnit(heading string) (words, unit string) {
	if match := unitPhrase.FindStringSubmatch(heading); match != nil {
		return strings.TrimSuffix(heading, match[0]), match[1]
	}
	return heading, ""
}

// IsCaption reports whether a line only gives the unit of a table.
func IsCaption(line string) bool {
	words, unit := splitUnit(line)
	return words == "" && unit != ""
}

// TableHeader returns the header of the rows that Row returns.
func TableHeader() [][]Span {
	return [][]Span{{{Text: "项目"}}, {{Text: "本年"}}, {{Text: "上年"}}, {{Text: "变动"}}}
}

// Row returns code's row for the figure that a draft's row is about, or nil if one of its cells is wrong.
// It returns false for a row that names no figure. A bare number has the unit of its label, its column
// or the caption.
func (r *Reading) Row(caption string, header, cells []string) (row [][]Span, ofFigure bool) {
	label, labelUnit := splitUnit(cells[0])
	words, _ := r.source.wordsOf(label)
	i := slices.IndexFunc(words, func(w word) bool { return w.role == metricName })
	if i < 0 {
		return nil, false
	}
	text := strings.Join(cells, " | ")
	_, cited := withoutCitations(text)
	if _, ok := r.ownPages(text, cited); !ok {
		return nil, true
	}
	f := r.source.figure(words[i].metric)
	_, cornerUnit := splitUnit(header[0])
	_, captionUnit := splitUnit(caption)
	agrees := f != nil
	for i, cell := range cells[1:min(len(cells), len(header))] {
		column, unit := splitUnit(header[i+1])
		if cell, _ = withoutCitations(cell); lettersOf(cell) == "" {
			continue
		}
		if unit != "%" {
			unit = cmp.Or(labelUnit, unit, cornerUnit, captionUnit)
		}
		if cell = strings.TrimSpace(cell); bareNumber.MatchString(cell) {
			cell += unit
		}
		words, known := r.source.wordsOf(label + " " + column + " " + cell)
		if !known {
			r.leaveOut(cell, Unsupported)
		} else if _, ok := r.source.match(words, &subject{}); !ok {
			agrees = false
		}
	}
	if !agrees {
		r.leaveOut(text, WrongFigure)
		return nil, true
	}
	r.noteCalculations(f)
	title := append([]Span{{Text: f.title(f.year)}}, mention{figure: f}.citations()...)
	row = [][]Span{title, f.amount(f.value), nil, f.change()}
	if f.hasPrior {
		row[2] = f.amount(f.prior)
	}
	return row, true
}
