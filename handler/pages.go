package handler

import (
	"bytes"
	"errors"
	"html/template"
	"net/http"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access/link"
	"wxadvisor/internal/access/signin"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/inbox"
	"wxadvisor/templates"
)

// pages serves the private mobile pages that messages link to.
type pages struct {
	*web.Services
	templates *template.Template
}

func mountPages(router *gin.Engine, services *web.Services) error {
	parsed, err := template.New("").Funcs(templates.Funcs()).ParseFS(services.Files, "pages/*.html")
	if err != nil {
		return err
	}
	p := &pages{services, parsed}
	private := router.Group("", keepPrivate)
	private.GET(string(link.Strategy)+":token", p.sent)
	private.GET(string(link.Portfolio)+":token", p.portfolio)
	private.POST(string(link.Portfolio)+":token", p.editPortfolio)
	private.GET(string(link.ModelPortfolio)+":token", p.modelPortfolio)
	private.POST(string(link.ModelPortfolio)+":token", p.postModelPortfolio)
	private.GET(string(link.Brief)+":token", p.brief)
	router.GET("/static/:name", p.static)
	return nil
}

// keepPrivate keeps a page and its address from being cached, indexed or passed on.
func keepPrivate(c *gin.Context) {
	c.Header("Cache-Control", "no-store")
	c.Header("Referrer-Policy", "no-referrer")
	c.Header("X-Robots-Tag", "noindex")
	c.Header("X-Content-Type-Options", "nosniff")
	c.Header("Content-Security-Policy",
		"default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'")
}

func (p *pages) sent(c *gin.Context) {
	page, owner, err := p.Inbox.OpenSent(c.Request.Context(), c.Param("token"))
	switch {
	case !p.admit(c, owner, err):
		return
	case page.Bulletin != nil && page.Bulletin.Portfolio != "":
		p.showModelPortfolio(c, owner, page.Bulletin.Portfolio, nil)
	case page.Bulletin != nil:
		p.render(c, http.StatusOK, "bulletin.html", page.Bulletin)
	default:
		p.render(c, http.StatusOK, "strategy.html", page.Strategy)
	}
	p.countOpening(c, page.Row)
}

func (p *pages) brief(c *gin.Context) {
	page, owner, err := p.Inbox.OpenBrief(c.Request.Context(), c.Param("token"))
	if p.admit(c, owner, err) {
		p.render(c, http.StatusOK, "brief.html", page)
	}
}

// admit takes the outcome of opening a link, and reports whether the visitor may have its page.
// If not, it has answered them. A page without an owner is for anyone.
func (p *pages) admit(c *gin.Context, owner string, err error) bool {
	if err == nil && owner != "" {
		err = p.SignIn.Require(c.Writer, c.Request, owner)
	}
	if err != nil {
		p.fail(c, err)
	}
	return err == nil
}

func (p *pages) fail(c *gin.Context, err error) {
	switch {
	case errors.Is(err, signin.ErrRedirected):
	case errors.Is(err, signin.ErrStranger):
		p.render(c, http.StatusForbidden, "problem.html", "stranger")
	case errors.Is(err, signin.ErrFailed):
		p.render(c, http.StatusForbidden, "problem.html", "sign_in_failed")
	case errors.Is(err, signin.ErrSignedOut):
		p.render(c, http.StatusForbidden, "problem.html", "signed_out")
	case errors.Is(err, signin.ErrUnavailable):
		p.Logger.Warn("a personal page stays closed", "route", c.FullPath(), "error", err)
		p.render(c, http.StatusForbidden, "problem.html", "no_sign_in")
	case errors.Is(err, link.ErrExpired):
		p.render(c, http.StatusGone, "problem.html", "expired")
	case errors.Is(err, link.ErrInvalid):
		p.render(c, http.StatusNotFound, "problem.html", "invalid")
	case errors.Is(err, inbox.ErrBriefUnpublished):
		p.render(c, http.StatusGone, "problem.html", "unpublished")
	case errors.As(err, &compliance.NotEligibleError{}):
		p.render(c, http.StatusForbidden, "problem.html", "clients")
	default:
		p.Logger.Error("cannot show a page", "route", c.FullPath(), "error", err)
		p.render(c, http.StatusServiceUnavailable, "problem.html", "unavailable")
	}
}

func (p *pages) render(c *gin.Context, status int, name string, data any) {
	var page bytes.Buffer
	err := p.templates.ExecuteTemplate(&page, name, struct {
		Firm compliance.Firm
		Data any
	}{p.Firm, data})
	if err != nil {
		p.Logger.Error("cannot render a page", "page", name, "error", err)
		c.Status(http.StatusInternalServerError)
		return
	}
	c.Data(status, "text/html; charset=utf-8", page.Bytes())
}

func (p *pages) static(c *gin.Context) {
	c.Header("Cache-Control", "public, max-age=3600")
	http.ServeFileFS(c.Writer, c.Request, p.Files, "static/"+c.Param("name"))
}
