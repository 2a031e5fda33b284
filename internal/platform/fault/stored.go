package fault

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v3"
)

//go:embed stored.yaml
var storedFile []byte

// storedForm recognises what an English format of stored.yaml prints.
type storedForm struct {
	format  string
	pattern *regexp.Regexp
}

var verbPatterns = strings.NewReplacer("%d", `(-?\d+)`, "%q", `"((?:[^"\\]|\\.)*)"`, "%s", `(.*?)`)

// storedForms has the longest formats first, so that the most exact one that fits is found.
var storedForms = sync.OnceValue(func() (forms []storedForm) {
	lines, _ := i18n.ParseMessageBytes(storedFile, yaml.Unmarshal) // bundle has checked it
	for _, line := range lines {
		pattern := "(?s)^" + verbPatterns.Replace(regexp.QuoteMeta(line.ID)) + "$"
		forms = append(forms, storedForm{line.ID, regexp.MustCompile(pattern)})
	}
	slices.SortFunc(forms, func(a, b storedForm) int {
		return cmp.Or(len(b.format)-len(a.format), cmp.Compare(a.format, b.format))
	})
	return forms
})

// Reword words English that code wrote and that is kept without its key, such as an audit entry's
// detail. What stored.yaml does not have is returned as it is. Never give it a person's words.
func (l Language) Reword(english string) string { return cmp.Or(l.recognise(english), english) }

// Cause words the outermost part that stored.yaml has of an error's text, "context: context: cause".
// It is empty if there is none.
func (l Language) Cause(english string) string {
	for more := true; more; _, english, more = strings.Cut(english, ": ") {
		if worded := l.recognise(english); worded != "" {
			return worded
		}
	}
	return ""
}

func (l Language) recognise(english string) string {
	if l == English {
		return english
	}
	for _, form := range storedForms() {
		if found := form.pattern.FindStringSubmatch(english); found != nil {
			return l.localize(form.format, found[1:]...)
		}
	}
	return ""
}
