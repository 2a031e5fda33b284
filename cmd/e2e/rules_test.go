package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

const (
	sixtyForty        = `{"kind": "fixed_mix", "weights": {"510300": 0.6, "511260": 0.4}}`
	inverseVolatility = `{"kind": "inverse_volatility", "symbols": ["510300", "511260", "518880"]}`
	volatilityTarget  = `{"kind": "volatility_target", "weights": {"159915": 0.7, "510880": 0.3}, "target": 0.12}`
)

// ruleDesk is an open app with the portfolio "mix", whose clock a test moves from evening to evening.
type ruleDesk struct {
	*desk
	*app.App
	first access.Actor
}

func withRule(t *testing.T, s setup, rule string, test func(r ruleDesk)) {
	d := newDesk(t, s).withAdvisers()
	require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
		r := ruleDesk{d, a, access.Actor{Door: access.Console, Login: "first", Role: access.Adviser}}
		require.NoError(t, r.define(rule))
		test(r)
		return nil
	}))
}

func (r ruleDesk) define(rule string) error {
	d := modelportfolio.Definition{Name: "mix", Title: "示例均衡", Risk: "R4", Benchmark: "sh000300", Commission: 0.00025}
	require.NoError(r, json.Unmarshal([]byte(rule), &d.Rule))
	_, err := r.ModelPortfolios.Put(r.Context(), r.first, d)
	return err
}

func (r ruleDesk) goTo(at time.Time) { r.wall.Advance(at.Sub(r.Business.Now())) }

// open applies the rules, as three replicas at once, and returns the open proposals.
func (r ruleDesk) open() []rulebased.Proposal {
	var replicas errgroup.Group
	for range 3 {
		replica := &rulebased.Service{
			DB: r.DB, Audit: r.Audit, Portfolios: r.ModelPortfolios, Market: r.Market,
		}
		replicas.Go(func() error { return replica.ProposeAll(r.Context()) })
	}
	require.NoError(r, replicas.Wait())
	open, err := r.Rules.Proposals(r.Context(), rulebased.Query{})
	require.NoError(r, err)
	return open
}

func (r ruleDesk) openOn(day market.Date) []rulebased.Proposal {
	r.goTo(day.At(16, 0))
	return r.open()
}

func (r ruleDesk) only(open []rulebased.Proposal) rulebased.Proposal {
	r.Helper()
	require.Len(r, open, 1)
	return open[0]
}

func (r ruleDesk) approve(p rulebased.Proposal) (modelportfolio.Rebalance, error) {
	return r.Rules.Approve(r.Context(), r.first, rulebased.Approval{ID: p.ID})
}

func (r ruleDesk) posts() int { return int(r.count(&model.Job{}, "kind = 'post'")) }

func faultCode(err error) string {
	if mistake := fault.Of(err); mistake != nil {
		return mistake.Code
	}
	return fmt.Sprint(err)
}

// risingShares are prices from 1 June to 30 September 2026, in which 510300 gains 9% on each of
// 2, 3 and 6 July and of 10 to 14 August. The rest never move, and 518880 has no bar after 10 July.
func risingShares(t *testing.T) []string {
	dir := t.TempDir()
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(t, err)
	for _, symbol := range []string{"sh000300", "sh510300", "sh511260", "sh518880"} {
		rows, price := "date,open,high,low,close,volume\n", 10.0
		for day := market.Date("2026-06-01"); day <= "2026-09-30"; day = day.AddDays(1) {
			if !calendar.IsTradingDay(day) || symbol == "sh518880" && day > "2026-07-10" {
				continue
			}
			open := price
			if symbol == "sh510300" && ("2026-07-02" <= day && day <= "2026-07-06" || "2026-08-10" <= day && day <= "2026-08-14") {
				price *= 1.09
			}
			rows += fmt.Sprintf("%s,%.3f,%.3f,%.3[2]f,%.3[3]f,1000000\n", day, open, price)
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, symbol+".csv"), []byte(rows), 0o600))
	}
	return []string{"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + dir}
}

