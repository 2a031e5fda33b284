package model

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/glebarez/sqlite"
	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// SQLiteFile is the name of the embedded database inside the data folder.
const SQLiteFile = "wxadvisor.db"

const (
	sqliteReaders = 4
	// serverConnections lets four replicas share a server's default limit of 100.
	serverConnections = 20
	// insertBatch is the most rows in one INSERT. SQLite's driver binds parameters in quadratic time.
	insertBatch    = 50
	connectTimeout = 5 * time.Second
)

// Open connects to the database at address, a postgres:// or mysql:// URL, and
// brings its schema up to date. An empty address means SQLite in dataDir.
func Open(ctx context.Context, address, dataDir string) (*DB, error) {
	return OpenAsOf(ctx, address, dataDir, len(migrationIDs()))
}

// OpenAsOf is Open with only the first n migrations, which gives the schema of an
// earlier release. It is for testing upgrades.
func OpenAsOf(ctx context.Context, address, dataDir string, n int) (*DB, error) {
	db, err := connect(address, dataDir)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := db.migrate(ctx, dataDir, migrationIDs()[:n]); err != nil {
		return nil, errors.Join(fmt.Errorf("migrate the database: %w", err), db.Close())
	}
	return db, nil
}

func connect(address, dataDir string) (*DB, error) {
	if address == "" {
		return connectSQLite(dataDir)
	}
	u, err := url.Parse(address)
	if err != nil {
		// The parser's message would repeat the password.
		return nil, errors.New("the address is not a valid URL; percent-encode special characters in the password")
	}
	switch u.Scheme {
	case "postgres", "postgresql":
		return connectPostgres(address, Postgres.timeoutsFor(u))
	case "mysql":
		return connectMySQL(u, MySQL.timeoutsFor(u))
	}
	return nil, errors.New("the address must start with postgres:// or mysql://")
}

func connectSQLite(dataDir string) (*DB, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	escape := strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace
	file := "file:" + escape(filepath.ToSlash(filepath.Join(dataDir, SQLiteFile))) + "?_pragma=busy_timeout(30000)"

	// An acknowledged callback must survive a power cut, hence synchronous=FULL.
	// temp_store can be memory because it holds only the savepoint of one write.
	// A checkpoint after 32 MB rather than 4 writes a page that keeps changing less often.
	// secure_delete overwrites deleted rows, so that an erased phone number does not stay in the file.
	const writing = "&_pragma=synchronous(FULL)&_pragma=cache_size(-16000)&_pragma=temp_store(MEMORY)" +
		"&_pragma=wal_autocheckpoint(8000)&_pragma=secure_delete(ON)&_txlock=immediate"
	writer, err := openGorm(sqlite.Open(file+writing), 1)
	if err != nil {
		return nil, err
	}
	reader, err := openGorm(sqlite.Open(file+"&_pragma=query_only(1)"), sqliteReaders)
	if err != nil {
		return nil, errors.Join(err, closePool(writer))
	}
	return &DB{dialect: SQLite, reader: reader, writer: writer, sqliteWriter: &sqliteWriter{db: writer}}, nil
}

func connectPostgres(address string, limits timeouts) (*DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	// Tables grow from empty to a push's size in seconds, which a cached plan does not survive.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	// The timeouts are a statement, since PgBouncer refuses them as parameters of the connection.
	pool := sql.OpenDB(sessions{stdlib.GetConnector(*config), []string{limits.usual}})
	return openServer(Postgres, postgres.New(postgres.Config{Conn: pool}), limits)
}

func connectMySQL(u *url.URL, limits timeouts) (*DB, error) {
	host := u.Host
	if u.Port() == "" {
		host = net.JoinHostPort(u.Hostname(), "3306")
	}
	config, err := mysql.ParseDSN(fmt.Sprintf("tcp(%s)/%s?%s", host, strings.TrimPrefix(u.Path, "/"), u.RawQuery))
	if err != nil {
		return nil, err
	}
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.ClientFoundRows = true
	config.InterpolateParams = true
	config.Logger = &mysql.NopLogger{}
	config.Timeout = cmp.Or(config.Timeout, connectTimeout)
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	// This is PostgreSQL's isolation level. MySQL's own takes gap locks, on which concurrent inserts deadlock.
	const readCommitted = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
	pool := sql.OpenDB(sessions{connector, []string{readCommitted, limits.usual}})
	pool.SetConnMaxIdleTime(mysqlIdleTime)
	return openServer(MySQL, gormmysql.New(gormmysql.Config{Conn: pool}), limits)
}

// openServer returns a DB whose reads and writes share one pool.
func openServer(dialect Dialect, dialector gorm.Dialector, limits timeouts) (*DB, error) {
	g, err := openGorm(dialector, serverConnections)
	if err != nil {
		return nil, err
	}
	return &DB{dialect: dialect, reader: g, writer: g, timeouts: limits}, nil
}

// sessions runs the setup statements on each new connection.
type sessions struct {
	driver.Connector
	setup []string
}

func (s sessions) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range s.setup {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

func openGorm(dialector gorm.Dialector, connections int) (*gorm.DB, error) {
	g, err := gorm.Open(dialector, &gorm.Config{
		Logger:                   logger.Discard, // statements hold followers' text
		CreateBatchSize:          insertBatch,
		SkipDefaultTransaction:   true,
		DisableNestedTransaction: true,
	})
	if err != nil {
		return nil, err
	}
	pool, err := g.DB()
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return g, nil
}
