package client

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

type rig struct {
	testing.TB
	*Service
	wall *clock.Shifted
}

func newRig(tb testing.TB, db *model.DB) rig {
	wall := clock.Frozen(market.Date("2026-06-30").At(16, 0))
	return rig{tb, &Service{DB: db, Wall: wall}, wall}
}

func (r rig) enrol(id, grade string) {
	_, err := r.Set(r.Context(), access.System("test"), Change{
		CustomerID: id, Agreement: new("A-1"), AgreementFrom: new("2026-06-30"), AgreementUntil: new("2026-07-02"), Grade: &grade, GradeUntil: new("2026-07-01"),
	})
	require.NoError(r, err)
}

func (r rig) code(id string) string {
	invitation, err := r.Invite(r.Context(), access.System("test"), InvitationRequest{CustomerID: id, Lifetime: "2h"})
	require.NoError(r, err)
	return invitation.Code
}

func (r rig) redeem(openid, event, code string) (outcome Outcome) {
	assert.NoError(r, r.DB.Write(r.Context(), func(tx *model.Tx) (err error) {
		if err := follower.Record(tx, follower.Contact{OpenID: openid, At: r.wall.Now(), Status: model.Following}); err != nil {
			return err
		}
		outcome, err = r.Redeem(tx, Request{OpenID: openid, EventKey: event, At: r.wall.Now()}, code, false)
		return err
	}))
	return outcome
}

func (r rig) show(id string) Client {
	c, err := r.Show(r.Context(), id)
	require.NoError(r, err)
	return c
}

func TestCodesAreUsedOnceExpireAndCannotBeGuessed(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		r.enrol("u_1", "C3")
		replaced, code := r.code("u_1"), r.code("u_1")
		assert.Equal(t, WrongCode, r.redeem("oA", "0", replaced))

		outcomes := make([]Outcome, 4)
		var rivals sync.WaitGroup
		for i := range outcomes {
			rivals.Go(func() { outcomes[i] = r.redeem(fmt.Sprint("oRival", i), "1", strings.ToLower(code)) })
		}
		rivals.Wait()
		assert.ElementsMatch(t, []Outcome{Bound, WrongCode, WrongCode, WrongCode}, outcomes)
		winner := r.show("u_1").OpenID

		code = r.code("u_1")
		for i := range 2 * (maxWrongCodes - 1) { // each event runs twice, and counts once
			assert.Equal(t, WrongCode, r.redeem("oA", fmt.Sprint("guess", i/2), "AAAA"))
		}
		assert.Equal(t, TooManyAttempts, r.redeem("oA", "2", code))
		r.wall.Advance(attemptWindow)
		assert.Equal(t, Bound, r.redeem("oA", "3", code))
		assert.Equal(t, Bound, r.redeem(winner, "1", code), "a rerun repeats its answer")
		c := r.show("u_1")
		assert.Equal(t, "oA", c.OpenID, "and does not take the id back")
		require.Len(t, c.Bindings, 2)
		assert.Equal(t, c.Bindings[0].Until, c.Bindings[1].From)

		code = r.code("u_1")
		r.wall.Advance(2 * time.Hour)
		assert.Equal(t, WrongCode, r.redeem("oB", "4", code))
	})
}

func TestImportsAreWholeAndKeepHistory(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		file, err := simplifiedchinese.GBK.NewEncoder().String("签约客户\n客户号,协议编号,协议生效日,协议到期日,风险等级\n007,A-1,2026/1/5,20270104,C3 稳健型\n008,A-2,,,2\n")
		require.NoError(t, err)
		for _, changed := range []int{2, 0} {
			done, err := r.ImportClients(t.Context(), access.System("test"), strings.NewReader(file), ImportOptions{})
			require.NoError(t, err)
			assert.Equal(t, Imported{Listed: 2, Changed: changed}, done)
		}
		for file, want := range map[string]string{
			"customer_id,grade\n007,C5\n008,R2\n":                           "line 3: grade",
			"customer_id,grade\n007,C5\n007,C4\n":                           "listed above",
			"customer_id,agreement_until\n008,2025-01-01\n007,2025-01-01\n": "line 3: agreement_until",
		} {
			_, err := r.ImportClients(t.Context(), access.System("test"), strings.NewReader(file), ImportOptions{})
			assert.ErrorContains(t, err, want)
		}
		assert.Len(t, r.show("008").History, 1)
		_, err = r.ImportClients(t.Context(), access.System("test"), strings.NewReader("customer_id,grade\n007,C1\n"), ImportOptions{})
		require.NoError(t, err)
		c := r.show("007")
		assert.Equal(t, Terms{Agreement: "A-1", AgreementFrom: "2026-01-05", AgreementUntil: "2027-01-04", Grade: "C1"}, c.Terms)
		assert.Equal(t, Grade("C3"), c.History[0].Grade)

		_, err = r.ImportRatings(t.Context(), access.System("test"), strings.NewReader("代码,风险等级\n510300,R3\n510500,C4\n"), ImportOptions{})
		require.ErrorContains(t, err, "line 3")
		ratings, err := r.Ratings(t.Context())
		require.NoError(t, err)
		assert.Empty(t, ratings)
	})
}
