package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/ops/backup"
	"wxadvisor/model"
)

// WithDB opens only the database, for a command that needs no more.
func (e *Env) WithDB(ctx context.Context, use func(db *model.DB) error) error {
	db, err := e.openDB(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(db), e.closeDB(ctx, db))
}

// chainTimeout bounds a command's wait for the chain's lock, which a frozen replica could be holding.
const chainTimeout = 5 * time.Second

// closeDB first chains the audit log, since no worker may be running to do so. Whatever is left waits for the next process.
func (e *Env) closeDB(ctx context.Context, db *model.DB) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), chainTimeout)
	defer cancel()
	if err := (audit.Log{DB: db, Wall: e.Wall}).Chain(ctx); err != nil {
		e.Log.WarnContext(ctx, "some audit entries are not chained yet", "error", err)
	}
	return db.Close()
}

func (e *Env) openDB(ctx context.Context) (*model.DB, error) {
	if !e.MayCreate {
		if err := e.RequireInstallation(ctx); err != nil {
			return nil, err
		}
	}
	return model.Open(ctx, e.Config.Database, e.Config.DataDir)
}

// RequireInstallation fails, saying where it looked, unless the configured
// database exists and has our tables. It creates nothing.
func (e *Env) RequireInstallation(ctx context.Context) error {
	db, schema, err := model.Inspect(ctx, e.Config.Database, e.Config.DataDir)
	if db != nil {
		err = db.Close()
	}
	if err != nil || schema.Applied > 0 {
		return err
	}
	missing := "the server that `database` names has none of wxadvisor's tables"
	if e.Config.Database == "" {
		missing = "there is no database at " + absolute(filepath.Join(e.Config.DataDir, model.SQLiteFile))
	}
	source := "No configuration file was named, and this folder has no config.yaml."
	if e.ConfigPath != "" {
		source = "The configuration was read from " + absolute(e.ConfigPath) + "."
	}
	return fmt.Errorf("no installation found: %s.\n%s\n"+
		"Name the service's own with --config or WXADVISOR_CONFIG, or set WXADVISOR_DATA_DIR or WXADVISOR_DATABASE.\n"+
		"To start a new installation, run `wxadvisor init` and `wxadvisor serve`", missing, source)
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// Installation describes the data folder, for backing it up and restoring it.
func (e *Env) Installation() backup.Installation {
	return backup.Installation{
		DataDir: e.Config.DataDir, AppID: e.Config.WeChat.AppID, Version: Version, Wall: e.Wall, Clients: e.newClients,
		Schedules: e.configuredSchedules(),
	}
}
