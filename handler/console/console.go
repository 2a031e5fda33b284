// Package console serves the staff's pages at /console. A page is a route, its
// handler, and a template in console/ that defines "title" and "content". For
// every route, serve checks the session, the role, forgery and size limits, and logs what is refused.
//
// A POST handler that returns an error has done enough: refuse draws the form's page again, puts
// back what was entered, and shows the fault beside the input that its field names.
package console

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/model"
)

const root = "/console"

type console struct {
	*web.Services
	pages   pageSet
	table   []route
	origins http.CrossOriginProtection
	// drawer routes the pages that are drawn again for a refused form.
	drawer *gin.Engine
}

// Mount adds the console to router.
func Mount(router *gin.Engine, services *web.Services) (err error) {
	c := &console{Services: services, drawer: gin.New()}
	if c.pages, err = parsePages(c.Files); err != nil {
		return err
	}
	c.table = c.routes()
	for _, rt := range c.table {
		router.Handle(rt.method, root+rt.path, func(g *gin.Context) { c.serve(g, rt) })
		if rt.method == http.MethodGet {
			c.drawer.GET(root+rt.path, func(g *gin.Context) { c.draw(g, rt) })
		}
	}
	return nil
}

// allows reports whether the actor may use the route declared with that method and path.
func (c *console) allows(actor access.Actor, method, path string) bool {
	return slices.ContainsFunc(c.table, func(rt route) bool {
		return rt.method == method && rt.path == path && rt.admits(actor)
	})
}

const (
	defaultMaxBody = 256 << 10
	contentPolicy  = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self' data:; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// serve takes a request through the checks that every route shares, and then to its handler.
func (c *console) serve(g *gin.Context, rt route) {
	g.Header("Content-Security-Policy", contentPolicy)
	g.Header("Cache-Control", "no-store")
	g.Header("Referrer-Policy", "same-origin")
	g.Header("X-Content-Type-Options", "nosniff")
	g.Header("X-Robots-Tag", "noindex")

	r := &request{console: c, gin: g, ctx: g.Request.Context(), route: rt}
	defer r.examined.Close()
	r.chooseLanguage()
	switch err := r.identify(); {
	case err != nil:
		r.logFailure(err)
		r.turnAway(http.StatusInternalServerError, r.refusalOf(err).text)
	case !rt.isPublic() && r.member.Login == "":
		r.askToLogIn()
	case !rt.admits(r.actor()):
		r.turnAway(http.StatusForbidden, r.t("您的角色无权进行此操作。", "Your role does not allow this."))
	case rt.method == http.MethodGet || r.readForm():
		if err := rt.handle(r); err != nil {
			r.discardUploads()
			r.fail(err)
		}
	}
}

// identify finds the session. A visitor without one gets a cookie all the same,
// to which the login form's token is tied.
func (r *request) identify() (err error) {
	if r.token = r.cookie(sessionCookie); r.token == "" {
		r.setSession(rand.Text())
		return nil
	}
	if r.member, err = r.console.Staff.Session(r.ctx, r.token); errors.Is(err, access.ErrNoLogin) {
		return nil
	}
	return err
}

func (r *request) formToken() string { return model.HashID("form", r.token) }

// askToLogIn leads to the login form. That carries what was typed into a form of ours whose
// session has ended, so that nothing is stored for a stranger.
func (r *request) askToLogIn() {
	next := r.gin.Request.URL.RequestURI()
	if r.route.method == http.MethodPost {
		next = ""
		if r.isFromOurSite() {
			if r.salvage(); r.holdForLogin() {
				return
			}
			next = r.origin()
		}
	}
	target := root + "/login"
	if next != "" && r.route.path != "" {
		target += "?next=" + url.QueryEscape(next)
	}
	r.gin.Redirect(http.StatusSeeOther, target)
}

// isFromOurSite reports whether the browser says that one of our pages sent the request.
func (r *request) isFromOurSite() bool {
	req := r.gin.Request
	if site := req.Header.Get("Sec-Fetch-Site"); site != "" {
		return site == "same-origin"
	}
	return req.Header.Get("Origin") != "" && r.console.origins.Check(req) == nil
}

// isFromOurPage reports whether the form, which must have been read, has the session's token.
func (r *request) isFromOurPage() bool {
	return r.console.origins.Check(r.gin.Request) == nil &&
		subtle.ConstantTimeCompare([]byte(r.gin.Request.PostFormValue(tokenField)), []byte(r.formToken())) == 1
}
