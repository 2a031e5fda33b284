package table

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"

	"wxadvisor/internal/platform/fault"
)

const maxNumberBytes = 64

var (
	pointNumber  = regexp.MustCompile(`^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?$`)
	swapMarks    = strings.NewReplacer(".", ",", ",", ".")
	dropGrouping = strings.NewReplacer(",", "", " ", "", "'", "")
	plainSigns   = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "’", "'", "−", "-", "¥", "", "元", "")
)

// NumberStyle is the way one file writes its numbers. It must See all of them before it parses one.
type NumberStyle struct {
	// These count the numbers that can be read with only one of the decimal marks.
	onlyPoint, onlyComma int
	anyPoint             bool
}

// DetectNumbers returns the style that has seen cells.
func DetectNumbers(cells []string) (style NumberStyle) {
	for _, cell := range cells {
		style.See(cell)
	}
	return style
}

// See takes a cell as evidence.
func (s *NumberStyle) See(cell string) {
	text := plainNumber(cell)
	if !strings.ContainsAny(text, ".,") {
		return
	}
	s.anyPoint = s.anyPoint || strings.Contains(text, ".")
	switch point, comma := pointNumber.MatchString(text), pointNumber.MatchString(swapMarks.Replace(text)); {
	case point && !comma:
		s.onlyPoint++
	case comma && !point:
		s.onlyComma++
	}
}

// ambiguous is true when nothing shows whether 1,234 is about one or a thousand.
func (s NumberStyle) ambiguous() bool { return s == NumberStyle{} }

// Parse reads a number, with or without thousands separators and a yuan sign.
func (s NumberStyle) Parse(cell string) (decimal.Decimal, error) {
	text := plainNumber(cell)
	if s.onlyComma > s.onlyPoint {
		text = swapMarks.Replace(text)
	}
	if len(text) > maxNumberBytes || !pointNumber.MatchString(text) {
		return decimal.Zero, fault.Say("not_a_number", "%.40q is not a number", cell)
	}
	if s.ambiguous() && strings.Contains(text, ",") {
		return decimal.Zero, fault.Say("comma_ambiguous",
			"the comma in %q could mark thousands or decimals: write numbers like 1234.5", cell)
	}
	return decimal.NewFromString(dropGrouping.Replace(text))
}

func plainNumber(cell string) string {
	return strings.TrimSpace(plainSigns.Replace(width.Fold.String(cell)))
}
