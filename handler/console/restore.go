package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"wxadvisor/handler/console/dom"
)

// reasonID is that of the element which says why a form was refused.
const reasonID = "refusal"

// restore puts a refused submission back into the page of a drawing.
func (r *request) restore(page *html.Node, d *drawing, f refusal) error {
	reason := dom.ByID(page, reasonID)
	if reason == nil {
		return errors.New("the layout shows no flash")
	}
	if d.address != nil {
		resolveLinks(page, d.address.EscapedPath())
	}
	var placed []string
	forms := formsOf(page)
	for _, form := range forms {
		form.keepNewID(f.action)
	}
	if f.isCut { // in its form, it could be submitted as if it were whole
		reason.AppendChild(dom.Element("span", r.t("表单未能完整读取，下面只有读到的部分。", " Only the part that could be read is shown below.")))
	} else if at := slices.IndexFunc(forms, f.isFrom); at >= 0 {
		placed = forms[at].names(dom.With("name"))
		if err := r.refill(forms[at], reason, d, f); err != nil {
			return err
		}
	}
	for _, form := range forms { // other rows' forms tell which fields nobody typed
		if form.submitsTo(f.action) && form.method() == f.method {
			placed = append(placed, form.names(isHidden)...)
		}
	}
	if f.method == http.MethodGet {
		return nil
	}
	unplaced, err := r.part("unplaced", f.typed(placed))
	dom.InsertAfter(dom.Closest(reason, dom.Tag("label"), reason), unplaced...)
	return err
}

// resolveLinks keeps a page's links and forms pointing where they did, now that it is shown at another path.
func resolveLinks(page *html.Node, path string) {
	for node := range page.Descendants() {
		if href := dom.Attr(node, "href"); strings.HasPrefix(href, "?") {
			dom.Set(node, "href", path+href)
		} else if dom.Tag("form")(node) && !dom.Has(node, "action") {
			dom.Set(node, "action", path)
		}
	}
}

func (r *request) refill(form form, reason *html.Node, d *drawing, f refusal) error {
	if len(form.names(isInput)) == 0 { // nothing was typed, and the page shows what the button would now act on
		if dom.Closest(form.Node, isFrameOrLive, nil) == nil {
			form.showReason(reason, "")
		}
		return nil
	}
	form.showReason(reason, f.field)
	if f.field == "idempotency_key" { // it is spent, so the page's new one stays
		f.values.Del("key")
	}
	if f.isConflict {
		if err := r.showConflict(form, reason, d, f); err != nil {
			return err
		}
	}
	form.fill(f.values)
	if f.method == http.MethodGet { // a POST form has it already
		form.AppendChild(dom.Element("input", "", "type", "hidden", "name", pageField, "value", d.address.RequestURI()))
	}
	for _, name := range slices.Compact(f.withheld) {
		r.askAgain(form.input(name))
	}
	if popover := dom.Closest(form.Node, dom.With("popover"), nil); popover != nil { // only a script can open one
		dom.Set(popover, "data-reopened", "")
		popover.AppendChild(dom.Element("a", r.t("取消", "Cancel"), "class", "button", "href", d.address.RequestURI()))
	}
	return nil
}

// isFrameOrLive matches where a reason has no room, or would be refreshed away.
func isFrameOrLive(node *html.Node) bool {
	return dom.Tag("aside", "header")(node) || dom.Attr(node, "role") == "alert" || dom.Has(node, "data-live")
}

// showConflict lists what a colleague has changed and merges it into f.values. Only then does the form
// take the page's version. A form without a basis keeps its own, and links to what is stored.
func (r *request) showConflict(form form, reason *html.Node, d *drawing, f refusal) error {
	at := slices.IndexFunc(d.bases, func(b basis) bool {
		return b.Version == form.hidden("version") && b.Opened == form.hidden("opened")
	})
	if at < 0 || f.values.Get("opened") == "" {
		reason.AppendChild(dom.Element("a", r.t("在新标签页打开最新内容", "Open it as it is now, in a new tab"),
			"href", d.address.RequestURI(), "target", "_blank"))
		return nil
	}
	panel, err := r.part("conflict", d.bases[at].merge(f.values))
	dom.InsertAfter(reason, panel...)
	return err
}

// askAgain marks an input that was filled in, and that a page cannot fill.
func (r *request) askAgain(input *html.Node) {
	switch {
	case input == nil:
	case dom.Attr(input, "type") == "file":
		dom.InsertAfter(input, dom.Element("small", r.t("文件未能保留，请重新选择。", "The file was not kept. Choose it again."), "class", "again"))
	case !dom.Has(input, "required"): // or saving again would quietly leave it out
		dom.Set(input, "required", "")
		dom.InsertAfter(input, dom.Element("small", r.t("密码尚未保存，请再输入一次。", "The password was not saved. Type it again."), "class", "again"))
	}
}
