package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/cli"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// findings are doctor's, by check.
type findings map[string]cli.Finding

// diagnose runs doctor with some settings changed, and asserts what holds of every run.
func (d *desk) diagnose(settings ...string) findings {
	d.Helper()
	other := *d
	other.set(settings...)
	ran := other.run("doctor", "--json")
	var out cli.Diagnosis
	require.NoError(d, json.Unmarshal([]byte(ran.stdout), &out), ran.stderr)
	assert.Equal(d, out.OK, ran.status == 0)
	for _, secret := range []string{testSecret, testAPIKey, "the-robots-key", "a-database-password", "access_token=", "signature="} {
		assert.NotContains(d, ran.stdout+ran.stderr, secret)
	}
	found, anyFailed := findings{}, false
	for _, r := range out.Checks {
		found[r.Check], anyFailed = r, anyFailed || r.Status == doctor.Fail
		assert.Equal(d, r.Status == doctor.Warn || r.Status == doctor.Fail, r.Mend != "", "every problem has a mend: %v", r)
	}
	assert.Equal(d, !anyFailed, out.OK)
	return found
}

func (f findings) expect(t *testing.T, check string, status doctor.Status, words string) {
	t.Helper()
	assert.Equal(t, status, f[check].Status, "%s: %v", check, f[check])
	assert.Contains(t, f[check].Detail+" "+f[check].Mend, words, check)
}

func TestDoctorPassesAWorkingInstallationAndLeavesNoTrace(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true}).serve()
		require.Zero(t, d.run("menu", "push").status)
		before := d.wx.Stats()

		found := d.diagnose()
		for _, check := range []string{
			"database", "workers", "sending", "redis", "credentials", "allow-list", "template", "menu", "quota", "import", "sign-in",
			"callback", "calendar", "market simulated", "watchlist", "engine",
		} {
			found.expect(t, check, doctor.OK, "")
		}
		found.expect(t, "tool calls", doctor.Warn, "answers in words")

		after := d.wx.Stats()
		assert.Equal(t, before.TokensIssued, after.TokensIssued)
		assert.Zero(t, after.ForcedRefreshes)
		for path, calls := range after.Calls {
			if calls != before.Calls[path] {
				assert.Contains(t, []string{simulator.PathStableToken, simulator.PathMenuGet, simulator.PathSelfMenu, simulator.PathAutoReplies, simulator.PathTags, simulator.PathTemplateList, simulator.PathQuota, simulator.PathSignIn}, path)
			}
		}
		for _, table := range []any{&model.Delivery{}, &model.StrategyView{}, &model.Follower{}, &model.Job{}} {
			assert.Zero(t, d.count(table, "1 = 1"), "%T", table)
		}
	})
}

func TestDoctorCreatesNoDatabase(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d, dir := newDesk(t, setup{}), filepath.Join(t.TempDir(), "data")
		settings := []string{"DATA_DIR=" + dir, "PUBLIC_URL=http://" + testenv.FreeAddress(t)}
		if dialect != model.SQLite {
			settings = append(settings, "DATABASE="+modeltest.Address(t, dialect))
		}
		for range 2 {
			found := d.diagnose(settings...)
			found.expect(t, "database", doctor.Warn, "no tables yet")
			found.expect(t, "workers", doctor.Warn, "none is running")
			found.expect(t, "callback", doctor.Warn, "`serve` is not running")
		}
		assert.NoDirExists(t, dir)
	})
}

func TestDoctorReportsEachFaultBesideTheOthers(t *testing.T) {
	t.Parallel()
	d, nobody := newDesk(t, setup{}).serve(), testenv.FreeAddress(t)
	require.Zero(t, d.run("sending", "stop").status)
	config, err := os.ReadFile(d.configPath)
	require.NoError(t, err)
	miskeyed := strings.NewReplacer("thing2:", "thing9:", "time3:", "thing3:").Replace(string(config))
	require.NoError(t, os.WriteFile(d.configPath, []byte(miskeyed), 0o600))

	found := d.diagnose(
		"REDIS=redis://"+nobody, "WECHAT__TOKEN=another", "WECHAT__DAILY_QUOTA=200000", "LLM__BASE_URL=http://"+nobody, "LLM__MODEL=m",
		"MARKET__SOURCES=csv", "MARKET__CSV_DIR="+filepath.Join(t.TempDir(), "absent"), "MCP__REMOTE={url: 'http://"+nobody+"/mcp'}",
	)
	found.expect(t, "sending", doctor.Warn, "sending resume")
	found.expect(t, "redis", doctor.Fail, "host, port and password")
	found.expect(t, "callback", doctor.Fail, "does not match the token")
	found.expect(t, "quota", doctor.Fail, "100000 or less")
	found.expect(t, "template", doctor.Fail, "thing2 is missing; thing3 has the wrong type, and should be time3; thing9 is not in the template")
	found.expect(t, "menu", doctor.Warn, "menu push")
	found.expect(t, "market csv", doctor.Fail, "absent")
	found.expect(t, "watchlist", doctor.Fail, "sh510300")
	found.expect(t, "remote tools", doctor.Fail, "get_etf_quote")
	found.expect(t, "engine", doctor.Fail, "llm.base_url")
	found.expect(t, "tool calls", doctor.Skipped, "needs a model that answers")
	found.expect(t, "credentials", doctor.OK, "")

	found = d.diagnose("DATABASE=postgres://user:a-database-password@"+nobody+"/db", "WECHAT__APP_SECRET=wrong", "WECHAT__AES_KEY=Zbcdefghijklmnopqrstuvwxyz0123456789ABCDEFG")
	found.expect(t, "database", doctor.Fail, "host, user, password")
	found.expect(t, "workers", doctor.Skipped, "")
	found.expect(t, "credentials", doctor.Fail, "wechat.app_secret")
	found.expect(t, "template", doctor.Skipped, "")
	found.expect(t, "callback", doctor.Fail, "does not decrypt")
	found.expect(t, "watchlist", doctor.OK, "")

	require.Zero(t, d.run("menu", "push").status)
	found = d.diagnose("PUBLIC_URL=http://"+nobody, "WECHAT__MENU=[{name: 复盘, key: STRATEGY_CLOSING}]", `WECHAT__TEMPLATES={strategy: {id: OTHER, fields: {thing1: a}}}`)
	found.expect(t, "callback", doctor.Fail, "unreachable")
	found.expect(t, "menu", doctor.Warn, "lacks 复盘 (STRATEGY_CLOSING); also has 收盘复盘")
	found.expect(t, "template", doctor.Fail, "TEMPLATE_ID (服务通知: thing1, thing2, time3)")
}

