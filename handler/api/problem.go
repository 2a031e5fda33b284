package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/platform/fault"
)

// problem is the body of every error.
type problem struct {
	OK      bool   `json:"ok" doc:"Always false."`
	Message string `json:"error" doc:"What is wrong, in the language of Accept-Language."`
	Code    string `json:"error_code,omitempty" doc:"A stable name for a mistake in the request."`
	Field   string `json:"field,omitempty" doc:"The field at fault, if one is."`
}

// refusal is an error of the protocol, which no use case has a fault.Kind for.
type refusal struct {
	status int
	// code is empty if the caller made no mistake.
	code string
	*fault.Text
}

var (
	errNoRoute = refusal{http.StatusNotFound, "no_such_route",
		fault.Say("no_such_route", "there is no such route; /openapi.json lists them")}
	errWrongMethod = refusal{http.StatusMethodNotAllowed, "wrong_method",
		fault.Say("wrong_method", "this route does not take that method")}
	errTooSlow = refusal{http.StatusServiceUnavailable, "",
		fault.Say("service_too_slow", "the service could not answer in time; try again")}
	errInternal = refusal{http.StatusInternalServerError, "",
		fault.Say("service_failed", "the service failed; its log has the cause")}
)

// fail answers with err if it is the caller's mistake. Any other is only logged.
func (s *server) fail(c *gin.Context, err error) {
	r := refusalOf(err)
	if r.status >= http.StatusInternalServerError && c.Request.Context().Err() == nil {
		s.Logger.Error("API request failed", "route", c.FullPath(), "error", err)
	}
	if !web.Retract(c) {
		return
	}
	if r.status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", "Bearer")
	}
	language := fault.Match(strings.Join(c.Request.Header.Values("Accept-Language"), ","))
	c.Header("Content-Language", string(language))
	c.Writer.Header().Add("Vary", "Accept-Language")
	_ = writeJSON(c, r.status, problem{Message: r.WithField(language), Code: r.code, Field: r.Field}) // strings always encode
}

// refusalOf never gives a caller's mistake a 429 or a 5xx, whose bodies Dify hides.
func refusalOf(err error) refusal {
	if r, ok := errors.AsType[refusal](err); ok {
		return r
	}
	if mistake := fault.Of(err); mistake != nil {
		text := &mistake.Text
		if mistake.Code == "unknown_field" {
			text = fault.Say("unknown_field.pasted",
				"%v. If it is part of a text that was pasted between quotes, send a form instead",
				fault.Rename(mistake, mistake.Field, ""))
			text.Field = mistake.Field
		}
		return refusal{mistake.Kind.HTTPStatus(), mistake.Code, text}
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return errTooSlow
	}
	return errInternal
}
