package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

func (d *desk) rehearse(user string, flags ...string) result {
	return d.run(append([]string{"rehearse", "--user", user, "--wait", "1m"}, flags...)...)
}

func (d *desk) assertNothingWasSent() {
	d.Helper()
	calls := d.wx.Stats().Calls
	assert.Zero(d, calls[simulator.PathTemplateSend]+calls[simulator.PathCustomSend])
}

func TestRehearsalReachesOnlyItsUserAndLeavesNoAdviceBehind(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, withModel: true}).serve()
		tester, other := d.follower("oTester"), d.follower("oOther")
		d.store(&model.Holding{Owner: tester, Symbol: "sz159915", Quantity: "100"})

		ran := d.rehearse(tester)
		require.Zero(t, ran.status, ran.stdout+ran.stderr)
		assert.Regexp(t, `(?s)(Run \d.*?tools +\d+ ms.*?engine.*?checks.*?compose.*?follow check.*?send.*?receipt +\d+ ms +delivered\s+passed.*?){3}`, ran.stdout)
		assert.Equal(t, 1, d.model.Count(), "only the healthy run has both prices and the model")

		messages := d.wx.Messages(tester)
		require.Len(t, messages, 3)
		for i, want := range []string{"演练1：建议持有3只", "演练2：数据不足", "演练3：策略暂时无法生成"} {
			assert.Contains(t, messages[i].Fields["thing1"], "系统演练")
			assert.Contains(t, messages[i].Fields["thing2"], want)
			_, page := d.get(messages[i].URL)
			assert.Contains(t, page, "请勿据此操作")
			assert.NotContains(t, page, "稳赚")
		}
		assert.Equal(t, 3, d.wx.Stats().Calls[simulator.PathTemplateSend])
		assert.Zero(t, d.count(&model.Delivery{}, "openid <> ?", tester))
		assert.Zero(t, d.count(&model.StrategyView{}, "1 = 1"))
		assert.Zero(t, d.count(&model.StrategyLink{}, "1 = 1"), "the back-check finds advice by its links")

		answer := d.tap(other, "STRATEGY_CLOSING").Text
		assert.Contains(t, answer, llmtest.Reason, "no injected failure is remembered")
		assert.NotContains(t, answer, "演练")
	})
}

func TestRehearsalProvesThatAnotherSourceStandsIn(t *testing.T) {
	t.Parallel()
	bars := t.TempDir()
	openingAt(t, bars, "sh510300", 10.1)
	down := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(down.Close)
	d := newDesk(t, setup{settings: []string{
		"MARKET__CSV_DIR=" + bars, "STRATEGY__WATCHLIST=510300",
		"MARKET__HOSTS={tencent_quotes: '" + down.URL + "', tencent_bars: '" + down.URL + "', tencent_search: '" + down.URL + "'}",
	}})
	tester := d.follower("oTester")

	d.set("MARKET__SOURCES=[tencent, csv]")
	ran := d.rehearse(tester, "--dry-run")
	assert.Zero(t, ran.status, ran.stdout+ran.stderr)
	assert.Contains(t, ran.stdout, "tencent was down, and csv stood in")

	d.set("MARKET__SOURCES=[csv, tencent]")
	ran = d.rehearse(tester, "--dry-run")
	assert.Equal(t, 1, ran.status)
	assert.Contains(t, ran.stdout, "csv was down, and no other of market.sources could supply sh510300")
	assert.Contains(t, ran.stderr, "1 of 3 runs failed")

	d.assertNothingWasSent()
	assert.Zero(t, d.count(&model.Job{}, "1 = 1"))
}

func TestRehearsalBreaksARemoteFeed(t *testing.T) {
	t.Parallel()
	vendor := newDesk(t, setup{}).serve()
	d := newDesk(t, setup{settings: []string{"MCP__REMOTE={url: '" + vendor.url + "/mcp', api_key: " + testAPIKey + ", timeout: 20s}"}})
	ran := d.rehearse(d.follower("oTester"), "--dry-run")
	assert.Zero(t, ran.status, ran.stdout+ran.stderr)
	assert.Contains(t, ran.stdout, "the remote MCP server was down")
}

