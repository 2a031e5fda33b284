package follower_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/wechat"
)

func tryImport(tb testing.TB, db *model.DB, text string, dryRun bool) (follower.ImportResult, error) {
	return follower.Import(tb.Context(), db, access.System("test"), strings.NewReader(text), follower.ImportOptions{
		DryRun: dryRun, Wall: afternoon(),
	})
}

// mustImport also checks that a dry run foretells the result.
func mustImport(t *testing.T, db *model.DB, text string) follower.ImportResult {
	t.Helper()
	planned, err := tryImport(t, db, text, true)
	require.NoError(t, err)
	done, err := tryImport(t, db, text, false)
	require.NoError(t, err)
	require.Equal(t, planned, done)
	return done
}

func subscribers(t *testing.T, db *model.DB, topic follower.Topic) (all []string) {
	for after := ""; ; after = all[len(all)-1] {
		page, err := follower.Subscribers(t.Context(), db, topic, after, 2)
		require.NoError(t, err)
		if all = append(all, page...); len(page) < 2 {
			return all
		}
	}
}

func TestImport(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		event(t, db, "oA", model.NotFollowing, afternoon().Now())
		event(t, db, "oD", model.Following, afternoon().Now())
		const file = "客户名单\n客户号,OpenID,订阅,姓名\n001,oA,是,甲\n,oB,收盘复盘\nc3,oC,no\nC3,oD,\n#5,oE,1\n001,oA,是\n合计,5\n"
		got := mustImport(t, db, file)
		assert.Equal(t, follower.ImportResult{
			People: 5, Added: 3, Mapped: 4, OptedIn: 3, OptedOut: 1, IgnoredColumns: []string{"姓名"},
			Duplicates: follower.Lines{8}, Skipped: follower.Lines{9},
		}, got)
		again := mustImport(t, db, file)
		assert.Zero(t, again.Added+again.Mapped+again.OptedIn+again.OptedOut)

		assert.Equal(t, []string{"oA", "oB", "oE"}, subscribers(t, db, "closing"))
		assert.Equal(t, []string{"oA", "oE"}, subscribers(t, db, "intraday"))
		counts, err := follower.CountConsents(t.Context(), db, "closing")
		require.NoError(t, err)
		assert.Equal(t, follower.ConsentCounts{OptedIn: 3, NotFollowing: 1, OptedOut: 1, NoChoice: 1}, counts)

		who, err := follower.Resolve(t.Context(), db, []string{"C3", "oA", "oB", "客户", "c3"})
		require.NoError(t, err)
		assert.Equal(t, []follower.Identity{{"oD", "C3"}, {"oA", "001"}, {"oB", ""}, {"客户", ""}, {"oC", "c3"}}, who)
		_, err = follower.Resolve(t.Context(), db, []string{"a\x00"})
		assert.NotNil(t, fault.Of(err))

		_, err = tryImport(t, db, "openid,user_id\noNew,9\noB,001\noC,7\noF,oE\n", false)
		require.EqualError(t, err, `nothing was imported:
  line 3: customer id 001 already belongs to oA
  line 4: oC already has customer id c3, not 7
  line 5: customer id oE is another follower's openid`)
		assert.NotContains(t, having(t, db, model.FollowUnknown), "oNew")
	})
}

func TestImportYieldsToFollowers(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		choose := func(openid string, granted bool) {
			at := time.Date(2026, 6, 10, 12, 0, 0, 0, clock.Shanghai)
			event(t, db, openid, model.Following, at)
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
				return follower.Choose(tx, follower.Choice{OpenID: openid, Topics: follower.AllTopics(), Granted: granted, Source: "menu", At: at})
			}))
		}
		mustImport(t, db, "openid,opt_in\noA,no\noF,no\noG,yes\n")
		for _, openid := range []string{"oA", "oB", "oC", "oG"} { // oG's callback is older than the import, and late
			choose(openid, false)
		}
		choose("oD", true)
		choose("oE", true)
		got := mustImport(t, db, "openid,opt_in,consent_date\noA,yes\noB,yes,2026-06-10\noC,yes,2026-06-11\noD,no,2026-06-09\noE,no\noF,yes\n")
		assert.Equal(t, "2 (lines 2, 3)", got.KeptOut.String())
		assert.Equal(t, "1 (line 5)", got.KeptIn.String())
		assert.Equal(t, []string{"oC", "oD", "oF"}, subscribers(t, db, "closing"))
	})
}

func TestImportRefuses(t *testing.T) {
	db := modeltest.Open(t)
	for rows, want := range map[string]string{
		"1.23E+11,oA":           `line 2: customer id "1.23E+11" was changed by a spreadsheet`,
		"110101199003071000,oA": "changed by a spreadsheet",
		"#N/A,oA":               "not a customer id",
		"1,,yes":                "openid is missing",
		"oA,12345":              "not an openid",
		"1,oA\n1,oB":            "line 3: customer id 1 is given to oB here and to oA on line 2",
		"1,oA\n2,oA":            "line 3: oA has customer id 2 here and 1 on line 2",
		"1,oA,yes\n1,oA,no":     "both in to and out of",
		"1,oA,maybe":            "not yes, no",
		"1,oA,yes,weekly":       "not a list of the topics",
		"1,oA,,closing":         "opt-in is empty",
		"1,oA,yes,,2026-07-01":  "in the future",
		"1,oA,yes,,03/02/2026":  "the day or the month",
		"":                      "no row gives",
	} {
		_, err := tryImport(t, db, "customer_id,openid,opt_in,topics,consent_date\n"+rows+"\n", false)
		require.ErrorContains(t, err, want)
		assert.NotNil(t, fault.Of(err))
	}
	assert.Empty(t, having(t, db, model.FollowUnknown))
}

func TestAnOpenIDThatASyncDidNotFindIsToBeChecked(t *testing.T) {
	db, actor := modeltest.Open(t), access.System("test")
	assert.Empty(t, mustImport(t, db, "openid,customer_id\noEarly,u_0\n").Strangers, "before a sync, nobody is known")
	listed := pages{"": wechat.FollowerPage{Total: 1, OpenIDs: []string{"oA"}}}
	_, err := follower.Sync(t.Context(), db, actor, listed, afternoon(), func(follower.SyncResult) {})
	require.NoError(t, err)

	const file = "openid,customer_id\noA,u_1\noTypo,u_2\n"
	var preview importing.Observer
	_, err = follower.Import(t.Context(), db, actor, strings.NewReader(file),
		follower.ImportOptions{DryRun: true, Wall: afternoon(), Observer: &preview})
	require.NoError(t, err)
	require.Len(t, preview.Report.Warnings, 1)
	assert.Equal(t, 3, preview.Report.Warnings[0].Line)
	assert.Contains(t, preview.Report.Warnings[0].Cause.Message, "not among the synced followers")

	done := mustImport(t, db, file)
	assert.Equal(t, follower.Lines{3}, done.Strangers)
	assert.Equal(t, 1, done.Added)
}
