package fault

import (
	"cmp"
	"regexp"
)

// failureClasses know an error by its text, which is all that a job's row keeps. The first that fits
// applies: a name lookup that timed out is to be mended as a name lookup.
var failureClasses = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"http_status", regexp.MustCompile(`\bHTTP (?:status )?([1-5]\d\d)\b`)},
	{"name_lookup", regexp.MustCompile(`\blookup \S+( on \S+)?: |no such host`)},
	{"certificate", regexp.MustCompile(`\bx509: |\btls: .*certificate`)},
	{"timeout", regexp.MustCompile(`(?i)\btimeout\b|timed out|deadline exceeded`)},
	{"refused", regexp.MustCompile(`connection refused|actively refused`)},
	{"broken", regexp.MustCompile(`connection reset|broken pipe|forcibly closed|no route to host|network is unreachable`)},
}

// FailureClass words the sort of failure that an error's text tells of, for one that Cause does not know.
// It is empty in English, where the text serves.
func (l Language) FailureClass(english string) string {
	for _, class := range failureClasses {
		if found := class.pattern.FindStringSubmatch(english); found != nil {
			return l.localize("term.failure."+class.name, found[1:]...)
		}
	}
	return l.localize("term.failure.other")
}

// failure words any error's text: by its cause, or else by its class with the text as a detail.
func (l Language) failure(english string) string {
	return cmp.Or(l.Cause(english), l.localize("term.failure", l.FailureClass(english), english))
}
