package schedule

import (
	"context"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// Status is a schedule with its next run and its last.
type Status struct {
	Schedule
	NextRun        time.Time `json:"next_run,omitzero" doc:"Left out while it is paused."`
	BeyondCalendar bool      `json:"beyond_calendar,omitempty" doc:"The calendar does not reach next_run, so it fires then only if the market shows trades."`
	InQuietHours   bool      `json:"in_quiet_hours,omitempty" doc:"Its push waits until the quiet hours end, and may expire before."`
	IllTimed       bool      `json:"ill_timed,omitempty" doc:"Its time does not suit its type: closing before 15:00, morning from 15:00, or intraday outside 09:30 to 15:00."`
	Overlaps       []string  `json:"overlaps,omitempty" doc:"The other active schedules that send the same type to some of the same recipients."`
	LastRun        *Run      `json:"last_run,omitempty"`
}

// List returns every schedule, in order of time.
func (s *Service) List(ctx context.Context) ([]Status, error) {
	all, err := s.File.All(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	overlaps, err := s.overlaps(ctx, all, Topics()...)
	statuses := make([]Status, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		statuses[i], err = s.statusOf(ctx, all, all[i], overlaps[all[i].Name])
	}
	return statuses, err
}

// Get returns the schedule with a name, or a fault.NotFound.
func (s *Service) Get(ctx context.Context, name string) (Status, error) {
	all, err := s.File.All(s.DB.Read(ctx))
	if err != nil {
		return Status{}, err
	}
	sc, err := find(all, name)
	if err != nil {
		return Status{}, err
	}
	overlaps, err := s.overlaps(ctx, all, sc.Topic())
	if err != nil {
		return Status{}, err
	}
	return s.statusOf(ctx, all, sc, overlaps[sc.Name])
}

func (s *Service) statusOf(ctx context.Context, all []Schedule, sc Schedule, overlaps []string) (Status, error) {
	now := s.Market.Now()
	day := market.DateOf(now)
	status := Status{
		Schedule: sc, IllTimed: sc.isIllTimed(day), Overlaps: overlaps,
		InQuietHours: !sc.IsForRobot() && s.Pushes.Policy.IsQuiet(sc.DueOn(day)),
	}
	runs, err := s.Runs(ctx, sc.Name, 1)
	if len(runs) > 0 {
		status.LastRun = &runs[0]
	}
	if err != nil || sc.Paused {
		return status, err
	}
	today, err := s.historyOf(s.DB.Read(ctx), all, sc, day)
	if today.hasFired() || !sc.DueOn(day).After(now) {
		day = day.AddDays(1)
	}
	for !s.Calendar.IsTradingDay(day) {
		day = day.AddDays(1)
	}
	status.NextRun, status.BeyondCalendar = sc.DueOn(day), !s.Calendar.Knows(day)
	return status, err
}

// States counts the schedules that are paused, those of the rest whose last run failed or was missed, and the others.
func (s *Service) States(ctx context.Context) (paused, failing, active int, _ error) {
	all, err := s.File.All(s.DB.Read(ctx))
	if err != nil {
		return 0, 0, 0, err
	}
	for _, sc := range all {
		switch last, err := model.First[model.ScheduleRun](s.latestRuns(ctx, sc.Name, 1)); {
		case err != nil:
			return 0, 0, 0, err
		case sc.Paused:
			paused++
		case Outcome(last.Outcome) == Failed, Outcome(last.Outcome) == Missed:
			failing++
		default:
			active++
		}
	}
	return paused, failing, active, nil
}
