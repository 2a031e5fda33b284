package fault

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	texttemplate "text/template"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"

	"wxadvisor/internal/platform/collect"
)

// Language is the tag of a language in which faults are worded.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh-CN"
)

//go:embed chinese.yaml
var chineseFile []byte

// bundle has no English messages: those are the formats in the source.
var bundle = sync.OnceValue(func() *i18n.Bundle {
	b := i18n.NewBundle(language.English)
	for _, file := range [][]byte{chineseFile, storedFile, causesFile} {
		b.MustParseMessageBytes(language.MustParse(string(Chinese)), file, yaml.Unmarshal)
	}
	return b
})

// Match returns the language that best suits an Accept-Language header, which is English if none does.
func Match(acceptLanguage string) Language {
	_, tag, err := i18n.NewLocalizer(bundle(), acceptLanguage).LocalizeWithTag(&i18n.LocalizeConfig{MessageID: "required"})
	if err != nil {
		return English
	}
	return Language(tag.String())
}

// In words the text without its field. A text that was stored under a key that has since gone, or
// with fewer arguments than its line now takes, stays in English.
func (t Text) In(l Language) string {
	if l == English || t.Key == "" {
		return t.Message
	}
	args := collect.Map(t.Args, func(arg Text) string { return arg.WithField(l) })
	switch t.Key {
	case rawKey:
		return l.failure(t.Message)
	case choicesKey:
		return strings.Join(args, "或 ")
	case listKey:
		return strings.Join(args, "；")
	case linesKey:
		return strings.Join(args, "\n")
	}
	return cmp.Or(l.localize(t.Key, args...), t.Message)
}

// WithField is In after the name of the field, for where the text is not shown beside its input.
func (t Text) WithField(l Language) string {
	switch {
	case t.Field == "":
		return t.In(l)
	case l == English:
		return t.Field + ": " + t.Message
	default:
		return l.field(t.Field) + "：" + t.In(l)
	}
}

func (l Language) field(name string) string { return cmp.Or(l.localize("field."+name), name) }

// Term words a value, such as a status, by its line term.VALUE. Without one, it is the value.
func (l Language) Term(value string) string { return cmp.Or(l.localize("term."+value), value) }

// TermOf is Term for a value that has its meaning only in a group, by its line term.GROUP.VALUE.
func (l Language) TermOf(group, value string) string {
	return cmp.Or(l.localize("term."+group+"."+value), value)
}

// Actor words a name that access.Actor gave: a login, a key, or a part of the service.
func (l Language) Actor(name string) string {
	switch kind, which, hasKind := strings.Cut(name, ":"); {
	case !hasKind:
		return l.TermOf("actor", name)
	case kind == "staff":
		return which
	default:
		return l.TermOf("actor", kind) + ":" + which
	}
}

// terms words a slice of values as fmt prints it.
func (l Language) terms(values string) string {
	return strings.Join(collect.Map(strings.Fields(strings.Trim(values, "[]")), l.Term), "、")
}

// period words the days from one date to another, of which either may be empty.
func (l Language) period(from, to string) string { return l.localize("term.period", from, to) }

// refusal words a code whose arguments were not kept.
func (l Language) refusal(code string) string {
	const mostArgs = 5
	return cmp.Or(l.localize("term.refusal."+code), l.localize(code, slices.Repeat([]string{"…"}, mostArgs)...), code)
}

// localize returns "" if the language has no such line, or args do not fill it.
func (l Language) localize(key string, args ...string) string {
	data := make(map[string]string, len(args))
	for i, arg := range args {
		data["Arg"+strconv.Itoa(i+1)] = arg
	}
	text, _ := i18n.NewLocalizer(bundle(), string(l)).Localize(
		&i18n.LocalizeConfig{MessageID: key, TemplateData: data, TemplateParser: lineParser{l}})
	return text
}

// lineParser gives a language's lines their functions. Those never change, so go-i18n may parse each line once.
type lineParser struct{ Language }

func (lineParser) Cacheable() bool { return true }

func (p lineParser) Parse(line, left, right string) (template.ParsedTemplate, error) {
	text := template.TextParser{Option: "missingkey=error", Funcs: texttemplate.FuncMap{
		"term": p.Term, "terms": p.terms, "field": p.field, "actor": p.Actor, "refusal": p.refusal, "reword": p.Reword,
		"period": p.period, "failure": p.failure,
	}}
	return text.Parse(line, left, right)
}
