package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

// State is where an import stands.
type State string

// The states.
const (
	Checking State = "checking"
	// Refused is a file with errors, and Ready one that waits to be confirmed.
	Refused   State = "refused"
	Ready     State = "ready"
	Importing State = "importing"
	// Failed is never stored: it is Checking or Importing whose job has been given up.
	Failed    State = "failed"
	Done      State = "done"
	Cancelled State = "cancelled"
	Expired   State = "expired"
	// Erased is one that was ended because its file named a person who was erased.
	Erased State = "erased"
)

// IsRunning reports whether a job is at work, or due to be.
func (s State) IsRunning() bool { return s == Checking || s == Importing }

// HasPreview reports whether there is a Preview to read.
func (s State) HasPreview() bool { return s == Refused || s == Ready }

// isWaiting reports whether the next step is a person's.
func (s State) isWaiting() bool { return s.HasPreview() || s == Failed }

// Import is an entry of the history. It holds no personal data.
type Import struct {
	ID      string
	Kind    Kind
	IsMerge bool
	Size    int64
	SHA256  string
	State   State
	// Version changes with each preview.
	Version  string
	Progress importing.Progress
	Counts   importing.Counts
	// LastError is why its job last failed. Unless the state is Failed, the job will be tried again.
	LastError string
	// HasWritten says that some of its changes may have been stored, even if it is not Done.
	HasWritten bool

	CreatedBy, ConfirmedBy        string
	CreatedAt, EndedAt, ExpiresAt time.Time

	reportID string
}

// Get returns an import, or a fault.NotFound.
func (s *Service) Get(ctx context.Context, id string) (Import, error) {
	row, err := find(s.DB.Read(ctx), id)
	if err != nil {
		return Import{}, err
	}
	return s.importOf(s.DB.Read(ctx), row)
}

// List returns imports, the latest first.
func (s *Service) List(ctx context.Context, offset, limit int) ([]Import, error) {
	rows, err := model.Find[model.Import](s.DB.Read(ctx).Order("created_at DESC, id DESC").Offset(offset).Limit(limit))
	list := make([]Import, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		list[i], err = s.importOf(s.DB.Read(ctx), rows[i])
	}
	return list, err
}

func find(db *gorm.DB, id string) (model.Import, error) {
	row, err := model.First[model.Import](db.Where("id = ?", id))
	if err == nil && row.ID == "" {
		err = fault.NotFound.New("no_such_import", "", "there is no such import")
	}
	return row, err
}

func (s *Service) importOf(db *gorm.DB, row model.Import) (Import, error) {
	var job model.Job
	if State(row.State).IsRunning() {
		var err error
		if job, err = runJob.Status(db, jobKey(row)); err != nil {
			return Import{}, err
		}
		if job.State != model.JobOpen { // it may have finished since the row was read
			if latest, err := find(db, row.ID); err != nil {
				return Import{}, err
			} else if latest != row {
				return s.importOf(db, latest)
			}
			row.State = string(Failed)
		}
	}
	if State(row.State).isWaiting() && row.ExpiresAt <= s.now() {
		row.State, row.EndedAt = string(Expired), row.ExpiresAt
	}
	kind, err := KindNamed(row.Kind)
	i := Import{
		ID: row.ID, Kind: kind, IsMerge: row.IsMerge, Size: row.Size, SHA256: row.SHA256,
		State: State(row.State), Version: versionOf(row), LastError: job.LastError, HasWritten: row.HasWritten,
		CreatedBy: row.CreatedBy, ConfirmedBy: row.ConfirmedBy,
		CreatedAt: row.CreatedAt.Time(), EndedAt: row.EndedAt.Time(), ExpiresAt: row.ExpiresAt.Time(),
		reportID: row.ReportID,
	}
	err = cmp.Or(err, decode(row.Progress, &i.Progress), decode(row.Counts, &i.Counts))
	return i, err
}

func decode(stored string, into any) error { return json.Unmarshal([]byte(cmp.Or(stored, "{}")), into) }

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // this package's types always encode
	return encoded
}

// Preview is what the last check of a file found. It holds personal data.
type Preview struct {
	FileName string           `json:"file_name"`
	Report   importing.Report `json:"report"`
	// Refusal is why the file as a whole cannot be imported, if no row is to blame.
	Refusal *fault.Text `json:"refusal,omitempty"`
	// Interruption is why it was checked again after being confirmed.
	Interruption *fault.Text `json:"interruption,omitempty"`
}

// Preview reads an import's preview for the screen. One of clients shows names and phone numbers, which is logged.
func (s *Service) Preview(ctx context.Context, actor access.Actor, i Import) (Preview, error) {
	p, err := s.readPreview(ctx, actor, i)
	if err == nil && i.Kind.Name == clients.Name && i.Counts.Rows > 0 {
		err = s.Audit.Begin(ctx, actor, access.ReadDetails, "", "preview of import "+i.ID)
	}
	return p, err
}

// ExportRemarks is Preview for downloading what was said of its rows.
func (s *Service) ExportRemarks(ctx context.Context, actor access.Actor, i Import) (Preview, error) {
	p, err := s.readPreview(ctx, actor, i)
	if err == nil {
		err = s.Audit.Begin(ctx, actor, access.ExportImportRemarks, i.ID, "")
	}
	return p, err
}

func (s *Service) readPreview(ctx context.Context, actor access.Actor, i Import) (p Preview, _ error) {
	if err := actor.Authorise(i.Kind.Action); err != nil {
		return p, err
	}
	if !i.State.HasPreview() { // its files may be waiting for the job that deletes them
		return p, upload.ErrGone
	}
	stored, err := s.readAll(ctx, i.reportID)
	if err != nil {
		return p, err
	}
	err = json.Unmarshal(stored, &p)
	return p, err
}

func (s *Service) readAll(ctx context.Context, uploadID string) ([]byte, error) {
	content, err := s.Uploads.Open(ctx, uploadID)
	if err != nil {
		return nil, err
	}
	all := make([]byte, content.Size())
	_, err = io.ReadFull(content, all)
	return all, err
}
