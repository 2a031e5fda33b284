package handler

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/gin-gonic/gin"

	"wxadvisor/model"
)

// crawler matches the ways in which a User-Agent declares one: WeChat's mpcrawler, Baiduspider, Googlebot/2.1,
// a link's preview, or the address of its operator. A bare "bot" would match the phones of CUBOT.
var crawler = regexp.MustCompile(`(?i)crawl|spider|preview|bot[/;-]|\bbot\b|https?://`)

// isReader reports whether a request may come from a person who is looking at the page.
func isReader(r *http.Request) bool {
	purpose := r.Header.Get("Sec-Purpose") + r.Header.Get("Purpose")
	return !strings.Contains(purpose, "prefetch") && !crawler.MatchString(r.UserAgent())
}

// countOpening follows the answer to a message's link. A page that is for anyone asks for no
// sign-in, so its visitor is taken for the recipient unless they are signed in as someone else.
func (p *pages) countOpening(c *gin.Context, sent model.Delivery) {
	visitor := p.SignIn.Visitor(c.Request)
	if c.Writer.Status() == http.StatusOK && isReader(c.Request) && (visitor == "" || visitor == sent.OpenID) {
		p.Outbox.Opens.Count(c.Request.Context(), sent)
	}
}
