package schedule

import (
	"cmp"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// restore is the schedules as they stood when the database was restored, at a wall time.
type restore struct {
	At        time.Time  `json:"at"`
	Schedules []Schedule `json:"schedules"`
}

// unsettledRestores are those whose runs are yet to be recorded, which takes the business clock and the calendar.
const unsettledRestores model.State[struct {
	Restores []restore `json:"restores,omitempty"`
}] = "schedules_restored"

// NoteRestore keeps the schedules whose time today has passed from firing today, whatever is then done to
// them here or in the file: the original of a restored database may have fired them. No worker may be running.
func (f File) NoteRestore(tx *model.Tx, now time.Time) error {
	all, allErr := f.All(tx.DB)
	unsettled, stateErr := unsettledRestores.Read(tx.DB)
	if err := cmp.Or(allErr, stateErr); err != nil {
		return err
	}
	unsettled.Restores = append(unsettled.Restores, restore{now, all})
	return unsettledRestores.Save(tx, unsettled)
}

// settleRestores records the runs that NoteRestore has ruled out. tx must hold the lock.
func (s *Service) settleRestores(tx *model.Tx) error {
	unsettled, err := unsettledRestores.Read(tx.DB)
	if err != nil || len(unsettled.Restores) == 0 {
		return err
	}
	for _, r := range unsettled.Restores {
		if err := s.skipDue(tx, r.Schedules, s.onBusinessClock(r.At)); err != nil {
			return err
		}
	}
	unsettled.Restores = nil
	return unsettledRestores.Save(tx, unsettled)
}

// skipDue records as Restored those of all that were due by a time on its day, and are not known to have fired.
func (s *Service) skipDue(tx *model.Tx, all []Schedule, by time.Time) error {
	day := market.DateOf(by)
	for _, sc := range all {
		if !s.Calendar.IsTradingDay(day) || sc.DueOn(day).After(by) {
			continue
		}
		h, err := s.historyOf(tx.DB, all, sc, day)
		if err == nil && !h.hasFired() {
			err = s.saveRun(tx, attempt{Schedule: sc, history: h, day: day, result: result{outcome: Skipped, reason: Restored}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
