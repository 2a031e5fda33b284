package advice

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/sim/testenv/property"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var tester = access.System("test")

// rig is a Desk of a firm that advises only its clients, on 2026-06-30.
type rig struct {
	testing.TB
	*Desk
	clients *client.Service
	wall    *clock.Shifted
}

func newRig(tb testing.TB, db *model.DB) rig {
	wall := clock.Frozen(market.Date("2026-06-30").At(16, 0))
	return rig{TB: tb, wall: wall, clients: &client.Service{DB: db, Wall: wall}, Desk: &Desk{
		DB: db, Watchlist: []market.Symbol{"sh510300"}, Market: market.NewService(market.Options{Business: wall}),
		Gate: &compliance.Gate{DB: db, Wall: wall, Rules: compliance.Rules{RequireClient: true}},
	}}
}

// enrol makes a follower "oGRADE" a client of the grade.
func (r rig) enrol(grade string) {
	_, err := r.clients.Set(r.Context(), tester, client.Change{
		CustomerID: "u" + grade, Agreement: new("A-1"), AgreementFrom: new("2026-06-30"), AgreementUntil: new("2026-07-02"),
		Grade: &grade, GradeUntil: new("2026-07-01"),
	})
	require.NoError(r, err)
	require.NoError(r, r.DB.Write(r.Context(), func(tx *model.Tx) error {
		return tx.Create(&model.Follower{OpenID: "o" + grade, CustomerID: new("u" + grade)}).Error
	}))
}

func (r rig) fit(openids []string, strategies []*strategy.Strategy) []*strategy.Strategy {
	advice, made, shared := make([]compliance.Advice, len(strategies)), map[*strategy.Strategy]*Advice{}, r.newCommentator()
	for i, s := range strategies {
		if made[s] == nil {
			made[s] = &Advice{Strategy: s, shared: shared}
		}
		advice[i] = made[s]
	}
	fitted, err := r.Gate.Fit(r.Context(), compliance.Route{}, openids, advice)
	require.NoError(r, err)
	results := make([]*strategy.Strategy, len(fitted))
	for i, a := range fitted {
		results[i] = a.(*Advice).Strategy
	}
	return results
}

func anyAdd(market.Symbol) string { return "" }

func sample() *strategy.Strategy {
	return &strategy.Strategy{
		Type: strategy.Closing, Summary: "中盘股更有弹性，值得多拿一些。", Headline: "中盘股更有弹性", AIWritten: true, Personal: true,
		RiskTips: []string{"看好的品种宜分批参与。", "沪深300ETF近期波动较大。"},
		Suggestions: []strategy.Suggestion{
			{Code: "sh510300", Name: "沪深300ETF", Action: strategy.Hold, Reason: "弹性不如中证500", Price: 5.019, ChangePct: 1.21, ViewID: "a"},
			{Code: "sh510500", Name: "中证500ETF南方", Action: strategy.Add, Reason: "趋势向上", Price: 7, Held: true, ViewID: "b"},
		},
	}
}

func TestFitFollowsGradeAndStanding(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		for _, grade := range []string{"C3", "C4"} {
			r.enrol(grade)
		}
		_, err := r.clients.Rate(t.Context(), tester, client.RatingChange{Code: "510500", Rating: "R4"})
		require.NoError(t, err)
		advice := sample()
		fit := func() []*strategy.Strategy {
			return r.fit([]string{"oC4", "oC3", "oStranger", ""}, []*strategy.Strategy{advice, advice, advice, sample()})
		}
		fitted := fit()
		assert.Same(t, advice, fitted[0])
		assert.Equal(t, sample(), advice)

		assert.Equal(t, []strategy.Omission{{Code: "sh510500", Reason: "风险等级高于您的风险承受能力，不向您提供观点"}}, fitted[1].Omitted)
		assert.Equal(t, []string{"沪深300ETF近期波动较大。", generalTip}, fitted[1].RiskTips)
		told, err := json.Marshal(fitted[1])
		require.NoError(t, err)
		assert.NotRegexp(t, "中盘股|中证500|加仓|add", string(told))

		assert.Same(t, fitted[2], fitted[3])
		assert.True(t, fitted[2].Commentary)
		assert.Contains(t, fitted[2].Summary, "沪深300ETF 510300  5.019  +1.21%")
		told, err = json.Marshal(fitted[2])
		require.NoError(t, err)
		assert.NotRegexp(t, "510500|弹性|hold|view_id", string(told))

		r.wall.Set(market.Date("2026-07-01").At(23, 59))
		assert.Same(t, advice, fit()[0])
		r.wall.Advance(time.Minute)
		assert.Contains(t, fit()[0].Summary, "风险测评尚未完成或已过期")
		r.wall.Advance(24 * time.Hour)
		assert.Contains(t, fit()[0].Summary, "没有生效中的投资顾问协议")
	})
}

