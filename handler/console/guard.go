package console

import (
	"unicode/utf8"

	"wxadvisor/internal/compliance/guard"
	"wxadvisor/internal/platform/fault"
)

// maxTriedText, in characters, is several times the longest message.
const maxTriedText = 10_000

func tryWording(r *request) error {
	text := r.value("text")
	if utf8.RuneCountInString(text) > maxTriedText {
		return fault.Invalid.New("too_long", "text", "is longer than %d characters", maxTriedText)
	}
	return r.render("guard", struct{ Violations []guard.Violation }{guard.Check(text)})
}
