package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"wxadvisor/internal/platform/fault"
)

const (
	// These are several times what a spreadsheet allows.
	maxStyles, maxFormats, maxFormatBytes = 1 << 18, 4096, 1024
	// storedDigits is a spreadsheet's precision. Further digits are floating-point noise.
	storedDigits = 15
	// lastDay is the day number of 9999-12-31.
	lastDay = 2_958_465
)

var (
	// formatLiteral is the text, padding, colours and conditions in a format's code.
	formatLiteral = regexp.MustCompile(`(?i)"[^"]*"|[\\!_*].|\[[^\]]*\]|general|g/通用格式`)
	codeFormat    = regexp.MustCompile(`^[A-Za-z.]*0[0-]*0[A-Za-z.]*$`)
	unitFormat    = regexp.MustCompile(`[百千万亿]?[手股份张]|[百千万亿]`)
	// scaledFormat shows a fraction of the stored number, as 0!.0,"万" does.
	scaledFormat = regexp.MustCompile(`[0#],+(?:[^0#,]|$)|[\\!"]\.`)
	dropQuoting  = strings.NewReplacer(`"`, "", `\`, "", "_ ", "", "_)", "")

	errManyFormats error = fault.Say("too_many_styles",
		"the workbook has more than %d styles or %d number formats, or a format of over %d bytes",
		maxStyles, maxFormats, maxFormatBytes)
)

// numberFormat is what a cell's format says that its number means. How it rounds the number is ignored.
type numberFormat struct {
	isDate bool
	// code is a pattern such as 000000, which gives a code or an id its leading zeros.
	code string
	// unit is a percent sign, or a unit of quantity such as 手.
	unit string
}

func parseFormat(code string) numberFormat {
	positive, _, _ := strings.Cut(code, ";")
	switch symbols := strings.ToLower(formatLiteral.ReplaceAllString(positive, "")); {
	case strings.ContainsAny(symbols, "ymdhs") && !strings.Contains(symbols, "000000"):
		return numberFormat{isDate: true}
	case strings.Contains(symbols, "%"):
		return numberFormat{unit: "%"}
	case codeFormat.MatchString(dropQuoting.Replace(positive)):
		return numberFormat{code: dropQuoting.Replace(positive)}
	case scaledFormat.MatchString(positive):
		return numberFormat{}
	}
	return numberFormat{unit: unitFormat.FindString(positive)}
}

// builtInFormat describes the formats that a workbook names by number alone, with the East Asian dates.
func builtInFormat(id int) numberFormat {
	if id == 9 || id == 10 {
		return numberFormat{unit: "%"}
	}
	within := func(first, last int) bool { return first <= id && id <= last }
	return numberFormat{isDate: within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58)}
}

// numberFormats writes out a workbook's numbers. The zero value is ready to use.
type numberFormats struct {
	from1904 bool  // days count from 1904, not 1900
	ofStyle  []int // each style's format
	custom   map[int]numberFormat
}

func (f *numberFormats) addStyle(format int) error {
	if f.ofStyle = append(f.ofStyle, format); len(f.ofStyle) > maxStyles {
		return errManyFormats
	}
	return nil
}

func (f *numberFormats) addFormat(id int, code string) error {
	if len(f.custom) >= maxFormats || len(code) > maxFormatBytes {
		return errManyFormats
	}
	if f.custom == nil {
		f.custom = map[int]numberFormat{}
	}
	f.custom[id] = parseFormat(code)
	return nil
}

func (f *numberFormats) of(style int) numberFormat {
	if style < 0 || style >= len(f.ofStyle) {
		return numberFormat{}
	}
	if format, ok := f.custom[f.ofStyle[style]]; ok {
		return format
	}
	return builtInFormat(f.ofStyle[style])
}

// text returns the whole of a stored number, as a date or a code if its style makes it one.
func (f *numberFormats) text(number float64, style int) string {
	format := f.of(style)
	switch {
	case math.Abs(number) >= 1e15: // the exponent shows that a long id has lost its last digits
		return strconv.FormatFloat(number, 'E', -1, 64)
	case format.isDate && 0 <= number && number <= lastDay:
		return f.date(number)
	case format.code != "" && number >= 0 && number == math.Trunc(number):
		return fillCode(format.code, strconv.FormatFloat(number, 'f', 0, 64))
	case format.unit == "%":
		number *= 100
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', storedDigits, 64), 64)
	return strconv.FormatFloat(number, 'f', -1, 64) + format.unit
}

func (f *numberFormats) date(days float64) string {
	at, _ := excelize.ExcelDateToTime(days, f.from1904) // it fails only on a negative number
	switch at = at.Round(time.Second); {
	case days < 1:
		return at.Format(time.TimeOnly)
	case days == math.Trunc(days):
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime)
}

// fillCode puts digits in the place of a pattern's zeros, from the right.
func fillCode(pattern, digits string) string {
	code, first := []byte(pattern), strings.IndexByte(pattern, '0')
	for i := len(code) - 1; i >= first && digits != ""; i-- {
		if code[i] == '0' {
			code[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return string(code[:first]) + digits + string(code[first:])
}