func TestDoctorReportsABadConfigurationAndChecksNothingElse(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	found := d.diagnose("WECHAT__MODE=loose", "LISTEN=nowhere")
	found.expect(t, "config", doctor.Fail, "wechat.mode")
	found.expect(t, "config", doctor.Fail, "listen")
	assert.Empty(t, d.wx.Stats().Calls)
	for check := range d.diagnose("PUBLIC_URL=http://" + testenv.FreeAddress(t)) {
		if check != "config" && check != "market simulated" {
			found.expect(t, check, doctor.Skipped, "needs the configuration")
		}
	}

	d.set("WECHAT__MODE=loose")
	assert.Regexp(t, `^fail +config +.*wechat.mode.*\n +→ +Correct the keys`, d.run("doctor").stdout)
}

func TestDoctorNamesATokenThatWeChatWouldRefuse(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"PUBLIC_URL=http://" + testenv.FreeAddress(t)}})
	d.diagnose("WECHAT__TOKEN=with-a-hyphen").expect(t, "config", doctor.Warn, "3 to 32 letters and digits")
}

func TestDoctorReadsTheSchemaWithoutMigrating(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"PUBLIC_URL=http://" + testenv.FreeAddress(t)}})
	exec := func(statement string) {
		require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error { return tx.Exec(statement).Error }))
	}
	exec("DELETE FROM migrations WHERE id = (SELECT MAX(id) FROM migrations)")
	d.diagnose().expect(t, "database", doctor.Warn, "migrations to apply: 1")
	exec("INSERT INTO migrations (id) VALUES ('9999_later')")
	d.diagnose().expect(t, "database", doctor.Fail, "newer release")

	damaged := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(damaged, model.SQLiteFile), []byte("this file is not a database at all"), 0o600))
	d.diagnose("DATA_DIR="+damaged).expect(t, "database", doctor.Fail, "restore a backup")
}

func TestDoctorSendsATokenServicesFaultsToThatService(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("/dead", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"access_token":"a-token-that-was-displaced","expires_in":7200}`)
	})
	service := httptest.NewServer(routes)
	t.Cleanup(service.Close)
	d := newDesk(t, setup{settings: []string{"PUBLIC_URL=http://" + testenv.FreeAddress(t)}})
	for path, mend := range map[string]string{"/dead": "refresh its token", "/absent": "url and api_key"} {
		found := d.diagnose("WECHAT__APP_SECRET=", "WECHAT__TOKEN_SERVICE__URL="+service.URL+path)
		found.expect(t, "credentials", doctor.Fail, mend)
		assert.NotContains(t, found["credentials"].Mend, "AppSecret")
	}
}

func TestDoctorRunsTheDifyWorkflow(t *testing.T) {
	t.Parallel()
	asked := strings.Fields("510300 510310 510320 510330 510340 510350 510360 510370")
	workflow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, `data: {"event":"workflow_finished","data":{"status":"succeeded","outputs":{"result":%q}}}`+"\n\n", difyAnswer("走势平稳", asked...))
	}))
	t.Cleanup(workflow.Close)
	d := newDesk(t, setup{settings: []string{"PUBLIC_URL=http://" + testenv.FreeAddress(t), "STRATEGY__ENGINE=dify", "DIFY={api_key: app-key, base_url: '" + workflow.URL + "'}"}})
	d.diagnose().expect(t, "engine", doctor.OK, "dify answers in JSON")
	d.diagnose("DIFY__BASE_URL=http://"+testenv.FreeAddress(t)).expect(t, "engine", doctor.Fail, "dify.base_url")
}
