package e2e

import (
	"bytes"
	"cmp"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"wxadvisor/handler/console/dom"
	"wxadvisor/internal/access"
)

// pageForm is a POST form, and the visitor who was shown it.
type pageForm struct {
	*html.Node
	visitor *visitor
}

func (v *visitor) formsIn(page consolePage) (forms []pageForm) {
	root, err := html.Parse(strings.NewReader(page.body))
	require.NoError(v.desk, err)
	for _, node := range dom.All(root, dom.Tag("form")) {
		if dom.Attr(node, "method") == "post" {
			forms = append(forms, pageForm{node, v})
		}
	}
	return forms
}

// actions returns the form's own, then its buttons'.
func (f pageForm) actions() []string {
	own, _, _ := strings.Cut(dom.Attr(f.Node, "action"), "#")
	actions := []string{own}
	for _, button := range dom.All(f.Node, dom.With("formaction")) {
		actions = append(actions, dom.Attr(button, "formaction"))
	}
	return slices.DeleteFunc(actions, func(action string) bool { return action == "" })
}

// controls returns those of the kinds, each of which is an input's type or another control's tag.
func (f pageForm) controls(kinds ...string) []*html.Node {
	return dom.All(f.Node, func(node *html.Node) bool {
		kind := node.Data
		if kind == "input" {
			kind = cmp.Or(dom.Attr(node, "type"), "text")
		}
		return dom.Has(node, "name") && !dom.Has(node, "readonly") && !dom.Has(node, "disabled") && slices.Contains(kinds, kind)
	})
}

var textKinds = []string{"text", "textarea", "tel", "number", "date", "time", "url", "search"}

func optionValue(option *html.Node) string {
	if dom.Has(option, "value") {
		return dom.Attr(option, "value")
	}
	return dom.Text(option)
}

// values returns what a browser would submit.
func (f pageForm) values() url.Values {
	values := url.Values{}
	for _, control := range dom.All(f.Node, dom.With("name")) {
		switch name, kind := dom.Attr(control, "name"), dom.Attr(control, "type"); {
		case control.Data == "button", kind == "file", kind == "password":
		case control.Data == "textarea":
			values.Add(name, strings.TrimSpace(dom.Text(control)))
		case control.Data == "select":
			if option := cmp.Or(dom.First(control, dom.With("selected")), dom.First(control, dom.Tag("option"))); option != nil {
				values.Add(name, optionValue(option))
			}
		case kind != "checkbox" && kind != "radio":
			values.Add(name, dom.Attr(control, "value"))
		case dom.Has(control, "checked"):
			values.Add(name, cmp.Or(dom.Attr(control, "value"), "on"))
		}
	}
	return values
}

// submit sends values as a browser would, with a file that no importer reads in each file input.
func (f pageForm) submit(values url.Values) consolePage {
	d, body, contentType := f.visitor.desk, bytes.NewBufferString(values.Encode()), "application/x-www-form-urlencoded"
	if dom.Has(f.Node, "enctype") {
		body.Reset()
		parts := multipart.NewWriter(body)
		for name := range values {
			require.NoError(d, parts.WriteField(name, values.Get(name)))
		}
		for _, input := range f.controls("file") {
			file, err := parts.CreateFormFile(dom.Attr(input, "name"), "wrong.exe")
			require.NoError(d, err)
			_, err = file.Write([]byte("MZ\x00\x01"))
			require.NoError(d, err)
		}
		require.NoError(d, parts.Close())
		contentType = parts.FormDataContentType()
	}
	request, err := http.NewRequestWithContext(d.Context(), http.MethodPost, d.url+f.actions()[0], body)
	require.NoError(d, err)
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	return f.visitor.read(f.visitor.client.Do(request))
}

// refusedIn returns the form that holds the reason for a refusal, having checked that it shows what was sent.
func (f pageForm) refusedIn(t *testing.T, page consolePage, sent url.Values) pageForm {
	t.Helper()
	forms := f.visitor.formsIn(page)
	at := slices.IndexFunc(forms, func(form pageForm) bool { return dom.ByID(form.Node, "refusal") != nil })
	require.GreaterOrEqual(t, at, 0, "no form holds the reason (status %d)", page.status)
	require.Equal(t, f.actions()[0], forms[at].actions()[0])
	assert.NotContains(t, page.body, staffPassword)
	assert.NotContains(t, page.body, "<x-")
	kept := forms[at].values()
	for name := range sent {
		// A reply's slots are renumbered, and its own test follows them.
		if name != "csrf" && sent.Get(name) != staffPassword && !strings.Contains(name, ".") {
			assert.True(t, slices.Equal(sent[name], kept[name]), "%s was %.30q and is %.30q", name, sent[name], kept[name])
		}
	}
	return forms[at]
}

