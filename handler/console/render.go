package console

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wxadvisor/handler/console/dom"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/templates"
)

type pageKey struct {
	name    string
	english bool
}

// pageSet gives each page joined with the shared parts. That copies them, so it waits until the page is first shown.
type pageSet map[pageKey]func() (*template.Template, error)

// parsePages returns the pages in each language, or the first mistake in any of their files.
func parsePages(files fs.FS) (pageSet, error) {
	names, err := fs.Glob(files, "console/*.html")
	if err == nil {
		_, err = newTemplate(false).ParseFS(files, "console/*.html")
	}
	if err != nil {
		return nil, err
	}
	pages := pageSet{}
	for _, english := range []bool{false, true} {
		parts, err := newTemplate(english).ParseFS(files, "console/parts/*.html")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			key := pageKey{strings.TrimSuffix(path.Base(name), ".html"), english}
			pages[key] = sync.OnceValues(func() (*template.Template, error) {
				page, err := parts.Clone()
				if err != nil {
					return nil, err
				}
				return page.ParseFS(files, name)
			})
		}
	}
	return pages, nil
}

func newTemplate(english bool) *template.Template {
	return template.New("").Funcs(templates.Funcs()).Funcs(pageFuncs(english)).Funcs(wordFuncs(languageOf(english)))
}

func pageFuncs(english bool) template.FuncMap {
	return template.FuncMap{
		"t":      func(zh, en string, args ...any) string { return translate(english, zh, en, args...) },
		"say":    func(text *fault.Text) string { return translate(english, text.In(fault.Chinese), text.Message) },
		"number": func(n any) string { return message.NewPrinter(language.English).Sprint(n) },
		"topic":  func(name any) string { return follower.Topic(fmt.Sprint(name)).Title() },
		"weight": weight, "inPercent": inPercent, "hundredfold": hundredfold, "cashBefore": modelportfolio.CashBefore,
		"filingPath": filingPath,
		"span": func(d time.Duration) string {
			minutes := int((d + time.Minute - 1) / time.Minute)
			return translate(english, "%d 小时 %d 分", "%d h %d min", minutes/60, minutes%60)
		},
		"when": func(t time.Time) string {
			if t.IsZero() {
				return "—"
			}
			return t.In(clock.Shanghai).Format(time.DateTime)
		},
	}
}

// render answers with console/NAME.html.
func (r *request) render(name string, data any) error {
	return r.write(http.StatusOK, name, data, r.takeFlash())
}

// show renders a page, unless loading its data has failed with err.
func (r *request) show(name string, data any, err error) error {
	if err != nil {
		return err
	}
	return r.render(name, data)
}

func (r *request) problem(status int, text string) {
	if err := r.write(status, "problem", text, flash{}); err != nil {
		r.gin.String(status, "%s", text)
	}
}

const htmlType = "text/html; charset=utf-8"

func (r *request) write(status int, name string, data any, f flash) (err error) {
	if r.drawing != nil {
		r.drawing.markup, err = r.execute(name, data, r.drawing.notice)
		return err
	}
	markup, err := r.execute(name, data, f)
	if err == nil {
		r.gin.Data(status, htmlType, markup)
	}
	return err
}

// execute returns the whole of a page.
func (r *request) execute(name string, data any, f flash) (_ []byte, err error) {
	v := view{Data: data, Member: r.member, Firm: r.console.Firm.Name, CSRF: r.formToken(), Flash: f, request: r}
	if r.member.Login != "" {
		if v.Sending, err = r.console.Pushes.Sending(r.ctx); err != nil {
			return nil, err
		}
		if v.waiting, err = r.console.Conversations.CountOpen(r.ctx, maxBadge+1); err != nil {
			return nil, err
		}
	}
	return r.executeIn(name, "layout", v)
}

// part returns the elements of a template in console/parts.
func (r *request) part(name string, data any) ([]*html.Node, error) {
	markup, err := r.executeIn("problem", name, data) // every page has the parts
	if err != nil {
		return nil, err
	}
	return html.ParseFragment(bytes.NewReader(markup), dom.Element("div", ""))
}

func (r *request) executeIn(pageName, name string, data any) ([]byte, error) {
	load, found := r.console.pages[pageKey{pageName, r.english}]
	if !found {
		return nil, fmt.Errorf("there is no page %s", pageName)
	}
	page, err := load()
	if err != nil {
		return nil, err
	}
	var markup bytes.Buffer
	if err := page.ExecuteTemplate(&markup, name, data); err != nil {
		return nil, err
	}
	return markup.Bytes(), nil
}

// translate picks a wording, and formats it if there are args.
func translate(english bool, zh, en string, args ...any) string {
	text := zh
	if english {
		text = en
	}
	if len(args) == 0 {
		return text
	}
	return fmt.Sprintf(text, args...)
}

// t is translate in the user's language.
func (r *request) t(zh, en string, args ...any) string { return translate(r.english, zh, en, args...) }

// explain words a fault in the user's language. It leaves out the field's name, which is the API's and not the page's.
func (r *request) explain(err error) string { return fault.Of(err).Sentence(languageOf(r.english)) }

// invalid returns a fault of the console's own, about the input named field or, if that is empty, the whole form.
func (r *request) invalid(field, zh, en string) error {
	return fault.Invalid.New("console_form", field, "%s", r.t(zh, en))
}
