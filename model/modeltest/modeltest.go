// Package modeltest gives tests empty databases of their own.
package modeltest

import (
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"wxadvisor/model"
)

// Open returns an empty SQLite database that lasts as long as the test.
func Open(tb testing.TB) *model.DB {
	tb.Helper()
	return open(tb, "")
}

// Each runs test on SQLite, PostgreSQL and MySQL in parallel. A server is
// skipped unless Address can find it.
func Each(t *testing.T, test func(t *testing.T, db *model.DB)) {
	t.Helper()
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres, model.MySQL} {
		t.Run(string(dialect), func(t *testing.T) {
			t.Parallel()
			test(t, open(t, Address(t, dialect)))
		})
	}
}

func open(tb testing.TB, address string) *model.DB {
	tb.Helper()
	db, err := model.Open(tb.Context(), address, tb.TempDir())
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}

// Address creates an empty schema on the server that WXADVISOR_TEST_POSTGRES or
// WXADVISOR_TEST_MYSQL names, and returns its address. It skips the test when
// the variable is unset. For SQLite the address is empty.
func Address(tb testing.TB, dialect model.Dialect) string {
	tb.Helper()
	if dialect == model.SQLite {
		return ""
	}
	variable := "WXADVISOR_TEST_" + strings.ToUpper(string(dialect))
	server := os.Getenv(variable)
	if server == "" {
		tb.Skipf("%s is not set: skipping a test on that database", variable)
	}
	u, err := url.Parse(server)
	require.NoError(tb, err)
	schema := "wxadvisor_test_" + model.NewID()[:12]

	if dialect == model.Postgres {
		createSchema(tb, "pgx", server, schema, " CASCADE")
		query := u.Query()
		query.Set("search_path", schema)
		u.RawQuery = query.Encode()
		return u.String()
	}
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", u.Host, u.User.Username()
	config.Passwd, _ = u.User.Password()
	createSchema(tb, "mysql", config.FormatDSN(), schema, "")
	u.Path = "/" + schema
	return u.String()
}

func createSchema(tb testing.TB, driver, dsn, schema, dropOption string) {
	tb.Helper()
	admin, err := sql.Open(driver, dsn)
	require.NoError(tb, err)
	admin.SetMaxIdleConns(0)
	_, err = admin.Exec("CREATE SCHEMA " + schema)
	require.NoError(tb, err)
	tb.Cleanup(func() {
		_, err := admin.Exec("DROP SCHEMA " + schema + dropOption)
		require.NoError(tb, err)
		require.NoError(tb, admin.Close())
	})
}
