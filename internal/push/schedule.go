package push

import (
	"context"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// Firing is one trading day's push of a schedule.
type Firing struct {
	Name string
	Day  market.Date
}

func (f Firing) String() string { return f.Name + "（" + string(f.Day) + "）" }

func (f Firing) caller() string { return "schedule:" + f.Name }

// Key is the id of its idempotency key. It must stay the same in every release, or an upgrade would fire twice.
func (f Firing) Key() string { return keyID(f.caller(), string(f.Day)) }

// PushID returns the id of its push, which is empty until that has started.
func (f Firing) PushID(db *gorm.DB) (string, error) {
	key, err := model.First[model.PushKey](db.Where("id = ?", f.Key()))
	return key.PushID, err
}

// Check returns a spec with its defaults and its audience's filter, or the fault that would refuse its recipients now.
func (s *Service) Check(ctx context.Context, spec Spec) (Spec, error) {
	spec, err := s.normalise(spec)
	if err != nil {
		return spec, err
	}
	return s.withFilter(ctx, spec)
}

// Commit starts a planned push as part of tx, and returns its id.
type Commit func(tx *model.Tx) (id string, err error)

// PlanFiring plans the push of a spec that Check has returned. It writes nothing, so
// that the caller can commit it together with a last look at the schedule.
func (s *Service) PlanFiring(ctx context.Context, f Firing, spec Spec) (Commit, error) {
	spec.Scheduled = true
	p, err := s.plan(ctx, f.caller(), spec)
	key := s.keyOf(f.caller(), string(f.Day), spec)
	return func(tx *model.Tx) (string, error) {
		return s.commit(ctx, tx, access.System(f.caller()), access.StartPush, spec, p.row, key)
	}, err
}

// LastStart is the last moment to start a push that was due at a time on the business clock. On a day that the calendar
// does not know, the proof of trading cannot come before the open, and a file of closing prices may take all evening.
func (s *Service) LastStart(due time.Time, catchUp time.Duration) time.Time {
	day := market.DateOf(due)
	switch {
	case s.Market.Knows(day):
		return due.Add(catchUp)
	case due.Before(day.CloseTime()):
		return notBeforeOpen(due).Add(max(catchUp, tellStaffAfter))
	}
	return due.Add(max(catchUp, day.At(24, 0).Sub(due)))
}

// TradesOverdue is when the staff should hear that a push due then still waits for the market to show trades.
func TradesOverdue(due time.Time) time.Time { return notBeforeOpen(due).Add(tellStaffAfter) }

func notBeforeOpen(t time.Time) time.Time {
	return t.Add(max(0, market.DateOf(t).OpenTime().Sub(t)))
}
