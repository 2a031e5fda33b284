package retention

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// records grow with the firm's business and are never pruned. The law has an
// adviser keep what was said, to whom and on what grounds, for ten years or more.
var records = []string{
	"deliveries", "messages", "pushes", "strategies", "strategy_links", "strategy_views", "scores", "price_alerts",
	"strategy_parts", "market_reviews", "link_ends", "delivery_totals", "late_replies",
	"bulletins", "bulletin_sections", "opens", "open_totals", "uncounted_opens",
	"reviews", "withdrawals", "briefs", "rule_proposals", "audit_entries", "contacts", "imports",
	"consent_changes", "subscription_changes", "client_terms", "ratings", "bindings", "erasures",
	"follower_messages", "attachments", "staff_replies",
	"schedule_runs",
	"model_portfolios", "rebalances", "portfolio_days",
	"daily_bars", // the prices behind views and scores, which a feed may not serve again
}

// current holds a row for each thing that exists, and does not grow with time.
var current = []string{
	"migrations", "settings", "followers", "consents", "holdings", "splits", "emptied_books",
	"conversations", "portfolio_subscriptions", "schedules", "staff_members", "instrument_names",
	"filings", "filing_pages", "filing_vectors",
	"account_rules", "account_media", "tags", "follower_tags", "client_details", "audiences",
}

func TestEveryTableIsClassifiedOnce(t *testing.T) {
	t.Parallel()
	tables, err := modeltest.Open(t).Read(t.Context()).Migrator().GetTables()
	require.NoError(t, err)
	classified := slices.Concat(records, current)
	for _, r := range working {
		classified = append(classified, r.table)
	}
	assert.ElementsMatch(t, tables, classified, "put each table in records, current or working")
}

// sampleRows are what so many people leave in every working table, at one time.
func sampleRows(now time.Time, people int) []any {
	at, date := model.MillisOf(now), string(market.DateOf(now))
	var (
		finished []model.Job
		taps     []model.Tap
		notices  []model.AlertNotice
	)
	for i := range people {
		id := fmt.Sprint(date, "/", i)
		finished = append(finished, model.Job{ID: "done" + id, State: model.JobDone, DueAt: at}, model.Job{ID: "dead" + id, State: model.JobDead, DueAt: at})
		taps = append(taps, model.Tap{OpenID: id, TappedAt: at})
		notices = append(notices, model.AlertNotice{Day: date, OpenID: id})
	}
	return []any{
		finished, taps, notices,
		&model.ClientRequest{OpenID: "oRegular", EventKey: date, At: at},
		[]model.ViewClaim{{Slot: date, Symbol: "sh510300"}, {Slot: date + "T10:30", Symbol: "sh510300"}},
		&model.Upload{ID: date, ExpiresAt: at}, &model.UploadChunk{ID: date, ExpiresAt: at, Data: []byte(date)},
		&model.FilingUpload{ID: date, CreatedAt: at},
		&model.FollowerCall{OpenID: date, Day: date},
		&model.QuotaDay{Day: date}, &model.Receipt{MsgID: int64(at), ReceivedAt: at},
		&model.PushKey{ID: date, ExpiresAt: at}, &model.Invitation{CustomerID: date, CodeHash: date, ExpiresAt: at},
		&model.StaffSession{ID: date, ExpiresAt: at}, &model.LoginCounter{ID: date, ExpiresAt: at}, &model.SendShare{Replica: date, ExpiresAt: at},
	}
}

func store(t *testing.T, db *model.DB, rows ...any) {
	require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
		for _, row := range rows {
			if _, err := tx.InsertMissing(row); err != nil {
				return err
			}
		}
		return nil
	}))
}

func sizes(t *testing.T, db *model.DB) map[string]int64 {
	rows := make(map[string]int64)
	for _, r := range working {
		var n int64
		require.NoError(t, db.Read(t.Context()).Table(r.table).Count(&n).Error)
		rows[r.table] = n
	}
	return rows
}

func newPruner(db *model.DB) (Pruner, *clock.Shifted) {
	wall := clock.Frozen(time.Date(2026, 1, 5, 15, 30, 0, 0, clock.Shanghai))
	return Pruner{DB: db, Jobs: jobs.NewStore(db, wall), Wall: wall, Business: wall}, wall
}

func TestWorkingTablesStayFlatOverMonths(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		pruner, wall := newPruner(db)
		live := func(weeks int) (rows map[string]int64, pages int) {
			for range weeks {
				wall.Advance(7 * day)
				store(t, db, sampleRows(wall.Now(), 20)...)
				require.NoError(t, pruner.Prune(t.Context()))
			}
			if db.Dialect() == model.SQLite {
				require.NoError(t, db.Read(t.Context()).Raw("PRAGMA page_count").Scan(&pages).Error)
			}
			return sizes(t, db), pages
		}
		early, earlyPages := live(8)
		for table, rows := range early {
			assert.NotZero(t, rows, "%s: what is fresh stays, and traces must cover every working table", table)
		}
		late, latePages := live(18)
		assert.Equal(t, early, late)
		assert.InDelta(t, earlyPages, latePages, 4, "freed pages are used again")
	})
}

func TestReplicasPruneABacklogAndSpareWhatIsLive(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		pruner, wall := newPruner(db)
		store(t, db, sampleRows(wall.Now(), batch+1)...)
		store(t, db, &model.Job{ID: "overdue", State: model.JobOpen, DueAt: 1}, &model.PushKey{ID: "a caller's own"})
		wall.Advance(90 * day)
		// It shares its openid with a stale row.
		store(t, db, &model.ClientRequest{OpenID: "oRegular", EventKey: "today", At: model.MillisOf(wall.Now())})

		var replicas errgroup.Group
		for range 3 {
			replicas.Go(func() error { return pruner.Prune(t.Context()) })
		}
		require.NoError(t, replicas.Wait())
		spared := map[string]int64{"jobs": 1, "push_keys": 1, "client_requests": 1}
		for table, rows := range sizes(t, db) {
			assert.Equal(t, spared[table], rows, table)
		}
	})
}

func TestSQLitesLogShrinksAfterABurst(t *testing.T) {
	t.Parallel()
	const limit = 40 << 20
	dir := t.TempDir()
	db, err := model.Open(t.Context(), "", dir)
	require.NoError(t, err)
	defer db.Close()
	logAfterWriting := func(bytes int) int64 {
		store(t, db, &model.Setting{Name: model.NewID(), Value: strings.Repeat("x", bytes)})
		info, err := os.Stat(filepath.Join(dir, model.SQLiteFile+"-wal"))
		require.NoError(t, err)
		return info.Size()
	}
	assert.Greater(t, logAfterWriting(limit), int64(limit))
	assert.LessOrEqual(t, logAfterWriting(1), int64(limit))
}
