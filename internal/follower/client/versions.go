package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/platform/version"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
)

// importBatch is how many clients or instruments one transaction covers.
const importBatch = 1000

// ImportOptions say how to import clients or ratings.
type ImportOptions struct {
	DryRun bool
	// Observer may be nil.
	Observer *importing.Observer
}

// Imported counts what a file held.
type Imported struct {
	// Listed counts the clients or instruments, and Changed those that were new or different.
	Listed         int            `json:"listed"`
	Changed        int            `json:"changed"`
	RowsSkipped    int            `json:"rows_skipped,omitempty" doc:"Rows left out, as their clients' data was erased."`
	Skipped        []table.Remark `json:"skipped,omitempty" doc:"The first 20,000 of those rows."`
	IgnoredColumns []string       `json:"ignored_columns,omitempty" doc:"The headings that were not read."`
}

// String words the counts for the audit log.
func (i Imported) String() string { return fmt.Sprintf("%d listed, %d changed", i.Listed, i.Changed) }

// versions is a change to a table that keeps its history.
type versions[Row any] struct {
	added []Row
	// replaced holds the id of the version that each added row ends, or zero.
	replaced []int64
	// details are the names and phone numbers that change with it, and have no history.
	details []model.ClientDetails
	// onlyDetails counts the clients of whom nothing else changes.
	onlyDetails int
	// shown says, for an observer, what becomes of each item.
	shown func() []importing.Change
}

func (v versions[Row]) changed() int { return len(v.added) + v.onlyDetails }

// auditDetail lists, as JSON, the fields that an edit of one item changes. The log outlives an
// erasure, so it says only that a name or a phone number has changed.
func (v versions[Row]) auditDetail() string {
	if v.changed() == 0 {
		return "nothing changed"
	}
	fields := v.shown()[0].Fields
	if len(fields) == 0 {
		return "added without terms"
	}
	for i, field := range fields {
		if field.Name == "name" || field.Name == "phone" {
			fields[i] = importing.Field{Name: field.Name}
		}
	}
	encoded, _ := json.Marshal(fields) // texts always encode
	return string(encoded)
}

// history is a table that keeps every version, terms or ratings, and the changes that it takes.
type history[Item, Row any] struct {
	table string
	// Writers take turns by lock, since a new client or instrument has no row to lock.
	lock model.State[struct{}]
	// plan returns the versions that items call for, set by actor at now. It adds the items that cannot be applied to wrong.
	plan   func(db *gorm.DB, items []Item, actor string, now model.Millis, wrong *table.Remarks) (versions[Row], error)
	insert func(tx *model.Tx, rows []Row) error
}

// write stores the versions that items call for, and returns them.
func (h history[Item, Row]) write(
	tx *model.Tx, s *Service, actor access.Actor, items []Item, observer *importing.Observer,
) (versions[Row], error) {
	if _, err := h.lock.Lock(tx); err != nil {
		return versions[Row]{}, err
	}
	now := s.now()
	var wrong table.Remarks
	v, err := h.plan(tx.DB, items, actor.Name(), now, &wrong)
	if err == nil {
		err = cmp.Or(refusal(&wrong), observer.Allow(v.shown))
	}
	if err == nil {
		err = saveDetails(tx, v.details)
	}
	if err != nil || len(v.added) == 0 {
		return v, err
	}
	if err := tx.Model(new(Row)).Where(model.In("id", v.replaced)).Update("replaced_at", now).Error; err != nil {
		return v, err
	}
	return v, h.insert(tx, v.added)
}

// set authorises the actor, and applies one item. checkSeen returns a conflict if it was made from an older version.
func (h history[Item, Row]) set(
	ctx context.Context, s *Service, actor access.Actor, action access.Action, subject string, item Item,
	checkSeen func(*gorm.DB) error,
) error {
	if err := actor.Authorise(action); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		if _, err := h.lock.Lock(tx); err != nil {
			return err
		}
		conflict := checkSeen(tx.DB)
		if conflict != nil && !version.IsConflict(conflict) {
			return conflict
		}
		v, err := h.write(tx, s, actor, []Item{item}, nil)
		if err == nil && v.changed() > 0 {
			err = conflict // which rolls it back
		}
		if err != nil {
			return err
		}
		return s.audit().Add(tx, actor, action, subject, v.auditDetail())
	})
}

// refusal returns nil, or a fault that names the first mistakes, so that they can be mended in one go.
func refusal(mistakes *table.Remarks) error {
	if mistakes.Count == 0 {
		return nil
	}
	if first := mistakes.First()[0]; first.Line == 0 { // a change that is from no file
		return first.Err
	}
	lines := mistakes.Named(func(r table.Remark) error { return fault.Say("bad_row", "line %d: %v", r.Line, r.Err) })
	return fault.Invalid.New("bad_row.several", "", "%v", fault.Lines(lines...))
}

// reading is what reading a file has found.
type reading[Item any] struct {
	items spool.Seq[Item]
	// size is about how many items there are.
	size           int
	wrong, skipped table.Remarks
	ignored        []string // headings
}

// importAll checks every item against what is stored, and only then writes, in short transactions.
func (h history[Item, Row]) importAll(
	ctx context.Context, s *Service, actor access.Actor, action access.Action, file *reading[Item], opts ImportOptions,
) (Imported, error) {
	var pending spool.List[Item] // the batches that change something
	defer pending.Close()
	counts, toWrite, observer := Imported{IgnoredColumns: file.ignored}, 0, opts.Observer
	observer.Begin(importing.Comparing, file.size)
	err := file.items.Batches(importBatch, func(batch []Item) error {
		v, err := h.plan(s.DB.Read(ctx), batch, "", 0, &file.wrong)
		if err != nil {
			return err
		}
		counts.Listed, counts.Changed = counts.Listed+len(batch), counts.Changed+v.changed()
		observer.Compare(v.shown)
		observer.Advance(len(batch))
		if v.changed() == 0 || opts.DryRun {
			return nil
		}
		toWrite += len(batch)
		return pending.Add(batch...)
	})
	observer.Remark(&file.wrong, nil, &file.skipped)
	if err = cmp.Or(err, refusal(&file.wrong)); err != nil {
		return Imported{}, err
	}
	if file.skipped.Count > 0 {
		counts.RowsSkipped, counts.Skipped = file.skipped.Count, file.skipped.First()
	}
	if opts.DryRun {
		return counts, nil
	}
	if err = observer.Proceed(); err == nil {
		err = s.audit().Begin(ctx, actor, action, "", counts.String())
	}
	if err != nil {
		return Imported{}, err
	}
	observer.Begin(importing.Writing, toWrite)
	writer := model.BulkWriter{DB: s.DB, Tables: []string{h.table}}
	err = pending.Cut().Batches(importBatch, func(batch []Item) error {
		defer observer.Advance(len(batch))
		return writer.Write(ctx, func(tx *model.Tx) error {
			_, err := h.write(tx, s, actor, batch, observer)
			return err
		})
	})
	if err != nil {
		return Imported{}, follower.StoppedPartWay(err)
	}
	return counts, nil
}
