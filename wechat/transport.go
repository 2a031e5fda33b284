package wechat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	maxIdleConns   = 512
	maxAnswerBytes = 1 << 20
	// A send on a connection that the far end has just dropped ends in doubt, so
	// idle ones are given up before servers and NAT gateways commonly do.
	idleConnTimeout = 30 * time.Second
)

// endpoint posts JSON to one API host.
//
// It never repeats a request. It uses a bare
// Transport, which follows no redirects and keeps URLs out of its errors, and
// only HTTP/1.1, where net/http repeats a POST only if none of it was written.
type endpoint struct {
	base      string
	timeout   time.Duration
	transport *http.Transport
}

func newEndpoint(base string, timeout time.Duration) (*endpoint, error) {
	if u, ok := parseWebURL(base); !ok || u.User != nil || strings.ContainsAny(base, "?#") {
		return nil, errors.New("wechat: api_base must be an http or https URL without credentials or a query")
	}
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &endpoint{
		base:    strings.TrimRight(base, "/"),
		timeout: timeout,
		transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: timeout}).DialContext,
			TLSHandshakeTimeout: timeout,
			Protocols:           &protocols,
			MaxIdleConns:        maxIdleConns,
			MaxIdleConnsPerHost: maxIdleConns,
			IdleConnTimeout:     idleConnTimeout,
		},
	}, nil
}

// jsonAnswer passes on the result of an exchange only if it is a JSON object with status 200.
func jsonAnswer(status int, answer []byte, err error) ([]byte, error) {
	switch {
	case err != nil:
		return nil, err
	case status != http.StatusOK:
		return nil, &Error{Class: statusClass(status), Message: fmt.Sprintf("HTTP status %d", status)}
	case !isJSONObject(answer):
		return nil, unreadable()
	}
	return answer, nil
}

func isJSONObject(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) }

// exchange makes one request with a JSON body, and returns the status and body of any answer.
func (e *endpoint) exchange(ctx context.Context, method, target string, body []byte) (int, []byte, error) {
	got, err := e.do(ctx, httpRequest{
		method: method, target: target, contentType: "application/json; charset=utf-8", body: body,
		maxAnswer: maxAnswerBytes,
	})
	return got.status, got.body, err
}

type httpRequest struct {
	method, target, contentType string
	body                        []byte
	timeout                     time.Duration // applies if it is longer than the endpoint's
	maxAnswer                   int64         // bytes; the rest is not read
}

type httpAnswer struct {
	status      int
	contentType string
	body        []byte
}

// do makes one request.
func (e *endpoint) do(ctx context.Context, r httpRequest) (httpAnswer, error) {
	ctx, cancel := context.WithTimeout(ctx, max(e.timeout, r.timeout))
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	req, err := http.NewRequestWithContext(ctx, r.method, e.base+r.target, bytes.NewReader(r.body))
	if err != nil {
		return httpAnswer{}, &Error{Class: Invalid, Message: "the request URL is invalid"}
	}
	if r.contentType != "" {
		req.Header.Set("Content-Type", r.contentType)
	}

	resp, err := e.transport.RoundTrip(req)
	if err != nil {
		if !connected.Load() {
			return httpAnswer{}, &Error{Class: Transient, Message: "cannot connect: " + err.Error(), cause: ctx.Err()}
		}
		return httpAnswer{}, interrupted(ctx)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, r.maxAnswer))
	if err != nil && resp.StatusCode == http.StatusOK {
		return httpAnswer{}, interrupted(ctx)
	}
	return httpAnswer{resp.StatusCode, resp.Header.Get("Content-Type"), answer}, nil
}

// statusClass classifies an HTTP status other than 200. WeChat refuses with an
// errcode, so these come from a gateway on the way.
func statusClass(status int) Class {
	switch {
	case status == http.StatusTooManyRequests:
		return Throttled
	case status/100 == 4:
		return Unrecognised
	}
	return InDoubt
}

// interrupted leaves out the transport's error, which may quote what the peer sent.
func interrupted(ctx context.Context) *Error {
	if err := ctx.Err(); err != nil {
		return &Error{Class: InDoubt, Message: "no answer: " + err.Error(), cause: err}
	}
	return &Error{Class: InDoubt, Message: "no answer: the connection broke"}
}

func unreadable() *Error { return &Error{Class: InDoubt, Message: "the answer is unreadable"} }

func parseWebURL(s string) (*url.URL, bool) {
	u, err := url.Parse(s)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}
