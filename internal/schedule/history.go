package schedule

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

// newForDays is how long a configured schedule must have had no run to count as new. It outlasts any holiday.
const newForDays = 31

// history is what has already happened that bears on a schedule's run on a day.
type history struct {
	// run is the day's own, if it has one yet.
	run model.ScheduleRun
	// keyed is the id of the push under its name's key. An earlier release records nothing else.
	keyed string
	// replaces says that it has taken the place of a schedule that had already sent the same topic to the same people.
	replaces bool
	// isNew says that it has lately come into the file, at a time that nobody knows.
	isNew bool
}

// hasFired reports whether the day's one push has gone out, or may have.
func (h history) hasFired() bool { return resultOf(h.run).mayHaveSent() || h.keyed != "" || h.replaces }

// historyOf reads the history of sc, which is one of all.
func (s *Service) historyOf(db *gorm.DB, all []Schedule, sc Schedule, day market.Date) (h history, err error) {
	runs, runsErr := model.Find[model.ScheduleRun](db.Where("day = ?", string(day)).Order("id"))
	lately, latelyErr := model.Count(db.Model(&model.ScheduleRun{}).
		Where("schedule = ? AND day >= ? AND day < ?", sc.Name, string(day.AddDays(-newForDays)), string(day)))
	h.isNew = sc.FromFile && lately == 0
	for _, run := range runs {
		if run.Schedule == sc.Name && !resultOf(h.run).mayHaveSent() { // a renaming can bring two together
			h.run = run
		}
		isGone := !slices.ContainsFunc(all, func(other Schedule) bool {
			return other.Name == run.Schedule && s.targetOf(other) == run.Target
		})
		cameAfter := h.isNew || s.onBusinessClock(sc.SetAt).After(run.DueAt.Time())
		if isGone && cameAfter && run.Target == s.targetOf(sc) && resultOf(run).mayHaveSent() {
			h.replaces = true
		}
	}
	h.keyed, err = push.Firing{Name: sc.Name, Day: day}.PushID(db)
	return h, cmp.Or(runsErr, latelyErr, err)
}

// targetOf is the same for schedules that send the same topic to the same people.
func (s *Service) targetOf(sc Schedule) string {
	if sc.IsForRobot() && sc.Robot == "" {
		sc.Robot, _ = s.Pushes.Outbox.Sender.Robots().Choose("") // without any, it sends nothing
	}
	return model.HashID(sc.RequestType, sc.Audience, sc.Robot)
}
