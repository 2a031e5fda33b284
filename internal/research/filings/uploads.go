package filings

import (
	"context"
	"time"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// uploadsShownFor is how long a file that has been dealt with is listed.
const uploadsShownFor = 24 * time.Hour

// Upload is a file that staff sent, and how far it has come.
type Upload struct {
	Filename string
	// Document is the name under which it is stored.
	Document string
	By       string
	At       time.Time
	// PagesRead of Pages have been read. Pages is zero until it is known.
	PagesRead, Pages int
	// Outcome is empty until the file has been dealt with.
	Outcome Outcome
	// Problem says why it was skipped.
	Problem *fault.Text
	// IsStuck says that its job has given up, and waits for staff to retry it.
	IsStuck bool
}

// IsPending reports whether the file is waiting or being read.
func (u Upload) IsPending() bool { return u.Outcome == "" && !u.IsStuck }

// Recent lists the last day's files, the latest batch first, up to two full batches.
func (u *Uploader) Recent(ctx context.Context) ([]Upload, error) {
	db, since := u.Library.db.Read(ctx), model.MillisOf(u.Audit.Wall.Now().Add(-uploadsShownFor))
	rows, err := model.Find[model.FilingUpload](
		db.Where("created_at > ?", since).Order("created_at DESC, batch, ordinal").Limit(2 * MaxUploadFiles))
	if err != nil {
		return nil, err
	}
	stuck := map[string]bool{}
	for _, row := range rows {
		if _, asked := stuck[row.Batch]; !asked && row.Outcome == "" {
			state, err := uploadJob.State(ctx, u.Jobs, row.Batch)
			if err != nil {
				return nil, err
			}
			stuck[row.Batch] = state == model.JobDead
		}
	}
	return collect.Map(rows, func(row model.FilingUpload) Upload {
		return Upload{
			Filename: row.Filename, Document: documentName(row.Filename), By: row.Actor, At: row.CreatedAt.Time(),
			PagesRead: row.PagesRead, Pages: row.Pages, Outcome: Outcome(row.Outcome), Problem: row.Problem,
			IsStuck: row.Outcome == "" && stuck[row.Batch],
		}
	}), nil
}
