package e2e

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/push"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

func (d *desk) dataDir() string { return d.process().Config.DataDir }

// reopen gives the desk a new handle on whatever database is configured now.
func (d *desk) reopen() {
	require.NoError(d, d.db.Close())
	config := d.process().Config
	db, err := model.Open(d.Context(), config.Database, config.DataDir)
	require.NoError(d, err)
	d.db = db
}

func (d *desk) execSQL(statement string) {
	require.NoError(d, d.db.Write(d.Context(), func(tx *model.Tx) error { return tx.Exec(statement).Error }))
}

func (d *desk) takeBackup() (path string) {
	path = filepath.Join(d.TempDir(), "备份 1.zip")
	d.must("backup", path)
	return path
}

func (d *desk) mustRefuse(why string, args ...string) {
	d.Helper()
	got := d.run(args...)
	assert.Equal(d, 1, got.status, args)
	assert.Contains(d, got.stderr, why, args)
}

// acceptClick stores a tap as the callback would, with no server to act on it.
func (d *desk) acceptClick(a *app.App, openid, key string) {
	a.Inbox.PassiveReplies = false
	_, err := a.Inbox.Accept(d.Context(), wechat.Event{
		From: openid, CreateTime: d.wall.Now().Unix(), MsgType: wechat.TypeEvent, Event: wechat.EventClick, EventKey: key,
	}, nil)
	require.NoError(d, err)
}

func databaseIn(tb testing.TB, backupPath string) []byte {
	archive, err := zip.OpenReader(backupPath)
	require.NoError(tb, err)
	defer archive.Close()
	database, err := fs.ReadFile(archive, model.SQLiteFile)
	require.NoError(tb, err)
	return database
}

func zipOf(tb testing.TB, namesAndContents ...string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for i := 0; i < len(namesAndContents); i += 2 {
		entry, err := archive.Create(namesAndContents[i])
		require.NoError(tb, err)
		_, err = entry.Write([]byte(namesAndContents[i+1]))
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return file.Bytes()
}

func TestRestoredCopyRepeatsNothingThatTheOriginalWentOnToSend(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(20)
	d.set("SCHEDULES=[{name: closing, at: '15:40', request_type: closing, audience: subscribers}]")
	d.must("sending", "stop")
	original := d.spawn("")
	d.eventually("the schedule's push is listed", func() bool { return d.count(&model.Delivery{}, "state = 'queued' AND channel = 'template'") == 20 })
	backupPath := d.takeBackup()
	assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "action = 'backup'"))

	d.must("sending", "resume")
	d.waitDelivered(20)
	d.finished(d.startPush(`{"user_id": "` + d.follower("oLater") + `"}`))
	lostLink := d.messages("oLater", 1)[0].URL
	require.NoError(t, d.db.Close())
	d.mustRefuse("--replace", "restore", backupPath)
	d.mustRefuse("in use", "restore", backupPath, "--replace")
	kill(original)

	assert.Contains(t, d.must("restore", backupPath, "--replace"), "pushes cancelled: 1")
	assert.NoFileExists(t, filepath.Join(d.dataDir(), model.SQLiteFile+"-wal"))
	kept, err := filepath.Glob(filepath.Join(d.dataDir(), "replaced-*"))
	require.NoError(t, err)
	require.Len(t, kept, 1)
	d.db, err = model.Open(t.Context(), "", kept[0])
	require.NoError(t, err)
	assert.Equal(t, []string{"template delivered"}, d.ledger("oLater"), "the old database is kept with its last commits")

	d.reopen()
	assert.Contains(t, d.must("sending", "status"), "stopped by restore")
	assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "action = 'restore'"))
	// This one stands for a schedule that fired between the backup and the restore.
	d.set("SCHEDULES=[{name: later, at: '15:40', request_type: closing, audience: subscribers}]")
	d.must("sending", "resume")
	d.spawn("")
	assert.Equal(t, delivery.Counts{Delivered: 3}, d.finished(d.startPush(`{"user_ids": ["`+d.follower("oX")+`", "`+d.follower("oY")+`", "`+d.follower("oZ")+`"]}`)))
	assert.Len(t, d.settled(nth(1)), 1)
	assert.Equal(t, []string{"template unknown restored"}, d.ledger(nth(1)))
	assert.EqualValues(t, 1, d.count(&model.Push{}, "caller LIKE 'schedule:%'"))
	status, _ := d.get(lostLink)
	assert.NotEqual(t, http.StatusOK, status, "a link from the lost time must not open somebody else's page")
}

