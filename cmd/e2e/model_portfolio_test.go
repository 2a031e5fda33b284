package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

const steadyPath = "/api/v1/portfolios/steady"

// defineSteady creates the model portfolio that these tests use.
func (d *desk) defineSteady(flags ...string) {
	d.must(append([]string{"portfolios", "set", "steady", "--title", "稳健组合", "--risk", "R3", "--benchmark", "sh000300"}, flags...)...)
}

func (d *desk) steadyRecord() (p modelportfolio.Portfolio) {
	d.Helper()
	status, answer := d.api(http.MethodGet, steadyPath, "")
	require.Equal(d, http.StatusOK, status, answer)
	require.NoError(d, json.Unmarshal([]byte(answer), &p))
	return p
}

func TestAModelPortfolioByEveryDoor(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"API_KEYS__1={name: desk, key: desk-" + testAPIKey + ", scopes: [control]}"}}).serve()
	control := "Authorization: Bearer desk-" + testAPIKey
	const definition = `{"title": "稳健组合", "risk": "R3", "benchmark": "sh000300"}`
	status, _ := d.api(http.MethodPut, steadyPath, definition)
	assert.Equal(t, http.StatusForbidden, status)
	status, answer := d.api(http.MethodPut, steadyPath, definition, control)
	require.Equal(t, http.StatusOK, status, answer)
	assert.InDelta(t, modelportfolio.DefaultCommission, d.steadyRecord().Commission, 0)
	d.must("ratings", "set", "600519", "R4")

	for _, c := range []struct{ weights, reason, code string }{
		{`{"510300": 0.6, "511260": 0.5}`, "分散配置。", "weights_over_100"},
		{`{"600519": 0.1}`, "分散配置。", "holding_above_risk"},
		{`{"510300": 0.1, "510300": 0.2}`, "分散配置。", "repeated_code"},
		{`{}`, "分散配置。", "weights_empty"},
		{`{"510300": 0.4}`, "", "required"},
		{`{"510300": 0.4}`, "低风险高收益。", "wording_refused"},
		{`{"510300": 0.9}`, "清仓沪深300ETF，仓位降至10%。", "wording_refused"},
		{`{"510300": 0.4}`, "start.reason", "unresolved_variable"},
		{`{"510300": 0.4}`, "保证稳赚。", "wording_refused"},
		{`{"510300": 0.4}`, "沪深300ETF今日上涨8.88%，顺势加仓。", "wording_refused"},
	} {
		_, answer := d.api(http.MethodPost, steadyPath+"/rebalances", `{"weights": `+c.weights+`, "reason": "`+c.reason+`"}`, control)
		var refused refusal
		require.NoError(t, json.Unmarshal([]byte(answer), &refused))
		require.Equal(t, c.code, refused.Code, answer)
		command := d.run("portfolios", "rebalance", "steady", "--weights", c.weights, "--reason", c.reason)
		assert.Contains(t, command.stderr, refused.Message)
	}
	for _, reason := range []string{
		"首次建仓。", "initial allocation", "沪深300ETF的权重由30%调至40%，其余为国债ETF和现金。", "股票仓位降至40%，保留10%现金。",
		"沪深300ETF增配10%，国债ETF增配5个百分点。", "减持股票，增持国债ETF。", "季度再平衡：股债比例恢复到 4:5。",
	} {
		assert.Contains(t, d.must("portfolios", "rebalance", "steady", "--weights", "510300=0.4，511260=0.5", "--reason", reason, "--dry-run"),
			"510300：0.00% → 40.00%")
	}
	assert.Contains(t, d.run("portfolios", "rebalance", "steady", "--weights", ",", "--reason", "清仓。").stderr, "pairs such as")
	for _, empty := range []string{`[]`, `"[]"`} {
		_, answer = d.api(http.MethodPost, steadyPath+"/rebalances", `{"weights": `+empty+`, "reason": "分散配置。"}`, control)
		assert.Contains(t, answer, "weights_empty")
	}
	assert.Empty(t, d.steadyRecord().NAV)

	status, answer = d.api(http.MethodPost, steadyPath+"/rebalances", `{"weights": {"sh510300": 0.4}, "reason": "首次建仓。"}`, control)
	_, asText := d.api(http.MethodPost, steadyPath+"/rebalances", `{"weights": "{'510300': 0.4}", "reason": "首次建仓。"}`, control)
	assert.JSONEq(t, strings.Replace(answer, `,"unrated":["sh510300"]`, "", 1), asText, "a repeat, as Dify would send it")
	require.Equal(t, http.StatusOK, status, answer)
	assert.Equal(t, []nav.Point{{Date: "2026-06-30", Value: 1}}, d.steadyRecord().NAV)
	assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "action = 'portfolio.rebalance' AND subject = 'steady' AND actor = 'desk'"))

	d.wall.Advance(48 * time.Hour)
	assert.Len(t, d.steadyRecord().NAV, 3)
	assert.Regexp(t, `(?s)on 2026-07-02, of simulated prices.*sh510300 .*filled\tfor the open of 2026-07-01`, d.must("portfolios", "show", "steady"))
	assert.Contains(t, d.must("portfolios", "list"), "steady\t稳健组合\tR3")
	assert.Regexp(t, `"nav":\[\{"date":"2026-07-02".*"status":"filled"`,
		d.streamable(d.url+"/mcp", testAPIKey).call("get_model_portfolio", `{"name": "steady", "days": 1}`))
}