func TestARuleProposesOnceAndOnlyAnAdviserPublishes(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		withRule(t, setup{dialect: dialect, settings: risingShares(t)}, sixtyForty, func(r ruleDesk) {
			start := r.only(r.open())
			assert.Equal(t, start, r.only(r.open()))
			assert.Equal(t, 1, r.posts())
			assert.Zero(t, r.count(&model.Rebalance{}, "1 = 1"))
			_, err := r.Rules.Approve(t.Context(), access.System("rule"), rulebased.Approval{ID: start.ID})
			assert.Equal(t, "person_needed", faultCode(err))

			outcomes := make(chan string, 2)
			for range cap(outcomes) {
				go func() {
					_, err := r.approve(start)
					outcomes <- faultCode(err)
				}()
			}
			assert.ElementsMatch(t, []string{"<nil>", "proposal_decided"}, []string{<-outcomes, <-outcomes})
			assert.EqualValues(t, 1, r.count(&model.Rebalance{}, "author = 'staff:first' AND published_at > 0"))
			assert.Empty(t, r.open(), "it waits for the fill")
			assert.Empty(t, r.openOn("2026-07-03"), "64.1% is inside the band")

			drifted := r.only(r.openOn("2026-07-06"))
			assert.InDelta(t, 0.6*1.295/(0.6*1.295+0.4), drifted.Changes[0].Previous, 1e-4)
			assert.Contains(t, drifted.Reason, "权重为66.02%，偏离规则所定的60%")

			r.goTo(drifted.ExpiresAt)
			_, err = r.approve(drifted)
			assert.Equal(t, "proposal_stale", faultCode(err), "even before the routine has run")
			renewed := r.only(r.openOn("2026-07-07"))
			assert.NotEqual(t, drifted.ID, renewed.ID)
			assert.Equal(t, 2, r.posts(), "an unanswered proposal is renewed quietly")

			require.NoError(t, r.Rules.Decline(t.Context(), r.first, rulebased.Refusal{ID: renewed.ID, Note: "等月底"}))
			assert.Empty(t, r.open())
			assert.Empty(t, r.openOn("2026-08-06"))
			again := r.only(r.openOn("2026-08-07"))
			require.NoError(t, r.Rules.Decline(t.Context(), r.first, rulebased.Refusal{ID: again.ID}))
			assert.Empty(t, r.openOn("2026-08-11"))
			further := r.only(r.openOn("2026-08-12"))
			assert.Equal(t, 4, r.posts(), "a month on, and again when it has drifted by another band")

			_, err = r.ModelPortfolios.Publish(t.Context(), r.first, modelportfolio.Rebalancing{
				Name: "mix", Weights: map[string]float64{"510300": 0.62, "511260": 0.38}, Reason: "手动恢复均衡。",
			})
			require.NoError(t, err)
			_, err = r.approve(further)
			assert.Equal(t, "proposal_stale", faultCode(err), "it would undo a colleague's rebalance")
			assert.Empty(t, r.open())
		})
	})
}

func TestAProposalFollowsTheRuleAndTheReview(t *testing.T) {
	t.Parallel()
	withRule(t, setup{settings: append(risingShares(t), "COMPLIANCE__REVIEW=true")}, sixtyForty, func(r ruleDesk) {
		old := r.only(r.open())
		require.NoError(t, r.define(strings.ReplaceAll(sixtyForty, "0.6", "0.5")))
		_, err := r.approve(old)
		assert.Equal(t, "proposal_stale", faultCode(err))

		rebalance, err := r.approve(r.only(r.open()))
		require.NoError(t, err)
		assert.Equal(t, modelportfolio.AwaitsReview, rebalance.Status)
		assert.Equal(t, nav.Weights{"sh510300": 0.5, "sh511260": 0.4}, rebalance.Targets())
		assert.Empty(t, r.open())
		r.must("review", "reject", rebalance.ID, "--as", "second")
		assert.Empty(t, r.openOn("2026-07-02"), "a rejection counts as declining")

		require.NoError(t, r.define(sixtyForty))
		r.only(r.open())
		require.NoError(t, r.define(`{}`))
		assert.Empty(t, r.open())
	})
}

func TestAProposalExpiresInReview(t *testing.T) {
	t.Parallel()
	withRule(t, setup{settings: append(risingShares(t), "COMPLIANCE__REVIEW=true")}, sixtyForty, func(r ruleDesk) {
		second := access.Actor{Door: access.Console, Login: "second", Role: access.Adviser}
		submit := func() string {
			rebalance, err := r.approve(r.only(r.open()))
			require.NoError(t, err)
			return rebalance.ID
		}
		underOldRule := submit()
		require.NoError(t, r.define(strings.ReplaceAll(sixtyForty, "0.6", "0.5")))
		assert.Equal(t, "proposal_stale", faultCode(r.Reviews.Approve(t.Context(), second, underOldRule)))

		late := submit()
		r.goTo(market.Date("2026-07-01").CloseTime())
		assert.Equal(t, "proposal_stale", faultCode(r.Reviews.Approve(t.Context(), second, late)))
		r.only(r.openOn("2026-07-01"))
		assert.Zero(t, r.count(&model.Review{}, "state = 'pending'"))
		require.NoError(t, r.Reviews.Approve(t.Context(), second, submit()))
		assert.EqualValues(t, 1, r.count(&model.Rebalance{}, "published_at > 0"))
	})
}

