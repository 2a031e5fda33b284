package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

// useCase says how one action is asked for at each door. An empty entry means that the door does not offer it.
type useCase struct {
	action access.Action
	// route, form and command hold ID where the subject goes.
	route, tool, form, command string
	// formField and flag rename those of the API's fields that have other names there.
	formField, flag map[string]string
}

var (
	startPush = useCase{
		action: access.StartPush, route: "POST /api/v1/pushes", tool: "push_wechat_message",
		form: "/pushes", formField: map[string]string{"user_id": "user_ids", "idempotency_key": "key"},
		command: "push --no-wait", flag: map[string]string{"user_id": "user", "request_type": "type", "target_codes": "codes"},
	}
	cancelPush = useCase{
		action: access.CancelPush, route: "POST /api/v1/pushes/ID/cancel", form: "/pushes/ID/cancel", command: "push cancel ID",
	}
	stopSending = useCase{
		action: access.StopSending, route: "POST /api/v1/sending/stop", form: "/sending/stop", command: "sending stop",
	}
	editReview = useCase{
		action: access.EditReview, route: "POST /api/v1/reviews/ID/edit", form: "/reviews/ID/edit", command: "review edit ID",
	}
	approveReview = useCase{
		action: access.ApproveReview, route: "POST /api/v1/reviews/ID/approve", form: "/reviews/ID/approve",
		command: "review approve ID",
	}
	reopenReview = useCase{
		action: access.ReopenReview, route: "POST /api/v1/reviews/ID/reopen", form: "/reviews/ID/reopen",
		command: "review reopen ID",
	}
	approveProposal = useCase{
		action: access.ApproveProposal, route: "POST /api/v1/proposals/ID/approve", form: "/proposals/ID/approve",
		command: "rules approve ID",
	}
	declineProposal = useCase{
		action: access.DeclineProposal, route: "POST /api/v1/proposals/ID/decline", form: "/proposals/ID/decline",
		command: "rules decline ID",
	}
	writeView    = useCase{action: access.WriteView, route: "POST /api/v1/views", form: "/views", command: "views write"}
	withdrawView = useCase{
		action: access.WithdrawView, route: "POST /api/v1/views/ID/withdraw", command: "views withdraw ID",
		form: "/views/ID/withdraw", formField: map[string]string{"correction": "explanation"},
	}
	setClient = useCase{
		action: access.SetClient, route: "PUT /api/v1/clients/ID", form: "/followers/ID/terms", command: "clients set ID",
	}
	correctClient = useCase{
		action: access.CorrectCustomerID, route: "POST /api/v1/clients/ID/correct", form: "/followers/ID/correct",
		command: "clients correct ID",
	}
	saveAudience = useCase{
		action: access.SaveAudience, route: "PUT /api/v1/audiences/ID", form: "/audiences/ID", command: "audiences set ID",
	}
	saveSchedule = useCase{
		action: access.SaveSchedule, route: "PUT /api/v1/schedules/ID", form: "/schedules/ID", command: "schedules set ID",
		flag: map[string]string{"request_type": "type", "target_codes": "codes"},
	}
	pauseSchedule = useCase{
		action: access.PauseSchedule, route: "POST /api/v1/schedules/ID/pause", form: "/schedules/ID/pause",
		command: "schedules pause ID",
	}
	startBrief = useCase{action: access.StartBrief, route: "POST /api/v1/briefs", form: "/research/briefs", command: "brief"}
)

type fields map[string]string

// doors is a desk with two people, an adviser and an admin, who each have a login, a key and a terminal.
type doors struct {
	*desk
	consoles map[access.Role]*visitor
}

