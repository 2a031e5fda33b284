// Package feed holds what the price feeds share: hosts behind circuit
// breakers, and the arithmetic that turns their replies into quotes and returns.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
	"golang.org/x/time/rate"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/web"
	"wxadvisor/internal/platform/clock"
)

const (
	maxBodyBytes   = 2 << 20
	requestTimeout = 5 * time.Second

	failuresToOpen = 5
	failurePause   = 30 * time.Second

	statusSinaOveruse = 456
)

// Config describes one host of a feed.
type Config struct {
	Source, Part string // as in market.SourceHealth
	URL          string // a base URL, which may include a path
	Referer      string
	UserAgent    string
	Rate         rate.Limit // requests a second
	Burst        int
	BlockPause   time.Duration // how long a block pauses requests
	Clock        clock.Clock   // stamps the health record; default: the system clock
}

// Host is one server of a feed. It is safe for concurrent use.
type Host struct {
	config   Config
	client   *web.Client                         // pauses after a block
	failures *gobreaker.CircuitBreaker[struct{}] // pauses after other failures

	mu     sync.Mutex
	health market.SourceHealth
}

// NewHost returns a Host without contacting it.
func NewHost(c Config) (*Host, error) {
	if !web.IsAddress(c.URL) {
		return nil, fmt.Errorf("the %s host of %s must be an http:// or https:// URL", c.Part, c.Source)
	}
	c.URL, c.Clock = strings.TrimRight(c.URL, "/"), cmp.Or[clock.Clock](c.Clock, clock.Wall{})
	policy := web.Policy{
		HTTP: &http.Client{
			Timeout: requestTimeout,
			// A redirect leads to a block page or a notice, never to data.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		Rate: c.Rate, Burst: c.Burst, MaxBytes: maxBodyBytes, UserAgent: c.UserAgent,
		BlockStatuses: []int{statusSinaOveruse, http.StatusNotImplemented}, MarkupMeansBlock: true,
		FirstPause: c.BlockPause, MaxPause: c.BlockPause,
	}
	client := web.NewClient(policy, clock.Wall{})
	return &Host{
		config: c,
		client: client,
		failures: gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
			Timeout:     failurePause,
			ReadyToTrip: func(n gobreaker.Counts) bool { return n.ConsecutiveFailures >= failuresToOpen },
			OnStateChange: func(_ string, _, to gobreaker.State) {
				if to == gobreaker.StateOpen {
					client.RefuseWaiting(gobreaker.ErrOpenState)
				}
			},
			IsExcluded: func(err error) bool {
				return errors.Is(err, context.Canceled) || errors.Is(err, web.ErrNotSent)
			},
		}),
		health: market.SourceHealth{Name: c.Source, Part: c.Part},
	}, nil
}

// Fetch gets path from the host and parses the body, which is never empty. A
// body that does not parse counts against the host like any other failure. During
// a pause the error is market.ErrPaused. No error holds the URL.
func Fetch[T any](ctx context.Context, h *Host, path string, parse func(body []byte) (T, error)) (T, error) {
	var result T
	err := h.get(ctx, path, func(body []byte) (err error) {
		result, err = parse(body)
		return err
	})
	switch notSent := errors.Is(err, web.ErrNotSent); {
	case notSent && errors.Is(err, web.ErrBlocked),
		errors.Is(err, gobreaker.ErrOpenState), errors.Is(err, gobreaker.ErrTooManyRequests):
		return result, market.ErrPaused
	case !notSent:
		h.record(err)
	}
	return result, err
}

// get waits outside the breaker, whose one trial after a pause must not be spent in the queue.
func (h *Host) get(ctx context.Context, path string, read func(body []byte) error) error {
	if h.failures.State() == gobreaker.StateOpen {
		return gobreaker.ErrOpenState
	}
	if err := h.client.Wait(ctx); err != nil {
		return err
	}
	_, err := h.failures.Execute(func() (struct{}, error) {
		body, err := h.client.Send(ctx, h.config.URL+path, h.config.Referer)
		if err == nil {
			err = read(body)
		}
		return struct{}{}, err
	})
	return err
}

func (h *Host) record(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if now := h.config.Clock.Now(); err == nil {
		h.health.LastSuccess = now
	} else {
		h.health.LastFailure, h.health.LastError = now, err.Error()
	}
}

func (h *Host) breaker() market.BreakerState {
	blocked, pauseLeft := h.client.Blocked()
	switch state := h.failures.State(); {
	case pauseLeft > 0, state == gobreaker.StateOpen:
		return market.BreakerOpen
	case blocked, state == gobreaker.StateHalfOpen:
		return market.BreakerHalfOpen
	}
	return market.BreakerClosed
}

// Health reports on each of the hosts.
func Health(hosts ...*Host) []market.SourceHealth {
	report := make([]market.SourceHealth, len(hosts))
	for i, h := range hosts {
		h.mu.Lock()
		report[i] = h.health
		h.mu.Unlock()
		report[i].Breaker = h.breaker()
	}
	return report
}
