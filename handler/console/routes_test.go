package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
)

func TestWhichRolesEachRouteAdmits(t *testing.T) {
	const (
		visitors  = "visitor admin operator adviser auditor"
		members   = "admin operator adviser auditor"
		senders   = "admin operator adviser"
		operators = "admin operator"
		overseers = "admin adviser"
	)
	want := map[string][]string{
		visitors: {"GET /login", "POST /login", "GET /setup", "POST /setup"},
		members: {
			"GET ", "POST /logout", "GET /account", "POST /account", "GET /overview", "GET /pushes", "GET /pushes/:id",
			"GET /schedules", "GET /schedules/:name",
			"GET /inbox", "GET /inbox/:id", "GET /attachments/:id",
			"GET /followers", "GET /followers/:id", "GET /followers/:id/record",
			"GET /followers/wechat/sync", "GET /followers/clients/unbound", "GET /replies/menu",
			"GET /imports", "GET /imports/:id", "GET /ratings",
			"GET /audiences", "GET /audiences/:name",
			"GET /views", "GET /views/:id",
			"GET /reviews",
			"GET /portfolios", "GET /portfolios/:name", "GET /portfolios/:name/subscribers", "GET /portfolios/:name/replay",
			"GET /replies", "GET /replies/media/:id", "GET /replies/:id",
			"GET /backcheck", "GET /research", "GET /research/briefs/:id", "GET /jobs",
			"GET /research/search", "GET /research/filings", "GET /research/filings/:name",
		},
		senders: {
			"POST /sending/stop", "GET /pushes/new", "POST /pushes/preview", "POST /pushes/test", "POST /pushes",
			"POST /pushes/:id/pause", "POST /pushes/:id/resume", "POST /pushes/:id/cancel", "POST /pushes/:id/retry",
			"GET /schedules/_new", "POST /schedules", "POST /schedules/:name",
			"POST /schedules/:name/pause", "POST /schedules/:name/resume", "POST /schedules/:name/delete",
			"POST /inbox/:id/reply", "POST /inbox/:id/done",
			"GET /checklist", "POST /checklist/rehearsal", "GET /views/guard", "POST /views/guard",
			"POST /audiences", "POST /audiences/:name", "POST /audiences/:name/delete",
			"POST /followers/:id/subscriptions", "POST /followers/:id/subscriptions/end",
			"POST /research/briefs", "POST /research/filings", "POST /research/filings/:name/remove",
		},
		operators: {
			"POST /unreached/contact", "POST /followers", "POST /followers/:id/terms", "POST /followers/:id/invite",
			"POST /followers/:id/correct",
			"POST /checklist/checks", "POST /checklist/notice", "POST /followers/wechat/sync",
			"POST /followers/clients/invitations", "POST /followers/clients/invitations/export",
			"POST /replies/import", "POST /replies/menu/push", "POST /replies/menu/restore",
			"GET /imports/new/:kind", "GET /imports/new/:kind/sample", "POST /imports/new/:kind", "GET /imports/:id/rows",
			"POST /imports/:id/check", "POST /imports/:id/confirm", "POST /imports/:id/cancel",
			"POST /ratings", "POST /ratings/:code", "POST /ratings/:code/delete",
			"POST /followers/:id/holdings/preview", "POST /followers/:id/holdings",
			"GET /replies/new", "POST /replies/:id", "POST /replies/:id/delete", "POST /jobs/retry",
		},
		overseers: {
			"POST /sending/resume", "GET /views/:id/withdraw", "POST /views/:id/withdraw",
			"POST /research/briefs/:id/publish", "POST /research/briefs/:id/unpublish",
			"GET /portfolios/_new", "POST /portfolios", "GET /portfolios/:name/edit", "POST /portfolios/:name",
			"GET /portfolios/:name/rebalance", "POST /portfolios/:name/rebalance", "POST /portfolios/:name/confirm",
		},
		"admin operator auditor": {"GET /unreached", "GET /unreached/export", "GET /unreached/unopened", "GET /unreached/unopened/export"},
		"admin auditor":          {"GET /audit", "GET /audit/export", "GET /audit/verify", "GET /audit/inspection", "GET /audit/inspection/export", "POST /audit/inspection", "GET /staff"},
		"adviser":                {"GET /views/new", "POST /views", "POST /reviews/:id/approve", "POST /reviews/:id/edit", "POST /reviews/:id/reject", "POST /reviews/approve", "GET /reviews/:id/edit", "POST /reviews/:id/reopen", "POST /proposals/:id/approve", "POST /proposals/:id/decline"},
		"admin":                  {"POST /followers/:id/erase", "POST /staff", "POST /staff/:login"},
	}
	got := map[string][]string{}
	for _, rt := range (&console{Services: &web.Services{}}).routes() {
		var admitted []string
		if rt.admits(staff.Member{}.Actor()) {
			admitted = append(admitted, "visitor")
		}
		for _, role := range access.Roles() {
			if rt.admits(staff.Member{Login: "someone", Role: role}.Actor()) {
				admitted = append(admitted, string(role))
			}
		}
		who := strings.Join(admitted, " ")
		got[who] = append(got[who], rt.method+" "+rt.path)
	}
	assert.Len(t, got, len(want))
	for who, routes := range want {
		assert.ElementsMatch(t, routes, got[who], who)
	}
}

func TestEveryPostHasALoggedActionAndALimit(t *testing.T) {
	for _, rt := range (&console{Services: &web.Services{}}).routes() {
		if rt.method == http.MethodPost {
			assert.NotEmpty(t, rt.action.Name, rt.path)
			assert.Positive(t, rt.maxBody, rt.path)
		}
	}
}

func TestARoleIsNeitherShownNorServedWhatItMayNotUse(t *testing.T) {
	s := newSite(t)
	operator, auditor := s.logIn(access.Operator), s.logIn(access.Auditor)
	assert.NotContains(t, operator.get("/account").body, `href="/console/audit"`)
	assert.Equal(t, http.StatusForbidden, operator.get("/audit").status)
	assert.Contains(t, auditor.get("/account").body, `href="/console/audit"`)
	assert.Equal(t, http.StatusOK, auditor.get("/audit").status)
	assert.Equal(t, http.StatusForbidden, auditor.post("/staff", nil).status)
}
