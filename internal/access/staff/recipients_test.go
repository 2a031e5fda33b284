package staff

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model/modeltest"
)

func TestATestSendGoesToEnabledLoginsWithAUserID(t *testing.T) {
	directory := New(modeltest.Open(t), clock.Wall{})
	add := func(member Member) {
		member.Role = access.Operator
		require.NoError(t, directory.Add(t.Context(), access.System("test"), member, "a long enough password"))
		edit := Edit{Login: member.Login, Role: member.Role, UserID: member.UserID, Disabled: member.Disabled}
		require.NoError(t, directory.Update(t.Context(), access.System("test"), edit))
	}
	add(Member{Login: "ann"})
	add(Member{Login: "bob", UserID: "u_bob", Disabled: true})
	_, err := directory.TestRecipients(t.Context())
	assert.True(t, fault.Invalid.Is(err), err)

	add(Member{Login: "cyd", UserID: "u_cyd"})
	userIDs, err := directory.TestRecipients(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"u_cyd"}, userIDs)
}
