package unreached

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// BenchmarkReport reads a ledger of ten pushes to 100,000 people, of whom a
// tenth, or all, missed the last three.
func BenchmarkReport(b *testing.B) {
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres, model.MySQL} {
		b.Run(string(dialect), func(b *testing.B) {
			db, err := model.Open(b.Context(), modeltest.Address(b, dialect), b.TempDir())
			require.NoError(b, err)
			defer db.Close()
			fillLedger(b, db)
			for _, people := range []int{10_000, 100_000} {
				exec(b, db, fmt.Sprintf(`UPDATE deliveries SET state = 'unreached', reason = 'refused', missed_at = sent_at
					WHERE created_at > 7 AND msg_id %% %d = 0`, 100_000/people))
				if dialect == model.Postgres {
					exec(b, db, "ANALYZE deliveries, followers, consents")
				}
				b.Run(fmt.Sprint(people), func(b *testing.B) { benchmarkReads(b, db, people) })
			}
		})
	}
}

func benchmarkReads(b *testing.B, db *model.DB, people int) {
	for _, page := range []struct {
		name   string
		filter Filter
		want   int
	}{{"page", Filter{}, 50}, {"page_of_push", Filter{PushID: "push10"}, 50}, {"empty_page", Filter{Side: OurSide}, 0}} {
		b.Run(page.name, func(b *testing.B) {
			for b.Loop() {
				got, err := Page(b.Context(), db, page.filter, "", 50)
				require.NoError(b, err)
				require.Len(b, got, page.want)
			}
		})
	}
	b.Run("summary", func(b *testing.B) {
		for b.Loop() {
			summary, err := Summarise(b.Context(), db, Filter{})
			require.NoError(b, err)
			require.Equal(b, people, summary.People(FollowerSide))
		}
	})
	for _, format := range []sheet.Format{sheet.CSV, sheet.XLSX} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, exportOf(b.Context(), db, access.System("test"), Filter{}, "2026-06-30").As(format).Write(io.Discard))
			}
		})
	}
}

// fillLedger delivers ten pushes to everyone. It numbers the people in status_at and msg_id.
func fillLedger(b *testing.B, db *model.DB) {
	followers := make([]model.Follower, 100_000)
	for i := range followers {
		followers[i] = model.Follower{OpenID: fmt.Sprintf("o%027d", i), CustomerID: new(fmt.Sprint(i)), StatusAt: int64(i)}
	}
	for chunk := range slices.Chunk(followers, 50) {
		insert(b, db, chunk)
	}
	exec(b, db, "INSERT INTO consents SELECT openid, 'closing', true, 1 FROM followers")
	for push := 1; push <= 10; push++ {
		exec(b, db, fmt.Sprintf(`INSERT INTO deliveries (origin, openid, channel, state, reason, detail, message_id,
			msg_id, attempts, doubted, due_at, sent_at, settled_at, missed_at, created_at)
			SELECT 'push%[1]d', openid, 'template', 'delivered', '', '', '%[2]s', status_at, 1, false, 0, %[1]d, %[1]d, 0, %[1]d
			FROM followers ORDER BY openid`, push, model.NewID()))
	}
}
