package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/access"
)

func TestOwnAddressKeepsOnlyAPathInsideTheConsole(t *testing.T) {
	for address, want := range map[string]string{
		"/console":                           "/console",
		"/console/pushes?status=held#top":    "/console/pushes?status=held",
		"https://other.example/console/jobs": "/console/jobs",
		"":                                   "",
		"https://other.example/":             "",
		"//other.example":                    "",
		"/consoles":                          "",
		"/console/../metrics":                "",
		"/console/%2e%2e/metrics":            "",
		"/x/../console/jobs":                 "",
		"console/jobs":                       "",
		"mailto:/x":                          "",
		"/console/%zz":                       "",
	} {
		assert.Equal(t, want, ownAddress(address), address)
	}
}

func TestLoggingInLeadsToThePageAskedForIfItIsOurs(t *testing.T) {
	s := newSite(t)
	assert.Equal(t, "/console/login?next=%2Fconsole%2Fjobs%3Fafter%3D50", s.visit().get("/jobs?after=50").location)
	assert.Equal(t, "/console/login", s.visit().post("/jobs/retry", nil).location)

	form := s.addLogin(access.Operator)
	for next, want := range map[string]string{
		"/console/jobs?after=50": "/console/jobs?after=50", "//other.example/": "/console/overview",
	} {
		form.Set("next", next)
		assert.Equal(t, want, s.visit().post("/login", form).location)
	}
}

func TestAFormMustComeFromOurOwnPage(t *testing.T) {
	s := newSite(t)
	admin := s.logIn(access.Admin)
	logged := len(s.auditLog())
	for name, refused := range map[string]answer{
		"no token":           admin.post("/logout", url.Values{"csrf": {""}}),
		"another's token":    admin.post("/logout", url.Values{"csrf": {s.visit().token}}),
		"token in the query": admin.send(http.MethodPost, "/logout?csrf="+admin.token, ""),
		"another origin":     admin.post("/logout", nil, "Origin: https://other.example"),
		"another site":       admin.post("/logout", nil, "Sec-Fetch-Site: cross-site"),
	} {
		assert.Equal(t, http.StatusForbidden, refused.status, name)
	}
	long := url.Values{pageField: {"/console/account"}, "note": {strings.Repeat("a", defaultMaxBody)}}
	assert.Equal(t, http.StatusRequestEntityTooLarge, admin.post("/logout", long).status)
	assert.Equal(t, http.StatusBadRequest, admin.send(http.MethodPost, "/logout", "a=%zz").status)
	assert.Len(t, s.auditLog(), logged)

	assert.Equal(t, "/console/login", admin.post("/logout", nil, "Sec-Fetch-Site: same-origin").location)
}

func TestTheLanguageIsChineseUntilAnotherIsChosen(t *testing.T) {
	b := newSite(t).visit()
	for _, step := range []struct{ query, want string }{
		{"", "zh-CN"}, {"?lang=en", "en"}, {"", "en"}, {"?lang=fr", "en"}, {"?lang=zh", "zh-CN"}, {"", "zh-CN"},
	} {
		assert.Contains(t, b.get("/login"+step.query).body, `<html lang="`+step.want+`">`, step.query)
	}
}

func TestAFaultIsWordedInTheUsersLanguageAboveWhatWasTyped(t *testing.T) {
	b := newSite(t).visit()
	wrong := url.Values{"login": {"nobody"}, "password": {testPassword}}
	chinese := b.post("/login", wrong).body
	assert.Contains(t, chinese, "登录名或密码不正确。")
	assert.Contains(t, chinese, `value="nobody"`)
	assert.NotContains(t, chinese, testPassword)

	b.get("/login?lang=en")
	assert.Contains(t, b.post("/login", wrong).body, "Wrong login or password.")

	own := requestWith("")
	assert.Equal(t, "请选择文件。", own.explain(own.invalid("file", "请选择文件。", "Choose a file.")))
}

func TestAValueIsTextThatEveryDatabaseHolds(t *testing.T) {
	assert.Equal(t, "a\nb\uFFFD", requestWith("note=+a%0D%0A%00b%FF+").value("note"))
}
