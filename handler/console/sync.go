package console

import (
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
)

type syncData struct {
	Run  jobs.Run[follower.SyncResult]
	Last follower.Synced
}

func (c *console) syncPage(r *request) (err error) {
	var data syncData
	if data.Run, err = follower.SyncJob.Last(r.ctx, c.Jobs); err == nil {
		data.Last, err = follower.LastSync(c.DB.Read(r.ctx))
	}
	return r.show("sync", data, err)
}

func (c *console) startSync(r *request) error {
	return r.finish(follower.SyncJob.Start(r.ctx, c.Jobs, r.actor(), struct{}{}), "/followers/wechat/sync", "")
}
