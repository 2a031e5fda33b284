package console

import (
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"wxadvisor/handler/console/dom"
	"wxadvisor/internal/access"
	"wxadvisor/model"
	"wxadvisor/templates"
)

const sameOrigin = "Sec-Fetch-Site: same-origin"

func parse(t testing.TB, markup string) *html.Node {
	page, err := html.Parse(strings.NewReader(markup))
	require.NoError(t, err)
	return page
}

// form returns the page's form that submits to a path which follows /console.
func (a answer) form(t *testing.T, action string) form {
	t.Helper()
	forms := formsOf(parse(t, a.body))
	at := slices.IndexFunc(forms, func(f form) bool { return f.submitsTo(root + action) })
	require.GreaterOrEqual(t, at, 0, "no form submits to %s: %s", action, a.body)
	return forms[at]
}

func (f form) text(name string) string { return dom.Attr(f.input(name), "value") }

// with returns the form's hidden fields, and the names and values given.
func (f form) with(fields ...string) url.Values {
	values := url.Values{}
	for _, name := range f.names(isHidden) {
		values.Set(name, f.hidden(name))
	}
	for pair := range slices.Chunk(fields, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

func TestARefusedFormComesBackAloneAndAsOftenAsItIsRefused(t *testing.T) {
	s := newSite(t)
	s.addLogin(access.Operator)
	admin := s.logIn(access.Admin)
	page, logged := admin.get("/staff?a=1"), len(s.auditLog())
	for _, licence := range []string{`"><b>`, "second try", "third try"} {
		sent := page.form(t, "/staff/operator").with("role", "adviser", "name", "", "licence", licence, "disabled", "on", "password", testPassword)
		page = admin.post("/staff/operator", sent, "Referer: "+s.url+"/console/staff/operator")
		require.Equal(t, http.StatusBadRequest, page.status)
		assert.NotContains(t, page.body, testPassword)

		refused, other := page.form(t, "/staff/operator"), page.form(t, "/staff/admin")
		assert.Equal(t, "/console/staff?a=1", refused.hidden(pageField))
		assert.Equal(t, licence, refused.text("licence"))
		assert.Equal(t, "adviser", dom.Attr(dom.First(refused.Node, dom.With("selected")), "value"))
		assert.True(t, dom.Has(refused.input("disabled"), "checked"))
		assert.True(t, dom.Has(refused.input("password"), "required"), "saving again must not leave the password out")
		assert.True(t, dom.Has(refused.Node, "data-reopened"))
		assert.Equal(t, reasonID, dom.Attr(refused.input("name"), "aria-describedby"))
		assert.Empty(t, other.text("licence"))
		assert.False(t, dom.Has(other.Node, "data-reopened"))
	}
	assert.Len(t, s.auditLog(), logged+3)
	assert.NotContains(t, admin.get("/staff").body, `id="refusal"`)
}

func TestARefusalShowsNoPageThatTheUserMayNotOpen(t *testing.T) {
	s := newSite(t)
	s.addLogin(access.Auditor)
	for _, page := range []string{"/console/staff", "/console/audit/export"} {
		refused := s.visit().post("/setup", url.Values{pageField: {page}, "csrf": {"old"}, "login": {"typed-login"}}, sameOrigin)
		assert.Equal(t, http.StatusForbidden, refused.status, page)
		assert.Contains(t, refused.body, "typed-login", page)
		assert.NotContains(t, refused.body, "auditor", page)
	}
}

func TestTypingOutlastsASession(t *testing.T) {
	s := newSite(t)
	admin := s.logIn(access.Admin)
	credentials := []string{"login", "admin", "password", testPassword}
	sent := admin.get("/staff").form(t, "/staff").with("login", "li", "role", "adviser", "name", "示例投顾甲", "password", "a secret of li's")
	isOffered := func(page answer) {
		t.Helper()
		assert.Contains(t, page.body, "尚未提交")
		assert.Equal(t, "示例投顾甲", page.form(t, "/staff").text("name"))
		assert.NotEqual(t, sent.Get("csrf"), page.form(t, "/staff").hidden("csrf"))
		members, err := s.Staff.List(t.Context())
		require.NoError(t, err)
		assert.Len(t, members, 1, "nothing is carried out unseen")
	}
	require.NoError(t, s.DB.Write(t.Context(), func(tx *model.Tx) error { return tx.Where("1 = 1").Delete(&model.StaffSession{}).Error }))

	for _, headers := range [][]string{nil, {"Sec-Fetch-Site: cross-site"}, {"Origin: https://other.example"}} {
		assert.Equal(t, "/console/login", admin.post("/staff", sent, headers...).location, "%s", headers)
	}
	login := admin.post("/staff", sent, sameOrigin)
	require.Equal(t, http.StatusUnauthorized, login.status)
	held, found := requestWithForm(login.form(t, "/login").with()).held()
	require.True(t, found)
	assert.NotContains(t, held.values, "password")
	login = admin.post("/login", login.form(t, "/login").with("login", "admin", "password", "a wrong guess"))
	isOffered(admin.post("/login", login.form(t, "/login").with(credentials...)))

	oldToken := admin.post("/staff", sent, sameOrigin)
	assert.Equal(t, http.StatusForbidden, oldToken.status)
	isOffered(oldToken)
	assert.NotContains(t, admin.post("/staff", sent, "Sec-Fetch-Site: cross-site").body, "示例投顾甲")
}

func requestWithForm(values url.Values) *request {
	r := requestWith("")
	r.gin.Request.PostForm = values
	return r
}

func TestRestoringAForm(t *testing.T) {
	const rows = `<p id="refusal">why</p><a href="?after=2">next</a><div id="live" data-live>
		<form id="one" method="post" action="/console/x"><input type="hidden" name="row" value="1"><input name="note"></form>
		<details><form id="two" method="post" action="/console/x">
			<input type="hidden" name="row" value="2"><input type="hidden" name="version" value="new"><input type="hidden" name="key" value="new">
			<input name="note"><textarea name="text">stored</textarea><input type="file" name="picture">
			<select name="to"><option>all</option></select>
			<select name="tags" multiple><option selected>a</option><option>b</option><option>c</option></select>
			<input type="radio" name="mode" value="merge" checked><input type="radio" name="mode" value="replace">
			<input name="line"><input name="line">
		</form></details></div><input type="checkbox" form="two" name="ids" value="7">`
	files, err := templates.Open("")
	require.NoError(t, err)
	pages, err := parsePages(files)
	require.NoError(t, err)
	restored := func(query string, f refusal) string {
		f.method, f.action = http.MethodPost, "/console/x"
		f.values, err = url.ParseQuery(query)
		require.NoError(t, err)
		page, r := parse(t, rows), &request{console: &console{pages: pages}}
		require.NoError(t, r.restore(page, &drawing{address: &url.URL{Path: "/console/list"}}, f))
		var markup strings.Builder
		require.NoError(t, html.Render(&markup, page))
		return markup.String()
	}

	page := restored("row=2&version=old&key=old&note=mine&text=%0Aa</textarea>&to=gone&tags=b&tags=c&mode=replace&line=x&line=y&ids=7",
		refusal{field: "note", submission: submission{withheld: []string{"picture"}}})
	for _, want := range []string{
		`href="/console/list?after=2"`, `<div id="live">`, `<details open="">`,
		`value="1"/><input name="note"/>`, `name="version" value="old"`, `name="key" value="old"`,
		`why</span><input name="note" aria-invalid="true" aria-describedby="refusal" autofocus="" value="mine"/>`,
		"\na&lt;/textarea&gt;</textarea>", "请重新选择", `<option value="gone" selected="">`,
		`<option>a</option><option selected="">b</option><option selected="">c</option>`,
		`value="merge"/>`, `value="replace" checked=""`, `value="x"/><input name="line" value="y"`, `value="7" checked=""`,
	} {
		assert.Contains(t, page, want)
	}
	assert.NotContains(t, page, "unplaced")

	page = restored("row=2&version=old&note=mine", refusal{isConflict: true})
	assert.Regexp(t, `(?s)<form id="two"[^>]*><p id="refusal" tabindex="-1" autofocus="">.*name="version" value="old"`, page,
		"a conflict whose changes cannot be shown lends no version")
	assert.Contains(t, restored("row=2&mode=gone", refusal{}), `name="mode" value="gone" checked=""`)
	assert.Contains(t, restored("row=2&key=old", refusal{field: "idempotency_key"}), `name="key" value="new"`)

	page = restored("row=3&note=mine", refusal{field: "note"})
	assert.Regexp(t, `(?s)why</p>.*id="unplaced".*>mine</p>\s*</section>`, page, "its row has gone")
	assert.NotRegexp(t, `value="mine"|>3<`, page)
}

func TestEveryPasswordInputIsASecret(t *testing.T) {
	files, err := templates.Open("")
	require.NoError(t, err)
	input, name := regexp.MustCompile(`<input[^>]*type="password"[^>]*>`), regexp.MustCompile(`name="([^"]*)"`)
	var found int
	require.NoError(t, fs.WalkDir(files, "console", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, path)
		for _, tag := range input.FindAllString(string(text), -1) {
			assert.Contains(t, secretFields, name.FindStringSubmatch(tag)[1], path)
			found++
		}
		return err
	}))
	assert.Positive(t, found)
}
