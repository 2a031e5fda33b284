package unopened

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var june = Filter{From: "2026-06-01", Today: "2026-06-30", MinMessages: 1}

func noon(day market.Date) model.Millis { return model.MillisOf(day.At(12, 0)) }

func write(tb testing.TB, db *model.DB, statement string, args ...any) {
	require.NoError(tb, db.Write(tb.Context(), func(tx *model.Tx) error { return tx.Exec(statement, args...).Error }))
}

func TestWhoIsListed(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		create := func(row any) {
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(row).Error }))
		}
		got := func(openid string, day market.Date) model.Delivery {
			return model.Delivery{
				Origin: string(day), OpenID: openid, Channel: model.ChannelTemplate, State: model.Delivered,
				MessageID: "page", CreatedAt: noon(day), SentAt: noon(day),
			}
		}
		listed := func(f Filter, after string, limit int) []string {
			people, err := Page(t.Context(), db, f, after, limit)
			require.NoError(t, err)
			return collect.Map(people, func(p Person) string { return fmt.Sprint(p.OpenID, " ", p.Messages, " ", p.LastOpened != nil) })
		}
		create([]model.Message{{ID: "page", BulletinID: "b"}, {ID: "plain"}})
		for _, openid := range []string{"oNever", "oLapsed", "oReader", "oOptedOut", "oGone", "oReturned"} {
			create(&model.Follower{OpenID: openid})
			create([]model.Delivery{got(openid, "2026-05-20"), got(openid, "2026-06-10"), got(openid, "2026-06-20")})
		}
		reply, refused, plain := got("oOther", "2026-06-10"), got("oOther", "2026-06-11"), got("oOther", "2026-06-12")
		reply.Channel, refused.State, plain.MessageID = model.ChannelText, model.Unreached, "plain"
		create(&model.Follower{OpenID: "oOther"})
		create([]model.Delivery{reply, refused, plain})
		create([]model.Opening{{OpenID: "oLapsed", Origin: "2026-05-20", At: noon("2026-05-20")}, {OpenID: "oReader", Origin: "2026-06-10", At: noon("2026-06-10")}})
		create(&model.Consent{OpenID: "oOptedOut", Topic: "closing"})
		create(&model.LinkEnd{OpenID: "oReturned", At: noon("2026-06-15")})
		write(t, db, "UPDATE followers SET status = ? WHERE openid = 'oGone'", model.NotFollowing)
		write(t, db, "UPDATE followers SET customer_id = 'u_1' WHERE openid = 'oNever'")

		assert.Equal(t, []string{"oLapsed 2 true", "oNever 2 false", "oReturned 1 false"}, listed(june, "", 10))
		assert.Equal(t, []string{"oNever 2 false"}, listed(june, "oLapsed", 1))
		twice, clients := june, june
		twice.MinMessages, clients.ClientsOnly = 2, true
		assert.Equal(t, []string{"oLapsed 2 true", "oNever 2 false"}, listed(twice, "", 10))
		assert.Equal(t, []string{"oNever 2 false"}, listed(clients, "", 10))

		write(t, db, "INSERT INTO uncounted_opens (through) VALUES (?)", noon("2026-06-10"))
		assert.Equal(t, []string{"oNever 1 false"}, listed(clients, "", 10), "an earlier release may have served the first")
	})
}

func TestAClientsOpeningsUnderAnEarlierOpenIDCount(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		rows := []any{&model.Message{ID: "page", BulletinID: "b"}}
		for id, c := range map[string]struct {
			opened   market.Date
			mistaken bool
		}{
			"Reader": {opened: "2026-06-05"}, "Lapsed": {opened: "2026-05-20"},
			"Mistaken": {"2026-06-05", true}, "AfterItEnded": {opened: "2026-06-12"},
		} {
			rows = append(rows, &model.Follower{OpenID: "o" + id, CustomerID: &id},
				&model.Binding{CustomerID: id, OpenID: "old" + id, BoundAt: noon("2026-05-01"), EndedAt: noon("2026-06-08"), Mistaken: c.mistaken},
				&model.Opening{OpenID: "old" + id, Origin: "earlier", At: noon(c.opened)},
				&model.Delivery{
					Origin: "later", OpenID: "o" + id, Channel: model.ChannelTemplate, State: model.Delivered,
					MessageID: "page", CreatedAt: noon("2026-06-10"), SentAt: noon("2026-06-10"),
				})
		}
		for _, row := range rows {
			require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(row).Error }))
		}
		people, err := Page(t.Context(), db, june, "", 10)
		require.NoError(t, err)
		assert.Equal(t, []string{"AfterItEnded false", "Lapsed true", "Mistaken false"},
			collect.Map(people, func(p Person) string { return fmt.Sprint(p.CustomerID, " ", p.LastOpened != nil) }))
	})
}

// fill delivers one push to 2^doublings followers, of whom those with an openid that ends in 0 do not open it.
func fill(tb testing.TB, db *model.DB, doublings int) {
	at := noon("2026-06-10")
	write(tb, db, "INSERT INTO followers VALUES ('o', NULL, 'following', 0, 0, 0, '', 0)")
	for range doublings {
		write(tb, db, "INSERT INTO followers SELECT CONCAT(openid, bit), NULL, status, status_at + 1, 0, 0, '', 0 "+
			"FROM followers CROSS JOIN (SELECT '0' AS bit UNION SELECT '1') bits")
		write(tb, db, "DELETE FROM followers WHERE status_at < (SELECT MAX(status_at) FROM followers)")
	}
	write(tb, db, "INSERT INTO messages (id, content, rich, template_id, strategy_id, ai_written, created_at) VALUES ('page', '', '', '', 's', false, 0)")
	write(tb, db, `INSERT INTO deliveries (origin, openid, channel, state, reason, message_id, sent_at, created_at)
		SELECT 'push', openid, 'template', 'delivered', '', 'page', ?, ? FROM followers`, at, at)
	write(tb, db, "INSERT INTO opens SELECT openid, 'push', ? FROM followers WHERE openid LIKE '%1'", at)
}

func count(tb testing.TB, db *model.DB, filter Filter) (n int) {
	for people, err := range batches(tb.Context(), db, filter, "") {
		require.NoError(tb, err)
		n += len(people)
	}
	return n
}

func TestALongReportListsEachOnce(t *testing.T) {
	db := modeltest.Open(t)
	fill(t, db, 11)
	assert.Equal(t, 1<<10, count(t, db, june))
}

// BenchmarkReport reads a push to 1,048,576 followers on SQLite, half of whom have opened it.
func BenchmarkReport(b *testing.B) {
	db, err := model.Open(b.Context(), "", b.TempDir())
	require.NoError(b, err)
	defer db.Close()
	fill(b, db, 20)
	b.Run("page", func(b *testing.B) {
		for b.Loop() {
			people, err := Page(b.Context(), db, june, "", 50)
			require.NoError(b, err)
			require.Len(b, people, 50)
		}
	})
	b.Run("all", func(b *testing.B) {
		for b.Loop() {
			require.Equal(b, 1<<19, count(b, db, june))
		}
	})
}
