package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// BenchmarkConsolePages loads each page over 100,000 followers and a million
// ledger rows, or a tenth of both with -short. The target is 300 ms, for the
// first load (first-ms) as for the slowest repeat (worst-ms).
func BenchmarkConsolePages(b *testing.B) {
	followers := 100_000
	if testing.Short() {
		followers /= 10
	}
	d := newDesk(b, setup{})
	require.NoError(b, d.process().WithApp(b.Context(), func(a *app.App) error {
		require.NoError(b, a.StockDemoLibrary(b.Context()))
		return a.StockDemoConsole(b.Context(), d.wx, staffPassword)
	}))
	d.swell(followers)
	ids := strings.NewReplacer(
		"PUSH", d.scalar("SELECT id FROM pushes ORDER BY created_at DESC"),
		"VIEW", d.scalar("SELECT id FROM strategy_views ORDER BY created_at DESC"),
		"BRIEF", d.scalar("SELECT id FROM briefs"),
	)
	admin := d.serve().visitor()
	admin.get("/login")
	admin.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // leaves the overview cold
	admin.post("/login", "login", d.hire(access.Admin), "password", staffPassword)

	reached := d.scalar(ids.Replace(`SELECT printf('%,d', COUNT(DISTINCT openid)) FROM deliveries JOIN messages m ON m.id = message_id
		JOIN strategy_links USING (strategy_id) WHERE view_id = 'VIEW' AND state = 'delivered'`))

	for _, path := range []string{
		"/overview", "/pushes", "/pushes/new", "/pushes/PUSH", "/pushes/PUSH?state=unreached", "/pushes/PUSH?state=failed", "/unreached",
		"/followers", "/followers?after=o0009000", "/followers?q=c00099", "/followers?q=nobody", "/followers/c0000020",
		"/views", "/views/VIEW", "/views/VIEW/withdraw", "/reviews", "/backcheck", "/research", "/research/briefs/BRIEF",
		"/jobs", "/audit", "/staff", "/account",
	} {
		b.Run(strings.ReplaceAll(path[1:], "/", "_"), func(b *testing.B) {
			load := func() float64 {
				start := time.Now()
				require.Equal(b, http.StatusOK, admin.get(ids.Replace(path)).status)
				return time.Since(start).Seconds() * 1000
			}
			first, worst := load(), 0.0
			for range 3 {
				worst = max(worst, load())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first, "first-ms")
			b.ReportMetric(worst, "worst-ms")
		})
	}
	require.Greater(b, len(reached), len("999"), "the view went to the added followers")
	require.Regexp(b, `id="reached">[^<]* `+reached+`\D`, admin.get(ids.Replace("/views/VIEW/withdraw")).body)
}

// swell adds followers to the demo's history, and to each of its last ten
// pushes. One in twenty of them is never reached.
func (d *desk) swell(followers int) {
	require.NoError(d, d.db.Write(d.Context(), func(tx *model.Tx) error {
		require.NoError(d, tx.Exec(`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
			INSERT INTO followers (openid, customer_id, status, status_at, followed_at, reply_until, scene, created_at)
			SELECT printf('o%07d', n), printf('c%07d', n), iif(n % 20 = 0, 'not_following', 'following'), 1, 1, 0, 'bulk', 1 FROM numbers`, followers).Error)
		require.NoError(d, tx.Exec(`INSERT INTO consents SELECT openid, 'closing', true, 1 FROM followers WHERE scene = 'bulk'`).Error)
		require.NoError(d, tx.Exec(`INSERT INTO audit_entries (actor, action, subject, detail, at)
			SELECT 'command line', 'client.set', customer_id, '', 1 FROM followers WHERE scene = 'bulk'`).Error)
		require.NoError(d, tx.Exec(`WITH latest AS MATERIALIZED (SELECT id, created_at AS at,
				(SELECT MAX(message_id) FROM deliveries WHERE origin = pushes.id) AS message FROM pushes ORDER BY created_at DESC LIMIT 10),
			oldest_first AS MATERIALIZED (SELECT * FROM latest ORDER BY at)
			INSERT INTO deliveries (origin, openid, channel, state, reason, message_id, attempts, sent_at, settled_at, missed_at, created_at)
			SELECT id, openid, 'template', iif(status = 'following', 'delivered', 'unreached'), iif(status = 'following', '', status),
				message, 1, at, at, iif(status = 'following', 0, at), at
			FROM oldest_first CROSS JOIN followers WHERE scene = 'bulk'`).Error)
		return tx.Exec("REPLACE INTO delivery_totals (origin, state, reason, recipients) " + modeltest.CountedTotals).Error
	}))
}

func (d *desk) scalar(query string) (value string) {
	require.NoError(d, d.db.Read(d.Context()).Raw(query+" LIMIT 1").Scan(&value).Error)
	return value
}