func newDoors(t *testing.T) doors {
	d := doors{newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true"}}), map[access.Role]*visitor{}}
	roles := []access.Role{access.Adviser, access.Admin}
	for i, role := range roles {
		d.set(fmt.Sprintf("API_KEYS__%d={name: %[2]s-key, key: %[2]s-%[3]s, scopes: [read, push, clients, control], staff: %[2]s}",
			i+1, role, testAPIKey))
	}
	d.serve()
	for _, role := range roles {
		d.consoles[role] = d.logIn(role)
	}
	return d
}

// refusal is how a door answered. It is zero for success. The console's code is
// read from the audit log, and a command gives only the English message.
type refusal struct {
	Code    string `json:"error_code"`
	Message string `json:"error"`
}

// ask sends a request through one door, and reports false if that door does not offer it.
func (d doors) ask(door access.Door, who access.Role, u useCase, id string, given fields) (got refusal, offered bool) {
	body, err := json.Marshal(given)
	require.NoError(d, err)
	key, withID := string(who)+"-"+testAPIKey, strings.NewReplacer("ID", id).Replace
	switch door {
	case access.API:
		method, path, _ := strings.Cut(withID(u.route), " ")
		_, answer := d.api(method, path, string(body), "Authorization: Bearer "+key)
		require.NoError(d, json.Unmarshal([]byte(answer), &got))
	case access.MCP:
		if u.tool == "" || given["target_codes"] != "" {
			return got, false
		}
		require.NoError(d, json.Unmarshal([]byte(d.streamable(d.url+"/gateway/mcp", key).call(u.tool, string(body))), &got))
	case access.Console:
		var form []string
		for name, value := range given {
			form = append(form, cmp.Or(u.formField[name], name), value)
		}
		if d.consoles[who].post(withID(u.form), form...).status == http.StatusForbidden {
			return refusal{Code: "role_not_allowed"}, true
		}
		if code, refused := strings.CutPrefix(d.lastEntry().Detail, "refused; "); refused {
			got.Code = code
		}
	default:
		args := append(strings.Fields(withID(u.command)), "--as", string(who))
		for name, value := range given {
			args = append(args, "--"+cmp.Or(u.flag[name], strings.ReplaceAll(name, "_", "-")), value)
		}
		if result := d.run(args...); result.status != 0 {
			got.Message = result.stderr
		}
	}
	return got, true
}

func (d doors) lastEntry() (entry model.AuditEntry) {
	require.NoError(d, d.db.Read(d.Context()).Last(&entry).Error)
	return entry
}

// newView returns the id of a view that waits for review, of an instrument not used before.
func (d doors) newView() string {
	code := fmt.Sprint("sh6000", 10+d.count(&model.StrategyView{}, "1 = 1"))
	d.must("push", "--dry-run", "--user", "oA", "--codes", code)
	return d.standingView(code).ID
}

// ownEdit returns the id of a view that the adviser has edited in the console.
func (d doors) ownEdit() string {
	d.consoles[access.Adviser].post("/reviews/"+d.newView()+"/edit", "action", "hold", "text", "继续观察。")
	return strings.TrimPrefix(d.lastEntry().Detail, "replaced by ")
}

func (d doors) rejectedView() string {
	id := d.newView()
	d.consoles[access.Adviser].post("/reviews/" + id + "/reject")
	return id
}

// newProposal returns the id of the open proposal of a new portfolio.
func (d doors) newProposal() string {
	name := fmt.Sprint("ruled", d.count(&model.ModelPortfolio{}, "1 = 1"))
	status, answer := d.api("PUT", "/api/v1/portfolios/"+name,
		`{"title": "`+name+`", "risk": "R3", "benchmark": "sh000300", "rule": `+sixtyForty+`}`, "Authorization: Bearer adviser-"+testAPIKey)
	require.Equal(d, http.StatusOK, status, answer)
	require.NoError(d, d.process().WithApp(d.Context(), func(a *app.App) error { return a.Rules.ProposeAll(d.Context()) }))
	var proposal model.RuleProposal
	require.NoError(d, d.db.Read(d.Context()).Take(&proposal, "portfolio = ?", name).Error)
	return proposal.ID
}

var allDoors = []access.Door{access.API, access.MCP, access.Console, access.CommandLine}

func TestEveryDoorGivesTheSameAnswer(t *testing.T) {
	t.Parallel()
	d := newDoors(t)
	d.must("clients", "set", "u_1")
	d.must("audiences", "set", "gold", "--tiers", "金卡")
	fixed := func(id string) func() string { return func() string { return id } }
	view, none := fixed(d.newView()), fixed("")
	heldPush := func() string {
		return d.startPush(`{"user_id": "o` + model.NewID()[:8] + `", "message": "市场平稳。"}`)
	}
	text := func(message string) fields { return fields{"user_id": "oA", "message": message} }
	own := func(code, action, reason string) fields {
		return fields{"code": code, "action": action, "reason": reason}
	}
	daily := func(name, value string) fields {
		given := fields{"at": "21:00", "request_type": "closing", "audience": "gold"}
		given[name] = value
		return given
	}
	d.must("staff", "set-name", "adviser", "--name", "示例投顾甲", "--licence", "S0000000000001")
	const adviser, admin = access.Adviser, access.Admin

	for i, c := range []struct {
		who     access.Role
		use     useCase
		subject func() string
		given   fields
		code    string
	}{
		{adviser, startPush, none, text("市场平稳。"), ""},
		{adviser, startPush, none, text("None"), "missing_value"},
		{adviser, startPush, none, text("1712345678901.text"), "unresolved_variable"},
		{adviser, startPush, none, text("今日观点：start.summary"), "unresolved_variable"},
		{adviser, startPush, none, text(`{"summary": "None"}`), "missing_value"},
		{adviser, startPush, none, text("保证稳赚。"), "wording_refused"},
		{adviser, startPush, none, fields{"user_id": "None", "message": "平稳。"}, "missing_value"},
		{adviser, startPush, none, fields{"message": "平稳。"}, "no_recipients"},
		{adviser, startPush, none, fields{"user_id": "oA", "message": "平稳。", "request_type": "weekly"}, "not_one_of"},
		{adviser, startPush, none, fields{"user_id": "oA", "message": "平稳。", "request_type": "rebalance"}, "not_one_of"},
		{adviser, startPush, none, fields{"user_id": "oA", "message": "明日休市。", "request_type": "notice", "title": "休市安排"}, ""},
		{adviser, startPush, none, fields{"user_id": "oA", "message": "明日休市。", "request_type": "notice"}, "required"},
		{adviser, startPush, none, fields{"user_id": "oA", "message": "建议减仓。", "request_type": "notice", "title": "休市安排"}, "wording_refused"},
		{adviser, startPush, none, fields{"user_id": "oA", "target_codes": "000001"}, "bad_code"},
		{adviser, startPush, none, fields{"user_id": "oA", "target_codes": "858"}, "bad_code"},
		{admin, cancelPush, heldPush, nil, ""},
		{admin, cancelPush, model.NewID, nil, "no_such_push"},

		{adviser, editReview, d.newView, fields{"action": "reduce", "text": "量能不足，宜谨慎。"}, ""},
		{adviser, editReview, view, fields{"action": "hold", "text": "当日上涨88.88%。"}, "wording_refused"},
		{adviser, editReview, view, fields{"action": "add", "text": "建议立即减仓。"}, "wording_refused"},
		{adviser, editReview, view, fields{"action": "reduce", "text": "维持现有仓位，继续持有。"}, "wording_refused"},
		{adviser, editReview, view, fields{"text": "None"}, "missing_value"},
		{admin, editReview, view, fields{"text": "继续观察。"}, "role_not_allowed"},
		{adviser, approveReview, d.newView, nil, ""},
		{adviser, approveReview, d.ownEdit, nil, "own_words"},
		{admin, approveReview, view, nil, "role_not_allowed"},
		{adviser, reopenReview, d.rejectedView, nil, ""},
		{adviser, reopenReview, view, nil, "review_not_rejected"},
		{admin, reopenReview, view, nil, "role_not_allowed"},
		{adviser, approveProposal, d.newProposal, nil, ""},
		{adviser, approveProposal, model.NewID, nil, "no_such_proposal"},
		{admin, approveProposal, model.NewID, nil, "role_not_allowed"},
		{adviser, declineProposal, d.newProposal, fields{"note": "月初再调"}, ""},
		{adviser, declineProposal, d.newProposal, fields{"note": strings.Repeat("长", 501)}, "too_long"},
		{adviser, writeView, none, own("510300", "add", "当日上涨88.88%。"), "wording_refused"},
		{adviser, writeView, none, own("510300", "add", "建议立即减仓。"), "wording_refused"},
		{adviser, writeView, none, own("510300", "buy", "可适度加仓。"), "not_one_of"},
		{adviser, writeView, none, own("510300", "hold", "None"), "missing_value"},
		{adviser, writeView, none, own("858", "hold", "继续观察。"), "bad_code"},
		{adviser, writeView, none, own("sh600010", "hold", "继续观察。"), "view_not_standing"},
		{admin, writeView, none, own("510300", "hold", "继续观察。"), "role_not_allowed"},
		{admin, withdrawView, d.newView, nil, ""},
		{admin, withdrawView, d.newView, fields{"correction": "数据有误。"}, ""},
		{admin, withdrawView, view, fields{"correction": "请改为加仓。"}, "wording_refused"},
		{admin, withdrawView, view, fields{"correction": "start.reason"}, "unresolved_variable"},

		{admin, setClient, fixed("u_1"), fields{"grade": "C3"}, ""},
		{admin, setClient, fixed("u_1"), fields{"grade": "R3"}, "bad_grade"},
		{admin, setClient, fixed("u_1"), fields{"adviser": "None"}, "missing_value"},
		{adviser, setClient, fixed("u_1"), fields{"grade": "C5"}, "role_not_allowed"},
		{admin, setClient, fixed("u_1"), fields{"name": "示例客户甲", "phone": "1.38E+10"}, "bad_phone"},
		{admin, setClient, fixed("u_1"), fields{"tier": "金卡,白金"}, "bad_tier"},
		{adviser, saveAudience, fixed("gold"), fields{"tiers": "金卡、白金", "agreement_ends_within": "30"}, ""},
		{adviser, saveAudience, fixed("gold"), nil, "empty_filter"},
		{adviser, saveAudience, fixed("gold"), fields{"grades": "R3"}, "bad_grade"},
		{adviser, saveAudience, fixed("gold"), fields{"tags": "None"}, "missing_value"},
		{adviser, saveSchedule, fixed("daily"), daily("target_codes", "510300"), ""},
		{adviser, saveSchedule, fixed("daily"), daily("target_codes", "858"), "bad_code"},
		{adviser, saveSchedule, fixed("daily"), daily("at", "25:00"), "bad_time_of_day"},
		{adviser, saveSchedule, fixed("daily"), daily("request_type", "notice"), "not_one_of"},
		{adviser, saveSchedule, fixed("daily"), daily("audience", ""), "schedule_needs_audience"},
		{adviser, saveSchedule, fixed("daily"), daily("audience", "silver"), "unknown_audience"},
		{adviser, saveSchedule, fixed("daily"), daily("audience", "None"), "missing_value"},
		{adviser, saveSchedule, fixed("daily"), daily("rename_to", "a/b"), "bad_schedule_name"},
		{adviser, saveSchedule, fixed("daily"), daily("at", "14:00"), "schedule_has_warnings"},
		{adviser, pauseSchedule, fixed("daily"), nil, ""},
		{adviser, pauseSchedule, fixed("weekly"), nil, "no_such_schedule"},
		{admin, correctClient, fixed("oNobody"), fields{"customer_id": "u_1"}, "no_such_follower"},
		{admin, correctClient, fixed("oNobody"), fields{"customer_id": "None"}, "missing_value"},
		{adviser, correctClient, fixed("oNobody"), fields{"customer_id": "u_1"}, "role_not_allowed"},
		{adviser, startBrief, none, fields{"company": "Acme"}, "no_filings"},
		{adviser, stopSending, none, fields{"reason": "行情源异常"}, ""},
		{adviser, stopSending, none, fields{"reason": "Dify is sending start.summary"}, ""},
	} {
		var english string
		for _, door := range allDoors {
			name := fmt.Sprintf("%s %v by the %s at the %s door", c.use.action.Name, c.given, c.who, door)
			subject, given := c.subject(), fields{}
			if maps.Copy(given, c.given); c.use.action.Name == access.StartPush.Name {
				given["idempotency_key"] = fmt.Sprint(i, door)
			}
			const succeeded = "action = ? AND detail NOT LIKE 'refused%'"
			before := d.count(&model.AuditEntry{}, succeeded, c.use.action.Name)
			got, offered := d.ask(door, c.who, c.use, subject, given)
			logged := d.count(&model.AuditEntry{}, succeeded, c.use.action.Name) - before
			switch {
			case !offered:
			case c.code == "":
				assert.Zero(t, got, name)
				assert.EqualValues(t, 1, logged, name)
				entry := d.lastEntry()
				assert.Equal(t, "staff:"+string(c.who), entry.Actor, name)
				assert.True(t, strings.HasPrefix(entry.Door, string(door)), name)
			case door == access.CommandLine:
				assert.Contains(t, got.Message, english, name)
				assert.Zero(t, logged, name)
			default:
				assert.Equal(t, c.code, got.Code, name)
				assert.Zero(t, logged, name)
				if door == access.API {
					english = regexp.MustCompile(`^\w+: `).ReplaceAllString(got.Message, "")
				}
			}
		}
	}
}

func TestAKeyOfNobodysCannotDecideAReview(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true", "API_KEYS__0__SCOPES=push,control"}}).serve()
	d.startPush(`{"user_id": "oA", "message": "初稿。"}`)
	for _, verb := range []string{"approve", "edit", "reject", "reopen"} {
		status, answer := d.api(http.MethodPost, "/api/v1/reviews/"+d.pendingReviews(1)[0].ID+"/"+verb, "")
		assert.Equal(t, http.StatusForbidden, status)
		assert.Contains(t, answer, "set `staff: LOGIN` on the API key")
	}
}

func TestAnActionWhoseEntryCannotBeWrittenDoesNotHappen(t *testing.T) {
	t.Parallel()
	d := newDoors(t)
	d.must("clients", "set", "u_1")
	view, held := d.newView(), d.startPush(`{"user_id": "oA", "message": "市场平稳。"}`)
	state := func() []int64 {
		return []int64{
			d.count(&model.Push{}, "status <> 'cancelled'"), d.count(&model.Review{}, "state = 'pending'"),
			d.count(&model.StrategyView{}, "1 = 1"), d.count(&model.Withdrawal{}, "1 = 1"),
			d.count(&model.ClientTerms{}, "1 = 1"), d.count(&model.Setting{}, "name = 'sending'"),
		}
	}
	before := state()
	require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error {
		return tx.Exec("CREATE TRIGGER full BEFORE INSERT ON audit_entries BEGIN SELECT RAISE(ABORT, 'disk full'); END").Error
	}))
	for _, door := range allDoors {
		d.ask(door, access.Admin, startPush, "", fields{"user_id": "oB", "message": "平稳。", "idempotency_key": "k"})
		d.ask(door, access.Admin, cancelPush, held, fields{})
		d.ask(door, access.Admin, stopSending, "", fields{})
		d.ask(door, access.Admin, withdrawView, view, fields{})
		d.ask(door, access.Admin, setClient, "u_1", fields{"grade": "C1"})
		d.ask(door, access.Adviser, editReview, view, fields{"text": "继续观察。"})
		d.ask(door, access.Adviser, approveReview, view, fields{})
		assert.Equal(t, before, state(), door)
	}
	assert.GreaterOrEqual(t, strings.Count(d.logs.String(), "disk full"), 2*7+1, "the server's doors got that far")
}

func TestCommandsOutsideTheDatabaseObeyTheLoginsRole(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).withAdvisers()
	assert.Contains(t, d.run("menu", "push", "--as", "books").stderr, "role")
	assert.NotZero(t, d.run("menu", "push", "--as", "nobody").status)
	assert.Zero(t, d.wx.Stats().Calls[simulator.PathMenuCreate])
	assert.Contains(t, d.run("staff", "list", "--as", "first").stderr, "role")

	d.must("menu", "push")
	assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "action = ?", access.PushMenu.Name))
}

func TestHoldingsAreNotStoredUnderAnUnfilledVariable(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	file := filepath.Join(t.TempDir(), "holdings.csv")
	require.NoError(t, os.WriteFile(file, []byte("code,quantity\n510300,100\n"), 0o600))
	assert.Contains(t, d.run("holdings", "import", file, "--user", "None").stderr, "missing value")
	assert.Contains(t, d.run("holdings", "import", file, "--user", "start.user_id").stderr, "unresolved")
	assert.Zero(t, d.count(&model.Holding{}, "1 = 1"))
}