// keepsEverything changes every input, and has the form refused for an old token, which any form can be.
func (f pageForm) keepsEverything(t *testing.T) {
	sent := f.values()
	for _, input := range f.controls(textKinds...) {
		sent.Set(dom.Attr(input, "name"), hostile(dom.Attr(input, "name")))
	}
	for _, list := range f.controls("select") {
		if options := dom.All(list, dom.Tag("option")); len(options) > 0 {
			sent.Set(dom.Attr(list, "name"), optionValue(options[len(options)-1]))
		}
	}
	for _, tick := range f.controls("checkbox", "radio") {
		sent.Set(dom.Attr(tick, "name"), cmp.Or(dom.Attr(tick, "value"), "on"))
	}
	sent.Set("csrf", "old")
	again := f.refusedIn(t, f.submit(sent), sent)
	assert.Equal(t, dom.Has(f.Node, "popover"), dom.Has(again.Node, "data-reopened"))
	if len(f.controls("file")) > 0 {
		assert.Contains(t, dom.Text(again.Node), "请重新选择")
	}
}

// blamesEachInput overfills every text, and mends each in turn as the handler blames it.
func (f pageForm) blamesEachInput(t *testing.T) {
	opened, sent, overfilled := f.values(), f.values(), map[string]bool{}
	for _, input := range f.controls(textKinds...) {
		name := dom.Attr(input, "name")
		sent.Set(name, strings.Repeat("x", 20_000))
		overfilled[name] = true
	}
	for _, input := range f.controls("password") {
		sent.Set(dom.Attr(input, "name"), staffPassword+"?")
	}
	for isFirst := true; isFirst || len(overfilled) > 0; isFirst = false {
		page := f.submit(sent)
		if !isFirst && page.status == http.StatusOK { // the rest do not apply to what is chosen
			return
		}
		require.Contains(t, []int{http.StatusBadRequest, http.StatusUnprocessableEntity}, page.status)
		shown := maps.Clone(sent)
		maps.DeleteFunc(shown, func(_ string, values []string) bool { return values[0] == staffPassword+"?" })
		again := f.refusedIn(t, page, shown)
		blamed := dom.First(again.Node, dom.With("aria-invalid"))
		require.NotNil(t, blamed, "the fault's field names no input: %.200s", dom.Text(dom.ByID(again.Node, "refusal")))
		assert.True(t, dom.Has(blamed, "autofocus"))
		name := dom.Attr(blamed, "name")
		if !overfilled[name] {
			return
		}
		delete(overfilled, name)
		sent[name] = opened[name]
	}
}

func TestEveryRouteWithAFormKeepsItsInputAndPlacesItsError(t *testing.T) {
	t.Parallel()
	// No page that is opened below has a form for these.
	unseen := []string{
		"/login", "/setup", // before login
		"/pushes/test", "/pushes", "/followers/:id/holdings", "/followers/clients/invitations/export", // after another form
		"/proposals/:id/decline", "/reviews/approve", // need a proposal, and two reviews
		// Only buttons:
		"/pushes/:id/pause", "/pushes/:id/resume", "/pushes/:id/cancel", "/pushes/:id/retry", "/sending/resume", "/schedules/:name/pause",
		"/portfolios/:name/confirm", "/proposals/:id/approve", "/reviews/:id/reopen", "/research/briefs/:id/publish",
		"/followers/:id/subscriptions", "/followers/:id/subscriptions/end",
	}
	// These cut a long note short, so that nothing holds them up. An import's file is judged later, by its job.
	neverRefused := []string{"/sending/stop", "/reviews/:id/reject", "/imports/new/:kind"}
	d := newDesk(t, setup{})
	d.shelveThree()
	routes := d.everyRoute()
	ids := d.serve().plantHostileText()
	d.must("clients", "set", "u_unbound", "--grade", "C3")
	d.must("staff", "set-name", d.hire(access.Adviser), "--name", "示例投顾甲", "--licence", "S0000000000001")

	var forms []pageForm
	for _, member := range []*visitor{d.logIn(access.Admin), d.logIn(access.Adviser)} {
		for _, route := range routes {
			if pattern, inConsole := strings.CutPrefix(route.Path, "/console"); inConsole && route.Method == http.MethodGet {
				var paths []string
				for _, id := range ids {
					paths = append(paths, fillRoute(pattern, id))
				}
				for _, path := range slices.Compact(paths) {
					switch path {
					case "/views/new":
						path += "?code=510300"
					case "/replies/new": // its action is new each time, and /replies/:id has the same form
						continue
					}
					forms = append(forms, member.formsIn(member.get(path))...)
				}
			}
		}
	}
	for _, route := range routes {
		pattern, inConsole := strings.CutPrefix(route.Path, "/console")
		if !inConsole || route.Method != http.MethodPost || slices.Contains(unseen, pattern) {
			continue
		}
		isAction := regexp.MustCompile("^" + routeParameter.ReplaceAllString(route.Path, "[^/]+") + "$").MatchString
		at := slices.IndexFunc(forms, func(f pageForm) bool { return slices.ContainsFunc(f.actions(), isAction) })
		if !assert.GreaterOrEqual(t, at, 0, "no page has a form for %s: plant what it needs", pattern) {
			continue
		}
		form := forms[at]
		if len(form.controls(textKinds...))+len(form.controls("password", "file", "select")) == 0 {
			continue
		}
		t.Run(pattern, func(t *testing.T) {
			form.keepsEverything(t)
			if len(form.controls(textKinds...))+len(form.controls("password", "file")) > 0 && !slices.Contains(neverRefused, pattern) {
				form.blamesEachInput(t)
			}
		})
	}
}
