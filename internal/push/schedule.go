package push

import (
	"context"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Schedule is a push that goes out once on every trading day.
type Schedule struct {
	Name string
	Spec Spec
	// CatchUp is how late it may still start.
	CatchUp time.Duration
}

func (sc Schedule) caller() string { return "schedule:" + sc.Name }

// Fire starts the push that was due at a time on the business clock, unless the market
// was closed that day or it has been started. If it is too late, the staff are told instead.
// While it waits for the market to show that the day trades, or for its audience to exist, it is not done.
func (s *Service) Fire(ctx context.Context, schedule Schedule, due time.Time) (done bool, err error) {
	day, now := market.DateOf(due), s.Market.Now()
	inTime := !now.After(s.deadline(schedule, due))
	_, unresolved := s.withFilter(ctx, schedule.Spec)
	switch status := s.Market.StatusOf(ctx, day); {
	case status == market.DayClosed:
		return true, nil
	case fault.Invalid.Is(unresolved):
		return !inTime, s.reportUnfired(ctx, schedule, due, "schedule_no_audience", inTime)
	case status == market.DayUnproven && now.Before(notBeforeOpen(due).Add(tellStaffAfter)):
		return false, nil
	case status == market.DayUnproven:
		return !inTime, s.reportUnfired(ctx, schedule, due, "schedule_waiting", inTime)
	case !inTime:
		return true, s.reportUnfired(ctx, schedule, due, "schedule_missed", inTime)
	}
	schedule.Spec.Scheduled = true
	_, err = s.StartAutomatic(ctx, schedule.caller(), string(day), schedule.Spec)
	if fault.Conflict.Is(err) {
		return true, nil // it fired before its configuration was changed
	}
	return true, err
}

// deadline is the last moment to start. On a day that the calendar does not know, the proof
// of trading cannot come before the open, and a file of closing prices may take all evening.
func (s *Service) deadline(schedule Schedule, due time.Time) time.Time {
	day := market.DateOf(due)
	switch {
	case s.Market.Knows(day):
		return due.Add(schedule.CatchUp)
	case due.Before(day.CloseTime()):
		return notBeforeOpen(due).Add(max(schedule.CatchUp, tellStaffAfter))
	}
	return due.Add(max(schedule.CatchUp, day.At(24, 0).Sub(due)))
}

func notBeforeOpen(t time.Time) time.Time {
	return t.Add(max(0, market.DateOf(t).OpenTime().Sub(t)))
}

// reportUnfired alerts the staff, once, unless the push has started. Past its deadline,
// a schedule that had not fired in the month before is new, not missed.
func (s *Service) reportUnfired(
	ctx context.Context, schedule Schedule, due time.Time, alert string, inTime bool,
) error {
	day, dueOnWall := market.DateOf(due), s.Wall.Now().Add(due.Sub(s.Market.Now()))
	key := s.keyOf(schedule.caller(), string(day), schedule.Spec)
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		var fired, firedBefore int64
		if err := tx.Model(&model.PushKey{}).Where("id = ?", key.ID).Count(&fired).Error; err != nil || fired > 0 {
			return err
		}
		err := tx.Model(&model.Push{}).Where("created_at BETWEEN ? AND ? AND caller = ?",
			model.MillisOf(dueOnWall.AddDate(0, -1, 0)), model.MillisOf(dueOnWall), schedule.caller()).
			Count(&firedBefore).Error
		if err != nil || firedBefore == 0 && !inTime {
			return err
		}
		if !inTime {
			s.Logger.ErrorContext(ctx, "a scheduled push was not sent", "schedule", schedule.Name, "day", day)
		}
		return s.Outbox.Alerts.Alert(tx, alert+":"+key.ID, alert, firing{schedule.Name, day})
	})
}

// firing is one day's run of a schedule.
type firing struct {
	Name string
	Day  market.Date
}

func (f firing) String() string { return f.Name + "（" + string(f.Day) + "）" }
