package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/internal/tabular/sheet"
)

func TestMain(m *testing.M) {
	gin.SetMode(gin.ReleaseMode)
	os.Exit(m.Run())
}

// testDeps has no domain behind it. The key "all" has every scope, and "no-push" all but that one.
func testDeps(log io.Writer) *web.Services {
	var keys access.Keys
	all := []access.Scope{access.Read, access.Push, access.Clients}
	keys.List = []access.Key{{Secret: "all", Scopes: all}}
	for i, scope := range all {
		keys.List = append(keys.List, access.Key{Secret: "no-" + string(scope), Scopes: slices.Concat(all[:i], all[i+1:])})
	}
	return &web.Services{Keys: keys, PublicURL: "https://advisor.example/", Version: "1", Logger: slog.New(slog.NewTextHandler(log, nil))}
}

func mounted(t *testing.T) *gin.Engine {
	router := gin.New()
	router.HandleMethodNotAllowed = true
	require.NoError(t, Mount(router, testDeps(io.Discard)))
	return router
}

func call(router http.Handler, method, path, key string, body io.Reader) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, path, body), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+key)
	router.ServeHTTP(response, request)
	return response
}

func TestEveryRouteChecksKeyAndScopeBeforeTheBody(t *testing.T) {
	router := mounted(t)
	for _, r := range router.Routes() {
		if r.Path == "/openapi.json" {
			continue
		}
		lacking := "no-clients"
		if strings.HasPrefix(r.Path, "/api/v1/pushes") || strings.HasSuffix(r.Path, "publish") || strings.HasSuffix(r.Path, "/replies") ||
			strings.HasPrefix(r.Path, "/api/v1/schedules") {
			lacking = "no-push"
		} else if strings.HasPrefix(r.Path, "/api/v1/backcheck") || strings.HasPrefix(r.Path, "/api/v1/briefs") ||
			r.Method == http.MethodGet && slices.Contains([]string{"/api/v1/portfolios", "/api/v1/portfolios/:name"}, r.Path) {
			lacking = "no-read"
		}
		for key, want := range map[string]int{"": 401, "wrong": 401, lacking: 403} {
			body := strings.NewReader("{")
			response := call(router, r.Method, r.Path, key, body)
			assert.Equal(t, want, response.Code, r.Path)
			assert.Contains(t, response.Body.String(), `{"ok":false,"error":"`)
			assert.Equal(t, 1, body.Len())
		}
	}
}

func TestMistakesOutsideTheFields(t *testing.T) {
	router := mounted(t)
	for want, response := range map[int]*httptest.ResponseRecorder{
		400: call(router, "POST", "/api/v1/pushes?dry_run=true", "all", strings.NewReader(`{"user_id": "u"}`)),
		404: call(router, "POST", "/api/v1/push", "all", nil),
		405: call(router, "DELETE", "/api/v1/pushes", "all", nil),
		413: call(router, "POST", "/api/v1/pushes", "all", bytes.NewReader(make([]byte, maxBodyBytes+1))),
	} {
		assert.Equal(t, want, response.Code)
		assert.Contains(t, response.Body.String(), `{"ok":false,"error":"`)
	}
}

func exporting(log io.Writer, write func(io.Writer) error) http.Handler {
	router, deps := gin.New(), testDeps(log)
	s := &server{Services: deps, router: router, document: newDocument(deps), imports: make(chan struct{}, maxImports)}
	add(s, route{pattern: "GET /", responses: []response{}, action: access.ReadResearch}, func(context.Context, access.Actor, struct{}) (sheet.Download, error) {
		return sheet.Download{ContentType: "text/csv", Name: "report.csv", Write: write}, nil
	})
	return router
}

func TestOurFailuresAreLoggedAndNotShown(t *testing.T) {
	for _, c := range []struct {
		status int
		write  func(io.Writer) error
	}{
		{500, func(io.Writer) error { return errors.New("internals") }},
		{500, func(io.Writer) error { panic("internals") }},
		{503, func(io.Writer) error { return errors.Join(errors.New("internals"), context.DeadlineExceeded) }},
	} {
		var log strings.Builder
		response := call(exporting(&log, c.write), "GET", "/", "all", nil)
		assert.Equal(t, c.status, response.Code)
		assert.NotContains(t, response.Body.String(), "internals")
		assert.Contains(t, response.Header().Get("Content-Type"), jsonType)
		assert.Empty(t, response.Header().Get("Content-Disposition"))
		assert.Contains(t, log.String(), "internals")
	}
}

func TestADownloadThatFailsDoesNotLookWhole(t *testing.T) {
	service := httptest.NewServer(exporting(io.Discard, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 64<<10))
		return errors.New("the database went away")
	}))
	defer service.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, service.URL, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer all")
	response, err := service.Client().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestDocumentSuitsDify(t *testing.T) {
	router := mounted(t)
	raw := call(router, "GET", "/openapi.json", "", nil).Body.Bytes()
	assert.NotRegexp(t, `"type":\[|oneOf|anyOf|allOf`, string(raw))
	type property struct{ Type, Description string }
	var document struct {
		Servers []struct{ URL string }
		Paths   map[string]map[string]struct {
			OperationID, Summary string
			Parameters           []struct{ Name, Description string }
			RequestBody          struct {
				Content map[string]struct {
					Schema struct {
						Properties map[string]property
						Required   []string
					}
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal(raw, &document))
	assert.Equal(t, "https://advisor.example", document.Servers[0].URL)
	operations := 0
	for path, methods := range document.Paths {
		for _, operation := range methods {
			operations++
			assert.Regexp(t, `^[\w-]+$`, operation.OperationID)
			assert.NotEmpty(t, operation.Summary, path)
			assert.LessOrEqual(t, len(operation.RequestBody.Content), 1, path)
			for _, parameter := range operation.Parameters {
				assert.NotEmpty(t, parameter.Description, parameter.Name)
			}
			for name, p := range operation.RequestBody.Content[jsonType].Schema.Properties {
				assert.Contains(t, []string{"string", "boolean", "integer", "number", "array"}, p.Type, name)
				assert.NotEmpty(t, p.Description, name)
			}
		}
	}
	assert.Len(t, router.Routes(), operations+1)
	body := document.Paths["/api/v1/pushes"]["post"].RequestBody.Content[jsonType].Schema
	assert.Empty(t, body.Required)
	assert.Equal(t, "string", body.Properties["user_id"].Type)
	assert.Equal(t, "array", body.Properties["target_codes"].Type)
	assert.Equal(t, "boolean", body.Properties["dry_run"].Type)
}
