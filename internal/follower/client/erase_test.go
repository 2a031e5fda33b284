package client

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/link"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestErasureCoversEarlierIDsThatAreNobodyElses(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		var deleted []string
		r.Erasers = append(r.Erasers, func(_ *model.Tx, ids ...string) error { deleted = ids; return nil })
		var boundAt []model.Millis
		for _, b := range []struct{ openid, customerID string }{
			{"oOldPhone", "u_now"}, {"oA", "u_earlier"}, {"oA", "u_mistaken"}, {"oA", "u_now"}, {"oB", "u_mistaken"},
		} {
			r.wall.Advance(time.Minute)
			r.enrol(b.customerID, "C3")
			require.Equal(t, Bound, r.redeem(b.openid, b.customerID, r.code(b.customerID)))
			boundAt = append(boundAt, r.now())
		}
		_, err := r.Erase(t.Context(), access.System("test"), ErasureRequest{UserID: "u_now"})
		require.NoError(t, err)

		assert.ElementsMatch(t, []string{"oA", "u_now", "u_earlier"}, deleted)
		assert.Equal(t, Erased, r.show("u_earlier").Standing)
		assert.Equal(t, Eligible, r.show("u_mistaken").Standing)
		check := func(openid string, sentAt model.Millis) error {
			return link.CheckSent(db.Read(t.Context()), model.Delivery{OpenID: openid, CreatedAt: sentAt})
		}
		assert.ErrorIs(t, check("oA", r.now()), link.ErrExpired)
		assert.ErrorIs(t, check("oOldPhone", boundAt[0]), link.ErrExpired)
		assert.NoError(t, check("oOldPhone", r.now()), "it was no longer the customer's")
		assert.NoError(t, check("oB", r.now()))
	})
}
