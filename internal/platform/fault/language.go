package fault

import (
	"cmp"
	_ "embed"
	"strconv"
	"strings"
	"sync"
	texttemplate "text/template"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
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
	b.MustParseMessageBytes(language.MustParse(string(Chinese)), chineseFile, yaml.Unmarshal)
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
	args, data := make([]string, len(t.Args)), map[string]string{}
	for i, arg := range t.Args {
		args[i] = arg.WithField(l)
		data["Arg"+strconv.Itoa(i+1)] = args[i]
	}
	switch t.Key {
	case listKey:
		return strings.Join(args, "；")
	case linesKey:
		return strings.Join(args, "\n")
	}
	return cmp.Or(l.localize(t.Key, data), t.Message)
}

// WithField is In after the name of the field, for where the text is not shown beside its input.
func (t Text) WithField(l Language) string {
	switch {
	case t.Field == "":
		return t.In(l)
	case l == English:
		return t.Field + ": " + t.Message
	default:
		return cmp.Or(l.localize("field."+t.Field, nil), t.Field) + "：" + t.In(l)
	}
}

// Term words a value, such as a status, by its line term.VALUE. Without one, it is the value.
func (l Language) Term(value string) string { return cmp.Or(l.localize("term."+value, nil), value) }

// localize returns "" if the language has no such line, or data does not fill it.
func (l Language) localize(key string, data map[string]string) string {
	parser := &template.TextParser{Option: "missingkey=error", Funcs: texttemplate.FuncMap{"term": l.Term}}
	text, _ := i18n.NewLocalizer(bundle(), string(l)).Localize(
		&i18n.LocalizeConfig{MessageID: key, TemplateData: data, TemplateParser: cachingParser{parser}})
	return text
}

// cachingParser lets go-i18n parse each line once, which is safe as a line's functions never change.
type cachingParser struct{ *template.TextParser }

func (cachingParser) Cacheable() bool { return true }
