package holdingsfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

type rig struct {
	*testing.T
	db    *model.DB
	store *portfolio.Store
}

func newRig(t *testing.T, db *model.DB, records ...any) rig {
	for _, record := range records {
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(record).Error }))
	}
	return rig{t, db, portfolio.NewStore(db, jobs.NewStore(db, clock.Wall{}), clock.Wall{})}
}

func (r rig) load(userID, content string) (Report, error) {
	return Import(r.Context(), r.store, access.System("test"), strings.NewReader(content), Options{UserID: userID})
}

func (r rig) count(records any, where string, args ...any) int {
	n, err := model.Count(r.db.Read(r.Context()).Model(records).Where(where, args...))
	require.NoError(r, err)
	return n
}

func TestAnErasedClientsRowsAreSkipped(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db, &model.Erasure{UserID: "10002"}, &model.ClientTerms{CustomerID: "10001"})
		report, err := r.load("", "客户号,代码,数量\n10002,510300,5\n10001,510300,1\n10002,600519,many\n")
		require.NoError(t, err)
		assert.Equal(t, "[line 2: this person's data was erased line 4: this person's data was erased]", fmt.Sprint(report.Skipped))
		assert.Equal(t, []int{1, 1, 0}, []int{report.People, r.count(&model.Holding{}, "owner = '10001'"), r.count(&model.Holding{}, "owner = '10002'")})

		_, err = r.load("10002", "代码,数量\n510300,5\n")
		assert.True(t, fault.Refused.Is(err), err)
	})
}

func TestAnotherClientsFileIsNeverTheUsers(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db, &model.Follower{OpenID: "oB", CustomerID: new("10002")}, &model.ClientTerms{CustomerID: "10003"},
			&model.Erasure{UserID: "10004"}, &model.Holding{Owner: "10005", Symbol: "sh510500", Quantity: "1"})
		const header = "客户号,代码,数量\n"
		for _, other := range []string{"10002", "10003", "10004", "10005", "oB", "u_9", "张 三"} {
			_, err := r.load("u_1", header+other+",510300,1\n")
			assert.ErrorContains(t, err, "line 2: the row is another customer's", other)
		}
		for _, c := range []struct{ user, content string }{
			{"u_1", header + "u_1,510300,1\n77777,510500,1\n"},
			{"u_1", "客户号：10003\n代码,数量\n510300,1\n"},
			{"u_1", "代码,数量\n510300,1\n客户号：10003\n"},
			{"10003", header + "77777,510300,1\n"},
		} {
			_, err := r.load(c.user, c.content)
			assert.ErrorContains(t, err, "another customer", c.content)
		}
		assert.Zero(t, r.count(&model.Holding{}, "symbol = 'sh510300'"))

		report, err := r.load("u_1", header+"880012345678,510300,1\n")
		require.NoError(t, err)
		assert.Contains(t, report.Warnings[0].Text, "broker's account")
		_, err = r.load("oB", "客户号：10002\n"+header+"10002,510300,1\n")
		require.NoError(t, err)
	})
}

func TestOnlyATradeAfterTheFirstLoadIsAnnounced(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db, &model.Holding{Owner: "oA", Symbol: "sh600519", Quantity: "1", Source: "follower"})
		report, err := r.load("oA", "代码,数量\n510300,1\n")
		require.NoError(t, err)
		assert.Zero(t, report.Announced+r.count(&model.Job{}, "kind = ?", portfolio.Changed.Name))

		_, err = r.store.Import(t.Context(), access.System("test"), []portfolio.Statement{{Person: follower.Identity{OpenID: "oA"}}}, false)
		require.NoError(t, err)
		report, err = r.load("oA", "代码,数量\n510500,1\n")
		require.NoError(t, err)
		assert.Equal(t, []int{1, 2}, []int{report.Announced, r.count(&model.Job{}, "kind = ?", portfolio.Changed.Name)}, "a sale of everything, then a purchase")
	})
}

