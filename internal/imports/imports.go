// Package imports takes a file of clients, followers, holdings or ratings from its upload, through a preview,
// to its import. Jobs run the same use cases as the commands do: first as a dry run and, once someone has
// confirmed what that showed, for real. The second run may make no change that the first did not show.
package imports

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

// Options are what a Service works with.
type Options struct {
	DB       *model.DB
	Jobs     *jobs.Store
	Uploads  upload.Store
	Audit    audit.Log
	Clients  *client.Service
	Holdings *portfolio.Store
	Wall     clock.Clock
}

// Service keeps imports. It is safe for concurrent use.
type Service struct {
	Options
	running chan struct{}
}

// New returns a Service.
func New(options Options) *Service {
	return &Service{Options: options, running: make(chan struct{}, maxRunning)}
}

// Request asks for a stored file to be checked.
type Request struct {
	Kind string
	File upload.File
	// Merge keeps the positions that a file of holdings does not name.
	Merge bool
}

// Start begins the check of a file, which from then on belongs to the import whose id it returns.
func (s *Service) Start(ctx context.Context, actor access.Actor, request Request) (string, error) {
	kind, err := KindNamed(request.Kind)
	if err == nil {
		err = actor.Authorise(kind.Action)
	}
	if err != nil {
		return "", err
	}
	file := request.File
	if file.Size > kind.MaxBytes {
		return "", upload.TooLarge(kind.MaxBytes)
	}
	row := model.Import{
		ID: model.NewID(), Kind: kind.Name, IsMerge: request.Merge && kind.CanMerge,
		FileID: file.ID, Size: file.Size, SHA256: file.SHA256, ExpiresAt: model.MillisOf(file.ExpiresAt),
		CreatedBy: actor.Name(), CreatedAt: s.now(),
	}
	return row.ID, s.Audit.Write(ctx, actor, access.CheckImport, row.ID, detailOf(row), func(tx *model.Tx) error {
		expiry := runJob.New(jobKey(row), task{ID: row.ID}).At(file.ExpiresAt)
		if err := s.Jobs.Add(tx, expiry); err != nil {
			return err
		}
		return s.advance(tx, row, Checking, task{Actor: actor})
	})
}

// Recheck compares a file anew with what is stored, as after mending something else or after a failure.
func (s *Service) Recheck(ctx context.Context, actor access.Actor, id string) error {
	return s.act(ctx, actor, access.CheckImport, id, func(tx *model.Tx, row model.Import, state State) (bool, error) {
		switch {
		case state == Checking:
			return false, nil
		case !state.isWaiting():
			return false, errMovedOn
		}
		return true, s.advance(tx, row, Checking, task{Actor: actor})
	})
}

// Confirmation asks for a file to be imported as one of its previews showed.
type Confirmation struct {
	ID string
	// Version is the Import's, as it was read with that preview.
	Version string
}

// Confirm begins the import. Repeating it does nothing.
func (s *Service) Confirm(ctx context.Context, actor access.Actor, c Confirmation) error {
	return s.act(ctx, actor, access.ConfirmImport, c.ID, func(tx *model.Tx, row model.Import, state State) (bool, error) {
		switch {
		case state == Importing, state == Done:
			return false, nil
		case state != Ready, c.Version != versionOf(row):
			return false, errMovedOn
		}
		row.ConfirmedBy = actor.Name()
		return true, s.advance(tx, row, Importing, task{Actor: actor})
	})
}

// Cancel ends an import that is not being written, and deletes its file. Repeating it does nothing.
func (s *Service) Cancel(ctx context.Context, actor access.Actor, id string) error {
	var cancelled model.Import
	err := s.act(ctx, actor, access.CancelImport, id, func(tx *model.Tx, row model.Import, state State) (bool, error) {
		switch cancelled = row; {
		case state == Cancelled:
			return false, nil
		case state != Checking && !state.isWaiting():
			return false, errMovedOn
		}
		return true, s.end(tx, row, Cancelled)
	})
	if err != nil {
		return err
	}
	return s.Uploads.Purge(context.WithoutCancel(ctx), cancelled.FileID)
}

var errMovedOn = fault.Conflict.New("import_moved_on", "",
	"the import has moved on since you saw it, so nothing was done")

// act authorises the actor, and gives change the locked import. It logs the action if change says that it acted.
func (s *Service) act(
	ctx context.Context, actor access.Actor, action access.Action, id string,
	change func(tx *model.Tx, row model.Import, state State) (acted bool, err error),
) error {
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		row, err := find(tx.ForUpdate(), id)
		if err != nil {
			return err
		}
		current, err := s.importOf(tx.DB, row)
		if err = cmp.Or(err, actor.Authorise(action), actor.Authorise(current.Kind.Action)); err != nil {
			return err
		}
		if acted, err := change(tx, row, current.State); err != nil || !acted {
			return err
		}
		return s.Audit.Add(tx, actor, action, id, detailOf(row))
	})
}

// advance stores the import in its next state, with the job that this calls for.
func (s *Service) advance(tx *model.Tx, row model.Import, state State, t task) error {
	row.State, row.Step, row.Progress = string(state), row.Step+1, ""
	t.ID, t.Step = row.ID, row.Step
	if err := tx.Upsert(&row); err != nil {
		return err
	}
	return s.Jobs.Add(tx, runJob.New(jobKey(row), t))
}

func (s *Service) now() model.Millis { return model.MillisOf(s.Wall.Now()) }

func versionOf(row model.Import) string { return strconv.Itoa(row.Step) }

func detailOf(row model.Import) string {
	return fmt.Sprintf("%s; %d bytes; sha256 %s", row.Kind, row.Size, row.SHA256)
}
