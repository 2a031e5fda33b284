// Package doctor checks that an installation can do its work, and says how to
// mend what cannot. No check sends a message or changes stored data.
package doctor

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/logging"
)

// defaultTimeout allows for a token and a call or two at wechat.timeout's default.
const defaultTimeout = 20 * time.Second

// Status is a check's verdict.
type Status string

// The verdicts.
const (
	OK      Status = "ok"
	Warn    Status = "warn" // the service works, with something missing or at risk
	Fail    Status = "fail"
	Skipped Status = "skipped" // it does not apply, or needs something that failed
)

// Finding is what a check found.
type Finding struct {
	Status Status      `json:"status"`
	Detail *fault.Text `json:"detail"`
	// Mend says what to do about a warning or a failure. Otherwise it is nil.
	Mend *fault.Text `json:"mend,omitzero"`
}

// Found returns a Finding with the detail.
func (s Status) Found(detail *fault.Text) Finding { return Finding{Status: s, Detail: detail} }

// Because returns the Finding of a check that met err.
func (s Status) Because(err error) Finding { return s.Found(fault.Say("doctor.error", "%v", err)) }

// MendBy returns f with the mend.
func (f Finding) MendBy(mend *fault.Text) Finding {
	f.Mend = mend
	return f
}

// Check tests one part of an installation.
type Check struct {
	Name    string
	Timeout time.Duration // zero means 20 s
	Run     func(ctx context.Context) Finding
}

// Known returns a Check whose finding is already known.
func Known(name string, finding Finding) Check {
	return Check{Name: name, Run: func(context.Context) Finding { return finding }}
}

// Result is a check's finding under its name.
type Result struct {
	Check string `json:"check"`
	Finding
}

// Redacted returns r as it may be shown or stored: without secrets, and with its detail on one line.
func (r Result) Redacted(secrets *logging.Redactor) Result {
	r.Detail = r.Detail.Map(secrets.Redact).Map(strings.NewReplacer("\n", "; ", "\t", "").Replace)
	r.Mend = r.Mend.Map(secrets.Redact)
	return r
}

// Run runs the checks together and returns their results in order. One that
// hangs or panics fails alone.
func Run(ctx context.Context, checks []Check) []Result {
	results := make([]Result, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			finding, err := withTimeout(ctx, cmp.Or(check.Timeout, defaultTimeout), check.Run)
			if err != nil {
				finding = Fail.Because(err).
					MendBy(fault.Say("doctor.mend_timeout",
						"See that what it checks is up and that no firewall drops the connection, then run doctor again."))
			}
			results[i] = Result{Check: check.Name, Finding: finding}
		})
	}
	running.Wait()
	return results
}

// withTimeout stops waiting for work at the timeout, even if work ignores its context.
func withTimeout[T any](ctx context.Context, timeout time.Duration, work func(context.Context) T) (none T, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fault.Say("doctor.timed_out",
		"no answer within %s", timeout))
	defer cancel()
	done, panicked := make(chan T, 1), make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked <- fault.Say("doctor.check_itself_broke", "the check itself broke: %v", cause)
			}
		}()
		done <- work(ctx)
	}()
	select {
	case result := <-done:
		return result, nil
	case err := <-panicked:
		return none, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// joinFew joins the first items of a list that may be long.
func joinFew(items []error) *fault.Text {
	const shown = 5
	if len(items) > shown {
		return fault.Say("doctor.more", "%s; and %d more", fault.List(items[:shown]...), len(items)-shown)
	}
	return fault.List(items...)
}
