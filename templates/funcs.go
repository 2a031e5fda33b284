package templates

import (
	"fmt"
	"strconv"
	"strings"
	"text/template"
	"time"

	"wxadvisor/internal/clock"
)

// Funcs are the functions that messages and pages can call.
func Funcs() template.FuncMap {
	return template.FuncMap{"minute": Minute, "price": price, "change": change, "trend": trend}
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
