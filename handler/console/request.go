package console

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/internal/upload"
)

// request is one visit to a route.
type request struct {
	console *console
	gin     *gin.Context
	ctx     context.Context
	route   route
	english bool
	token   string
	// member is the zero Member before login.
	member staff.Member
	// fileFields names the inputs whose files were received as uploads, or dropped.
	fileFields []string
	// isCut is set if the form was not read to its end.
	isCut bool
	// drawing is nil unless the page is drawn to answer another request.
	drawing *drawing
	// uploads are the files that a receiving route has stored.
	uploads []upload.File
	// examined is the file of an examining route, until the request ends.
	examined spool.Buffer
	// refused is the error that its handler returned, for the page that is drawn in answer.
	refused error
}

func (r *request) actor() access.Actor { return r.member.Actor() }

// value returns a field of the form or the query, trimmed, as text that every database can hold.
func (r *request) value(name string) string { return clean(r.gin.Request.FormValue(name)) }

// values is value for a field of the form that may be repeated.
func (r *request) values(name string) []string {
	return collect.Map(r.gin.Request.PostForm[name], clean)
}

// given is value for a field that a form may lack, in which case it is nil.
func (r *request) given(name string) *string {
	if value := r.value(name); r.gin.Request.Form.Has(name) {
		return &value
	}
	return nil
}

// param returns a parameter of the path, cleaned like a value.
func (r *request) param(name string) string { return clean(r.gin.Param(name)) }

func clean(text string) string {
	text = strings.NewReplacer("\x00", "", "\r\n", "\n").Replace(text)
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}

// logRefusal logs a member's action that changed nothing. One that succeeds is logged by its use case.
func (r *request) logRefusal(cause error) error {
	if r.route.method != http.MethodPost || r.member.Login == "" {
		return nil
	}
	var subject string
	if len(r.gin.Params) > 0 {
		subject = r.gin.Params[0].Value
	}
	return r.console.Audit.Refusal(r.ctx, r.actor(), r.route.action, subject, cause)
}

// redirect ends an action at a path that follows /console, where message is shown unless it is empty.
func (r *request) redirect(to, message string) error {
	if message != "" {
		r.setFlash(message)
	}
	r.gin.Redirect(http.StatusSeeOther, root+to)
	return nil
}

// finish ends an action that returned err. If that is nil, it redirects.
func (r *request) finish(err error, to, message string) error {
	if err != nil {
		return err
	}
	return r.redirect(to, message)
}

// back returns the page that the form was on, with its filters, or else fallback.
func (r *request) back(fallback string) string { return pathOr(r.origin(), fallback) }

// pathOr returns what follows /console in address or, if that is outside the console, fallback.
func pathOr(address, fallback string) string {
	return strings.TrimPrefix(cmp.Or(ownAddress(address), root+fallback), root)
}

// download answers with a file, unless making it has failed.
func (r *request) download(file sheet.Download, err error) error {
	if err != nil || r.drawing != nil {
		return err
	}
	return web.Stream(r.gin, file, true)
}

// ownAddress returns the path and query of an address inside the console, or else "".
func ownAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" ||
		!strings.HasPrefix(path.Clean(u.Path)+"/", root+"/") || !strings.HasPrefix(u.RequestURI(), root) {
		return ""
	}
	return u.RequestURI()
}
