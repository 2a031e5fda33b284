package console

import (
	"cmp"
	"fmt"
	"html/template"
	"strconv"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

func languageOf(english bool) fault.Language {
	if english {
		return fault.English
	}
	return fault.Chinese
}

// wordFuncs word what comes from outside the console: stored values, notes and errors.
func wordFuncs(l fault.Language) template.FuncMap {
	return template.FuncMap{
		"actor":        l.Actor,
		"cause":        l.Cause,
		"failureClass": l.FailureClass,
		"sentence":     func(text *fault.Text) string { return text.Sentence(l) },
		"term":         func(group string, value any) string { return l.TermOf(group, fmt.Sprint(value)) },
		"source":       func(source any) string { return l.Actor(l.TermOf("source", fmt.Sprint(source))) }, // which may be an actor
		"receipt":      func(detail string) string { return wordReceipt(l, detail) },
	}
}

// wordReceipt words a ledger row's detail: WeChat's errcode, the status in its receipt, or a mark of ours.
func wordReceipt(l fault.Language, detail string) string {
	if code, err := strconv.Atoi(detail); err == nil {
		return detail + " " + l.Reword(wechat.Meaning(code))
	}
	return cmp.Or(l.Cause(detail), l.TermOf("receipt", detail))
}
