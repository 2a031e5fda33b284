package imports

import (
	"context"

	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

// end stores an import's last state. A job deletes its files, which would hold SQLite's one writer for seconds.
func (s *Service) end(tx *model.Tx, row model.Import, state State) error {
	row.EndedAt = s.now()
	return s.advance(tx, row, state, task{})
}

// ExpireAll ends every import and deletes its files, in a copy of the database on which no worker is running.
func ExpireAll(ctx context.Context, files upload.Store) error {
	now := model.MillisOf(files.Wall.Now())
	rows, err := model.Find[model.Import](files.DB.Read(ctx).Where("ended_at = 0 OR expires_at > ?", now))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if row.EndedAt == 0 {
			row.State, row.EndedAt = string(Expired), min(now, row.ExpiresAt)
			err = files.DB.Write(ctx, func(tx *model.Tx) error { return tx.Select("state", "ended_at").Updates(&row).Error })
		}
		if err == nil {
			err = files.Purge(ctx, row.FileID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
