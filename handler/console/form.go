package console

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"wxadvisor/handler/console/dom"
)

// tickedValue is what a checkbox without a value submits.
const tickedValue = "on"

// stateFields differ between two drawings of one form. Any other hidden field says which row a form is about.
var stateFields = []string{tokenField, pageField, heldField, "version", "opened", "key", "seen_at"}

// form is a form in a parsed page.
type form struct {
	*html.Node
	// controls include buttons, and those elsewhere in the page that name the form.
	controls []*html.Node
}

func formsOf(page *html.Node) (forms []form) {
	owned := map[*html.Node][]*html.Node{}
	for _, control := range dom.All(page, dom.Tag("input", "select", "textarea", "button")) {
		owner := dom.Closest(control, dom.Tag("form"), nil)
		if id := dom.Attr(control, "form"); id != "" {
			owner = dom.ByID(page, id)
		}
		owned[owner] = append(owned[owner], control)
	}
	for _, node := range dom.All(page, dom.Tag("form")) {
		forms = append(forms, form{node, owned[node]})
	}
	return forms
}

func nameOf(control *html.Node) string { return dom.Attr(control, "name") }

func isHidden(control *html.Node) bool { return dom.Attr(control, "type") == "hidden" }

func isTick(control *html.Node) bool {
	return dom.Attr(control, "type") == "checkbox" || dom.Attr(control, "type") == "radio"
}

func (f form) method() string {
	return strings.ToUpper(cmp.Or(dom.Attr(f.Node, "method"), http.MethodGet))
}

// submitsTo reports whether the form, or one of its buttons, has target as its action's path.
func (f form) submitsTo(target string) bool {
	isPath := func(address string) bool {
		u, err := url.Parse(address)
		return err == nil && u.Path == target
	}
	return isPath(dom.Attr(f.Node, "action")) ||
		slices.ContainsFunc(f.controls, func(button *html.Node) bool { return isPath(dom.Attr(button, "formaction")) })
}

// keepNewID gives the action that was submitted to a form with data-new-id, whose own ends in an id made for each drawing.
func (f form) keepNewID(action string) {
	if dom.Has(f.Node, "data-new-id") && path.Dir(dom.Attr(f.Node, "action")) == path.Dir(action) {
		dom.Set(f.Node, "action", action)
	}
}

// isFrom reports whether f is the form that was submitted, and not another row's.
func (s submission) isFrom(f form) bool {
	return f.method() == s.method && f.submitsTo(s.action) && !slices.ContainsFunc(f.controls, func(control *html.Node) bool {
		name, value := nameOf(control), clean(dom.Attr(control, "value"))
		return isHidden(control) && !slices.Contains(stateFields, name) && value != s.values.Get(name) && !slices.Contains(s.values[name], value)
	})
}

// names returns those of the controls that match.
func (f form) names(match func(*html.Node) bool) (names []string) {
	for _, control := range f.controls {
		if match(control) {
			names = append(names, nameOf(control))
		}
	}
	return names
}

// isInput matches a control that people fill in.
func isInput(control *html.Node) bool {
	return nameOf(control) != "" && !isHidden(control) && control.Data != "button"
}

// input returns the first input with the name that is inside the form, or nil.
func (f form) input(name string) *html.Node {
	return dom.First(f.Node, func(node *html.Node) bool { return isInput(node) && nameOf(node) == name })
}

// hidden returns the value of a hidden field.
func (f form) hidden(name string) string {
	for _, control := range f.controls {
		if isHidden(control) && nameOf(control) == name {
			return dom.Attr(control, "value")
		}
	}
	return ""
}

// fill gives the controls the values that were submitted. Those that share a name take them in order.
func (f form) fill(values url.Values) {
	taken := map[string]int{}
	for _, control := range f.controls {
		name, kind := nameOf(control), dom.Attr(control, "type")
		switch sent := values[name]; {
		case name == "", name == pageField, control.Data == "button", kind == "password", kind == "file":
		case dom.Has(control, "disabled"), dom.Has(control, "readonly"):
		case isTick(control):
			dom.Toggle(control, "checked", slices.Contains(sent, cmp.Or(dom.Attr(control, "value"), tickedValue)))
		case control.Data == "select" && dom.Has(control, "multiple"):
			choose(control, sent)
		case taken[name] < len(sent):
			setValue(control, sent[taken[name]])
			taken[name]++
		}
	}
	for name := range values {
		f.keepRadio(name, values.Get(name))
	}
}

// keepRadio adds the chosen radio button if it has gone, so that the choice does not change unnoticed.
func (f form) keepRadio(name, value string) {
	first := f.input(name)
	if first == nil || dom.Attr(first, "type") != "radio" || slices.Contains(f.names(dom.With("checked")), name) {
		return
	}
	label := dom.Element("label", value, "class", "check")
	label.InsertBefore(dom.Element("input", "", "type", "radio", "name", name, "value", value, "checked", ""), label.FirstChild)
	dom.InsertAfter(dom.Closest(first, dom.Tag("label"), first), label)
}

func setValue(control *html.Node, value string) {
	if value != "" {
		unfold(control)
	}
	switch control.Data {
	case "select":
		choose(control, []string{value})
	case "textarea":
		dom.SetText(control, value)
	default:
		dom.Set(control, "value", value)
	}
}

// choose selects options. One that has gone is added, as a browser would otherwise choose the first unnoticed.
func choose(list *html.Node, values []string) {
	var offered []string
	for _, option := range dom.All(list, dom.Tag("option")) {
		value := dom.Attr(option, "value")
		if !dom.Has(option, "value") {
			value = strings.Join(strings.Fields(dom.Text(option)), " ")
		}
		dom.Toggle(option, "selected", slices.Contains(values, value))
		offered = append(offered, value)
	}
	for _, value := range values {
		if !slices.Contains(offered, value) {
			list.AppendChild(dom.Element("option", value, "value", value, "selected", ""))
		}
	}
}

// unfold opens the <details> around a node, and keeps a live refresh from replacing it.
func unfold(node *html.Node) {
	for ancestor := range node.Ancestors() {
		dom.Toggle(ancestor, "data-live", false)
		if dom.Tag("details")(ancestor) {
			dom.Set(ancestor, "open", "")
		}
	}
}

// showReason moves the reason for a refusal to the input named field or, if there is none, to the top of the form.
func (f form) showReason(reason *html.Node, field string) {
	if reason == nil {
		return
	}
	page := dom.Closest(f.Node, dom.Tag("html"), f.Node)
	for _, focused := range dom.All(page, dom.With("autofocus")) {
		dom.Toggle(focused, "autofocus", false)
	}
	reason.Parent.RemoveChild(reason)
	defer unfold(reason)
	input := f.input(field)
	if input == nil {
		dom.Set(reason, "tabindex", "-1")
		dom.Set(reason, "autofocus", "")
		if heading := dom.First(f.Node, dom.Tag("h2", "label")); heading != nil && heading.Data == "h2" {
			dom.InsertAfter(heading, reason)
		} else {
			f.InsertBefore(reason, f.FirstChild)
		}
		return
	}
	dom.Set(input, "aria-invalid", "true")
	dom.Set(input, "aria-describedby", strings.TrimSpace(reasonID+" "+dom.Attr(input, "aria-describedby")))
	dom.Set(input, "autofocus", "")
	if isTick(input) {
		input = dom.Closest(input, dom.Tag("label"), input)
	}
	reason.Data = "span" // a label may hold no paragraph
	input.Parent.InsertBefore(reason, input)
}
