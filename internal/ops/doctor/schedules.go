package doctor

import (
	"context"
	"slices"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/schedule"
	"wxadvisor/model"
)

// activeSchedules returns those that are not paused. The database may be an earlier release's.
func (d Database) activeSchedules(ctx context.Context, file schedule.File) ([]schedule.Schedule, error) {
	if !d.db.Read(ctx).Migrator().HasTable(&model.Schedule{}) {
		return file.Alone()
	}
	all, err := file.All(d.db.Read(ctx))
	return slices.DeleteFunc(all, func(s schedule.Schedule) bool { return s.Paused }), err
}

// withoutRobot fails a stored schedule whose robot has since left the configuration.
func (r Reach) withoutRobot(active []schedule.Schedule) (_ Finding, found bool) {
	for _, s := range active {
		if s.Robot != "" && !slices.Contains(r.Robots, s.Robot) {
			return Fail.Found(fault.Say("doctor.schedule_lacks_robot",
				"the schedule %s posts to the robot %s, which is no longer configured", s.Name, s.Robot)).
				MendBy(fault.Say("doctor.choose_schedule_robot", "Give the schedule another robot, or pause it.")), true
		}
	}
	return Finding{}, false
}

// overridden warns of a stored schedule whose name the configuration has since taken.
func overridden(active []schedule.Schedule) (_ Finding, found bool) {
	for _, s := range active {
		if s.Overridden != nil {
			return Warn.Found(fault.Say("doctor.schedule_overridden",
				"the stored schedule %s does not fire, since the configuration file has one of that name", s.Name)).
				MendBy(fault.Say("doctor.delete_overridden", "Delete the stored one, or rename the one in the file.")), true
		}
	}
	return Finding{}, false
}
