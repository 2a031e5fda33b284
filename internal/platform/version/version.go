// Package version keeps an edit from undoing a change that its author never saw. What
// can be edited is shown with a version, and an edit may send that back. Its use case
// compares the two in the transaction that writes, under the lock that orders writers.
// An edit that would change nothing is never refused, so repeating one is safe.
package version

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
)

// None is the version of what does not exist, or is empty.
const None = "none"

// Of returns the version of something that consists of values, which must encode as JSON.
// It lets a guess at them be checked, so show it only to those who may read them.
func Of(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // a hash never fails
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// IsStale reports whether an edit saw a version other than the current one. One that names none is not stale.
func IsStale(seen, current string) bool { return seen != "" && seen != current }

// Change says who changed something last, and when. It is zero if that is not known.
type Change struct {
	By string
	At time.Time
}

// Conflict returns the fault that refuses an edit begun before the change.
func (c Change) Conflict() error {
	if c.By == "" {
		return fault.Conflict.New("stale_version", "", "this has changed since you read it, so nothing was done")
	}
	return fault.Conflict.New("changed_by_another", "", "%s changed this at %s, after you read it, so nothing was done",
		fault.English.Actor(c.By), c.At.In(clock.Shanghai).Format(time.DateTime))
}

// IsConflict reports whether err is from Change.Conflict.
func IsConflict(err error) bool {
	mistake := fault.Of(err)
	return mistake != nil && (mistake.Code == "stale_version" || mistake.Code == "changed_by_another")
}
