package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

// Restoration is what Restore did.
type Restoration struct {
	Manifest
	Interrupted
	// KeptIn is the folder of the database that was replaced, if there was one.
	KeptIn string
	// KeptDecisions means that the replaced database's later opt-outs, erasures and changes to logins
	// were applied to the copy.
	KeptDecisions bool
}

// Restore puts the backup at path into the data folder. It is checked, migrated and
// quarantined in a staging folder first, so no process ever finds it with sending on. An
// existing database is refused without replace, and is otherwise kept.
func (i Installation) Restore(ctx context.Context, path string, replace bool) (done Restoration, err error) {
	a, err := openArchive(path)
	if err != nil {
		return done, fmt.Errorf("%s: %w", path, err)
	}
	defer a.Close()
	if done.Manifest = a.manifest; i.AppID != "" && done.AppID != "" && done.AppID != i.AppID {
		return done, fmt.Errorf("%s is a backup of the account %.40q, and wechat.app_id is %q",
			path, done.AppID, i.AppID)
	}
	if err := os.MkdirAll(i.DataDir, 0o700); err != nil {
		return done, err
	}
	lock := flock.New(filepath.Join(i.DataDir, "restore.lock"))
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return done, cmp.Or(err, fmt.Errorf("another restore into %s is running", i.DataDir))
	}
	if err := i.checkReplaceable(ctx, replace); err != nil {
		return done, err
	}

	staging := filepath.Join(i.DataDir, "restoring")
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	later := readLaterDecisions(ctx, i.DataDir, done.TakenAt)
	done.KeptDecisions = later != nil
	if done.Interrupted, err = i.stage(ctx, a, later, staging, path); err != nil {
		return done, fmt.Errorf("%s: %w", path, err)
	}
	if err := i.checkReplaceable(ctx, replace); err != nil { // staging takes a while
		return done, err
	}
	stamp := i.Wall.Now().In(clock.Shanghai).Format("20060102-150405")
	keep := filepath.Join(i.DataDir, "replaced-"+stamp+"-"+model.NewID()[:6])
	kept, err := model.Replace(ctx, i.DataDir, staging, keep)
	if kept {
		done.KeptIn = keep
	}
	return done, err
}

func (i Installation) checkReplaceable(ctx context.Context, replace bool) error {
	if _, err := os.Lstat(filepath.Join(i.DataDir, model.SQLiteFile)); err == nil && !replace {
		return fmt.Errorf("%s already holds a database; with --replace it is moved aside and kept", i.DataDir)
	}
	return model.RequireClosed(ctx, i.DataDir)
}

// stage leaves in dir the archive's database, ready to serve and closed.
func (i Installation) stage(
	ctx context.Context, a *archive, later *laterDecisions, dir, path string,
) (ended Interrupted, err error) {
	if err := cmp.Or(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil { // a crash may have left one
		return ended, err
	}
	extract := func(file io.Writer) error { return a.copyDatabase(ctx, file) }
	if err := create(filepath.Join(dir, model.SQLiteFile), extract); err != nil {
		return ended, err
	}
	if err := model.Verify(ctx, dir); err != nil {
		return ended, err
	}
	db, err := model.Open(ctx, "", dir)
	if err != nil {
		return ended, err
	}
	source := fmt.Sprintf("%s, taken at %s", path, a.manifest.TakenAt.Format(time.RFC3339))
	if ended, err = i.Quarantine(ctx, db, source); err == nil && later != nil {
		err = later.apply(ctx, i.Clients(db))
	}
	if err == nil { // the service may not start for hours
		err = audit.Log{DB: db, Wall: i.Wall}.Chain(ctx)
	}
	return ended, errors.Join(err, db.Close())
}
