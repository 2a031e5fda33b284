package schedule

import (
	"context"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// Status is a schedule with its next run and its last.
type Status struct {
	Schedule
	NextRun        time.Time `json:"next_run,omitzero" doc:"Left out while it is paused."`
	BeyondCalendar bool      `json:"beyond_calendar,omitempty" doc:"The calendar does not reach next_run, so it fires then only if the market shows trades."`
	Warnings
	LastRun *Run `json:"last_run,omitempty"`
}

// List returns every schedule, in order of time.
func (s *Service) List(ctx context.Context) ([]Status, error) {
	all, err := s.File.All(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	compared := map[follower.Topic]comparison{}
	for _, topic := range Topics() {
		if compared[topic], err = s.compare(ctx, all, topic); err != nil {
			return nil, err
		}
	}
	statuses := make([]Status, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		statuses[i], err = s.statusOf(ctx, all, all[i], compared[all[i].Topic()])
	}
	return statuses, err
}

// Get returns the schedule with a name, or a fault.NotFound.
func (s *Service) Get(ctx context.Context, name string) (Status, error) {
	all, sc, err := s.read(ctx, name)
	if err != nil {
		return Status{}, err
	}
	c, err := s.compare(ctx, all, sc.Topic())
	if err != nil {
		return Status{}, err
	}
	return s.statusOf(ctx, all, sc, c)
}

// get is Get for a caller that has the comparison.
func (s *Service) get(ctx context.Context, name string, c comparison) (Status, error) {
	all, sc, err := s.read(ctx, name)
	if err != nil {
		return Status{}, err
	}
	return s.statusOf(ctx, all, sc, c)
}

func (s *Service) read(ctx context.Context, name string) (all []Schedule, named Schedule, err error) {
	if all, err = s.File.All(s.DB.Read(ctx)); err == nil {
		named, err = find(all, name)
	}
	return all, named, err
}

func (s *Service) statusOf(ctx context.Context, all []Schedule, sc Schedule, c comparison) (Status, error) {
	now := s.Market.Now()
	day := market.DateOf(now)
	status := Status{Schedule: sc, Warnings: s.warningsOf(sc, all, c)}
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
