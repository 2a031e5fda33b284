package delivery

import (
	"cmp"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// This file keeps totals of the rows that were added in bulk, which are those of pushes. A reply has none.
// Whatever changes the state or reason of a row that is Totalled notes it in movesOf(tx).

// Counts is how many recipients are in each state.
type Counts struct {
	Queued    int `json:"queued"`
	Sending   int `json:"sending"`
	Accepted  int `json:"accepted"`
	Delivered int `json:"delivered"`
	Unreached int `json:"unreached"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
	Unknown   int `json:"unknown"`
}

// Open is how many recipients are still to be sent to.
func (c Counts) Open() int { return c.Queued + c.Sending }

// Total is how many recipients there are.
func (c Counts) Total() int {
	return c.Open() + c.Accepted + c.Delivered + c.Unreached + c.Failed + c.Skipped + c.Unknown
}

// Totals are the sums of one origin's rows.
type Totals []model.DeliveryTotal

// Counts returns how many rows are in each state.
func (t Totals) Counts() Counts {
	return Counts{
		Queued: t.In(model.Queued), Sending: t.In(model.Sending), Accepted: t.In(model.Accepted),
		Delivered: t.In(model.Delivered), Unreached: t.In(model.Unreached), Failed: t.In(model.Failed),
		Skipped: t.In(model.Skipped), Unknown: t.In(model.Unknown),
	}
}

// In returns how many rows are in any of the states.
func (t Totals) In(states ...model.DeliveryState) (rows int) {
	for _, total := range t {
		if slices.Contains(states, total.State) {
			rows += total.Recipients
		}
	}
	return rows
}

// For returns how many rows have the reason.
func (t Totals) For(reason Reason) (rows int) {
	for _, total := range t {
		if Reason(total.Reason) == reason {
			rows += total.Recipients
		}
	}
	return rows
}

// ReadTotals returns the committed totals of each origin.
func ReadTotals(db *gorm.DB, origins ...string) (map[string]Totals, error) {
	rows, err := model.FindIn[model.DeliveryTotal](db, "origin", origins)
	totals := make(map[string]Totals, len(origins))
	for _, row := range rows {
		totals[row.Origin] = append(totals[row.Origin], row)
	}
	return totals, err
}

// TotalsIn returns an origin's totals as they will be once tx commits.
func TotalsIn(tx *model.Tx, origin string) (Totals, error) {
	stored, err := ReadTotals(tx.DB, origin)
	pending := slices.DeleteFunc(movesOf(tx).sorted(), func(t model.DeliveryTotal) bool { return t.Origin != origin })
	return append(stored[origin], pending...), err
}

// bucket is what one total counts. An open row has no reason.
type bucket struct {
	origin string
	state  model.DeliveryState
	reason Reason
}

// moves is what one transaction adds to each total.
type moves struct{ net map[bucket]int }

func movesOf(tx *model.Tx) *moves { return model.Deferred[moves](tx) }

func (m *moves) add(to bucket, rows int) {
	if m.net == nil {
		m.net = make(map[bucket]int)
	}
	m.net[to] += rows
}

func (m *moves) move(from bucket, state model.DeliveryState, reason Reason, rows int) {
	m.add(from, -rows)
	m.add(bucket{from.origin, state, reason}, rows)
}

func (m *moves) sorted() (totals []model.DeliveryTotal) {
	for b, rows := range m.net {
		if rows != 0 {
			totals = append(totals,
				model.DeliveryTotal{Origin: b.origin, State: b.state, Reason: string(b.reason), Recipients: rows})
		}
	}
	slices.SortFunc(totals, func(a, b model.DeliveryTotal) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.State, b.State), cmp.Compare(a.Reason, b.Reason))
	})
	return totals
}

// Flush stores the moves. Every transaction locks totals last and in one order,
// so they cannot deadlock and are held only for the commit.
func (m *moves) Flush(tx *model.Tx) error {
	totals := m.sorted()
	if len(totals) == 0 {
		return nil
	}
	if err := tx.Clauses(addRecipients(tx, "delivery_totals", "origin", "state", "reason")).Create(totals).Error; err != nil {
		return fmt.Errorf("update the ledger's totals: %w", err)
	}
	return nil
}

// addRecipients makes an insert into a table of totals add to the row that has its key.
func addRecipients(tx *model.Tx, table string, key ...string) clause.OnConflict {
	sum := table + ".recipients + excluded.recipients"
	if tx.Name() == string(model.MySQL) {
		sum = "recipients + VALUES(recipients)"
	}
	return clause.OnConflict{
		Columns:   collect.Map(key, func(name string) clause.Column { return clause.Column{Name: name} }),
		DoUpdates: clause.Set{{Column: clause.Column{Name: "recipients"}, Value: gorm.Expr(sum)}},
	}
}

// totalledColumn fills Delivery.Totalled in a query over several origins.
const totalledColumn = "EXISTS (SELECT 1 FROM delivery_totals t WHERE t.origin = deliveries.origin) AS totalled"

// lockBuckets locks those of the rows that are Totalled, and returns by id the bucket that each is in.
// It is for writers without the lease on the rows, whose copies may be out of date.
func lockBuckets(tx *model.Tx, rows []*model.Delivery) (map[int64]bucket, error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *model.Delivery) bool { return !row.Totalled })
	if len(rows) == 0 {
		return nil, nil
	}
	locked, err := model.Find[model.Delivery](
		tx.ForUpdate().Select("id", "origin", "state", "reason").Where(idIn(rows)).Order("id"))
	buckets := make(map[int64]bucket, len(locked))
	for _, row := range locked {
		buckets[row.ID] = bucket{row.Origin, row.State, Reason(row.Reason)}
	}
	return buckets, err
}