func TestARebalanceIsPublishedOnlyWhenASecondAdviserApproves(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true"}}).withAdvisers().serve()
	d.defineSteady("--description", "股债均衡。")
	submit := func(weights string) string {
		assert.Contains(t, d.must("portfolios", "rebalance", "steady", "--weights", weights, "--reason", "首次建仓。", "--as", "first"),
			"awaits_review")
		return d.pendingReviews(1)[0].ID
	}
	d.must("review", "reject", submit("510300=0.2"), "--as", "second")
	replaced, id := submit("510300=0.3"), submit("510300=0.4")
	assert.Equal(t, id, submit("510300=0.4"))
	assert.Contains(t, d.run("review", "approve", replaced, "--as", "second").stderr, "already been replaced")
	assert.Contains(t, d.run("review", "approve", id, "--as", "first").stderr, "another adviser must approve")
	assert.Contains(t, d.run("review", "edit", id, "--text", "改写。", "--as", "second").stderr, "cannot be edited")
	assert.Regexp(t, `(?s)股债均衡.*510300：0.00% → 40.00%.*首次建仓`, d.must("review", "list"))
	assert.Contains(t, d.run("portfolios", "set", "steady", "--title", "稳健组合", "--risk", "R3", "--benchmark", "sh000300",
		"--description", "未经审核的话。").stderr, "can only be cleared")
	assert.Contains(t, d.run("portfolios", "set", "steady", "--title", "未经审核", "--risk", "R3", "--benchmark", "sh000300").stderr,
		"awaits review")

	d.wall.Advance(48 * time.Hour)
	assert.Empty(t, d.steadyRecord().NAV)
	assert.Empty(t, d.steadyRecord().Rebalances)
	d.must("ratings", "set", "510300", "R4")
	assert.Contains(t, d.run("review", "approve", id, "--as", "second").stderr, "above the portfolio's R3")
	d.must("ratings", "set", "510300", "R3")

	console := d.logIn(access.Adviser)
	assert.Contains(t, console.get("/reviews").body, "510300：0.00% → 40.00%")
	console.post("/reviews/" + id + "/approve")
	p := d.steadyRecord()
	assert.Equal(t, []nav.Point{{Date: "2026-07-02", Value: 1}}, p.NAV, "it starts from the approval")
	require.Len(t, p.Rebalances, 1)
	assert.Equal(t, market.Date("2026-07-03"), p.Rebalances[0].FillsOn)
}

func TestStaffAreToldOfAMoveAndConfirmItByEveryDoor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for symbol, prices := range map[string][]string{"sh000300": {"9", "9", "9", "9", "9"}, "sh600000": {"10", "10", "6", "9", "4.5"}} {
		rows := "date,open,high,low,close,volume\n"
		for i, day := range []string{"06-30", "07-01", "07-02", "07-03", "07-06"} {
			rows += "2026-" + day + strings.Repeat(","+prices[i], 4) + ",1000\n"
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, symbol+".csv"), []byte(rows), 0o600))
	}
	d := newDesk(t, setup{settings: []string{
		"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + dir, "API_KEYS__0__SCOPES=read,control",
	}}).serve()
	d.defineSteady("--commission", "0")
	d.must("portfolios", "rebalance", "steady", "--weights", "600000=1", "--reason", "首次建仓。")
	d.wall.Advance(market.Date("2026-07-06").At(16, 0).Sub(market.Date("2026-06-30").CloseTime()))
	require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
		for range 2 {
			require.ErrorContains(t, a.ModelPortfolios.CatchUpAll(t.Context()), "waits at 2026-07-02")
		}
		return nil
	}))
	assert.Contains(t, d.robotSays(1)[0], "600000 当日涨跌 -40.00%")
	assert.EqualValues(t, 1, d.count(&model.Job{}, "kind = 'post'"))
	assert.Contains(t, d.must("portfolios", "list"), "behind since 2026-07-02")

	console := d.logIn(access.Adviser)
	assert.Contains(t, console.get("/portfolios").body, "净值未更新")
	page := console.get("/portfolios/steady")
	assert.Contains(t, console.post("/portfolios/steady/confirm", "day", page.hidden("day"), "codes", page.hidden("codes")).body, "已确认")
	d.must("portfolios", "confirm", "steady", "--day", "2026-07-03", "--codes", "600000")
	status, answer := d.api(http.MethodPost, steadyPath+"/confirmations", `{"day": "2026-07-06", "codes": ["600000"]}`)
	require.Equal(t, http.StatusOK, status, answer)
	assert.InDelta(t, 0.45, d.steadyRecord().Value, 1e-12)
	assert.EqualValues(t, 3, d.count(&model.AuditEntry{}, "action = 'portfolio.confirm' AND detail LIKE '%sh600000 moved%'"))

	console.post("/portfolios/steady/rebalance", "step", "publish", "weights", "600000 0", "reason", "清仓。")
	assert.InDelta(t, 1, d.steadyRecord().Rebalances[0].Cash, 0)
}
