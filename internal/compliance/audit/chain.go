package audit

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/model"
)

const (
	// ChainEvery is how often a worker calls Chain.
	ChainEvery = time.Second
	// chainBatch is how many entries one transaction chains.
	chainBatch = 200
	// readBatch is how many entries are read at once.
	readBatch = 1000

	// chainEnd is the last entry's link. Its lock lets one process at a time extend the chain.
	chainEnd model.State[Link] = "audit_chain"
)

// Chain adds to the chain every entry that was committed before the call, those of earlier releases too.
//
// Entries are chained after their commit, so that no action waits for the chain's lock, which a frozen
// replica could be holding. Transactions do not commit in the order of their ids, hence a sequence of its own.
func (l Log) Chain(ctx context.Context) error {
	for {
		waiting, err := model.First[int64](unchained(l.DB.Read(ctx)).Select("id").Limit(1))
		if waiting == 0 {
			return err
		}
		var chained int
		err = l.DB.WriteBulk(ctx, func(tx *model.Tx) (err error) {
			chained, err = l.chainSome(tx)
			return err
		})
		if err != nil {
			return fmt.Errorf("chain the audit log: %w", err)
		}
		if chained < chainBatch {
			return nil
		}
	}
}

func unchained(db *gorm.DB) *gorm.DB {
	return db.Model(&model.AuditEntry{}).Where("sequence = 0 AND id > 0").Order("sequence, id")
}

func (l Log) chainSome(tx *model.Tx) (chained int, err error) {
	end, err := chainEnd.Lock(tx)
	if err != nil {
		return 0, err
	}
	rows, err := model.Find[model.AuditEntry](unchained(tx.DB).Limit(chainBatch))
	if err != nil {
		return 0, err
	}
	now := model.MillisOf(l.Wall.Now())
	for _, row := range rows {
		row.Sequence, row.ChainedAt = end.Sequence+1, now
		end = Link{row.Sequence, EntryOf(row).HashAfter(end.Hash)}
		const update = "UPDATE audit_entries SET sequence = ?, chained_at = ?, hash = ? WHERE id = ?"
		if err := tx.Exec(update, end.Sequence, now, end.Hash, row.ID).Error; err != nil {
			return 0, err
		}
	}
	return len(rows), chainEnd.Save(tx, end)
}

// Span is the entries after Before, up to and including End.
type Span struct {
	Before Link `json:"before"`
	End    Link `json:"end"`
}

// SpanOf returns the shortest span that holds every entry made from first to last.
func (l Log) SpanOf(ctx context.Context, first, last model.Millis) (Span, error) {
	if err := l.Chain(ctx); err != nil {
		return Span{}, err
	}
	chained := func() *gorm.DB { return l.DB.Read(ctx).Model(&model.AuditEntry{}).Where("sequence > 0") }
	lastOf := func(query *gorm.DB) (Link, error) {
		return model.First[Link](query.Select("sequence, hash").Order("sequence DESC").Limit(1))
	}
	end, endErr := lastOf(chained().Where("at <= ?", last))
	start, startErr := model.First[int64](
		chained().Select("sequence").Where("at >= ? AND sequence <= ?", first, end.Sequence).Order("sequence").Limit(1))
	if err := cmp.Or(endErr, startErr); err != nil || start == 0 {
		return Span{end, end}, err
	}
	before, err := lastOf(chained().Where("sequence < ?", start))
	return Span{before, end}, err
}

// Walk gives visit the stored entries of a span, in order.
func (l Log) Walk(ctx context.Context, span Span, visit func(Entry) error) error {
	rest := l.DB.Read(ctx).Where("sequence > ?", span.Before.Sequence)
	for {
		page := rest.Where("sequence <= ?", span.End.Sequence).Order("sequence, id").Limit(readBatch)
		rows, err := model.Find[model.AuditEntry](page)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := visit(EntryOf(row)); err != nil {
				return err
			}
		}
		if len(rows) < readBatch {
			return nil
		}
		last := rows[len(rows)-1] // a forged entry may share its sequence
		rest = l.DB.Read(ctx).Where("sequence >= ? AND (sequence > ? OR id > ?)", last.Sequence, last.Sequence, last.ID)
	}
}
