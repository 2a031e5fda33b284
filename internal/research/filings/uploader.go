package filings

import (
	"cmp"
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings/extract"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

const (
	// MaxUploadFiles is how many files may be sent together.
	MaxUploadFiles = 100
	// progressPages is how many pages of a PDF are read between two reports.
	progressPages = 20
	// busyRetry is when a batch tries again if this process is reading another.
	busyRetry = 2 * time.Second
)

// Uploader ingests uploaded files in a job. It is safe for concurrent use.
type Uploader struct {
	Library *Library
	Files   upload.Store
	Jobs    *jobs.Store
	Audit   audit.Log

	// reading is held for a batch, since one PDF can take a gigabyte of memory.
	reading sync.Mutex
}

// UploadRequest is files that are in the Uploader's store.
type UploadRequest struct {
	Files  []upload.File
	Labels Labels
	// Replace lets a file take the place of a different one of the same name.
	Replace bool
}

// uploadBatch is a job's payload. Its files are the rows that name it.
type uploadBatch struct {
	ID      string `json:"id"`
	Company string `json:"company,omitempty"`
	Year    int    `json:"year,omitempty"`
	Type    string `json:"type,omitempty"`
	Replace bool   `json:"replace,omitempty"`
}

var uploadJob = jobs.Kind[uploadBatch]{Name: "filings", Queue: jobs.Background}

// Handlers returns the handler of the job that Start adds.
func (u *Uploader) Handlers() []jobs.Handler { return []jobs.Handler{uploadJob.Handle(u.work)} }

// Start queues the files, and deletes each from the store once it has been read.
func (u *Uploader) Start(ctx context.Context, actor access.Actor, request UploadRequest) error {
	if err := cmp.Or(actor.Authorise(access.IngestFilings), request.Labels.validate()); err != nil {
		return err
	}
	if len(request.Files) == 0 || len(request.Files) > MaxUploadFiles {
		return fault.Invalid.New("file_count", "file",
			"there must be 1 to %d files of a known format (%s)", MaxUploadFiles, Formats)
	}
	labels, now := request.Labels, model.MillisOf(u.Audit.Wall.Now())
	batch := uploadBatch{model.NewID(), labels.Company, labels.Year, labels.Type, request.Replace}
	rows := make([]model.FilingUpload, len(request.Files))
	for i, file := range request.Files {
		rows[i] = model.FilingUpload{
			ID: file.ID, Batch: batch.ID, Ordinal: i, Filename: file.Name, Actor: actor.Name(), CreatedAt: now,
		}
	}
	names := collect.Map(request.Files, func(file upload.File) string { return file.Name })
	return u.Audit.Write(ctx, actor, access.IngestFilings, "", strings.Join(names, " "), func(tx *model.Tx) error {
		if err := tx.Create(&rows).Error; err != nil {
			return err
		}
		return u.Jobs.Add(tx, uploadJob.New(batch.ID, batch))
	})
}

func (u *Uploader) work(ctx context.Context, lease *jobs.Lease, batch uploadBatch) error {
	if !u.reading.TryLock() {
		return jobs.Snooze{Until: u.Audit.Wall.Now().Add(busyRetry)}
	}
	defer u.reading.Unlock()
	rows, err := model.Find[model.FilingUpload](u.Library.db.Read(ctx).Where("batch = ?", batch.ID).Order("ordinal"))
	if err := cmp.Or(err, u.Library.discardAbandoned(ctx)); err != nil {
		return err
	}
	pdf := u.Library.pdfReader()
	defer pdf.Close()
	taken := map[string]string{}
	for _, row := range rows {
		name := documentName(row.Filename)
		if row.Outcome == "" {
			if err := u.settle(ctx, lease, &row, batch, taken[name], pdf); err != nil {
				return err
			}
		}
		if Outcome(row.Outcome) != Skipped {
			taken[name] = row.Filename
		}
		if err := u.Files.Delete(ctx, row.ID); err != nil {
			return err
		}
	}
	if u.Library.embedder != nil {
		u.Library.embedInBackground()
	}
	return u.Library.syncIndex(ctx)
}

// settle ingests a row's file and records the outcome. namesake is an earlier file of the batch with its name, if any.
func (u *Uploader) settle(
	ctx context.Context, lease *jobs.Lease, row *model.FilingUpload, batch uploadBatch, namesake string,
	pdf *extract.PDFReader,
) error {
	save := func(tx *model.Tx) error { return tx.Save(row).Error }
	pdf.Progress = func(done, total int) {
		if done%progressPages == 0 {
			row.PagesRead, row.Pages = done, total
			_ = lease.Write(ctx, save) // a lost lease ends the context, and the last write reports any other error
		}
	}
	document, outcome, err := Document{}, Skipped, sameNameAs(namesake)
	if namesake == "" {
		document, outcome, err = u.ingest(ctx, *row, batch, pdf)
	}
	row.Outcome, row.PagesRead, row.Pages = string(outcome), document.Pages, document.Pages
	if problem := fault.Of(err); problem != nil {
		row.Problem = &problem.Text
	} else if err != nil {
		return err
	}
	return lease.Write(ctx, save)
}

func (u *Uploader) ingest(
	ctx context.Context, row model.FilingUpload, batch uploadBatch, pdf *extract.PDFReader,
) (Document, Outcome, error) {
	content, err := u.Files.Open(ctx, row.ID)
	if err == nil {
		err = checkFile(row.Filename, content.Size())
	}
	if err != nil {
		return Document{}, Skipped, err
	}
	file := incoming{
		filename: row.Filename, data: make([]byte, content.Size()),
		labels: Labels{batch.Company, batch.Year, batch.Type}, mayReplace: batch.Replace,
	}
	if _, err := io.ReadFull(content, file.data); err != nil {
		return Document{}, Skipped, err
	}
	return u.Library.ingest(ctx, file, pdf)
}
