package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/model"
	"wxadvisor/tasks"
	"wxadvisor/wechat"
)

// everyRoute asks the router itself, so that a new route is tested without being listed here.
func (d *desk) everyRoute() (routes gin.RoutesInfo) {
	require.NoError(d, d.process().WithApp(d.Context(), func(a *app.App) error {
		redis, err := tasks.OpenRedis("")
		require.NoError(d, err)
		defer redis.Close()
		router, err := a.Routes(d.Context(), redis)
		require.NoError(d, err)
		routes = router.(*gin.Engine).Routes()
		return nil
	}))
	return routes
}

var routeParameter = regexp.MustCompile(`[:*](\w+)`)

func fillRoute(path, value string) string {
	return routeParameter.ReplaceAllLiteralString(path, url.PathEscape(value))
}

// documentedScopes maps "METHOD /path/{parameter}" to the scope that the OpenAPI document promises.
func (d *desk) documentedScopes() map[string][]access.Scope {
	var document struct {
		Paths map[string]map[string]struct{ Description string }
	}
	_, body := d.get(d.url + "/openapi.json")
	require.NoError(d, json.Unmarshal([]byte(body), &document))
	scopes, needs := map[string][]access.Scope{}, regexp.MustCompile(`Needs the (\w+) scope`)
	for path, operations := range document.Paths {
		for method, operation := range operations {
			found := needs.FindStringSubmatch(operation.Description)
			require.NotNil(d, found, path)
			scopes[strings.ToUpper(method)+" "+path] = []access.Scope{access.Scope(found[1])}
		}
	}
	return scopes
}

func TestEveryRouteIsGuarded(t *testing.T) {
	t.Parallel()
	public := []string{
		"GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.json", "GET /static/:name", "GET /console/login", "GET /console/setup",
	}
	publicForms := []string{"POST /console/login", "POST /console/setup"}
	signed := []string{
		"GET /wechat", "POST /wechat", "GET /s/:token", "GET /b/:token", "GET /p/:token", "POST /p/:token", "GET /m/:token", "POST /m/:token",
	}
	auditorsForms := []string{"POST /console/logout", "POST /console/account", "POST /console/audit/inspection"}
	readers := []access.Scope{access.Read, access.Clients}
	undocumented := map[string][]access.Scope{
		"/mcp": readers, "/sse": readers, "/sse/message": readers, "/gateway/mcp": {access.Push}, "/dify/retrieval": {access.Read},
	}

	d := newDesk(t, setup{})
	scopes := []access.Scope{access.Read, access.Push, access.Clients, access.Control}
	for i, scope := range scopes {
		d.set(fmt.Sprintf("API_KEYS__%d={name: %[2]s, key: %[2]s-%[3]s, scopes: [%[2]s]}", i+1, scope, testAPIKey))
	}
	routes := d.everyRoute()
	documented := d.serve().documentedScopes()
	stranger, members := d.visitor(), map[access.Role]*visitor{}
	stranger.get("/login")
	for _, role := range access.Roles() {
		members[role] = d.logIn(role)
	}
	logged := d.count(&model.AuditEntry{}, "1 = 1")

	var names []string
	for _, route := range routes {
		name, path := route.Method+" "+route.Path, fillRoute(route.Path, model.NewID())
		names = append(names, name)
		page, inConsole := strings.CutPrefix(path, "/console")
		switch {
		case slices.Contains(public, name):
		case slices.Contains(publicForms, name):
			assert.Equal(t, http.StatusForbidden, stranger.post(page, "csrf", "").status, "%s without a form token", name)
		case slices.Contains(signed, name):
			status, _ := d.api(route.Method, path, "", "Authorization:")
			assert.Contains(t, []int{http.StatusForbidden, http.StatusNotFound}, status, "%s without a signature", name)
		case inConsole && route.Method == http.MethodGet:
			assert.Equal(t, "/console/login", stranger.get(page).path, name)
		case inConsole:
			assert.Equal(t, "/console/login", stranger.post(page).path, name)
			for role, member := range members {
				assert.Equal(t, http.StatusForbidden, member.post(page, "csrf", "").status, "%s by the %s without a form token", name, role)
				assert.Equal(t, http.StatusForbidden, member.post(page, "csrf", stranger.csrf).status, "%s by the %s with another's token", name, role)
			}
			if !slices.Contains(auditorsForms, name) {
				assert.Contains(t, members[access.Auditor].post(page).body, "您的角色无权", "%s by the auditor", name)
			}
		default:
			needed := slices.Concat(undocumented[route.Path], documented[routeParameter.ReplaceAllString(name, "{$1}")])
			assert.NotEmpty(t, needed, "%s is not public and has no scope", name)
			refusals := []int{http.StatusUnauthorized, http.StatusForbidden}
			for _, header := range []string{"Authorization:", "Authorization: Bearer not-a-key"} {
				status, _ := d.api(route.Method, path, "", header)
				assert.Contains(t, refusals, status, "%s with %s", name, header)
			}
			for _, scope := range scopes {
				if !slices.Contains(needed, scope) {
					status, _ := d.api(route.Method, path, "", fmt.Sprintf("Authorization: Bearer %s-%s", scope, testAPIKey))
					assert.Equal(t, http.StatusForbidden, status, "%s with the %s scope", name, scope)
				}
			}
		}
	}
	assert.Subset(t, names, slices.Concat(public, publicForms, signed, auditorsForms), "an exception has outlived its route")
	assert.Equal(t, logged, d.count(&model.AuditEntry{}, "1 = 1"), "a refused request reached its handler")
}

