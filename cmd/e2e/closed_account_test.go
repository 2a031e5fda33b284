package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

func TestClosingAWeChatAccountDeletesItsDataAndOptsOut(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	openid := d.follower("oClosing")
	d.ask(openid, "持仓 510300 1000")
	require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error {
		return tx.Create(&model.FollowerTag{TagID: 100, OpenID: openid}).Error
	}))
	require.NotZero(t, d.count(&model.Holding{}, "owner = ?", openid))

	d.deliver(simulator.Callback{FromUserName: "oPlatform", Event: "user_authorization_cancellation", OpenID: openid})

	d.eventually("every topic is refused", func() bool {
		return d.count(&model.Consent{}, "openid = ? AND granted = ?", openid, false) == int64(len(follower.AllTopics()))
	})
	assert.Zero(t, d.count(&model.Holding{}, "owner = ?", openid))
	assert.Zero(t, d.count(&model.FollowerTag{}, "openid = ?", openid))
}
