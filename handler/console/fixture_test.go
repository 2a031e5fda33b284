package console

import (
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/push"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
)

const testPassword = "a long enough password"

func TestMain(m *testing.M) {
	gin.SetMode(gin.ReleaseMode)
	os.Exit(m.Run())
}

// site is a console on SQLite, with logins and the audit log behind it.
type site struct {
	*testing.T
	*web.Services
	url string
}

func newSite(t *testing.T) site {
	t.Parallel()
	db, wall := modeltest.Open(t), clock.Wall{}
	files, err := templates.Open("")
	require.NoError(t, err)
	services := &web.Services{
		DB: db, Audit: audit.Log{DB: db, Wall: wall}, Staff: staff.New(db, wall), Jobs: jobs.NewStore(db, wall),
		Conversations: conversation.New(conversation.Options{DB: db, Wall: wall}),
		Pushes:        push.New(push.Options{DB: db, Wall: wall}), Files: files, Logger: slog.New(slog.DiscardHandler),
	}
	router := gin.New()
	require.NoError(t, Mount(router, services))
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return site{t, services, server.URL}
}

func (s site) auditLog() []model.AuditEntry {
	entries, err := model.Find[model.AuditEntry](s.DB.Read(s.Context()).Order("id DESC"))
	require.NoError(s, err)
	return entries
}

// browser keeps cookies and the last form token that it saw. It follows no redirect.
type browser struct {
	site
	client *http.Client
	token  string
}

type answer struct {
	status         int
	location, body string
}

var tokenInForm = regexp.MustCompile(`name="csrf" value="(\w+)"`)

// visit opens the login page in a new browser.
func (s site) visit() *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(s, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	b := &browser{site: s, client: &http.Client{Jar: jar, CheckRedirect: stay}}
	b.get("/login")
	return b
}

// addLogin adds a login that is named after its role.
func (s site) addLogin(role access.Role) url.Values {
	member := staff.Member{Login: string(role), Role: role}
	require.NoError(s, s.Staff.Add(s.Context(), access.System("test"), member, testPassword))
	return url.Values{"login": {member.Login}, "password": {testPassword}}
}

func (s site) logIn(role access.Role) *browser {
	b := s.visit()
	require.Equal(s, http.StatusSeeOther, b.post("/login", s.addLogin(role)).status)
	b.get("/account")
	return b
}

func (b *browser) get(path string) answer { return b.send(http.MethodGet, path, "") }

// post adds the browser's token unless form has one. A header is given as "Name: value".
func (b *browser) post(path string, form url.Values, headers ...string) answer {
	sent := url.Values{"csrf": {b.token}}
	maps.Copy(sent, form)
	return b.send(http.MethodPost, path, sent.Encode(), headers...)
}

func (b *browser) send(method, path, body string, headers ...string) answer {
	request, err := http.NewRequestWithContext(b.Context(), method, b.url+root+path, strings.NewReader(body))
	require.NoError(b, err)
	request.Header.Set("Content-Type", gin.MIMEPOSTForm)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := b.client.Do(request)
	require.NoError(b, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(b, err)
	if found := tokenInForm.FindSubmatch(page); found != nil {
		b.token = string(found[1])
	}
	return answer{response.StatusCode, response.Header.Get("Location"), string(page)}
}

// requestWith returns a request whose form is the encoded query.
func requestWith(query string) *request {
	g, _ := gin.CreateTestContext(httptest.NewRecorder())
	g.Request = httptest.NewRequest(http.MethodGet, "/?"+query, nil)
	return &request{gin: g}
}