// hostile is text that would leave an attribute and open an element named after its source.
func hostile(source string) string { return `"'><x-` + source + `>` }

// plantHostileText puts hostile text wherever followers and callers have a say, and returns
// the ids of what holds it. Some goes straight into the database, as pages must not rely on
// the checks at the door.
func (d *desk) plantHostileText() (ids []string) {
	const openid = "oHostile"
	require.NoError(d, d.wx.Scan(d.Context(), d.follower(openid), hostile("scene")))
	d.ask(openid, hostile("typed"))
	picture := d.keepMessages(openid, complains, d.mediaEvent("image", "image/png", greyPicture(d)),
		wechat.Event{MsgType: "link", Title: hostile("title"), URL: hostile("url")}, wechat.Event{MsgType: hostile("kind")})[0]
	d.ask(openid, "持仓 510300 100")
	d.tap(openid, closing)
	d.finished(d.startPush(`{"user_id": "` + openid + `"}`))
	sent := d.startPush(`{"user_ids": ["` + openid + `", "oNotFollowing"], "message": "占位文字"}`)
	d.finished(sent)
	d.must("brief", "--company", "Acme", "--publish")
	brief := strings.Fields(d.must("brief", "list"))[0]
	d.ask(openid, "简报 Acme")
	notice := d.startPush(noticeTo(`"user_id": "`+openid+`"`, "休市安排", "占位文字"))
	d.finished(notice)
	d.defineSteady("--rule", `{"kind": "fixed_mix", "weights": {"sh510300": 0.6}}`)
	d.must("portfolios", "rebalance", "steady", "--weights", "510300=0.6", "--reason", "按既定比例再平衡。")
	d.settled("")

	view, now := d.standingView("sh510300").ID, model.MillisOf(d.wall.Now())
	require.NoError(d, d.db.Write(d.Context(), func(tx *model.Tx) error {
		inJSON := strings.ReplaceAll(hostile("message"), `"`, `\"`)
		return errors.Join(
			tx.Exec("UPDATE messages SET content = REPLACE(content, '占位文字', ?)", inJSON).Error,
			tx.Exec("UPDATE strategies SET content = REPLACE(content, '占位文字', ?)", inJSON).Error,
			tx.Exec("UPDATE pushes SET strategy = REPLACE(strategy, '占位文字', ?), caller = ?", inJSON, hostile("caller")).Error,
			tx.Exec("UPDATE bulletins SET content = REPLACE(content, '占位文字', ?)", inJSON).Error,
			tx.Exec("UPDATE model_portfolios SET title = ?, description = ?", hostile("portfolio"), hostile("portfolio")).Error,
			tx.Exec("UPDATE rebalances SET reason = ?, signature = ?", hostile("rebalance"), hostile("rebalance")).Error,
			tx.Model(&model.Follower{OpenID: openid}).Update("customer_id", hostile("customer")).Error,
			tx.Model(&model.Holding{}).Where("owner = ?", openid).Updates(model.Holding{Owner: hostile("customer"), Name: hostile("holding")}).Error,
			tx.Model(&model.StrategyView{ID: view}).Updates(model.StrategyView{Reason: hostile("reason"), RawAnswer: hostile("answer")}).Error,
		)
	}))
	d.shelve(hostile("filing")+"_2024_10K", hostile("query")+"\n"+hostile("page"))
	d.store(
		&model.FilingUpload{ID: view, Filename: hostile("upload"), Outcome: "added", CreatedAt: now},
		&model.AccountMedia{Digest: "hostile", MediaID: view, ContentType: "image/png", Data: []byte(hostile("picture"))},
		&model.AccountRule{ID: view, Kind: "keyword", Version: 1, Content: fmt.Sprintf(
			`{"name": %[1]q, "equal": [%[1]q], "replies": [{"text": %[1]q}, {"image": %[1]q}, {"card": {"title": %[1]q}}]}`, hostile("rule"))},
		&model.Audience{Name: view, Definition: fmt.Sprintf(`{"tiers": [%[1]q], "tags": [%[1]q]}`, hostile("filter"))},
		&model.Schedule{Name: view, Paused: true, Actor: hostile("scheduler"), SetAt: now, Definition: fmt.Sprintf(
			`{"at": "23:59", "request_type": "closing", "msg_type": "robot", "robot": %[1]q, "target_codes": [%[1]q]}`, hostile("schedule"))},
		&model.ScheduleRun{ID: view, Schedule: hostile("run"), Outcome: "missed", Reason: "too_late"},
		&model.ClientTerms{CustomerID: hostile("customer"), Tier: hostile("tier")},
		&model.ClientDetails{CustomerID: hostile("customer"), Name: hostile("query")},
		&model.Review{ID: view, State: model.ReviewPending, Submitter: hostile("submitter"), Announced: true, CreatedAt: now},
		&model.Job{ID: hostile("job"), Queue: "background", Kind: "reply", State: model.JobDead, LastError: hostile("error")},
	)
	d.must("ratings", "set", "159915", "R4")
	admin := d.logIn(access.Admin)
	quoted := func(source string) string { return `""` + hostile(source) + `"` }
	clients := "customer_id,name," + quoted("heading") + "\nu_9," + quoted("cell") + "\n"
	imported := strings.TrimPrefix(admin.awaitImport(admin.uploadFile("/imports/new/clients", clients)).path, "/console/imports/")
	return []string{imported, "clients", openid, hostile("customer"), sent, notice, view, brief, picture, hostile("filing") + "_2024_10K", "steady", string(access.Admin)}
}

