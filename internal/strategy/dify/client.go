// Package dify makes a published Dify workflow the strategy engine.
//
// Its errors never hold the key, the inputs or the outputs, so they can be logged.
package dify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/strategy"
)

const (
	defaultTimeout = 2 * time.Minute
	stopTimeout    = 3 * time.Second
	// user is all that Dify learns about who asks: views are shared by every follower.
	user = "wxadvisor"
)

// Options says which workflow to run. BaseURL and APIKey are required.
type Options struct {
	// BaseURL is the address of Dify's API, with or without /v1.
	BaseURL string
	// APIKey is the workflow app's own key, which also selects the workflow.
	APIKey string
	// Timeout bounds one run. Zero means two minutes.
	Timeout time.Duration
	// Budget admits each run. The wait for it is outside Timeout.
	Budget *budget.Budget
}

// client is a strategy.Engine on Dify's workflow run API. It never retries, since each run is paid for.
type client struct {
	opts Options
	http *http.Client
}

// NewEngine returns the engine that runs a published workflow. It makes no request.
func NewEngine(opts Options) (strategy.Engine, error) {
	base, err := url.Parse(strings.TrimSpace(opts.BaseURL))
	opts.APIKey = strings.TrimSpace(opts.APIKey)
	switch {
	case err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https"):
		return nil, errors.New("dify: base URL must start with http:// or https://")
	case base.RawQuery != "" || base.Fragment != "" || base.User != nil:
		return nil, errors.New("dify: base URL cannot have a query, a fragment or a user")
	case opts.APIKey == "" || strings.ContainsFunc(opts.APIKey, unicode.IsSpace):
		return nil, errors.New("dify: API key is required, without the word Bearer")
	case opts.Timeout < 0:
		return nil, errors.New("dify: timeout cannot be negative")
	}
	root := strings.TrimSuffix(strings.TrimRight(base.String(), "/"), "/workflows/run")
	opts.BaseURL = strings.TrimSuffix(root, "/v1") + "/v1"
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	// A redirect would resend the evidence to a host that nobody configured.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{opts: opts, http: &http.Client{CheckRedirect: noRedirect}}, nil
}

type request struct {
	Inputs       inputs `json:"inputs,omitzero"`
	ResponseMode string `json:"response_mode,omitempty"`
	User         string `json:"user"`
}

// run returns a finished run. It streams, because Dify Cloud cuts a blocking
// call at 100 s and only a stream names the task in time to stop it.
func (c *client) run(ctx context.Context, in inputs) (run, error) {
	end, err := c.opts.Budget.Begin(ctx)
	if err != nil {
		return run{}, err
	}
	defer end()
	limited, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()

	var seen progress
	err = c.post(limited, "/workflows/run", request{in, "streaming", user}, seen.read)
	if err == nil {
		return seen.run, nil
	}
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("no result within %s", c.opts.Timeout)
	}
	if seen.taskID != "" && !seen.ended {
		if stopErr := c.stop(ctx, seen.taskID); stopErr != nil {
			err = fmt.Errorf("%w; stopping the run also failed: %w", err, stopErr)
		}
	}
	if seen.runID != "" {
		return run{}, fmt.Errorf("dify: run %s: %w", seen.runID, err)
	}
	return run{}, fmt.Errorf("dify: %w", err)
}

// stop ends a run that nobody waits for, which would otherwise go on spending tokens.
func (c *client) stop(ctx context.Context, taskID string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	discard := func(*http.Response) error { return nil }
	return c.post(ctx, "/workflows/tasks/"+taskID+"/stop", request{User: user}, discard)
}

// post hands a response with status 200 to read, and explains any other.
func (c *client) post(ctx context.Context, path string, body request, read func(*http.Response) error) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.opts.BaseURL+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.opts.APIKey)
	req.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(req)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // without the URL
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return read(response)
	}
	var refusal event
	_ = json.NewDecoder(io.LimitReader(response.Body, maxEventBytes)).Decode(&refusal) // a proxy's page has no code
	advice := cmp.Or(explainCode(refusal.Code), explainStatus(response.StatusCode))
	return fmt.Errorf("HTTP %d%s", response.StatusCode, advice)
}

// explainCode repeats only codes that it knows. Dify's messages can quote the inputs.
func explainCode(code string) string {
	var advice string
	switch code {
	case "invalid_param":
		advice = "publish the workflow, and give its start node the text variables evidence, slot, codes and problems"
	case "not_workflow_app":
		advice = "the API key must be that of a workflow app"
	case "provider_not_initialize", "model_currently_not_support", "completion_request_error":
		advice = "check the workflow's model in Dify"
	case "provider_quota_exceeded", "too_many_requests", "rate_limit_error":
		advice = "a limit in Dify was reached"
	default:
		return ""
	}
	return " (" + code + "): " + advice
}

func explainStatus(status int) string {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return ": check the API key, and that the app's API access is on"
	case http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return ": check the base URL"
	}
	return ""
}
