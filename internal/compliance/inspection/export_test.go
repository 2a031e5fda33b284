package inspection

import (
	"bytes"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var noon = time.Date(2026, 6, 30, 12, 0, 0, 0, clock.Shanghai)

// exportOfLedger exports the day of a ledger of so many rows, every kth of which was sent on it.
func exportOfLedger(tb testing.TB, rows, k int) (Service, sheet.Download) {
	db := modeltest.Open(tb)
	require.NoError(tb, db.Write(tb.Context(), func(tx *model.Tx) error {
		return tx.Exec(`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
			INSERT INTO deliveries (origin, openid, channel, state, reason, sent_at, created_at)
			SELECT 'push', printf('o%07d', n), 'template', 'delivered', '', iif(n % ? = 0, ?, 1), 1 FROM numbers`,
			rows, k, noon.UnixMilli()).Error
	}))
	s := Service{DB: db, Audit: audit.Log{DB: db, Wall: clock.Frozen(noon)}}
	file, err := s.Export(tb.Context(), access.System("test"), Request{From: "2026-06-30"})
	require.NoError(tb, err)
	return s, file
}

func TestNoRowIsLostAtTheEdgeOfAWindow(t *testing.T) {
	t.Parallel()
	_, file := exportOfLedger(t, window+100, 50)
	var out bytes.Buffer
	require.NoError(t, file.Write(&out))
	report, err := Verify(t.Context(), bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	assert.Empty(t, report.Problems)
	assert.Equal(t, "messages.jsonl", report.Manifest.Files[1].Name)
	assert.EqualValues(t, (window+100)/50, report.Manifest.Files[1].Rows)
}

func TestAnExportThatFailsIsNoZip(t *testing.T) {
	t.Parallel()
	s, file := exportOfLedger(t, 5000, 1)
	require.NoError(t, s.DB.Write(t.Context(), func(tx *model.Tx) error { return tx.Exec("DROP TABLE ratings").Error }))
	var out bytes.Buffer
	require.ErrorContains(t, file.Write(&out), "ratings.jsonl")
	require.NotZero(t, out.Len())
	_, err := Verify(t.Context(), bytes.NewReader(out.Bytes()), int64(out.Len()))
	assert.ErrorContains(t, err, "incomplete")
}

// heapWatcher discards what is written, and notes the largest heap at any write.
type heapWatcher struct{ peak uint64 }

func (h *heapWatcher) Write(p []byte) (int, error) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	h.peak = max(h.peak, stats.HeapInuse)
	return len(p), nil
}

func BenchmarkExportOfAMillionMessages(b *testing.B) {
	_, file := exportOfLedger(b, 1_000_000, 1)
	var out heapWatcher
	var err error
	for b.Loop() {
		err = errors.Join(err, file.Write(&out))
	}
	require.NoError(b, err)
	b.ReportMetric(float64(out.peak>>20), "heap-MB")
}