func TestHostileTextStaysTextOnEveryPage(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	d.shelveThree()
	routes := d.everyRoute()
	ids := d.serve().plantHostileText()
	members := []*visitor{d.logIn(access.Admin), d.logIn(access.Adviser)}

	var shown strings.Builder
	inspect := func(address, body string) {
		assert.False(t, strings.Contains(body, "<x-"), "%s has hostile text as markup", address)
		shown.WriteString(html.UnescapeString(body))
	}
	echoed := url.Values{"q": {hostile("query")}, "code": {hostile("query")}, "from": {hostile("query")}, "next": {hostile("query")}}
	for _, route := range routes {
		pattern, inConsole := strings.CutPrefix(route.Path, "/console")
		if !inConsole || route.Method != http.MethodGet {
			continue
		}
		var paths []string
		for _, id := range ids {
			path := fillRoute(pattern, id)
			paths = append(paths, path+"?lang=zh&format=csv", path+"?lang=en&format=html", path+"?"+echoed.Encode())
		}
		opened := false
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			for _, member := range members {
				page := member.get(path)
				assert.Less(t, page.status, http.StatusInternalServerError, path)
				opened = opened || page.status == http.StatusOK
				if strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
					inspect(path, page.body)
				}
			}
		}
		assert.True(t, opened || pattern == "/setup", "%s never opened: plant something for it to show", route.Path)
	}
	for _, message := range d.wx.Messages("oHostile") {
		for _, link := range linkPattern.FindAllString(message.Text+" "+message.URL, -1) {
			status, body := d.get(link)
			assert.Equal(t, http.StatusOK, status, link)
			inspect(link, body)
		}
	}
	for _, source := range []string{
		"scene", "customer", "holding", "message", "caller", "reason", "answer", "submitter", "rule", "error", "query", "title", "url", "kind",
		"schedule", "scheduler", "run", "filter", "heading", "cell", "tier", "portfolio", "rebalance",
		"filing", "page", "upload",
	} {
		assert.True(t, strings.Contains(shown.String(), hostile(source)), "no page shows the hostile %s", source)
	}
}
