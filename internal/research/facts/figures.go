package facts

import (
	"fmt"
	"math"
	"regexp"
	"slices"
)

// Extract reads the consolidated statements among a document's pages.
func Extract(doc string, pages []string) Statements {
	result := Statements{Figures: []Figure{}, Gaps: []Metric{}}
	set := findStatements(pages)
	for _, rule := range metrics {
		if s := set[rule.statement]; s != nil {
			if figure, ok := s.find(rule); ok && s.header.unit == (unit{}) {
				result.GapsReason = fmt.Sprintf("The statement on page %d names no unit.", s.page)
			} else if ok {
				figure.Doc = doc
				result.Figures = append(result.Figures, figure)
				continue
			}
		}
		result.Gaps = append(result.Gaps, rule.metric)
	}
	return result
}

// inCents marks earnings per share that are not in the statement's currency unit.
var inCents = regexp.MustCompile(`(?i)\b(?:cents?|pence|sen|fen)\b|\(p\)|¢|仙|[币(]分`)

// find returns the first row that has the rule's best label. If that row cannot be read it
// reports false rather than try the next label, which would name a different figure.
func (s *statement) find(rule metricRule) (Figure, bool) {
	for _, label := range rule.labels {
		for _, e := range s.rows {
			for i, text := range e.labels {
				if !slices.ContainsFunc(e.words[i], func(words string) bool {
					return label.MatchString(words) && (rule.except == nil || !rule.except.MatchString(words))
				}) {
					continue
				}
				if rule.metric == DilutedEPS && inCents.MatchString(e.heading+" "+text) {
					return Figure{}, false
				}
				return s.header.figure(rule.metric, text, e.row)
			}
		}
	}
	return Figure{}, false
}

func (h header) figure(metric Metric, label string, r row) (Figure, bool) {
	cells, ok := h.align(r.cells)
	if !ok {
		return Figure{}, false
	}
	scale := h.unit
	if metric == DilutedEPS {
		scale = perShare
	}
	amount := func(c *column) *Amount {
		if c == nil {
			return nil
		}
		value, ok := parseAmount(cells[c.index], scale.power)
		if !ok || metric != DilutedEPS && hasDoubtfulPoint(cells[c.index]) {
			return nil
		}
		if metric == CapitalExpenditure {
			value = math.Abs(value)
		}
		return &Amount{Printed: cells[c.index], Value: value, Period: c.period}
	}
	current := amount(h.current)
	if current == nil {
		return Figure{}, false
	}
	return Figure{
		Metric: metric, Label: shorten(label, maxLabelRunes), Unit: scale.name, Currency: h.currency, Page: r.page,
		Printed: current.Printed, Value: current.Value, Period: current.Period, Prior: amount(h.prior),
		Line: r.number,
	}, true
}

const (
	maxLabelRunes = 120
	// maxHeadingRunes bounds the heading that is copied into the label of every row below it.
	maxHeadingRunes = 300
)

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
