package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Database is an installation's database as it was found, working or not.
type Database struct {
	isEmbedded bool
	dataDir    string
	wall       clock.Clock

	db     *model.DB // nil if it does not exist or would not open
	schema model.Schema
	err    error
}

// OpenDatabase connects without creating or migrating. A failure is left to its checks to report.
func OpenDatabase(ctx context.Context, address, dataDir string, wall clock.Clock) Database {
	d, err := withTimeout(ctx, defaultTimeout, func(ctx context.Context) (d Database) {
		d.db, d.schema, d.err = model.Inspect(ctx, address, dataDir)
		return d
	})
	d.isEmbedded, d.dataDir, d.wall, d.err = address == "", dataDir, wall, errors.Join(d.err, err)
	return d
}

// Close closes the connection, if there is one.
func (d Database) Close() error {
	if d.db == nil {
		return nil
	}
	return d.db.Close()
}

// Setting returns a stored setting, or "" if it cannot be had.
func (d Database) Setting(ctx context.Context, name string) string {
	var setting model.Setting
	if d.isReadable() {
		ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
		defer cancel()
		d.db.Read(ctx).Find(&setting, "name = ?", name)
	}
	return setting.Value
}

// LoadCalendar gives calendar the months that are stored. A failure is left to the database's checks.
func (d Database) LoadCalendar(ctx context.Context, calendar *market.Calendar) {
	if d.isReadable() {
		ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
		defer cancel()
		_ = calendar.Load(ctx, d.db)
	}
}

func (d Database) isReadable() bool { return d.db != nil && d.schema.Applied > 0 }

// Checks covers the database, and what it says of the service.
func (d Database) Checks() []Check {
	return []Check{
		{Name: "database", Run: d.check},
		{Name: "workers", Run: d.checkWorkers},
		{Name: "sending", Run: d.checkSending},
	}
}

func (d Database) check(context.Context) Finding {
	switch {
	case d.err != nil && d.isEmbedded:
		return Fail.Because(d.err).
			MendBy(fault.Say("doctor.mend_sqlite",
				"Run as the user who owns %s. If the file is damaged, restore a backup.", d.dataDir))
	case d.err != nil:
		return Fail.Because(d.err).
			MendBy(fault.Say("doctor.check_host_user",
				"Check the host, user, password and name in `database`, and that the server is up and has that database."))
	case d.schema.Newer:
		return Fail.Found(fault.Say("doctor.newer_release_migrated",
			"a newer release of wxadvisor has migrated it")).MendBy(fault.Say("doctor.run_release_later", "Run that release or a later one."))
	}
	if d.isEmbedded {
		if err := tryWriting(d.dataDir); err != nil {
			return Fail.Found(fault.Say("doctor.data_dir_cannot", "data_dir cannot be written: %v", err)).
				MendBy(fault.Say("doctor.mend_data_dir",
					"Give %s to the user who runs the service, or set data_dir to another folder.", d.dataDir))
		}
	}
	switch {
	case !d.isReadable():
		return Warn.Found(fault.Say("doctor.no_tables_yet", "it has no tables yet")).
			MendBy(fault.Say("doctor.serve_creates_them",
				"`wxadvisor serve` creates them. If it has run before, check `data_dir` and `database`."))
	case d.schema.Pending > 0:
		return Warn.Found(fault.Say("doctor.migrations_apply",
			"%s, migrations to apply: %d", d.db.Dialect(), d.schema.Pending)).
			MendBy(fault.Say("doctor.take_backup_then",
				"Take a backup, then restart `wxadvisor serve`, which applies them."))
	}
	return OK.Found(fault.Say("doctor.schema_up_date", "%s, schema up to date", d.db.Dialect()))
}

// tryWriting makes and removes a file in dir, or where dir would be made.
func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".doctor-*")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return tryWriting(parent)
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// IsIdle reports whether it is certain that no worker is running.
func (d Database) IsIdle(ctx context.Context) bool {
	if !d.isReadable() {
		return d.err == nil
	}
	running, err := jobs.NewStore(d.db, d.wall).HasWorkers(ctx)
	return err == nil && !running
}

func (d Database) checkWorkers(ctx context.Context) Finding {
	switch {
	case d.err != nil:
		return Skipped.Found(fault.Say("doctor.needs_database", "needs the database"))
	case d.IsIdle(ctx):
		return Warn.Found(fault.Say("doctor.no_worker",
			"none is running, so no tap is answered and nothing is sent")).
			MendBy(fault.Say("doctor.start_serve", "Start `wxadvisor serve`."))
	}
	dead, err := jobs.NewStore(d.db, d.wall).Dead(ctx, 0, 1)
	switch {
	case err != nil:
		return unreadable(err)
	case len(dead) > 0:
		return Warn.Found(fault.Say("doctor.running_but_some", "running, but some jobs have failed for good")).
			MendBy(fault.Say("doctor.read_their_errors", "Read their errors, and retry them, at /console/jobs."))
	}
	return OK.Found(fault.Say("doctor.running", "running"))
}

func (d Database) checkSending(ctx context.Context) Finding {
	if !d.isReadable() {
		return Skipped.Found(fault.Say("doctor.needs_database", "needs the database"))
	}
	sending, err := delivery.ReadSwitch(d.db.Read(ctx))
	switch {
	case err != nil:
		return unreadable(err)
	case sending.Stopped:
		at := sending.At.In(clock.Shanghai).Format(time.DateTime)
		return Warn.Found(fault.Say("doctor.stopped_by_reason",
			"stopped by %s at %s, for the reason %q", sending.By, at, sending.Reason)).
			MendBy(fault.Say("doctor.when_advice_may", "When advice may go out again, run `wxadvisor sending resume`."))
	}
	return OK.Found(fault.Say("doctor.not_stopped", "not stopped"))
}

func unreadable(err error) Finding {
	return Fail.Because(err).
		MendBy(fault.Say("doctor.database_user_may", "See that the database's user may read and write every table."))
}
