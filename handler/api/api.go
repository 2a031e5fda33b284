// Package api is the JSON API and its OpenAPI document. Each subject has a file
// that declares its routes with add. It serves the wxadvisor binary and is not
// offered as a library.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/tabular/sheet"
)

type server struct {
	*web.Services
	router   *gin.Engine
	document *huma.OpenAPI
	// imports holds a token for each file that is being imported.
	imports chan struct{}
}

// Mount adds the API's routes and /openapi.json to router.
func Mount(router *gin.Engine, services *web.Services) error {
	s := &server{
		Services: services, router: router, document: newDocument(services), imports: make(chan struct{}, maxImports),
	}
	s.schemas().RegisterTypeAlias(reflect.TypeFor[input.ID](), reflect.TypeFor[string]())
	s.schemas().RegisterTypeAlias(reflect.TypeFor[json.Number](), reflect.TypeFor[float64]())
	s.addPushes()
	s.addSchedules()
	s.addReports()
	s.addAudit()
	s.addControl()
	s.addReviews()
	s.addRules()
	s.addHoldings()
	s.addModelPortfolios()
	s.addClients()
	s.addAudiences()
	s.addSubscriptions()
	s.addConversations()
	s.addRatings()
	s.addBriefs()

	document, err := s.encodeDocument()
	if err != nil {
		return fmt.Errorf("the OpenAPI document: %w", err)
	}
	router.GET("/openapi.json", func(c *gin.Context) { c.Data(http.StatusOK, jsonType, document) })
	router.NoRoute(s.unrouted(errNoRoute))
	router.NoMethod(s.unrouted(errWrongMethod))
	return nil
}

func (s *server) unrouted(err error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if strings.HasPrefix(c.Request.URL.Path, "/api/") {
			s.fail(c, err)
		}
	}
}

// route describes an operation. Its id names the tool when Dify imports it.
type route struct {
	id string
	// pattern is the method and the path, as in "GET /api/v1/pushes/{id}".
	pattern              string
	action               access.Action
	summary, description string
	// responses documents a route that returns a reply or a sheet.Download. Any
	// other result is answered, and documented, as a 200 with itself as JSON.
	responses []response
}

// reply is a result that chooses its own status or content type.
type reply func(c *gin.Context) error

func jsonReply(status int, body any) reply {
	return func(c *gin.Context) error { return writeJSON(c, status, body) }
}

// add serves and documents a use case. In is a struct whose fields are tagged
// `path`, `header` or `json`; the last come from the query of a GET, and otherwise
// from the body. Huma's own binding is not used, as it takes only well-typed JSON.
func add[In, Out any](s *server, r route, run func(context.Context, access.Actor, In) (Out, error)) {
	operation := s.describe(r, reflect.TypeFor[In](), reflect.TypeFor[Out](), strings.HasPrefix(r.pattern, "GET "))
	mount(s, r, operation, func(c *gin.Context, actor access.Actor) (out Out, err error) {
		var in In
		if err := bind(c, &in); err != nil {
			return out, err
		}
		return run(c.Request.Context(), actor, in)
	})
}

var inGinNotation = strings.NewReplacer("{", ":", "}", "")

// mount serves an operation: it finds the actor, lets run decode and act, and answers.
func mount[Out any](s *server, r route, operation *huma.Operation, run func(*gin.Context, access.Actor) (Out, error)) {
	serve := func(c *gin.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		actor, err := s.authorise(c, r.action)
		if err != nil {
			return err
		}
		out, err := run(c, actor)
		if err != nil {
			return err
		}
		switch out := any(out).(type) {
		case reply:
			return out(c)
		case sheet.Download:
			return web.Stream(c, out, !strings.HasPrefix(out.ContentType, jsonType))
		}
		return writeJSON(c, http.StatusOK, out)
	}
	s.document.AddOperation(operation)
	s.router.Handle(operation.Method, inGinNotation.Replace(operation.Path), func(c *gin.Context) {
		c.Header("Cache-Control", "no-store")
		c.Header("X-Content-Type-Options", "nosniff")
		if err := serve(c); err != nil {
			s.fail(c, err)
		}
	})
}

// authorise refuses a request before its body is read. A use case authorises and
// logs itself too; reading has none, so reading of followers' data is logged here.
func (s *server) authorise(c *gin.Context, action access.Action) (access.Actor, error) {
	ctx := c.Request.Context()
	actor, err := s.Keys.Authenticate(ctx, access.API, c.GetHeader("Authorization"))
	switch {
	case err != nil:
		return actor, err
	case action.Name == access.ReadClients.Name:
		return actor, s.Audit.Begin(ctx, actor, action, cmp.Or(c.Param("user_id"), c.Query("user_id")), c.FullPath())
	}
	return actor, actor.Authorise(action)
}

// acknowledged answers for a use case that returns nothing.
type acknowledged struct {
	OK bool `json:"ok"`
}

func acknowledge[In any](
	run func(context.Context, access.Actor, In) error,
) func(context.Context, access.Actor, In) (acknowledged, error) {
	return func(ctx context.Context, actor access.Actor, in In) (acknowledged, error) {
		return acknowledged{OK: true}, run(ctx, actor, in)
	}
}

func writeJSON(c *gin.Context, status int, body any) error {
	encoded, err := json.Marshal(body)
	if err == nil {
		c.Data(status, jsonType+"; charset=utf-8", append(encoded, '\n'))
	}
	return err
}