func TestRestoreInPlaceAppliesStoredEventsWithoutAnsweringThem(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect})
		d.optedIn("oLeaving", "", "closing")
		d.follower("oTapping")
		var pushID string
		require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
			d.acceptClick(a, "oLeaving", "UNSUBSCRIBE")
			d.acceptClick(a, "oTapping", closing)
			push, err := a.Pushes.StartAutomatic(t.Context(), "test", "", push.Spec{UserIDs: []string{"oTapping"}})
			require.NoError(t, err)
			pushID = push.ID
			return a.Jobs.Beat(t.Context())
		}))
		d.store(&model.StaffSession{ID: "session"}, &model.Invitation{CustomerID: "u_1"})
		d.mustRefuse("stop every replica", "restore", "--in-place")
		d.wall.Advance(3 * jobs.BeatEvery)
		assert.Contains(t, d.must("restore", "--in-place"), "messages now unknown: 3")
		assert.Contains(t, d.must("sending", "status"), "stopped by restore")
		assert.Zero(t, d.count(&model.StaffSession{}, "1 = 1")+d.count(&model.Invitation{}, "1 = 1"))

		d.must("sending", "resume")
		d.serve()
		assert.Empty(t, d.settled("oLeaving"))
		assert.Empty(t, d.settled("oTapping"))
		assert.Empty(t, d.consents("oLeaving"), "the opt-out holds")
		assert.Equal(t, model.PushCancelled, d.pushState(pushID).Status)
		d.tap(d.follower("oNew"), closing)
		assert.Zero(t, d.count(&model.Delivery{}, "id < 1000000000"), "no id that the original may have used")
	})
}

func TestRestoredAlertsRestUntilTheNextOpening(t *testing.T) {
	t.Parallel()
	bars := t.TempDir()
	openingAt(t, bars, "sh510300", 9.5)
	for replayAt, alerts := range map[string]int64{"09:00": 1, "10:00": 0} {
		d := newDesk(t, setup{settings: append(alertSettings(bars), "REPLAY_AT=2026-06-30T"+replayAt+":00+08:00")})
		d.optedIn("oHolds", "", "intraday")
		d.store(&model.Holding{Owner: "oHolds", Symbol: "sh510300", Quantity: "1"})
		d.must("restore", "--in-place")
		d.wall.Advance(time.Hour)
		require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error { return a.WatchPrices(t.Context()) }))
		assert.Equal(t, alerts, d.count(&model.PriceAlert{}, "1 = 1"), "restored at %s", replayAt)
	}
}

func TestBackupWaitsForNoWriterAndOverwritesOnlyABackup(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(3)
	path := filepath.Join(t.TempDir(), "backup.zip")
	require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error {
		require.NoError(t, tx.Exec("DELETE FROM followers").Error)
		return d.process().Installation().Take(t.Context(), path, false, func() error { return nil })
	}))
	info, err := os.Stat(path)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		assert.Equal(t, fs.FileMode(0o600), info.Mode())
	}
	d.mustRefuse("--replace", "backup", path)
	d.mustRefuse("will not be overwritten", "backup", filepath.Join(d.dataDir(), model.SQLiteFile), "--replace")
	d.mustRefuse("cannot write", "backup", filepath.Join(path+".d", "backup.zip"))

	d.set("DATA_DIR=" + filepath.Join(t.TempDir(), "new"))
	d.mustRefuse("there is no database", "backup", path, "--replace")
	beside, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, beside, 1)
	d.must("restore", path)
	d.reopen()
	assert.EqualValues(t, 3, d.count(&model.Follower{}, "1 = 1"), "as of the last commit")
	d.must("backup", path, "--replace")

	d.set("DATABASE=postgres://127.0.0.1:1/none", "REDIS=redis://127.0.0.1:1")
	d.mustRefuse("pg_dump", "backup", path)
	d.mustRefuse("--in-place", "restore", path)
}

func TestRestoreRefusesABadFileAndChangesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(3)
	goodPath := d.takeBackup()
	good, err := os.ReadFile(goodPath)
	require.NoError(t, err)
	database, flipped := string(databaseIn(t, goodPath)), bytes.Clone(good)
	flipped[len(good)/2] ^= 0x10
	d.execSQL("INSERT INTO migrations (id) VALUES ('9999_future')")
	future := filepath.Join(t.TempDir(), "future.zip")
	require.NoError(t, d.process().Installation().Take(t.Context(), future, false, func() error { return nil }))
	d.execSQL("DELETE FROM migrations WHERE id = '9999_future'")
	require.NoError(t, d.db.Close())
	holding := func(manifest, database string) []byte {
		return zipOf(t, "wxadvisor.json", manifest, model.SQLiteFile, database)
	}

	for _, bad := range []struct {
		why     string
		content []byte
	}{
		{"not a wxadvisor backup", nil},
		{"not a wxadvisor backup", []byte(database)},
		{"not a wxadvisor backup", zipOf(t, "holdings.csv", "510300,100")},
		{"cut short", good[:len(good)-30]},
		{"damaged", flipped},
		{"damaged", holding(`{"format": 1}`, database[:8192]+strings.Repeat("x", len(database)-8192))},
		{"not one of wxadvisor's", holding(`{"format": 1}`, "")},
		{"larger than", holding(strings.Repeat(" ", 1<<17), database)},
		{"newer release", holding(`{"format": 2}`, database)},
		{"newer release", holding(`{"format": 1}`, string(databaseIn(t, future)))},
		{"wechat.app_id", holding(`{"format": 1, "app_id": "wxanother"}`, database)},
	} {
		path := filepath.Join(t.TempDir(), "bad.zip")
		require.NoError(t, os.WriteFile(path, bad.content, 0o600))
		d.mustRefuse(bad.why, "restore", path, "--replace")
	}
	assert.NoDirExists(t, filepath.Join(d.dataDir(), "restoring"))
	assert.Equal(t, "on", d.must("sending", "status"))

	d.reopen()
	d.mustRefuse("in use", "restore", goodPath, "--replace") // by an idle command, not a server
}

func TestARestoreUndoesNoOptOutErasureOrChangeOfPassword(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).withAdvisers().subscribers(3)
	subscribe := func(subscribed bool) {
		require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error {
			_, err := subscription.Record(tx,
				subscription.Choice{OpenID: nth(3), Portfolio: "steady", Subscribed: subscribed, At: d.wall.Now()})
			return err
		}))
	}
	subscribe(true)
	path := d.takeBackup()
	d.wall.Advance(time.Minute)
	subscribe(false)
	d.must("clients", "erase", "--user", nth(1))
	require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error {
		return follower.OptOutOfAll(tx, nth(2), "message", d.wall.Now())
	}))
	d.execSQL("UPDATE staff_members SET password_hash = 'changed' WHERE login = 'first'")
	require.NoError(t, d.db.Close())

	assert.Contains(t, d.must("restore", path, "--replace"), "were kept")
	d.reopen()
	assert.EqualValues(t, 1, d.count(&model.Erasure{}, "user_id = ?", nth(1)))
	assert.Empty(t, d.consents(nth(2)))
	assert.NotEmpty(t, d.consents(nth(3)))
	assert.Zero(t, d.count(&model.PortfolioSubscription{}, "1 = 1"))
	assert.EqualValues(t, 1, d.count(&model.StaffMember{}, "password_hash = 'changed'"))
}

func TestARestoreErasesWhoWasErasedAndNotWhoseLinksMerelyEnded(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(2)
	d.must("clients", "correct", nth(1), "--customer-id", "u_wrong")
	path := d.takeBackup()
	d.wall.Advance(time.Minute)
	d.must("clients", "correct", nth(1), "--customer-id", "u_right")
	d.must("clients", "erase", "--user", nth(2))
	d.execSQL("DELETE FROM erasures") // as when they write again
	require.NoError(t, d.db.Close())

	d.must("restore", path, "--replace")
	d.reopen()
	assert.Zero(t, d.count(&model.Erasure{}, "user_id = ?", nth(1)))
	assert.NotEmpty(t, d.consents(nth(1)))
	assert.EqualValues(t, 1, d.count(&model.LinkEnd{}, "openid = ?", nth(1)))
	assert.EqualValues(t, 1, d.count(&model.Erasure{}, "user_id = ?", nth(2)))
}

func TestRestoreMendsADamagedFolderAndAnInterruptedRestore(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(3)
	path := d.takeBackup()
	require.NoError(t, d.db.Close())
	for _, name := range []string{model.SQLiteFile, model.SQLiteFile + "-wal", "restore.unfinished"} {
		require.NoError(t, os.WriteFile(filepath.Join(d.dataDir(), name), bytes.Repeat([]byte("junk"), 2048), 0o600))
	}
	assert.Contains(t, d.must("restore", path, "--replace"), "is kept in")
	d.reopen()
	assert.EqualValues(t, 3, d.count(&model.Follower{}, "1 = 1"))

	require.NoError(t, os.WriteFile(filepath.Join(d.dataDir(), "restore.unfinished"), nil, 0o600))
	d.mustRefuse("run it again", "sending", "status")
}
