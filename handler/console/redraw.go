package console

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/gin-gonic/gin"
)

// drawing is a page that is drawn in order to answer another request.
type drawing struct {
	asker  *request
	notice flash
	// markup stays nil unless the address leads to a page that the asker may open.
	markup  []byte
	address *url.URL
	// bases are those of the page's forms.
	bases []basis
}

type drawingKey struct{}

// draw runs a GET route for the asker of a drawing.
func (c *console) draw(g *gin.Context, rt route) {
	d := g.Request.Context().Value(drawingKey{}).(*drawing)
	r := *d.asker
	r.gin, r.route, r.drawing = g, rt, d
	if rt.admits(r.actor()) {
		if err := rt.handle(&r); err != nil {
			r.logFailure(err)
		}
	}
}

// redraw returns the page at address as the user would now get it, under notice. Where there is
// none, it follows a redirect or else goes up the path. It returns nil if that finds nothing.
func (r *request) redraw(address string, notice flash) *drawing {
	const maxTries = 8
	for range maxTries {
		d := &drawing{asker: r, notice: notice}
		get, err := http.NewRequestWithContext(context.WithValue(r.ctx, drawingKey{}, d), http.MethodGet, ownAddress(address), nil)
		if err != nil || get.URL.Path == "" {
			break
		}
		answer := headerOnly{}
		r.console.drawer.ServeHTTP(answer, get)
		if d.address = get.URL; d.markup != nil {
			return d
		}
		if address = answer.Header().Get("Location"); address == "" {
			address = path.Dir(strings.TrimSuffix(get.URL.EscapedPath(), "/"))
		}
	}
	return nil
}

// headerOnly is a ResponseWriter that drops the body.
type headerOnly http.Header

func (h headerOnly) Header() http.Header          { return http.Header(h) }
func (headerOnly) Write(body []byte) (int, error) { return len(body), nil }
func (headerOnly) WriteHeader(int)                {}
