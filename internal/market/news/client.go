package news

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"wxadvisor/internal/clock"
)

const (
	maxBodyBytes = 4 << 20

	callsPerSecond = 2
	burst          = 8

	firstPause   = 5 * time.Minute
	longestPause = 2 * time.Hour
)

// errRefused marks the ways in which hosts turn away a client they have had enough of.
var errRefused = errors.New("the host refused us")

// Client calls one host at a polite rate, and leaves it alone after a refusal,
// for twice as long each time. It is safe for concurrent use.
type Client struct {
	wall    clock.Clock
	limiter *rate.Limiter

	mu          sync.Mutex
	pause       time.Duration
	pausedUntil time.Time
}

// NewClient returns a Client whose pauses run on wall.
func NewClient(wall clock.Clock) *Client {
	return &Client{wall: wall, limiter: rate.NewLimiter(callsPerSecond, burst)}
}

// IsWebAddress reports whether address is an http or https URL.
func IsWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// Get returns a body that is neither empty nor a web page. The referer may be
// empty. Errors never quote the address, which may hold a key.
func (c *Client) Get(ctx context.Context, address, referer string) ([]byte, error) {
	c.mu.Lock()
	left := c.pausedUntil.Sub(c.wall.Now())
	c.mu.Unlock()
	if left > 0 {
		return nil, fmt.Errorf("%w, and is left alone for another %s", errRefused, left.Round(time.Second))
	}
	if err := c.limiter.Wait(ctx); err != nil {
		return nil, fmt.Errorf("waiting for a turn: %w", err)
	}
	body, err := get(ctx, address, referer)

	c.mu.Lock()
	defer c.mu.Unlock()
	switch now := c.wall.Now(); {
	case now.Before(c.pausedUntil): // a call made alongside this one has already been refused
	case errors.Is(err, errRefused):
		c.pause = min(max(2*c.pause, firstPause), longestPause)
		c.pausedUntil = now.Add(c.pause)
	case err == nil:
		c.pause = 0
	}
	return body, err
}

func get(ctx context.Context, address, referer string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the address is malformed")
	}
	if referer != "" {
		req.Header.Set("Referer", referer)
	}
	resp, err := http.DefaultClient.Do(req)
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return nil, fmt.Errorf("%w by closing the connection", errRefused)
	}
	if err != nil {
		return nil, errors.Unwrap(err) // always a *url.Error
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK:
	case http.StatusForbidden, http.StatusTooManyRequests:
		return nil, fmt.Errorf("%w with HTTP status %d", errRefused, resp.StatusCode)
	default:
		return nil, fmt.Errorf("HTTP status %d", resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBodyBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	if len(body) > maxBodyBytes {
		return nil, fmt.Errorf("the reply is larger than %d bytes", maxBodyBytes)
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch start := bytes.ToLower(body[:min(len(body), 16)]); {
	case len(body) == 0:
		return nil, errors.New("the reply is empty")
	case bytes.HasPrefix(start, []byte("<html")), bytes.HasPrefix(start, []byte("<!doctype html")):
		return nil, errors.New("the reply is a web page, not data")
	}
	return body, nil
}
