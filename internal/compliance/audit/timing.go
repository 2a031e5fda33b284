package audit

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/model"
)

// tolerance is far more than replicas' clocks differ by, a transaction lasts, or a process takes to chain its entries.
const tolerance = time.Hour

// Delay is a run of entries that were chained long after their time. Nothing shows what they said in between.
type Delay struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// At and ChainedAt are those of the first.
	At        time.Time `json:"at"`
	ChainedAt time.Time `json:"chained_at"`
}

func (d Delay) String() string {
	return fmt.Sprintf("%s: dated from %s, and chained only at %s",
		entries(d.First, d.Last), d.At.Format(time.DateTime), d.ChainedAt.Format(time.DateTime))
}

// timing sorts the entries that were chained late. Being late is no proof of forgery: a crash or a backup can
// catch an entry before it is chained. But such an entry is still no older than the one before it.
type timing struct {
	adopted         Delay
	late, backdated []Delay
	// previous is the last entry that was not backdated.
	previous Entry
}

// add takes the next entry of the chain.
func (t *timing) add(e Entry) {
	isLate, isOlder := e.ChainedAt.Sub(e.At) > tolerance, t.previous.At.Sub(e.At) > tolerance
	// An earlier release's entries may be out of order, if its clock was ever set back.
	chainedTogether := e.ChainedAt.Sub(t.previous.ChainedAt) < time.Second
	switch {
	case !isLate:
	case e.Sequence == 1:
		t.adopted = delayOf(e)
	case e.Sequence == t.adopted.Last+1 && e.At.Before(t.adopted.ChainedAt) && (!isOlder || chainedTogether):
		t.adopted.Last++
	case isOlder:
		t.backdated = extend(t.backdated, e)
		return
	default:
		t.late = extend(t.late, e)
	}
	t.previous = e
}

func delayOf(e Entry) Delay { return Delay{e.Sequence, e.Sequence, e.At, e.ChainedAt} }

func extend(runs []Delay, e Entry) []Delay {
	if n := len(runs); n > 0 && runs[n-1].Last+1 == e.Sequence && e.ChainedAt.Sub(runs[n-1].ChainedAt) < tolerance {
		runs[n-1].Last++
	} else if n < maxBreaks {
		runs = append(runs, delayOf(e))
	}
	return runs
}

// startsAfterRecords reports whether a record that is never made without an entry is older than the whole log.
func startsAfterRecords(db *gorm.DB) (bool, error) {
	earliest := func(rows *gorm.DB, column string) (model.Millis, error) {
		at, err := model.First[int64](rows.Select("COALESCE(MIN(" + column + "), 0)"))
		return model.Millis(at), err
	}
	// The first release did not log everything. Its time ends with the last message whose openings are uncounted.
	const sinceFirstRelease = " > (SELECT COALESCE(MAX(through), 0) FROM uncounted_opens)"
	// The records are read first, since each is committed with its entry or after it.
	var oldest model.Millis
	for _, records := range []struct {
		rows   *gorm.DB
		column string
	}{
		{db.Table("client_terms"), "set_at"}, {db.Table("ratings"), "set_at"},
		{db.Table("model_portfolios"), "created_at"}, {db.Table("withdrawals"), "at"}, {db.Table("contacts"), "at"},
		{db.Table("staff_members"), "created_at"},
		{db.Table("pushes").Where("caller = ? OR caller LIKE 'staff:%'", access.CommandLine), "created_at"},
	} {
		at, err := earliest(records.rows.Where(records.column+sinceFirstRelease), records.column)
		if err != nil {
			return false, err
		}
		if at > 0 && (oldest == 0 || at < oldest) {
			oldest = at
		}
	}
	start, err := earliest(db.Table("audit_entries"), "at")
	return oldest > 0 && (start == 0 || start.Time().Sub(oldest.Time()) > tolerance), err
}