func TestARuleIsQuietAfterAWindUp(t *testing.T) {
	t.Parallel()
	withRule(t, setup{settings: risingShares(t)}, sixtyForty, func(r ruleDesk) {
		hold := func(weight float64) {
			_, err := r.ModelPortfolios.Publish(t.Context(), r.first, modelportfolio.Rebalancing{
				Name: "mix", Weights: map[string]float64{"510300": weight}, Reason: "调整配置。",
			})
			require.NoError(t, err)
		}
		hold(0.6)
		r.only(r.openOn("2026-07-08"))
		hold(0)
		assert.Empty(t, r.openOn("2026-07-09"))
		require.NoError(t, r.define(sixtyForty))
		assert.Empty(t, r.openOn("2026-07-10"), "saving the same rule is no new one")
		hold(0.2)
		r.only(r.openOn("2026-07-13"))
		hold(0)
		assert.Empty(t, r.openOn("2026-07-14"))
		require.NoError(t, r.define(strings.ReplaceAll(sixtyForty, "0.6", "0.5")))
		r.only(r.open())
	})
}

func TestARuleThatCannotWorkIsRefusedOrReported(t *testing.T) {
	t.Parallel()
	withRule(t, setup{settings: risingShares(t)}, inverseVolatility, func(r ruleDesk) {
		obstacle := func() string {
			assessment, err := r.Rules.Assess(t.Context(), "mix")
			require.NoError(t, err)
			return faultCode(assessment.Obstacle)
		}
		assert.Empty(t, r.open())
		assert.Empty(t, r.openOn("2026-07-01"))
		assert.Equal(t, "rule_lacks_history", obstacle())
		assert.Equal(t, 1, r.posts())

		assert.Empty(t, r.openOn("2026-07-13"))
		assert.Equal(t, "rule_prices_late", obstacle(), "a file that ends early is no suspension")
		assert.Equal(t, 1, r.posts(), "the prices may yet come")
		r.goTo(market.Date("2026-07-14").OpenTime())
		assert.Empty(t, r.open())
		assert.Equal(t, 2, r.posts())

		r.must("ratings", "set", "510300", "R5")
		for code, want := range map[string]string{
			"sh000300": "not_tradable", "510500": "no_such_instrument", "510300": "holding_above_risk",
		} {
			assert.Equal(t, want, faultCode(r.define(`{"kind": "fixed_mix", "weights": {"`+code+`": 1}}`)))
		}
	})
}

// A live portfolio cannot see ahead, so a replay that agrees with one has not either.
func TestAReplayIsWhatApprovingEveryProposalGives(t *testing.T) {
	t.Parallel()
	const eve, last market.Date = "2025-12-31", "2026-04-30"
	settings := []string{
		"MARKET__SOURCES=csv", "MARKET__CSV_DIR=" + testenv.Data(t, "market", "bars"), "REPLAY_AT=" + string(eve) + "T16:00:00+08:00",
	}
	for _, rule := range []string{strings.Replace(sixtyForty, "}}", `}, "band": 0.01}`, 1), inverseVolatility, volatilityTarget} {
		withRule(t, setup{settings: settings}, rule, func(r ruleDesk) {
			for day := eve; day < last; day = market.DateOf(r.Market.NextOpen(day.CloseTime())) {
				for _, proposal := range r.openOn(day) {
					_, err := r.approve(proposal)
					require.NoError(t, err)
				}
			}
			r.goTo(last.AddDays(40).CloseTime())
			live, err := r.ModelPortfolios.Get(t.Context(), "mix")
			require.NoError(t, err)
			replay, err := r.Rules.Replay(t.Context(), r.first, rulebased.ReplayRequest{
				Portfolio: "mix", From: string(eve.AddDays(1)), To: string(last),
			})
			require.NoError(t, err)

			assert.Greater(t, len(live.Rebalances), 2, rule)
			assert.Len(t, replay.Rebalances, len(live.Rebalances), rule)
			assert.Equal(t, last, replay.NAV[len(replay.NAV)-1].Date)
			for i, point := range replay.NAV {
				require.Equal(t, live.NAV[i].Date, point.Date)
				require.InDelta(t, live.NAV[i].Value, point.Value, 1e-12, rule)
				require.InDelta(t, live.BenchmarkNAV[i].Value, replay.BenchmarkNAV[i].Value, 1e-12)
			}
		})
	}
}