func TestNoAddAboveGradeSurvivesAndNothingElseChanges(t *testing.T) {
	r := newRig(t, modeltest.Open(t))
	for level := 1; level <= 5; level++ { // sh5103R0 to sh5103R5 are rated R, and sh510300 to sh510305 not at all
		r.enrol(fmt.Sprint("C", level))
		for i := range 6 {
			_, err := r.clients.Rate(t.Context(), tester, client.RatingChange{Code: fmt.Sprintf("sh5103%d%d", level, i), Rating: fmt.Sprint(level)})
			require.NoError(t, err)
		}
	}
	property.Check(t, func(t *rapid.T) {
		grade := rapid.IntRange(1, 5).Draw(t, "grade")
		var advice strategy.Strategy
		var want []strategy.Suggestion
		for i := range rapid.IntRange(1, 6).Draw(t, "instruments") {
			risk := rapid.IntRange(0, 5).Draw(t, "risk")
			s := strategy.Suggestion{
				Code:   market.Symbol(fmt.Sprintf("sh5103%d%d", risk, i)),
				Action: rapid.SampledFrom([]strategy.Action{strategy.Add, strategy.Hold, strategy.Reduce}).Draw(t, "action"),
			}
			advice.Suggestions = append(advice.Suggestions, s)
			if s.Action != strategy.Add || 0 < risk && risk <= grade {
				want = append(want, s)
			}
		}
		fitted := r.fit([]string{fmt.Sprint("oC", grade)}, []*strategy.Strategy{&advice})[0]
		assert.Equal(t, want, fitted.Suggestions)
		assert.Len(t, fitted.Omitted, len(advice.Suggestions)-len(want))
		assert.Equal(t, len(want) == 0, fitted.Commentary)
	})
}

func TestCallersWordsAreRefusedOrReplaced(t *testing.T) {
	own := func(summary, reason string) strategy.Strategy {
		return strategy.Strategy{ByCaller: true, Summary: summary, Suggestions: []strategy.Suggestion{{Code: "sh510300", Action: strategy.Hold, Reason: reason}}}
	}
	for want, s := range map[string]strategy.Strategy{
		"prose":            {Summary: "市场平稳"},
		"plain string":     {Suggestions: []strategy.Suggestion{{Reason: "关注宽基"}}},
		"names 159915":     own("看好１５９９１５", ""),
		"speaks of buying": own("", "不如增持创业板"),
	} {
		err := requireJudgeable(s, nil)
		require.ErrorContains(t, err, want)
		assert.Equal(t, fault.Refused, fault.Of(err).Kind)
	}
	plain, straying := own("成交250000手，市场平稳", "暂不加仓"), own("市场平稳，可买入创业板", "")
	require.NoError(t, requireJudgeable(plain, nil))
	assert.Same(t, &plain, withinGrade(&plain, anyAdd))
	assert.Equal(t, "本期建议持有1只。", withinGrade(&straying, anyAdd).Summary)
}

func BenchmarkFit(b *testing.B) {
	const people, chunk = 19_500, 500
	r := newRig(b, modeltest.Open(b))
	var terms, followers strings.Builder
	terms.WriteString("customer_id,agreement,agreement_from,agreement_until,grade,grade_until\n")
	followers.WriteString("openid,customer_id\n")
	openids, strategies, advice := make([]string, people), make([]*strategy.Strategy, people), sample()
	for i := range people {
		openids[i], strategies[i] = fmt.Sprintf("o%027d", i), advice
		fmt.Fprintf(&terms, "u%d,A%d,2026-01-01,2027-01-01,C%d,2027-01-01\n", i, i, i%5+1)
		fmt.Fprintf(&followers, "%s,u%d\n", openids[i], i)
	}
	_, err := follower.Import(b.Context(), r.DB, tester, strings.NewReader(followers.String()), follower.ImportOptions{Wall: r.wall})
	require.NoError(b, err)
	began := time.Now()
	_, err = r.clients.ImportClients(b.Context(), tester, strings.NewReader(terms.String()), client.ImportOptions{})
	require.NoError(b, err)
	importing := time.Since(began)
	for b.Loop() {
		for i := 0; i < people; i += chunk {
			r.fit(openids[i:i+chunk], strategies[i:i+chunk])
		}
	}
	b.ReportMetric(importing.Seconds(), "s/import")
}
