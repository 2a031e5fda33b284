package follower_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func refusers(t *testing.T, db *model.DB, topic follower.Topic, among ...string) []string {
	found, err := follower.OptedOut(db.Read(t.Context()), topic, among)
	require.NoError(t, err)
	return found
}

func TestAFileMustNameANewTopicToGrantIt(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		mustImport(t, db, "openid,opt_in,topics\noYes,yes,\noAll,all,\noNamed,yes,全部、每日早报\n"+
			"oNo,no,\noNoAll,no,all\noNoOne,no,closing\n")
		assert.Equal(t, []string{"oAll", "oNamed", "oYes"}, subscribers(t, db, follower.Intraday))
		assert.Equal(t, []string{"oNamed"}, subscribers(t, db, follower.Morning))
		assert.Empty(t, subscribers(t, db, follower.Notice))
		assert.ElementsMatch(t, []string{"oNo", "oNoAll"}, refusers(t, db, follower.Notice, "oNo", "oNoAll", "oNoOne"))
	})
}

func TestExtendRefusalKeepsAChoiceThatWasMade(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		for _, choice := range []follower.Choice{
			{OpenID: "oOut", Topics: []follower.Topic{follower.Morning}, Granted: true},
			{OpenID: "oOut", Topics: follower.StrategyTopics()},
			{OpenID: "oSome", Topics: []follower.Topic{follower.Closing}},
		} {
			choice.At = afternoon().Now()
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
				if err := follower.Choose(tx, choice); err != nil {
					return err
				}
				return follower.ExtendRefusal(tx, choice.OpenID, "restore")
			}))
		}
		assert.Equal(t, []string{"oOut"}, refusers(t, db, follower.Notice, "oOut", "oSome"))
		assert.Equal(t, []string{"oOut"}, subscribers(t, db, follower.Morning))
	})
}
