// Package model holds the stored records, opens the database and migrates it.
// The queries belong to the domain packages. It serves the wxadvisor binary and
// is not offered as a library.
package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/platform/clock"
)

// Dialect names a kind of database.
type Dialect string

// The supported databases. MySQL includes MariaDB.
const (
	SQLite   Dialect = "sqlite"
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
)

// lockRetries is how often Write reruns a transaction that met a deadlock, or waited too long for a lock.
const lockRetries = 5

// DB is an open, migrated database. It is safe for concurrent use.
type DB struct {
	dialect Dialect
	reader  *gorm.DB
	writer  *gorm.DB
	// sqliteWriter serialises the use of writer on SQLite. It is nil for database servers.
	sqliteWriter *sqliteWriter
	timeouts     timeouts
}

// Dialect reports the kind of database.
func (db *DB) Dialect() Dialect { return db.dialect }

// Read returns a handle for queries. It sees everything committed and never
// waits for a writer.
func (db *DB) Read(ctx context.Context) *gorm.DB { return db.reader.WithContext(ctx) }

// Write runs fn in a read-committed transaction, which is durable when Write
// returns nil. After a conflict over locks fn runs again, so it must have no effects
// outside tx; use AfterCommit for those. Do not call Write from within fn.
func (db *DB) Write(ctx context.Context, fn func(tx *Tx) error) error {
	return db.write(ctx, false, fn)
}

// WriteBulk is Write for work that nobody is waiting for. On SQLite, a Write
// waits for it only if it has begun.
func (db *DB) WriteBulk(ctx context.Context, fn func(tx *Tx) error) error {
	return db.write(ctx, true, fn)
}

func (db *DB) write(ctx context.Context, isBulk bool, fn func(tx *Tx) error) error {
	for attempt := 0; ; attempt++ {
		tx := &Tx{dialect: db.dialect}
		err := db.transact(ctx, isBulk, func(g *gorm.DB) error {
			tx.DB = g
			if err := fn(tx); err != nil {
				return err
			}
			return tx.flush()
		})
		if err == nil {
			for _, hook := range tx.hooks {
				hook()
			}
			return nil
		}
		if attempt == lockRetries || !isLockConflict(err) {
			return err
		}
		if err := clock.Sleep(ctx, rand.N(10*time.Millisecond<<attempt)); err != nil {
			return err
		}
	}
}

func (db *DB) transact(ctx context.Context, isBulk bool, fn func(*gorm.DB) error) error {
	if db.sqliteWriter != nil {
		return db.sqliteWriter.write(ctx, isBulk, fn)
	}
	return db.writer.WithContext(ctx).Transaction(fn)
}

func isLockConflict(err error) bool {
	const pgDeadlock, pgLockTimeout, myDeadlock, myLockTimeout = "40P01", "55P03", 1213, 1205
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pg.Code == pgDeadlock || pg.Code == pgLockTimeout
	}
	my, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && (my.Number == myDeadlock || my.Number == myLockTimeout)
}

// Analyse brings PostgreSQL's statistics on tables up to date, which takes it a
// fraction of a second. Without them, as just after an import, it reads a whole
// table for each lookup of a list. The other databases need none.
func (db *DB) Analyse(ctx context.Context, tables ...string) error {
	if db.dialect != Postgres {
		return nil
	}
	return db.writer.WithContext(ctx).Exec("ANALYZE (SKIP_LOCKED) " + strings.Join(tables, ", ")).Error
}

// Close closes every connection.
func (db *DB) Close() error {
	return errors.Join(closePool(db.reader), closePool(db.writer))
}

func closePool(g *gorm.DB) error {
	pool, err := g.DB()
	if err != nil {
		return err
	}
	return pool.Close()
}

// Tx is a transaction in progress. On every database, RowsAffected after an
// update counts the rows matched, changed or not.
type Tx struct {
	*gorm.DB
	dialect  Dialect
	hooks    []func()
	deferred []Flusher
}

// Flusher gathers writes, and makes them when Flush is called.
type Flusher interface{ Flush(tx *Tx) error }

// Deferred returns the transaction's one T, which starts as its zero value and is flushed just before the commit.
func Deferred[T any, P interface {
	*T
	Flusher
}](tx *Tx) P {
	for _, flusher := range tx.deferred {
		if found, ok := flusher.(P); ok {
			return found
		}
	}
	added := P(new(T))
	tx.deferred = append(tx.deferred, added)
	return added
}

func (tx *Tx) flush() error {
	for _, flusher := range tx.deferred {
		if err := flusher.Flush(tx); err != nil {
			return err
		}
	}
	return nil
}

// UseIndexes makes the rest of the transaction find and join rows by their indexes. For a list of a thousand keys
// PostgreSQL would rather read whole tables, so that a series of such lookups takes quadratic time.
func (tx *Tx) UseIndexes() error {
	if tx.dialect != Postgres {
		return nil
	}
	return tx.Exec("SELECT set_config(name, 'off', true) " +
		"FROM unnest(ARRAY['enable_seqscan', 'enable_hashjoin', 'enable_mergejoin', 'jit']) AS name").Error
}

// AfterCommit runs fn once the transaction has committed, and never otherwise.
func (tx *Tx) AfterCommit(fn func()) { tx.hooks = append(tx.hooks, fn) }

// InsertMissing inserts a pointer to a record, or a slice of records, leaving
// out those whose primary or unique key exists. It reports how many were new.
// Generated ids on the records cannot be trusted afterwards: read them back.
func (tx *Tx) InsertMissing(records any) (int64, error) {
	var ignore clause.Expression = clause.OnConflict{DoNothing: true}
	if tx.dialect == MySQL {
		// ON DUPLICATE KEY would count the existing rows as affected.
		ignore = clause.Insert{Modifier: "IGNORE"}
	}
	result := tx.Clauses(ignore).Create(records)
	return result.RowsAffected, result.Error
}

// Upsert inserts a pointer to a record, or a slice of records, replacing those whose primary key exists.
func (tx *Tx) Upsert(record any) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(record).Error
}

// ForUpdate returns a query whose rows stay locked until the transaction ends.
// SQLite needs no such lock: it runs one writer at a time.
func (tx *Tx) ForUpdate() *gorm.DB {
	return tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate})
}