func TestAnInterruptedImportLeavesWholeBooksAndIsFinishedByARepeat(t *testing.T) {
	const people = 700
	file := func(quantity int) string { // by instrument, so that each person's rows are far apart
		var text strings.Builder
		text.WriteString("user_id,code,quantity\n")
		for _, code := range []string{"510300", "510500", "600519"} {
			for n := range people {
				fmt.Fprintf(&text, "u_%03d,%s,%d\n", n, code, quantity)
			}
		}
		return text.String()
	}
	r := newRig(t, modeltest.Open(t))
	if r.db.Dialect() != model.SQLite {
		t.Skip("the failure is made by an SQLite trigger")
	}
	_, err := r.load("", file(1))
	require.NoError(t, err)
	_, err = r.load("", file(2)+"u_699,510050,many\n")
	require.ErrorContains(t, err, "line 2102")
	require.Zero(t, r.count(&model.Holding{}, "quantity = '2'"))

	exec := func(sql string) {
		require.NoError(t, r.db.Write(t.Context(), func(tx *model.Tx) error { return tx.Exec(sql).Error }))
	}
	exec(`CREATE TRIGGER fails BEFORE INSERT ON holdings WHEN NEW.owner = 'u_600' AND NEW.symbol = 'sh600519'
		BEGIN SELECT RAISE(ABORT, 'disk failed'); END`)
	_, err = r.load("", file(2))
	require.ErrorContains(t, err, "run it again")
	done := r.count(&model.Holding{}, "quantity = '2'")
	assert.True(t, 0 < done && done < 3*people, done)
	assert.Equal(t, 3*people-done, r.count(&model.Holding{}, "quantity = '1' AND owner NOT IN (SELECT owner FROM holdings WHERE quantity = '2')"))

	exec("DROP TRIGGER fails")
	report, err := r.load("", file(2))
	require.NoError(t, err)
	assert.Equal(t, people-done/3, report.Announced, "nobody is told twice")
	assert.Equal(t, 3*people, r.count(&model.Holding{}, "quantity = '2'"))
}

func TestAFollowersImportKeepsWhatTheyEnteredBesideTheFirmsHoldings(t *testing.T) {
	r := newRig(t, modeltest.Open(t), &model.Holding{Owner: "oA", Symbol: "sh600519", Quantity: "1", Source: "follower"})
	_, err := r.load("u_1", "代码,数量\n510300,1\n")
	require.NoError(t, err)
	_, err = follower.Import(t.Context(), r.db, access.System("test"), strings.NewReader("openid,customer_id\noA,u_1\n"), follower.ImportOptions{Wall: clock.Wall{}})
	require.NoError(t, err)
	_, err = r.load("u_1", "代码,数量\n510300,2\n")
	require.NoError(t, err)
	book, err := r.store.Book(t.Context(), "oA")
	require.NoError(t, err)
	assert.Equal(t, []portfolio.Entry{{Code: "sh510300", Quantity: "2"}, {Code: "sh600519", Quantity: "1"}}, book.Entries())
}

func TestAnUnknownCustomerIsImportedWithOneWarning(t *testing.T) {
	r := newRig(t, modeltest.Open(t), &model.Follower{OpenID: "oA"}, &model.ClientTerms{CustomerID: "u_1"})
	report, err := r.load("", "客户号,代码,数量\nu_1,510300,1\nzzz,600519,100\noA,510300,1\nzzz,510300,1\nyyy,510300,1\n")
	require.NoError(t, err)
	require.Len(t, report.Warnings, 2)
	assert.Contains(t, report.Warnings[0].String(), "line 3: zzz is neither a known client nor a follower")
	assert.Contains(t, report.Warnings[1].String(), "line 6: yyy is neither")
	assert.Equal(t, 2, r.count(&model.Holding{}, "owner = 'zzz'"))
}

func TestAFileWithoutAHeaderIsToldTheUsualHeadings(t *testing.T) {
	_, err := newRig(t, modeltest.Open(t)).load("u_1", "600519,茅台,100\n")
	require.Error(t, err)
	assert.Regexp(t, `columns: 证券代码 \(code\), 持仓数量 \(quantity\)$`, err.Error())
}

func TestACustomerWithNothingToImportIsToldThatTheRestIsKept(t *testing.T) {
	r := newRig(t, modeltest.Open(t), &model.ClientTerms{CustomerID: "u_3"})
	const header = "客户号,代码,数量\n"
	_, err := r.load("", header+"u_1,510300,1\nu_2,510300,1\nu_2,600519,1\n")
	require.NoError(t, err)
	report, err := r.load("", header+"u_1,00700.HK,100\nu_2,600519,0\nu_3,510500,1\n")
	require.NoError(t, err)
	require.Len(t, report.Warnings, 2)
	assert.Contains(t, report.Warnings[0].Text, "that can be imported, so their other positions are kept")
	assert.Contains(t, report.Warnings[1].Text, "listed with 0 are removed, and their other positions are kept")
	assert.Equal(t, []int{2, 0}, []int{r.count(&model.Holding{}, "symbol = 'sh510300'"), r.count(&model.Holding{}, "symbol = 'sh600519'")})
}
