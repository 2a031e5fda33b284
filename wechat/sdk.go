package wechat

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/silenceper/wechat/v2/util"
)

// routeSDK replaces the SDK's HTTP client. That client is a process global and
// the SDK's URLs are constants, so each request names its endpoint in its
// context, and Clients with different hosts can share a process.
var routeSDK = sync.OnceFunc(func() {
	util.DefaultHTTPClient = &http.Client{Transport: sdkRouter{}}
})

type endpointKey struct{}

// through returns a context whose SDK calls go to e.
func through(ctx context.Context, e *endpoint) context.Context {
	return context.WithValue(ctx, endpointKey{}, e)
}

type sdkRouter struct{}

// RoundTrip implements http.RoundTripper. Requests that are not this package's
// travel as they would have without it.
func (sdkRouter) RoundTrip(req *http.Request) (*http.Response, error) {
	e, ok := req.Context().Value(endpointKey{}).(*endpoint)
	if !ok {
		return http.DefaultTransport.RoundTrip(req)
	}
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	answer, err := e.post(req.Context(), req.URL.RequestURI(), body)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(answer))}, nil
}
