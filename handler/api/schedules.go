package api

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/schedule"
)

func (s *server) addSchedules() {
	add(s, route{
		id: "list_schedules", pattern: "GET /api/v1/schedules", action: access.ReadPushes,
		summary:     "List the schedules",
		description: "Returns the stored ones and those of the configuration file, each with its next run and its last.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (scheduleList, error) {
		schedules, err := s.Schedules.List(ctx)
		return scheduleList{schedules}, err
	})
	add(s, route{
		id: "get_schedule", pattern: "GET /api/v1/schedules/{name}", action: access.ReadPushes,
		summary:     "Show a schedule",
		description: "Returns what it sends, to whom and when, with its next run and its last.",
	}, func(ctx context.Context, _ access.Actor, in scheduleName) (schedule.Status, error) {
		return s.Schedules.Get(ctx, in.Name)
	})
	add(s, route{
		id: "list_schedule_runs", pattern: "GET /api/v1/schedules/{name}/runs", action: access.ReadPushes,
		summary:     "List a schedule's runs",
		description: "Returns its last 30 trading days, newest first, each with its push or the reason that it had none.",
	}, func(ctx context.Context, _ access.Actor, in scheduleName) (runList, error) {
		found, err := s.Schedules.Get(ctx, in.Name)
		if err != nil {
			return runList{}, err
		}
		runs, err := s.Schedules.Runs(ctx, found.Name, schedule.RecentRuns)
		return runList{runs}, err
	})
	add(s, route{
		id: "set_schedule", pattern: "PUT /api/v1/schedules/{name}", action: access.SaveSchedule,
		summary: "Create or replace a schedule",
		description: "It fires once on each trading day, and not today if its time has passed or it has already fired. " +
			"One with warnings needs accept_warnings, unless it is paused. The key must have the push scope as well.",
	}, s.Schedules.Put)
	add(s, route{
		id: "pause_schedule", pattern: "POST /api/v1/schedules/{name}/pause", action: access.PauseSchedule,
		summary:     "Pause a schedule",
		description: "Once this has answered, no replica fires it. A push that it has already started goes on.",
	}, s.Schedules.Pause)
	add(s, route{
		id: "resume_schedule", pattern: "POST /api/v1/schedules/{name}/resume", action: access.ResumeSchedule,
		summary: "Resume a schedule",
		description: "It does not make up for a time that has passed. One with warnings needs accept_warnings. " +
			"The key must have the push scope as well.",
	}, s.Schedules.Resume)
	add(s, route{
		id: "delete_schedule", pattern: "DELETE /api/v1/schedules/{name}", action: access.DeleteSchedule,
		summary:     "Delete a schedule",
		description: "A push that it has started goes on. One in the configuration file cannot be deleted.",
	}, acknowledge(s.Schedules.Delete))
}

type scheduleName struct {
	Name string `json:"-" path:"name" doc:"The schedule's name."`
}

type scheduleList struct {
	Schedules []schedule.Status `json:"schedules"`
}

type runList struct {
	Runs []schedule.Run `json:"runs"`
}
