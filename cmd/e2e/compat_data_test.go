package e2e

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var freeze = flag.String("freeze", "", "write the database fixture of the release with this `NAME`, and all of testdata/surface")

// release is what a release left behind: NAME.json in releasesDir, beside its backup, NAME.zip.
type release struct {
	// Migrations are "name checksum", in order.
	Migrations []string  `json:"migrations"`
	TakenAt    time.Time `json:"taken_at"`
	// Pages maps the private links that followers were sent to words on them.
	Pages map[string]string `json:"pages"`
	// Console maps the console's pages to words on them.
	Console map[string]string `json:"console,omitempty"`
	// Advice is a message in the client's record, and HeldPush waits for sending to resume.
	Advice      string `json:"advice"`
	HeldPush    string `json:"held_push"`
	BindingCode string `json:"binding_code"`

	backup string
}

const releasesDir = "testdata/releases"

func migrationChecksums(t *testing.T) (sums []string) {
	paths, err := filepath.Glob("../../model/migrations/*.sql")
	require.NoError(t, err)
	for i, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Regexp(t, fmt.Sprintf("^%04d_", i+1), filepath.Base(path), "migrations are numbered without gaps")
		sums = append(sums, fmt.Sprintf("%s %x", filepath.Base(path), sha256.Sum256([]byte(strings.ReplaceAll(string(text), "\r\n", "\n")))))
	}
	return sums
}

func TestCompatibleWithEveryReleasesData(t *testing.T) {
	t.Parallel()
	if *freeze != "" {
		require.True(t, t.Run("freeze", func(t *testing.T) { freezeRelease(t, filepath.Join(releasesDir, *freeze)) }))
	}
	paths, err := filepath.Glob(filepath.Join(releasesDir, "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		r := release{backup: strings.TrimSuffix(path, ".json") + ".zip"}
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &r))
		now := migrationChecksums(t)
		require.Equal(t, r.Migrations, now[:min(len(now), len(r.Migrations))], "a released migration never changes: add a new one instead")

		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			t.Run("restore", func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, setup{})
				d.set("DATA_DIR=" + t.TempDir())
				assert.Contains(t, d.must("restore", r.backup), "pushes cancelled: 1")
			})
			eachDialect(t, func(t *testing.T, dialect model.Dialect) { r.checkService(t, r.upgrade(t, dialect)) })
		})
	}
}

func TestCompatibleReleasesRefuseANewerDatabase(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect})
		d.execSQL("INSERT INTO migrations (id) VALUES ('9999_future')")
		d.mustRefuse("a newer release of wxadvisor has used it", "serve")
	})
}

// unpack returns a data folder with the release's database in it, untouched.
func (r release) unpack(t *testing.T) (dir string) {
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, model.SQLiteFile), databaseIn(t, r.backup), 0o600))
	return dir
}

// upgrade returns a desk on the release's data, having checked that migrating kept every value.
func (r release) upgrade(t *testing.T, dialect model.Dialect) *desk {
	address, tables := modeltest.Address(t, dialect), readTables(t, r.unpack(t))
	d := newDesk(t, setup{settings: releaseSettings(t)})
	d.wall.Set(r.TakenAt)
	d.set("DATA_DIR=" + r.unpack(t))
	if dialect != model.SQLite {
		d.set("DATABASE="+address, "REDIS="+testenv.Redis(t))
		db, err := model.OpenAsOf(t.Context(), address, "", len(r.Migrations))
		require.NoError(t, err)
		for _, table := range tables {
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return table.load(tx.DB, dialect) }), table.name)
		}
		require.NoError(t, db.Close())
	}
	d.reopen()
	for _, before := range tables {
		query := "SELECT " + strings.Join(before.columns, ", ") + " FROM " + before.name
		if len(r.Migrations) < 37 && strings.HasPrefix(before.name, "consent") { // 0037 adds new topics to a refusal of everything
			query += " WHERE granted OR topic NOT IN ('rebalance', 'notice', 'morning')"
		}
		rows, err := d.db.Read(t.Context()).Raw(query).Rows()
		require.NoError(t, err, before.name)
		assert.Equal(t, before.lines(), scanTable(t, before.name, rows).lines(), before.name)
	}
	require.NotZero(t, d.count(&model.DeliveryTotal{}, "recipients > 0"))
	modeltest.CheckTotals(t, d.db)
	d.execSQL("DELETE FROM settings WHERE name = 'installation'") // or tests that share a Redis would share its queues
	return d
}

