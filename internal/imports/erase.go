package imports

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/text/width"
	"gorm.io/gorm"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

// search asks for an import to be ended if its file has one of an erased person's ids.
type search struct {
	ImportID string   `json:"import_id"`
	UserIDs  []string `json:"user_ids"`
}

var searchJob = jobs.Kind[search]{Name: "search_import", Queue: jobs.Background}

// Erase has jobs end the unfinished imports that name a person, and delete their files. Other
// imports go on, since any follower can ask to be erased. Meanwhile an import skips that person's rows.
func (s *Service) Erase(tx *model.Tx, userIDs ...string) error {
	ids, err := model.Find[string](tx.Model(&model.Import{}).Select("id").
		Where("ended_at = 0 AND expires_at > ? AND kind <> ?", s.now(), ratings.Name))
	if err != nil {
		return err
	}
	return s.Jobs.Add(tx, collect.Map(ids, func(id string) jobs.Job {
		return searchJob.New(model.NewID(), search{id, userIDs})
	})...)
}

func (s *Service) endIfNamed(ctx context.Context, lease *jobs.Lease, wanted search) error {
	row, err := find(s.DB.Read(ctx), wanted.ImportID)
	if err != nil || row.EndedAt != 0 {
		return err
	}
	if err := s.waitIfWriting(s.DB.Read(ctx), row); err != nil {
		return err
	}
	var isNamed bool
	err = s.inTurn(func() (err error) {
		isNamed, err = s.mayName(ctx, row, wanted.UserIDs)
		return err
	})
	if errors.Is(err, upload.ErrGone) {
		return nil
	}
	if err != nil || !isNamed {
		return err
	}
	return lease.Write(ctx, func(tx *model.Tx) error {
		row, err := find(tx.ForUpdate(), row.ID)
		if err != nil || row.EndedAt != 0 {
			return err
		}
		if err := s.waitIfWriting(tx.DB, row); err != nil {
			return err
		}
		return s.end(tx, row, Erased)
	})
}

// waitIfWriting keeps a confirmed import from being left half done. It deletes its own files when it ends.
func (s *Service) waitIfWriting(db *gorm.DB, row model.Import) error {
	i, err := s.importOf(db, row)
	if err == nil && i.State == Importing && row.ExpiresAt > s.now() {
		return jobs.Snooze{Until: s.Wall.Now().Add(waitForTurn)}
	}
	return err
}

// mayName reports whether a cell of an import's file is one of userIDs, or the file is not a table that can be searched.
func (s *Service) mayName(ctx context.Context, row model.Import, userIDs []string) (found bool, _ error) {
	kind, kindErr := KindNamed(row.Kind)
	content, contentErr := s.Uploads.Open(ctx, row.FileID)
	if err := cmp.Or(kindErr, contentErr); err != nil {
		return false, err
	}
	reader := &watchedReader{Reader: content}
	file, err := table.Open(reader, table.Limits{MaxBytes: kind.MaxBytes, MaxRows: kind.MaxRows, SpareRows: table.MaxTitleRows})
	switch {
	case reader.err != nil, errors.Is(err, spool.ErrStorage):
		return false, cmp.Or(reader.err, err)
	case err != nil:
		return true, nil
	}
	defer file.Close()
	isWanted := func(cell string) bool { return slices.Contains(userIDs, width.Fold.String(cell)) }
	for _, sheet := range file.Sheets {
		err = cmp.Or(err, sheet.Rows(func(row table.Row) error {
			found = found || slices.ContainsFunc(row.Cells, isWanted)
			return ctx.Err()
		}))
	}
	return found, err
}
