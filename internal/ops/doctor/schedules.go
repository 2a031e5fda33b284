package doctor

import (
	"context"
	"slices"

	"wxadvisor/internal/schedule"
	"wxadvisor/model"
)

// activeSchedules returns those that are not paused. The database may be an earlier release's, or out of reach.
func (d Database) activeSchedules(ctx context.Context, file schedule.File) ([]schedule.Schedule, error) {
	if !d.isReadable() || !d.db.Read(ctx).Migrator().HasTable(&model.Schedule{}) {
		return file.Alone()
	}
	all, err := file.All(d.db.Read(ctx))
	return slices.DeleteFunc(all, func(s schedule.Schedule) bool { return s.Paused }), err
}
