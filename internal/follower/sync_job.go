package follower

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

// SyncJob is a Sync that runs in the service.
var SyncJob = jobs.Sole[struct{}, SyncResult]{Name: "sync_followers", Action: access.SyncFollowers}

// SyncHandler returns the handler of SyncJob.
func SyncHandler(db *model.DB, lister Lister, wall clock.Clock) jobs.Handler {
	return SyncJob.Handle(
		func(ctx context.Context, actor access.Actor, _ struct{}, progress func(SyncResult)) (SyncResult, error) {
			return Sync(ctx, db, actor, lister, wall, progress)
		})
}
