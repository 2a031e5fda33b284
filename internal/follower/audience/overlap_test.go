package audience

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestAudiencesOverlapInThoseWhoHaveOptedIn(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		for _, record := range []any{
			&model.Follower{OpenID: "oA", CustomerID: new("u_1")}, &model.ClientTerms{CustomerID: "u_1", Tier: "金卡", Adviser: "王"},
			&model.Consent{OpenID: "oA", Topic: string(follower.Closing), Granted: true},
			&model.Holding{Owner: "u_1", Symbol: "sh510300", Quantity: "100"},
		} {
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(record).Error }))
		}
		for name, filter := range map[string]Filter{
			"gold": {Tiers: []string{"金卡"}}, "silver": {Tiers: []string{"银卡"}}, "wang": {Advisers: []string{"王"}},
			"holders": {Holders: []string{"sh510300"}}, "more": {Holders: []string{"sh510300", "sh510500"}},
		} {
			_, err := (&Service{DB: db, Wall: clock.Wall{}}).Put(t.Context(), access.System("test"), Definition{Name: name, Filter: filter})
			require.NoError(t, err)
		}
		names := []string{"gold", "silver", "wang", "gone"}
		overlaps, err := OverlapsAmong(db.Read(t.Context()), time.Now(), follower.Closing, names)
		require.NoError(t, err)
		assert.True(t, overlaps[[2]string{"gold", "wang"}] && overlaps[[2]string{"wang", "gold"}])
		assert.False(t, overlaps[[2]string{"gold", "silver"}])

		for pair, want := range map[[2]string]bool{{"gold", "holders"}: true, {"silver", "holders"}: false, {"holders", "more"}: true} {
			overlaps, err = OverlapsAmong(db.Read(t.Context()), time.Now(), follower.Closing, pair[:])
			require.NoError(t, err)
			assert.Equal(t, want, overlaps[pair], pair)
		}

		overlaps, err = OverlapsAmong(db.Read(t.Context()), time.Now(), follower.Morning, names)
		require.NoError(t, err)
		assert.Empty(t, overlaps)
	})
}
