package retention

import (
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

const day = 24 * time.Hour

// rule says which rows of a working table are of no more use.
type rule struct {
	table string
	// key is the first column of the primary key or, if partition names the first, the second. Few rows share a value.
	key, partition string
	// stale is a condition with one parameter, the cutoff, which is keep before now.
	stale  string
	keep   time.Duration
	cutoff func(p Pruner, keep time.Duration) any
	// batch is set where rows are so large that a transaction must delete fewer than usual.
	batch int
}

func wallMillis(p Pruner, keep time.Duration) any { return model.MillisOf(p.Wall.Now().Add(-keep)) }
func wallDay(p Pruner, keep time.Duration) any    { return market.DateOf(p.Wall.Now().Add(-keep)) }
func businessDay(p Pruner, keep time.Duration) any {
	return market.DateOf(p.Business.Now().Add(-keep))
}

// keepDoneJobs is far longer than WeChat resends a callback, and longer than any daily key is used.
const keepDoneJobs = 2 * day

// keepDeadJobs gives staff time to retry one. Its payload may hold a follower's words.
const keepDeadJobs = 30 * day

// working lists the only tables that are pruned. The others are records, which the law has an adviser keep,
// or do not grow with time. A test fails for a table that is none of the three.
var working = []rule{
	{table: "jobs", key: "id", stale: "state = 'dead' AND due_at < ?", keep: keepDeadJobs, cutoff: wallMillis},
	// These two order and deduplicate a follower's events, so they outlast an event's dead job.
	{table: "taps", key: "openid", stale: "tapped_at < ?", keep: keepDeadJobs + day, cutoff: wallMillis},
	{table: "client_requests", key: "openid", stale: "at < ?", keep: keepDeadJobs + day, cutoff: wallMillis},
	// A slot is in use until the next close, which a holiday can put off by ten days.
	{table: "view_claims", partition: "slot", key: "symbol", stale: "slot < ?", keep: 30 * day, cutoff: businessDay},
	{table: "alert_notices", partition: "day", key: "openid", stale: "day < ?", keep: 2 * day, cutoff: businessDay},
	{table: "follower_calls", key: "openid", stale: "day < ?", keep: day, cutoff: wallDay},
	{table: "quota_days", key: "day", stale: "day < ?", keep: 7 * day, cutoff: wallDay},
	// Receipts are deleted as they are applied, and strays after a minute. This is for any that never could be.
	{table: "receipts", key: "id", stale: "received_at < ?", keep: 7 * day, cutoff: wallMillis},
	// A caller's own key never expires, and stays as long as its push.
	{table: "push_keys", key: "id", stale: "expires_at BETWEEN 1 AND ?", keep: time.Hour, cutoff: wallMillis},
	// An expired invitation tells staff whom to invite again.
	{table: "invitations", key: "customer_id", stale: "expires_at < ?", keep: 30 * day, cutoff: wallMillis},
	{table: "staff_sessions", key: "id", stale: "expires_at < ?", keep: time.Hour, cutoff: wallMillis},
	{table: "login_counters", key: "id", stale: "expires_at < ?", keep: time.Hour, cutoff: wallMillis},
	{table: "uploads", key: "id", stale: "expires_at < ?", cutoff: wallMillis},
	{table: "upload_chunks", key: "id", stale: "expires_at < ?", cutoff: wallMillis, batch: upload.DeleteBatch},
	{table: "filing_uploads", key: "id", stale: "created_at < ?", keep: keepDeadJobs + day, cutoff: wallMillis},
	{table: "send_shares", key: "replica", stale: "expires_at < ?", keep: time.Hour, cutoff: wallMillis},
}
