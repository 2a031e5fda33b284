package templates

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/template"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
)

// Funcs are the functions that messages and pages can call.
func Funcs() template.FuncMap {
	return template.FuncMap{
		"minute": Minute, "price": price, "change": change, "trend": trend,
		"yuan": yuan, "gain": gain, "percent": percent, "ratio": ratio, "code": code, "unit": unit,
		"source": source, "sources": sources, "exchanges": exchanges, "largeYuan": largeYuan, "missingParts": missingParts,
	}
}

// Minute writes t as a date and time in Shanghai.
func Minute(t time.Time) string { return t.In(clock.Shanghai).Format("2006-01-02 15:04") }

// price writes at least two decimals, and up to four where the price has them.
func price(yuan float64) string {
	text := strconv.FormatFloat(yuan, 'f', 4, 64)
	return strings.TrimSuffix(strings.TrimSuffix(text, "0"), "0")
}

// change writes a percentage with its sign: 1.1 gives "+1.10%".
func change(percent float64) string {
	if trend(percent) == "flat" {
		return "0.00%"
	}
	return fmt.Sprintf("%+.2f%%", percent)
}

// trend names the colour of a change, as rounded for display.
func trend(percent float64) string {
	switch {
	case percent >= 0.005:
		return "up"
	case percent <= -0.005:
		return "down"
	}
	return "flat"
}

// yuan writes an amount to the fen, with thousands separators.
func yuan(amount float64) string {
	return message.NewPrinter(language.Chinese).Sprintf("%.2f", amount)
}

// gain writes a profit or a loss with its sign.
func gain(amount float64) string {
	return map[string]string{"up": "+", "down": "-"}[trend(amount)] + yuan(math.Abs(amount))
}

// percent writes a fraction: 0.123 gives "12.3%".
func percent(fraction float64) string { return fixed(100*fraction, 1) + "%" }

func ratio(value float64) string { return fixed(value, 2) }

// fixed never writes a negative zero.
func fixed(value float64, decimals int) string {
	text := strconv.FormatFloat(value, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// code writes the six digits, with their prefix where they alone would not mean the symbol.
func code(symbol market.Symbol) string {
	if meant, err := market.ParseSymbol(symbol.Code()); err == nil && meant == symbol {
		return symbol.Code()
	}
	return string(symbol)
}

// unit names what a holding of the symbol is counted in.
func unit(symbol market.Symbol) string {
	switch symbol.Kind() {
	case market.KindStock:
		return "股"
	case market.KindConvertible:
		return "张"
	default:
		return "份"
	}
}
