package delivery

import (
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// Switch is the stop switch for all advice. Every send checks it in the
// transaction that begins the send, so it acts at once on every replica.
type Switch struct {
	Stopped bool      `json:"stopped"`
	By      string    `json:"by,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	At      time.Time `json:"at,omitzero"`
	Again   *Renewal  `json:"again,omitempty" doc:"The latest stop that was made while it was stopped already."`
	Version string    `json:"version,omitempty" doc:"Changes with every stop. Send it with a resume."`
}

// Renewal is a stop that found sending stopped.
type Renewal struct {
	By     string    `json:"by"`
	Reason string    `json:"reason,omitempty"`
	At     time.Time `json:"at"`
}

const stopSwitch model.State[Switch] = "sending"

// ReadSwitch returns the stop switch.
func ReadSwitch(db *gorm.DB) (Switch, error) {
	current, err := stopSwitch.Read(db)
	return current.versioned(), err
}

// versioned gives a version to a stop that was stored without one, by a restore or an earlier release.
func (s Switch) versioned() Switch {
	if s.Stopped && s.Version == "" {
		s.Version = version.Of(s.By, s.At.UnixMilli())
	}
	return s
}

// Stop stops sending and returns the switch. changed is false if it was stopped already, and then the stop is renewed.
func Stop(tx *model.Tx, now time.Time, by, reason string) (_ Switch, changed bool, err error) {
	current, err := stopSwitch.Lock(tx)
	if err != nil {
		return current, false, err
	}
	reason, now = model.Storable(reason, 200), now.In(clock.Shanghai)
	if changed = !current.Stopped; changed {
		current = Switch{Stopped: true, By: by, Reason: reason, At: now}
	} else {
		current.Again = &Renewal{By: by, Reason: reason, At: now}
	}
	current.Version = model.NewID()
	return current, changed, stopSwitch.Save(tx, current)
}

// Resume lets messages be admitted again, unless there has been a stop since the version seen, which may be empty.
func Resume(tx *model.Tx, seen string) error {
	current, err := stopSwitch.Lock(tx)
	switch {
	case err != nil:
		return err
	case !current.Stopped, !version.IsStale(seen, current.versioned().Version):
		return stopSwitch.Save(tx, Switch{})
	case current.Again != nil:
		return version.Change{By: current.Again.By, At: current.Again.At}.Conflict()
	}
	return version.Change{By: current.By, At: current.At}.Conflict()
}