func TestRulesThroughTheAPIAndTheCommandLine(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{
		"API_KEYS__1={name: desk, key: desk-" + testAPIKey + ", scopes: [control], staff: first}",
	}}).withAdvisers().serve()
	call := func(method, path, body string, want int) string {
		t.Helper()
		status, answer := d.api(method, "/api/v1"+path, body, "Authorization: Bearer desk-"+testAPIKey)
		require.Equal(t, want, status, answer)
		return answer
	}
	const terms = `{"title": "示例均衡", "risk": "R4", "benchmark": "sh000300", "rule": `
	assert.Contains(t, call("PUT", "/portfolios/mix", terms+`{"kind": "trend"}}`, http.StatusBadRequest), "rule.kind")
	d.must("portfolios", "set", "mix", "--title", "示例均衡", "--risk", "R4", "--benchmark", "sh000300", "--rule", inverseVolatility)
	told := d.robotSays(1)[0]
	assert.Contains(t, told, "不含对市场走势的预测")
	assert.Contains(t, told, d.url+"/console/portfolios/mix")

	assert.Contains(t, call("PUT", "/portfolios/mix", terms+inverseVolatility+`}`, http.StatusOK), `"window":60`)

	var listed struct{ Proposals []rulebased.Proposal }
	require.NoError(t, json.Unmarshal([]byte(call("GET", "/proposals", "", http.StatusOK)), &listed))
	id := listed.Proposals[0].ID
	assert.Contains(t, d.must("rules", "proposals"), id)
	d.mustRefuse("a named adviser", "rules", "approve", id)
	assert.Contains(t, call("POST", "/proposals/"+id+"/approve", "", http.StatusOK), `"fills_on":"2026-07-01"`)
	assert.Contains(t, d.must("rules", "proposals", "--portfolio", "mix"), "approved")

	days := d.count(&model.PortfolioDay{}, "1 = 1")
	var replay rulebased.Replay
	answer := call("POST", "/replays", `{"rule": `+volatilityTarget+`, "from": "2025-07-01"}`, http.StatusOK)
	require.NoError(t, json.Unmarshal([]byte(answer), &replay))
	assert.Equal(t, rulebased.ReplayLabel, replay.Label)
	assert.True(t, replay.Simulated)
	assert.Equal(t, nav.Point{Date: "2025-06-30", Value: 1}, replay.NAV[0])
	assert.InDelta(t, 0.12, *replay.Stats.Volatility, 0.03)
	assert.Contains(t, d.must("rules", "replay", "--portfolio", "mix"), "A replay, not a record")
	assert.Regexp(t, `"commission":0,.*"costs":0,`, call("POST", "/replays", `{"portfolio": "mix", "commission": 0}`, http.StatusOK))
	assert.Contains(t, d.must("rules", "replay", "--portfolio", "mix", "--commission", "0"), "cost 0.00%")
	assert.Contains(t, d.run("rules", "replay", "--rule", "{kind").stderr, "the rule is not valid JSON")
	assert.Equal(t, days, d.count(&model.PortfolioDay{}, "1 = 1"))

	for body, want := range map[string]string{
		`{}`: "replay_needs_rule", `{"portfolio": "mix", "from": "2001-01-01"}`: "replay_out_of_range",
		`{"portfolio": "mix", "from": "2026-07-01"}`: "replay_out_of_range", `{"portfolio": "mix", "commission": 2.5}`: "bad_commission",
		`{"portfolio": "other"}`: "no_such_portfolio", `{"portfolio": "mix", "to": "June"}`: "bad_date",
	} {
		_, answer := d.api("POST", "/api/v1/replays", body, "Authorization: Bearer desk-"+testAPIKey)
		assert.Contains(t, answer, want)
	}
	status, _ := d.api("POST", "/api/v1/replays", `{"portfolio": "mix"}`)
	assert.Equal(t, http.StatusForbidden, status, "a workflow's key does not get a replay")
}
