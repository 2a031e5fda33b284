// Package web is the HTTP client of the price and news feeds. It limits the rate
// of requests and the size of replies, and pauses when a host blocks it.
package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"wxadvisor/internal/market/pace"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/tabular/textfile"
)

var (
	// ErrBlocked marks a host's refusal to serve this client.
	ErrBlocked = errors.New("blocked")
	// ErrNotSent marks a request that a pause or the rate limit held back.
	ErrNotSent = errors.New("not sent")

	webPage = regexp.MustCompile(`(?i)^<(html|!doctype html)`)
)

// Policy says how one host is called.
type Policy struct {
	HTTP      *http.Client
	UserAgent string     // default: Go's
	Rate      rate.Limit // requests a second
	Burst     int
	MaxBytes  int // of a reply, after any decompression

	// A closed connection, 403 and 429 always mean a block.
	BlockStatuses    []int
	MarkupMeansBlock bool // for a host whose data never starts with <
	// The pause after a block doubles with each further one, up to MaxPause.
	FirstPause, MaxPause time.Duration
}

// Client makes GET requests to one host. It is safe for concurrent use.
type Client struct {
	policy  Policy
	wall    clock.Clock
	limiter *pace.Limiter

	mu          sync.Mutex
	pause       time.Duration // the latest; 0 once a request has succeeded
	pausedUntil time.Time
}

// NewClient returns a Client whose pauses run on wall.
func NewClient(policy Policy, wall clock.Clock) *Client {
	return &Client{policy: policy, wall: wall, limiter: pace.NewLimiter(policy.Rate, policy.Burst)}
}

// Blocked reports whether the host has blocked the client since the last
// success, and how much of the pause is left.
func (c *Client) Blocked() (blocked bool, left time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pause > 0, max(0, c.pausedUntil.Sub(c.wall.Now()))
}

// Get is Wait and then Send.
func (c *Client) Get(ctx context.Context, address, referer string) ([]byte, error) {
	if err := c.Wait(ctx); err != nil {
		return nil, err
	}
	return c.Send(ctx, address, referer)
}

// Wait takes the permit for one Send. An error wraps ErrNotSent.
func (c *Client) Wait(ctx context.Context) error {
	if err := c.checkPause(); err != nil {
		return err
	}
	if err := c.limiter.Wait(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	return nil
}

// RefuseWaiting fails every Wait in progress with err, so that its caller can turn to another host.
func (c *Client) RefuseWaiting(err error) { c.limiter.Refuse(err) }

func (c *Client) checkPause() error {
	if _, left := c.Blocked(); left > 0 {
		return fmt.Errorf("%w: %w for another %s", ErrNotSent, ErrBlocked, left.Round(time.Second))
	}
	return nil
}

// Send returns a trimmed UTF-8 body that is neither empty nor a web page. The referer
// may be empty. No error quotes the address, which may list holdings or hold a key.
func (c *Client) Send(ctx context.Context, address, referer string) ([]byte, error) {
	if err := c.checkPause(); err != nil { // the block may have come during the wait
		return nil, err
	}
	body, err := c.download(ctx, address, referer)
	if err == nil {
		body, err = c.text(body)
	}
	c.updatePause(err)
	return body, err
}

func (c *Client) updatePause(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch now := c.wall.Now(); {
	case now.Before(c.pausedUntil): // a concurrent request has started the pause
	case errors.Is(err, ErrBlocked):
		c.pause = min(max(2*c.pause, c.policy.FirstPause), c.policy.MaxPause)
		c.pausedUntil = now.Add(c.pause)
		c.RefuseWaiting(ErrBlocked)
	case err == nil:
		c.pause = 0
	}
}

func (c *Client) download(ctx context.Context, address, referer string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the address is malformed")
	}
	if referer != "" {
		req.Header.Set("Referer", referer)
	}
	if c.policy.UserAgent != "" {
		req.Header.Set("User-Agent", c.policy.UserAgent)
	}
	resp, err := c.policy.HTTP.Do(req)
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		// Not a stale idle connection: net/http retries a GET on those.
		return nil, fmt.Errorf("%w: the connection was closed without a reply", ErrBlocked)
	}
	if err != nil {
		return nil, errors.Unwrap(err) // always a *url.Error
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusForbidden, status == http.StatusTooManyRequests,
		slices.Contains(c.policy.BlockStatuses, status):
		return nil, fmt.Errorf("%w: HTTP status %d", ErrBlocked, status)
	case status != http.StatusOK:
		return nil, fmt.Errorf("HTTP status %d", status)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(c.policy.MaxBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	if len(body) > c.policy.MaxBytes {
		return nil, fmt.Errorf("the reply is larger than %d bytes", c.policy.MaxBytes)
	}
	return body, nil
}

// text decodes a body by its bytes, because feeds often declare the wrong encoding.
// A character that one record has cut in half does not spoil the others.
func (c *Client) text(body []byte) ([]byte, error) {
	body, _ = textfile.Decode(body)
	switch body = bytes.TrimSpace(body); {
	case len(body) == 0:
		return nil, errors.New("the reply is empty")
	case c.policy.MarkupMeansBlock && body[0] == '<':
		return nil, fmt.Errorf("%w: the reply is a web page, not data", ErrBlocked)
	case webPage.Match(body):
		return nil, errors.New("the reply is a web page, not data")
	}
	return body, nil
}

// IsAddress reports whether address is an http or https URL.
func IsAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
