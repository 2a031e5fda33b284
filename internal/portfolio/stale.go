package portfolio

import (
	"cmp"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/version"
)

// Version is that of the positions as they were stated. A split or the watchlist does not change it.
func (b *Book) Version() string {
	amounts := map[string][2]string{}
	for symbol, row := range b.records.counting() {
		if row.Quantity != "0" {
			amounts[symbol] = [2]string{row.Quantity, row.Cost}
		}
	}
	if len(amounts) == 0 {
		return version.None
	}
	return version.Of(amounts)
}

// checkSeen returns a conflict if the revision would change a book that its statement did not see.
func (r *revision) checkSeen(db *gorm.DB) error {
	if r.Version == "" || r.Version == r.before.Version() || !r.differs() {
		return nil
	}
	last, err := audit.LastChange(db, r.owner(), access.ImportHoldings)
	// A book names no author. An import is logged just before it writes, and a follower's own edit is not logged.
	if lag := r.before.UpdatedAt.Sub(last.At); lag < 0 || lag > time.Minute {
		last = version.Change{}
	}
	return cmp.Or(err, last.Conflict())
}
