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

var (
	//go:embed stored.yaml
	storedFile []byte
	//go:embed causes.yaml
	causesFile []byte
)

// storedForm recognises what an English format of stored.yaml or causes.yaml prints.
type storedForm struct {
	format  string
	pattern *regexp.Regexp
}

var verbPatterns = strings.NewReplacer("%d", `(-?\d+)`, "%q", `"((?:[^"\\]|\\.)*)"`, "%s", `(.*?)`)

var (
	storedForms = sync.OnceValue(func() []storedForm { return formsIn(slices.Concat(storedFile, causesFile)) })
	// causeForms leaves out the audit log's, since "%s to %s" would also fit "failed to connect".
	causeForms = sync.OnceValue(func() []storedForm { return formsIn(causesFile) })
)

// formsIn returns the longest formats first, so that the most exact one that fits is found.
func formsIn(file []byte) (forms []storedForm) {
	lines, _ := i18n.ParseMessageBytes(file, yaml.Unmarshal) // bundle has checked it
	for _, line := range lines {
		pattern := "(?s)^" + verbPatterns.Replace(regexp.QuoteMeta(line.ID)) + "$"
		forms = append(forms, storedForm{line.ID, regexp.MustCompile(pattern)})
	}
	slices.SortFunc(forms, func(a, b storedForm) int {
		return cmp.Or(len(b.format)-len(a.format), cmp.Compare(a.format, b.format))
	})
	return forms
}

// Reword words English that code wrote and that is kept without its key, such as an audit entry's
// detail. What neither file has is returned as it is. Never give it a person's words.
func (l Language) Reword(english string) string {
	return cmp.Or(l.recognise(storedForms(), english), english)
}

// Cause words the outermost part that causes.yaml has of an error's text, "context: context: cause".
// It is empty if there is none.
func (l Language) Cause(english string) string {
	for more := true; more; _, english, more = strings.Cut(english, ": ") {
		if worded := l.recognise(causeForms(), english); worded != "" {
			return worded
		}
	}
	return ""
}

func (l Language) recognise(forms []storedForm, english string) string {
	if l == English {
		return english
	}
	for _, form := range forms {
		if found := form.pattern.FindStringSubmatch(english); found != nil {
			return l.localize(form.format, found[1:]...)
		}
	}
	return ""
}
