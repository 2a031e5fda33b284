package console

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"wxadvisor/handler/console/dom"
	"wxadvisor/handler/web"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
	"wxadvisor/wechat"
)

// refusal is a submission that was not carried out, and why.
type refusal struct {
	submission
	status int
	text   string
	// field names the input at fault, if one is.
	field      string
	isConflict bool
}

func (f refusal) notice() flash { return flash{Text: f.text, Bad: true} }

func (r *request) refusalOf(err error) refusal {
	f, mistake := refusal{submission: r.submission(), status: http.StatusInternalServerError}, fault.Of(err)
	switch {
	case mistake != nil:
		f.status, f.text, f.field, f.isConflict = mistake.Kind.HTTPStatus(), r.explain(err), mistake.Field, version.IsConflict(err)
	case f.values.Has("key"):
		f.text = r.t("服务出错，请再提交一次，不会重复发送。", "Something went wrong. Submit it again: it will not be sent twice.")
	default:
		f.text = r.t("服务出错，详情见服务日志。", "Something went wrong. The service's log has the cause.")
	}
	if errors.Is(err, staff.ErrThrottled) {
		f.status = http.StatusTooManyRequests
	}
	return f
}

// inputs gives the input at fault, by a fault's code or by its field, where the form has another name for it.
type inputs map[string]string

func (names inputs) blame(err error) error {
	mistake := fault.Of(err)
	if mistake == nil {
		return err
	}
	return fault.Rename(err, mistake.Field, cmp.Or(names[mistake.Code], names[mistake.Field], mistake.Field))
}

// blameWeChat turns a failed call to WeChat into a fault, so that the user is told why it failed.
func blameWeChat(err error) error {
	if failure, ok := errors.AsType[*wechat.Error](err); ok {
		return fault.Refused.New("wechat_refused", "", "the call to WeChat failed: %v", failure)
	}
	return err
}

// logFailure logs an error that is neither the user's mistake nor their leaving.
func (r *request) logFailure(err error) {
	if err != nil && fault.Of(err) == nil && r.ctx.Err() == nil {
		r.console.Logger.Error("console request failed", "route", r.gin.FullPath(), "error", err)
	}
}

// fail answers for a handler that returned err.
func (r *request) fail(err error) {
	r.logFailure(err)
	if !web.Retract(r.gin) {
		return
	}
	r.logFailure(r.logRefusal(err))
	r.refused = err
	f := r.refusalOf(err)
	if f.method == http.MethodPost {
		r.refuse(f)
	} else if !fault.Invalid.Is(err) || !r.refuseQuery(f) {
		r.problem(f.status, f.text)
	}
}

// refuse answers with the page that the form was on, drawn afresh, with the form as it was submitted
// and the reason in it. What was typed and has no place there any more is shown under the reason.
func (r *request) refuse(f refusal) {
	if d := r.redraw(cmp.Or(f.page, f.action), f.notice()); d != nil {
		r.refuseIn(d, f)
	} else {
		r.refuseOn("problem", f)
	}
}

// refuseOn is refuse on a page that needs no data.
func (r *request) refuseOn(name string, f refusal) {
	markup, err := r.execute(name, nil, f.notice())
	r.logFailure(err)
	r.refuseIn(&drawing{markup: markup}, f)
}

// refuseIn answers in plain text if the drawing is of no use, so that even then nothing typed is lost.
func (r *request) refuseIn(d *drawing, f refusal) {
	if err := r.revise(f.status, d.markup, func(page *html.Node) error { return r.restore(page, d, f) }); err != nil {
		r.logFailure(err)
		r.gin.String(f.status, "%s", strings.Join(append([]string{f.text}, f.typed(nil)...), "\n\n"))
	}
}

// refuseQuery is refuse for a filter or an export. It reports false, unanswered, if the query came from no form.
func (r *request) refuseQuery(f refusal) bool {
	if len(f.values) == 0 || f.page == "" {
		return false
	}
	d := r.redraw(f.page, f.notice())
	return d != nil && nil == r.revise(f.status, d.markup, func(page *html.Node) error {
		if !slices.ContainsFunc(formsOf(page), f.isFrom) {
			return errors.New("no form sent it")
		}
		return r.restore(page, d, f)
	})
}

// showForm is show for a handler that draws its own form, filled in, because the page depends on
// what was submitted. It only puts a fault beside its input. Any other handler returns the fault.
func (r *request) showForm(name string, data any, cause error) error {
	if fault.Of(cause) == nil {
		return r.show(name, data, cause)
	}
	f := r.refusalOf(cause)
	if r.drawing != nil {
		return r.write(f.status, name, data, f.notice())
	}
	markup, err := r.execute(name, data, f.notice())
	if err = cmp.Or(err, r.logRefusal(cause)); err != nil {
		return err
	}
	return r.revise(f.status, markup, func(page *html.Node) error {
		forms := slices.DeleteFunc(formsOf(page), func(form form) bool { return form.method() != f.method })
		at := slices.IndexFunc(forms, func(form form) bool { return form.submitsTo(f.action) })
		if at < 0 || f.method == http.MethodGet {
			at = slices.IndexFunc(forms, func(form form) bool { return form.input(f.field) != nil })
		}
		if at >= 0 && len(forms[at].names(isInput)) > 0 { // a confirmation is read from the top of its page
			forms[at].showReason(dom.ByID(page, reasonID), f.field)
		}
		return nil
	})
}

// revise answers with a page once edit has changed it.
func (r *request) revise(status int, markup []byte, edit func(page *html.Node) error) error {
	page, err := html.Parse(bytes.NewReader(markup))
	if err != nil {
		return err
	}
	var revised bytes.Buffer
	if err := cmp.Or(edit(page), html.Render(&revised, page)); err != nil {
		return err
	}
	r.gin.Data(status, htmlType, revised.Bytes())
	return nil
}
