package console

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/nav"
)

var typedPercent = regexp.MustCompile(`^(-?(?:\d+\.?\d*|\.\d+)) ?%?$`)

// parsePercent reads "40" or "40%" as 0.4. It moves the point, since dividing would make 0.025% inexact.
func parsePercent(typed string) (float64, bool) {
	parts := typedPercent.FindStringSubmatch(width.Fold.String(typed))
	if parts == nil {
		return 0, false
	}
	fraction, err := strconv.ParseFloat(parts[1]+"e-2", 64)
	return fraction, err == nil
}

// inPercent writes 0.4 as "40", with the decimals that it needs.
func inPercent(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1e12)/1e10, 'f', -1, 64)
}

// weight writes a fraction as a percentage with two decimals, and never as a negative zero.
func weight(fraction float64) string {
	return strings.Replace(fmt.Sprintf("%.2f%%", hundredfold(fraction)), "-0.00", "0.00", 1)
}

func hundredfold(fraction float64) float64 { return 100 * fraction }

// percent returns a field that is typed in percent as a fraction, which is 0 if it is empty.
func (r *request) percent(name string) (float64, error) {
	fraction, ok := parsePercent(r.value(name))
	if !ok && r.value(name) != "" {
		return 0, notAPercent(name, r.value(name))
	}
	return fraction, nil
}

func notAPercent(name, typed string) error {
	return fault.Invalid.New("console_form.percent", name, "%.40q is not a percentage", typed)
}

// cells splits a typed line, or a row pasted from a spreadsheet.
func cells(line string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(width.Fold.String(line), " %", "%"), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune(",、=", c)
	})
}

// weights reads a field with a code and a percentage on each line. A name between the two is ignored.
func (r *request) weights(name string) (map[string]float64, error) {
	weights := map[string]float64{}
	for _, line := range filledLines(r.value(name)) {
		refuse := func(zh, en string) error { return r.invalid(name, fmt.Sprintf(zh, line), fmt.Sprintf(en, line)) }
		row := cells(line)
		if len(row) < 2 {
			return nil, refuse("%.60q 须为代码和权重，如 510300 40%%", "%.60q needs a code and a weight, as in 510300 40%%")
		}
		code, typed := row[0], row[len(row)-1]
		weight, ok := parsePercent(typed)
		switch _, repeated := weights[code]; {
		case !ok:
			return nil, notAPercent(name, typed)
		case slices.ContainsFunc(row[1:len(row)-1], typedPercent.MatchString):
			return nil, refuse("%.60q 有多个数字，每行只写一个品种", "%.60q has several numbers; give each instrument a line")
		case weight > 0 && weight <= 0.01 && !strings.HasSuffix(typed, "%"): // 0.4 may mean 40%
			return nil, refuse("%.60q 的权重请带上百分号，如 40%% 或 0.4%%", "%.60q needs a percent sign, as in 40%% or 0.4%%")
		case repeated:
			return nil, fault.Invalid.New("repeated_code", name, "%.40q is given twice", code)
		}
		weights[code] = weight
	}
	return weights, nil
}

// weightLines writes weights as request.weights reads them.
func weightLines(weights nav.Weights, names map[market.Symbol]string) string {
	var lines []string
	for _, symbol := range weights.Symbols() {
		name := strings.Join(cells(names[symbol]), "")
		if typedPercent.MatchString(name) {
			name = ""
		}
		lines = append(lines, strings.TrimSpace(string(symbol)+" "+name)+" "+inPercent(weights[symbol])+"%")
	}
	return strings.Join(lines, "\n")
}
