// Package backup copies the embedded database to a file and back, and makes a
// restored database of any kind safe to serve.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/imports"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/schedule"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

// Installation is what is backed up or restored.
type Installation struct {
	DataDir string
	// AppID may be empty.
	AppID   string
	Version string
	Wall    clock.Clock
	// Clients returns the service that erases people from a restored copy.
	Clients func(*model.DB) *client.Service
	// Schedules are those of the configuration.
	Schedules schedule.File
}

// Take writes a backup to path, whole and verified or not at all. It may run
// beside `serve`. With replace it overwrites an earlier backup, but no other file.
// It calls log before the backup appears, and after the copy is made, since opening the database may migrate it.
func (i Installation) Take(ctx context.Context, path string, replace bool, log func() error) (err error) {
	if err := checkTarget(path, replace); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".wxadvisor-backup-")
	if err != nil {
		return fmt.Errorf("cannot write beside %s: %w", path, errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	manifest := Manifest{Format: format, Version: i.Version, AppID: i.AppID, TakenAt: i.Wall.Now().In(clock.Shanghai)}
	snapshot, draft := filepath.Join(scratch, model.SQLiteFile), filepath.Join(scratch, "draft")
	if err := model.Snapshot(ctx, i.DataDir, snapshot); err != nil {
		return err
	}
	if err := model.Verify(ctx, scratch); err != nil {
		return err
	}
	if err := i.leaveOutImports(ctx, scratch); err != nil {
		return fmt.Errorf("leave out the files of imports: %w", err)
	}
	if err := pack(ctx, draft, manifest, snapshot); err != nil {
		return fmt.Errorf("write the backup: %w", err)
	}
	if err := readBack(ctx, draft); err != nil {
		return fmt.Errorf("read the backup back: %w", err)
	}
	if err := log(); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return model.SyncDir(filepath.Dir(path))
}

// leaveOutImports deletes the files of imports from the copy in dir, which is kept far longer than they may be.
func (i Installation) leaveOutImports(ctx context.Context, dir string) error {
	db, _, err := model.Inspect(ctx, "", dir)
	if err != nil {
		return err
	}
	if db.Read(ctx).Migrator().HasTable(&model.Import{}) { // the copy may be of an earlier release
		err = imports.ExpireAll(ctx, upload.Store{DB: db, Wall: i.Wall})
	}
	return errors.Join(err, db.Close())
}

func checkTarget(path string, replace bool) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	earlier, err := openArchive(path)
	if err != nil {
		return fmt.Errorf("%s exists and will not be overwritten: %w", path, err)
	}
	if !replace {
		err = fmt.Errorf("%s exists; give another name, or --replace", path)
	}
	return errors.Join(err, earlier.Close())
}

func readBack(ctx context.Context, path string) error {
	a, err := openArchive(path)
	if err != nil {
		return err
	}
	return errors.Join(a.copyDatabase(ctx, io.Discard), a.Close())
}
