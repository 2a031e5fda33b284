// Package handler is the HTTP surface. A handler decodes, calls the domain and
// encodes. It serves the wxadvisor binary and is not offered as a library.
package handler

import (
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/api"
	"wxadvisor/handler/console"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/filings"
	"wxadvisor/internal/inbox"
	"wxadvisor/internal/link"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/risk"
	"wxadvisor/internal/research"
	"wxadvisor/wechat"
)

const readyTimeout = 2 * time.Second

// Deps is what the routes work on.
type Deps struct {
	Receiver *wechat.Receiver
	Inbox    *inbox.Inbox
	Delivery *delivery.Service
	Firm     delivery.Firm
	API      api.Deps
	Console  console.Deps
	Holdings *portfolio.Store
	Analyst  *risk.Analyst
	Briefs   *research.Service
	Market   *market.Service
	Links    link.Signer
	MCP      MCP
	Library  *filings.Library
	// Files holds pages/ and static/.
	Files fs.FS
	// Checks must all pass for the replica to be ready.
	Checks []Check
	Logger *slog.Logger
}

// Check is something that the service cannot work without.
type Check struct {
	Name string
	Ping func(ctx context.Context) error
}

// New returns the service's routes.
func New(deps Deps) (http.Handler, error) {
	pages, err := newPages(deps)
	if err != nil {
		return nil, err
	}
	gin.SetMode(gin.ReleaseMode) // any other mode prints to standard output
	router := gin.New()
	router.HandleMethodNotAllowed = true
	router.Use(recoverPanics(deps.Logger))

	callback := newCallback(deps)
	router.GET("/wechat", callback.verify)
	router.POST("/wechat", callback.receive)
	pages.mount(router)
	if err := deps.MCP.mount(router); err != nil {
		return nil, err
	}
	router.POST("/dify/retrieval", retrieval{deps.Library, deps.API.Keys, deps.Logger}.serve)
	if err := console.Mount(router, deps.Console); err != nil {
		return nil, err
	}
	router.GET("/healthz", func(c *gin.Context) { c.String(http.StatusOK, "ok") })
	router.GET("/readyz", ready(deps))
	return router, api.Mount(router, deps.API)
}

// recoverPanics replaces gin's own, which logs the request with its query and headers.
func recoverPanics(log *slog.Logger) gin.HandlerFunc {
	return gin.CustomRecoveryWithWriter(nil, func(c *gin.Context, cause any) {
		log.Error("handler panicked", "route", c.FullPath(), "cause", cause, "stack", string(debug.Stack()))
		c.AbortWithStatus(http.StatusInternalServerError)
	})
}

func ready(deps Deps) gin.HandlerFunc {
	return func(c *gin.Context) {
		ctx, cancel := context.WithTimeout(c.Request.Context(), readyTimeout)
		defer cancel()
		for _, check := range deps.Checks {
			if err := check.Ping(ctx); err != nil {
				deps.Logger.Warn("not ready", "error", err)
				c.String(http.StatusServiceUnavailable, "%s is unavailable", check.Name)
				return
			}
		}
		c.String(http.StatusOK, "ok")
	}
}