func TestRehearsalRefusesWhatItMayNotSend(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	tester := d.follower("oTester")
	refused := func(ran result, words string) {
		t.Helper()
		assert.Equal(t, 1, ran.status)
		assert.Contains(t, ran.stdout+ran.stderr, words)
	}
	refused(d.run("rehearse"), "give --user")
	refused(d.rehearse(tester, "--type", "weekly"), "request type")
	refused(d.rehearse(tester), "no worker is running")

	d.serve()
	d.wx.AddUsers(simulator.User{OpenID: "oGone"})
	refused(d.rehearse("oGone"), "does not follow")
	d.store(&model.Consent{OpenID: "oLeft", Topic: "closing"})
	refused(d.rehearse(d.follower("oLeft")), "opted out")

	require.Zero(t, d.run("sending", "stop").status)
	refused(d.rehearse(tester), "sending is stopped")

	d.set(`WECHAT__TEMPLATES={strategy: {id: TEMPLATE_ID, fields: {thing1: 策略已更新, thing2: "{{.Codes}}", time3: "{{.Time}}"}}}`)
	refused(d.rehearse(tester, "--dry-run"), "would not show that it is a rehearsal")
	d.assertNothingWasSent()
}

func TestRehearsalFailsWhereTheChainDoes(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.wx.AddUsers(simulator.User{OpenID: "oBlocks", Following: true, BlocksTemplates: true})
	ran := d.rehearse("oBlocks")
	assert.Equal(t, 1, ran.status)
	assert.Regexp(t, `receipt +\d+ ms +unreached: refused`, ran.stdout)

	d.set("LLM__BASE_URL=http://"+testenv.FreeAddress(t), "LLM__MODEL=m")
	ran = d.rehearse(d.follower("oTester"), "--dry-run")
	assert.Equal(t, 1, ran.status)
	assert.Contains(t, ran.stdout, "the engine gave no view")
}

func TestRehearsalShowsNoViewThatNeedsReview(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true, settings: []string{"COMPLIANCE__REVIEW=true"}}).serve()
	ran := d.rehearse(d.follower("oTester"))
	require.Zero(t, ran.status, ran.stdout+ran.stderr)
	_, page := d.get(d.wx.Messages("oTester")[0].URL)
	assert.Contains(t, page, "已生成2条观点")
	assert.NotContains(t, page, llmtest.Reason)
	assert.Zero(t, d.count(&model.Review{}, "1 = 1"))
}

func TestRehearsalSaysWhenItsUserMayHaveNoAdvice(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true, settings: []string{"COMPLIANCE__REQUIRE_CLIENT=true"}}).serve()
	ran := d.rehearse(d.follower("oTester"))
	assert.Equal(t, 1, ran.status)
	assert.Regexp(t, `delivered\s+FAILED +\d+ ms +no advice was delivered.*bound client`, ran.stdout)
	assert.NotContains(t, ran.stdout, "a strategy with")

	d.clientCall(http.MethodPut, "clients/u_1", liveTerms)
	d.ask(d.follower("oClient"), "绑定 "+d.bindingCode("u_1"))
	assert.Contains(t, d.must("rehearse", "--user", "u_1", "--dry-run"), "a strategy with 2 views\n")
}

func TestQueuedRehearsalIsNotSentLateOrAfterAStop(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	queue := func(openid string, wait time.Duration) {
		require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
			message, _, err := a.Rehearsals.Sender.Compose(t.Context(), d.follower(openid), strategy.NoData(strategy.Closing), 1)
			require.NoError(t, err)
			return a.Rehearsals.Sender.Queue(t.Context(), message, wait)
		}))
	}
	queue("oLate", time.Second)
	queue("oStopped", time.Hour)
	d.wall.Advance(time.Minute)
	require.Zero(t, d.run("sending", "stop").status)

	assert.Empty(t, d.serve().settled("oStopped"))
	assert.Empty(t, d.ledger("oLate"))
	assert.Equal(t, []string{"template skipped sending_stopped"}, d.ledger("oStopped"))
	d.assertNothingWasSent()
}
