package push

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestReachedFindsRowsThatWaitedSinceBeforeTheView(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		written := time.Date(2026, 6, 30, 8, 0, 0, 0, time.UTC)
		daysAgo := func(days int) model.Millis { return model.MillisOf(written.AddDate(0, 0, -days)) }
		now, s := daysAgo(0), store{Options{DB: db}}
		add := func(records ...any) {
			for _, record := range records {
				require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(record).Error }))
			}
		}
		row := func(origin, to string, channel model.Channel, state model.DeliveryState, added model.Millis) any {
			return &model.Delivery{Origin: origin, OpenID: to, Channel: channel, State: state, MessageID: "m", SentAt: now, CreatedAt: added}
		}
		expect := func(followers, robots []string) {
			t.Helper()
			reached, err := s.Reached(t.Context(), "view")
			require.NoError(t, err)
			assert.Equal(t, Reached{OpenIDs: followers, Robots: robots}, reached)
			reach, err := s.CountReached(t.Context(), "view")
			require.NoError(t, err)
			assert.Equal(t, Reach{len(followers), len(robots)}, reach)
		}
		add(&model.StrategyView{ID: "view", RiskTips: []string{}, CreatedAt: now}, &model.StrategyLink{ViewID: "view", StrategyID: "s"})
		expect(nil, nil)

		add(&model.Message{ID: "m", StrategyID: "s", CreatedAt: now},
			row("tap", "oA", model.ChannelText, model.Delivered, now), row("again", "oA", model.ChannelText, model.Unknown, now),
			row("refused", "oNot", model.ChannelTemplate, model.Unreached, now), row("post", "ops", model.ChannelRobot, model.Delivered, now))
		expect([]string{"oA"}, []string{"ops"})

		add(&model.Push{ID: "held", CreatedAt: daysAgo(20), FinishedAt: now},
			row("held", "oB", model.ChannelTemplate, model.Accepted, daysAgo(20)))
		expect([]string{"oA", "oB"}, []string{"ops"})

		add(&model.LateReply{SentAt: now, CreatedAt: daysAgo(30)}, row("late", "oC", model.ChannelTemplate, model.Delivered, daysAgo(30)))
		expect([]string{"oA", "oB", "oC"}, []string{"ops"})
	})
}
