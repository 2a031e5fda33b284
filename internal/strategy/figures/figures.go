// Package figures checks the market figures in a Chinese text against the facts
// that its author was given.
//
// Percentages, prices, multiples and amounts are claims. Codes, index names,
// dates, window lengths, suggested weights and the thresholds of conditions are not.
package figures

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Kind is what a fact measures.
type Kind int

// The kinds of fact. All but Price and VolumeRatio are in percent.
const (
	Price      Kind = iota
	Return          // signed
	AverageGap      // signed distance above a moving average
	Volatility
	Drawdown // not negative
	VolumeRatio
)

// Fact is one true figure.
type Fact struct {
	Kind Kind
	// Days is the window in trading days; the day's own return has 1.
	Days  int
	Value float64
}

// Subject is an instrument that a text may speak of.
type Subject struct {
	Names []string
	Facts []Fact
	// Headlines may be quoted for figures that are not about the price.
	Headlines []string
}

var (
	thousands   = regexp.MustCompile(`(\d),(\d{3})\b`)
	clauseBreak = regexp.MustCompile(`[,;。!?\n]`)
)

// Check returns the clauses of text with a figure that no fact supports. A
// figure must match, to its own precision, a fact of the kind, window and
// direction that the words around it name. With several subjects, it must be
// a fact of the one named before it, or of any if none is.
func Check(text string, subjects ...Subject) []string {
	var wrong []string
	for _, clause := range clauseBreak.Split(normalise(text), -1) {
		for _, c := range claimsIn(clause) {
			if !slices.ContainsFunc(named(c.lead, subjects), c.isSupportedBy) {
				wrong = append(wrong, clause)
				break
			}
		}
	}
	return wrong
}

func normalise(text string) string {
	// Separators go first, while a Chinese comma still differs from an ASCII one.
	for thousands.MatchString(text) {
		text = thousands.ReplaceAllString(text, "$1$2")
	}
	return spellPercentages(strings.ReplaceAll(norm.NFKC.String(text), "−", "-"))
}

func named(lead string, subjects []Subject) []Subject {
	mentioned := slices.DeleteFunc(slices.Clone(subjects), func(s Subject) bool {
		return !slices.ContainsFunc(s.Names, func(name string) bool { return strings.Contains(lead, norm.NFKC.String(name)) })
	})
	if len(mentioned) > 0 {
		return mentioned
	}
	return subjects
}

func (c claim) isSupportedBy(s Subject) bool {
	if slices.ContainsFunc(s.Facts, c.states) {
		return true
	}
	return c.mayBeNews && slices.ContainsFunc(s.Headlines, func(title string) bool {
		return slices.ContainsFunc(number.FindAllStringSubmatch(normalise(title), -1), func(m []string) bool {
			return m[digitsGroup]+m[unitGroup] == c.written
		})
	})
}

func (c claim) states(f Fact) bool {
	if !slices.ContainsFunc(c.measures, func(m measure) bool { return m.kind == f.Kind && (m.days == 0 || m.days == f.Days) }) {
		return false
	}
	if isSigned := f.Kind == Return || f.Kind == AverageGap; isSigned && f.Value*c.direction < 0 {
		return false
	}
	const floatError = 1e-9
	excess, rounding := math.Abs(f.Value)-c.value, c.step/2+floatError
	switch c.bound {
	case atLeast:
		return excess >= -floatError
	case atMost:
		return excess <= floatError
	case roughly:
		return math.Abs(excess) <= max(rounding, c.value/10)
	default:
		return math.Abs(excess) <= rounding
	}
}
