package modeltest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wxadvisor/model"
)

// CountedTotals is a query for what the ledger's totals should be.
const CountedTotals = `SELECT origin, state, reason, COUNT(*) AS recipients FROM deliveries
	WHERE origin IN (SELECT id FROM pushes) GROUP BY origin, state, reason`

// CheckTotals fails the test unless the ledger's totals are those of every push's rows, and of no others.
// It reads both in one statement, so writers may be at work.
func CheckTotals(tb testing.TB, db *model.DB) {
	tb.Helper()
	missing, err := model.Find[model.DeliveryTotal](db.Read(tb.Context()).Raw(`
		SELECT origin, state, reason, SUM(recipients) AS recipients
		FROM (` + CountedTotals + ` UNION ALL SELECT origin, state, reason, -recipients FROM delivery_totals) both_ways
		GROUP BY origin, state, reason HAVING SUM(recipients) <> 0`))
	require.NoError(tb, err)
	require.Empty(tb, missing, "the totals are short of the rows by these")
}