func (r release) checkService(t *testing.T, d *desk) {
	d.follower("oClient")
	d.follower("oWaiting")
	d.serve()
	for path, words := range r.Pages {
		status, page := d.get(d.url + path)
		assert.Equal(t, http.StatusOK, status, path)
		assert.Contains(t, page, words, path)
	}
	v := d.visitor()
	require.Equal(t, "/console/overview", v.logIn("admin", staffPassword).path)
	for _, path := range []string{"/pushes", "/pushes/" + r.HeldPush, "/views", "/followers", "/followers/u_1",
		"/followers/clients/unbound", "/unreached", "/schedules", "/research/filings", "/ratings", "/checklist", "/audit"} {
		assert.Equal(t, http.StatusOK, v.get(path).status, path)
	}
	for path, words := range r.Console {
		assert.Contains(t, v.get(path).body, words, path)
	}

	var exported struct{ Messages []record.Entry }
	require.NoError(t, json.Unmarshal([]byte(d.must("record", "export", "--user", "u_1")), &exported))
	assert.True(t, slices.ContainsFunc(exported.Messages, func(e record.Entry) bool { return len(e.Views) > 0 && strings.HasPrefix(r.Advice, e.Text) }))
	assert.Contains(t, d.must("report", "unreached", "--format", "json"), "oGone")
	assert.Contains(t, d.shownHoldings("u_1"), `"quantity":1200`)
	assert.Contains(t, d.must("filings", "search", "营业总收入"), "92,480.00")
	accuracy, _ := d.accuracy()
	assert.NotZero(t, accuracy.Pending)

	assert.Contains(t, d.must("inspection", "export", filepath.Join(t.TempDir(), "all.zip")), "audit chain before: 0")
	d.must("audit", "verify")

	d.must("sending", "resume")
	assert.Equal(t, delivery.Counts{Delivered: 1}, d.finished(r.HeldPush), "stored jobs still run")
	assert.Equal(t, r.HeldPush, d.startPush(heldPushRequest), "and idempotency keys still hold")
	assert.Contains(t, d.ask(d.follower("oInvited"), "绑定 "+r.BindingCode), "绑定成功")
	modeltest.CheckTotals(t, d.db)
}

// storedTable is a table's rows, with booleans as bool, text as string and files as []byte.
type storedTable struct {
	name    string
	columns []string
	rows    [][]any
}

// readTables reads a SQLite database without migrating it.
func readTables(t *testing.T, dir string) (tables []storedTable) {
	db, err := sql.Open("sqlite", filepath.Join(dir, model.SQLiteFile))
	require.NoError(t, err)
	defer db.Close()
	read := func(name, query string) storedTable {
		rows, err := db.Query(query)
		require.NoError(t, err)
		return scanTable(t, name, rows)
	}
	for _, row := range read("", "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'migrations' AND name NOT LIKE 'sqlite%'").rows {
		name := row[0].(string)
		table := read(name, "SELECT * FROM "+name)
		assert.NotEmpty(t, table.rows, "freezeRelease must give %s a row", name)
		tables = append(tables, table)
	}
	require.False(t, t.Failed())
	return tables
}

func scanTable(t *testing.T, name string, rows *sql.Rows) storedTable {
	defer rows.Close()
	table := storedTable{name: name}
	types, err := rows.ColumnTypes()
	require.NoError(t, err)
	for _, column := range types {
		table.columns = append(table.columns, column.Name())
	}
	for rows.Next() {
		row, targets := make([]any, len(types)), make([]any, len(types))
		for i := range row {
			targets[i] = &row[i]
		}
		require.NoError(t, rows.Scan(targets...))
		for i, value := range row {
			switch value := value.(type) {
			case []byte:
				if kind := types[i].DatabaseTypeName(); kind != "BYTEA" && !strings.HasSuffix(kind, "BLOB") {
					row[i] = string(value)
				}
			case int64:
				if kind := types[i].DatabaseTypeName(); kind == "BOOLEAN" || kind == "TINYINT" {
					row[i] = value != 0
				}
			}
		}
		table.rows = append(table.rows, row)
	}
	require.NoError(t, rows.Err())
	return table
}

func (s storedTable) lines() (lines []string) {
	for _, row := range s.rows {
		lines = append(lines, fmt.Sprintf("%#v", row))
	}
	slices.Sort(lines)
	return lines
}

func (s storedTable) load(db *gorm.DB, dialect model.Dialect) error {
	insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", s.name, strings.Join(s.columns, ", "), strings.Repeat(", ?", len(s.columns)-1))
	for _, row := range s.rows {
		if err := db.Exec(insert, row...).Error; err != nil {
			return err
		}
	}
	if _, isSerial := s.rows[0][0].(int64); !isSerial || s.columns[0] != "id" || dialect != model.Postgres {
		return nil
	}
	return db.Exec(fmt.Sprintf("SELECT setval(pg_get_serial_sequence('%[1]s', 'id'), MAX(id)) FROM %[1]s", s.name)).Error
}
