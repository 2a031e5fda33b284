// Package handler is the HTTP surface. A handler decodes, calls the domain and
// encodes. It serves the wxadvisor binary and is not offered as a library.
package handler

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/api"
	"wxadvisor/handler/console"
	"wxadvisor/handler/web"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/wechat"
)

// Options are what the routes need besides the services.
type Options struct {
	Receiver *wechat.Receiver
	// RelayURL is the firm's own backend, if it has one.
	RelayURL string
	MCP      MCP
	Probes   Probes
	// TrustedProxies are the addresses and networks whose X-Forwarded-For names the visitor.
	TrustedProxies []string
}

// New returns the service's routes.
func New(services *web.Services, options Options) (http.Handler, error) {
	router := options.Probes.Router()
	router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	backend, err := newRelay(options.RelayURL)
	if err != nil {
		return nil, err
	}
	mountCallback(router, services, options.Receiver, backend)
	router.Use(markAwaited) // for the routes below
	router.POST("/dify/retrieval", retrieval{services}.serve)
	return router, errors.Join(
		router.SetTrustedProxies(options.TrustedProxies),
		mountPages(router, services),
		options.MCP.mount(router, services),
		console.Mount(router, services),
		api.Mount(router, services),
	)
}

// markAwaited puts a request's work before bulk work, since its caller is waiting.
func markAwaited(c *gin.Context) {
	c.Request = c.Request.WithContext(urgency.Mark(c.Request.Context()))
}
