package audience

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// crowd adds n opted-in clients, in an order unlike their openids'. One in five is 金卡, one in
// 10,000 is 私行, and one in ten holds sh510300.
func crowd(b *testing.B, db *model.DB, n int) {
	const batch = 5000
	for first := 0; first < n; first += batch {
		require.NoError(b, db.Write(b.Context(), func(tx *model.Tx) error {
			openid := model.Each("openid", func(i int) string { return fmt.Sprintf("o%027d", first+i) })
			id := func(i int) string { return fmt.Sprint("u", (first+i)*7919%n) }
			tier := model.Each("tier", func(i int) string {
				if (first+i)%10_000 == 1 {
					return "私行"
				}
				return []string{"金卡", "普通"}[min(i%5, 1)]
			})
			return errors.Join(
				insert(tx, "followers", batch, "status_at followed_at reply_until created_at", "scene",
					openid, model.Each("customer_id", id), model.Same("status", model.Following)),
				insert(tx, "consents", batch, "chosen_at", "", openid, model.Same("topic", "closing"), model.Same("granted", true)),
				insert(tx, "client_terms", batch, "grade set_at replaced_at",
					"agreement agreement_from agreement_until grade_until adviser actor", model.Each("customer_id", id), tier),
				insert(tx, "holdings", batch/10, "updated_at", "name cost", model.Same("watched", false),
					model.Each("owner", func(i int) string { return id(10 * i) }),
					model.Same("symbol", "sh510300"), model.Same("quantity", "100")))
		}))
	}
	require.NoError(b, db.Analyse(b.Context(), "followers", "consents", "client_terms", "holdings"))
}

// insert fills the columns that zeros and blanks list.
func insert(tx *model.Tx, table string, rows int, zeros, blanks string, columns ...model.Column) error {
	for name := range strings.FieldsSeq(zeros) {
		columns = append(columns, model.Same[int64](name, 0))
	}
	for name := range strings.FieldsSeq(blanks) {
		columns = append(columns, model.Same(name, ""))
	}
	_, err := tx.InsertColumns(table, rows, columns...)
	return err
}

// BenchmarkAudience lists an audience as a push does, and counts it.
func BenchmarkAudience(b *testing.B) {
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres} {
		for _, n := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(dialect, "/", n), func(b *testing.B) {
				db, err := model.Open(b.Context(), modeltest.Address(b, dialect), b.TempDir())
				require.NoError(b, err)
				defer db.Close()
				crowd(b, db, n)
				benchmarkFilter(b, db, "tier", Filter{Tiers: []string{"金卡"}}, n/5)
				benchmarkFilter(b, db, "rare", Filter{Tiers: []string{"私行"}}, n/10_000)
				benchmarkFilter(b, db, "holders", Filter{Holders: []string{"sh510300"}}, n/10)
			})
		}
	}
}

func benchmarkFilter(b *testing.B, db *model.DB, name string, filter Filter, want int) {
	b.Run(name+"/list", func(b *testing.B) {
		for b.Loop() {
			listed := 0
			for after := ""; ; {
				page, err := filter.Subscribers(db.Read(b.Context()), wall.Now(), follower.Closing, after, 500)
				require.NoError(b, err)
				if listed += len(page); len(page) < 500 {
					break
				}
				after = page[len(page)-1]
			}
			require.Equal(b, want, listed)
		}
	})
	b.Run(name+"/count", func(b *testing.B) {
		for b.Loop() {
			size, _, err := filter.count(db.Read(b.Context()), wall.Now())
			require.NoError(b, err)
			require.Equal(b, want, size)
		}
	})
}
