package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/model"
)

func (v *visitor) isLoggedIn() bool { return v.get("/account").path == "/console/account" }

func TestConsoleSetupLinkWorksOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	d.spawn("")
	link := regexp.MustCompile(`/setup\?token=(\w+)`)
	d.eventually("the link is printed", func() bool { return link.MatchString(d.logs.String()) })
	found, v := link.FindStringSubmatch(d.logs.String()), d.visitor()
	assert.Equal(t, "/console/login", v.get("").path)
	assert.Equal(t, http.StatusNotFound, v.get("/setup?token=GUESS").status)
	assert.Equal(t, http.StatusOK, v.get(found[0]).status)

	setUp := func(login, password string) consolePage {
		return v.post("/setup", "token", found[1], "login", login, "password", password, "again", password)
	}
	assert.Equal(t, http.StatusBadRequest, setUp("Boss", "short").status)
	assert.Equal(t, "/console/checklist", setUp("Boss", staffPassword).path)
	assert.Equal(t, http.StatusNotFound, setUp("second", staffPassword).status)
	assert.Contains(t, v.post("/staff/boss", "role", "operator").body, "至少须保留一名")
}

func TestConsoleSessionsEnd(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		admin, operator := d.logIn(access.Admin), d.logIn(access.Operator)
		admin.post("/staff/operator", "role", "operator", "disabled", "on")
		assert.Equal(t, "/console/login", d.visitor().logIn("operator", staffPassword).path)
		admin.post("/staff/operator", "role", "operator")
		assert.False(t, operator.isLoggedIn(), "enabling does not bring a session back")

		here, elsewhere := d.logIn(access.Operator), d.logIn(access.Operator)
		const changed = "另一个 足够长的 密码短语"
		assert.Equal(t, http.StatusUnprocessableEntity, here.post("/account", "current", "wrong", "password", changed, "again", changed).status)
		here.post("/account", "current", staffPassword, "password", changed, "again", changed)
		assert.True(t, here.isLoggedIn())
		assert.False(t, elsewhere.isLoggedIn())
		admin.post("/staff/operator", "role", "operator", "password", staffPassword)
		assert.False(t, here.isLoggedIn())

		leaving := d.logIn(access.Operator)
		leaving.post("/logout")
		assert.False(t, leaving.isLoggedIn())
		assert.True(t, admin.isLoggedIn())
		d.wall.Advance(12 * time.Hour)
		assert.False(t, admin.isLoggedIn())
	})
}

func TestConsoleLoginIsThrottled(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		login, v := d.hire(access.Adviser), d.visitor()
		for range 5 {
			assert.Equal(t, http.StatusUnprocessableEntity, v.logIn(login, "a wrong password").status)
		}
		assert.Equal(t, http.StatusTooManyRequests, v.logIn(login, staffPassword).status)
		assert.EqualValues(t, 5, d.count(&model.AuditEntry{}, "action = 'staff.login' AND subject = ? AND detail LIKE 'refused%'", login))
		_, err := staff.New(d.db, d.wall).LogIn(t.Context(), login, staffPassword, "127.0.0.1")
		require.ErrorIs(t, err, staff.ErrThrottled, "another replica agrees")

		d.wall.Advance(15 * time.Minute)
		assert.Equal(t, "/console/pushes", v.post("/login", "login", " ADVISER ", "password", staffPassword, "next", "/console/pushes").path)
	})
}

func TestConsoleTakesFormsOnlyFromItsOwnPages(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	v := d.logIn(access.Admin)
	assert.Equal(t, http.StatusForbidden, v.post("/sending/stop", "csrf", d.logIn(access.Operator).csrf).status)
	assert.Equal(t, http.StatusRequestEntityTooLarge, v.post("/sending/stop", "reason", strings.Repeat("x", 257<<10)).status)

	request, err := http.NewRequest(http.MethodPost, d.url+"/console/sending/stop", strings.NewReader(url.Values{"csrf": {v.csrf}}.Encode()))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Sec-Fetch-Site": {"cross-site"}}
	assert.Equal(t, http.StatusForbidden, v.read(v.client.Do(request)).status)

	page := v.get("/overview")
	assert.NotContains(t, page.body, "发送已停止")
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.Equal(t, "/console/overview", v.post("/login", "login", "admin", "password", staffPassword, "next", "/console/../healthz").path)
}

func TestConsoleCookiesAreSecureUnderHTTPS(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"PUBLIC_URL=https://127.0.0.1"}}).serve()
	assert.Contains(t, d.visitor().get("/login").header.Get("Set-Cookie"), "HttpOnly; Secure; SameSite=Lax")
}

func TestStaffCommands(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	run := func(stdin string, args ...string) result {
		return runCommand(t, stdin, d.environ, d.wall, append(args, "--config", d.configPath)...)
	}
	assert.Zero(t, run("the first password\n", "staff", "add", "Desk1", "--role", "auditor").status)
	assert.Contains(t, run(staffPassword, "staff", "add", "desk1", "--role", "admin").stderr, "already taken")
	assert.Contains(t, run(staffPassword, "staff", "add", "desk2", "--role", "boss").stderr, "role: must be")
	assert.Contains(t, run(staffPassword, "staff", "reset-password", "desk2").stderr, "no such login")
	assert.Zero(t, run(staffPassword+"\r\n", "staff", "reset-password", "desk1").status)
	assert.Regexp(t, `desk1 +auditor +enabled +- +never`, d.run("staff", "list").stdout)
	assert.Equal(t, "/console/overview", d.visitor().logIn("desk1", staffPassword).path)
}
