package console

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/handler/console/dom"
	"wxadvisor/internal/access"
)

// postWithFile sends a file of size bytes, and then the form.
func (b *browser) postWithFile(path string, size int, form url.Values, headers ...string) answer {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	file, err := parts.CreateFormFile("file", "一.csv")
	require.NoError(b, err)
	_, _ = io.WriteString(file, strings.Repeat("f", size))
	for name := range form {
		require.NoError(b, parts.WriteField(name, form.Get(name)))
	}
	require.NoError(b, parts.Close())
	return b.send(http.MethodPost, path, body.String(), append(headers, "Content-Type: "+parts.FormDataContentType())...)
}

func TestAFormOverItsLimitComesBack(t *testing.T) {
	s := newSite(t)
	admin := s.logIn(access.Admin)
	opened, logged := admin.get("/staff").form(t, "/staff"), len(s.auditLog())
	long := strings.Repeat("长", defaultMaxBody)

	page := admin.post("/staff", opened.with("login", "li", "licence", long, "name", "示例投顾甲", "password", testPassword))
	assert.Equal(t, http.StatusRequestEntityTooLarge, page.status)
	assert.NotContains(t, page.body, testPassword)
	form := page.form(t, "/staff")
	assert.True(t, form.text("licence") == long)
	assert.True(t, dom.Has(form.input("licence"), "aria-invalid"))
	assert.Equal(t, "示例投顾甲", form.text("name"))

	page = admin.postWithFile("/staff", 2*defaultMaxBody, opened.with("name", "示例投顾甲"))
	assert.Equal(t, http.StatusRequestEntityTooLarge, page.status)
	assert.Equal(t, "示例投顾甲", page.form(t, "/staff").text("name"), "text after the file")

	page = admin.post("/staff", opened.with("name", strings.Repeat("长", maxSalvagedText/8)))
	assert.Empty(t, page.form(t, "/staff").text("name"), "a part must not pass for the whole")
	assert.True(t, strings.Contains(page.body, "只有读到的部分") && strings.Contains(page.body, long))
	assert.Len(t, s.auditLog(), logged)
}

func TestAFormThatIsTurnedAwayComesBackOnlyIfItIsOurs(t *testing.T) {
	s := newSite(t)
	admin, auditor, stranger := s.logIn(access.Admin), s.logIn(access.Auditor), s.visit()
	logged := len(s.auditLog())
	for name, c := range map[string]struct {
		sender *browser
		size   int
		status int
	}{
		"role":                  {auditor, 1, http.StatusForbidden},
		"role and size":         {auditor, defaultMaxBody, http.StatusForbidden},
		"size":                  {admin, defaultMaxBody, http.StatusRequestEntityTooLarge},
		"token":                 {admin, 1, http.StatusForbidden},
		"session and long text": {stranger, defaultMaxBody, http.StatusUnauthorized},
	} {
		typed := "draft" + strings.Repeat("t", c.size)
		sent := url.Values{tokenField: {"stale"}, "login": {"li"}, "role": {"admin"}, "name": {typed}, "password": {testPassword}}
		for _, page := range []answer{c.sender.post("/staff", sent, sameOrigin), c.sender.postWithFile("/staff", 10, sent, sameOrigin)} {
			assert.Equal(t, c.status, page.status, name)
			assert.True(t, strings.Contains(page.body, typed), name)
			assert.False(t, strings.Contains(page.body, testPassword), name)
		}
		for _, headers := range [][]string{
			nil, {"Sec-Fetch-Site: cross-site"}, {"Sec-Fetch-Site: same-site"}, {"Origin: https://other.example"}, {"Origin: null"},
			{"Sec-Fetch-Site: none", "Origin: https://other.example"},
		} {
			assert.False(t, strings.Contains(c.sender.post("/staff", sent, headers...).body, "draft"), "%s %s", name, headers)
		}
	}
	assert.Len(t, s.auditLog(), logged)
}

func TestTheLoginFormCarriesTextThatCameWithALargeFile(t *testing.T) {
	sent := url.Values{"name": {"示例投顾甲"}, "password": {testPassword}}
	login := newSite(t).visit().postWithFile("/staff", 2*defaultMaxBody, sent, sameOrigin)
	held, found := requestWithForm(login.form(t, "/login").with()).held()
	require.True(t, found)
	assert.Equal(t, "示例投顾甲", held.values.Get("name"))
	assert.ElementsMatch(t, []string{"file", "password"}, held.withheld, "they are asked for again")
}
