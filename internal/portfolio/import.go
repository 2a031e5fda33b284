package portfolio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/model"
)

const (
	// checkBatch is how many people's books are in memory at a time, if each statement has few positions.
	checkBatch = 200
	// writeRows is about how many rows one transaction deletes and inserts. On SQLite, callbacks wait until it ends.
	writeRows = 2500
)

// Statement says what one person holds.
type Statement struct {
	Person follower.Identity
	// Positions names each instrument once. A quantity of zero removes it.
	Positions []Position
	// Merge keeps the positions that are not named.
	Merge bool
	// Version, if it is set, is the Book's that the statement is to replace.
	Version string
}

// Import is ImportAll for statements that are in memory.
func (s *Store) Import(ctx context.Context, actor access.Actor, statements []Statement, dryRun bool) (Preview, error) {
	return s.ImportAll(ctx, actor, spool.Of(statements), dryRun, nil)
}

// ImportAll applies statements, at most one for each person. It leaves watchlists alone, passes over
// erased people, and writes nothing to a book that is already as stated. If any statement is wrong it
// writes nothing. It writes in short transactions, each of whole books, so after any other error
// every book is as it was or as stated, and repeating the import finishes it. observer may be nil.
func (s *Store) ImportAll(
	ctx context.Context, actor access.Actor, statements spool.Seq[Statement], dryRun bool, observer *importing.Observer,
) (Preview, error) {
	if err := actor.Authorise(access.ImportHoldings); err != nil {
		return Preview{}, err
	}
	var pending spool.List[pendingStatement]
	defer pending.Close()
	preview, subject := Preview{DryRun: dryRun, Differences: []Difference{}}, ""
	toWrite := 0
	weigh := func(statement Statement) int { return 1 + len(statement.Positions)/20 }
	err := statements.BatchesBy(checkBatch, weigh, func(batch []Statement) error {
		revisions, err := plan(s.db.Read(ctx), batch)
		observer.Compare(shown(revisions))
		observer.Advance(len(batch))
		for _, r := range revisions {
			subject = r.owner()
			if preview.count(r); err == nil && !dryRun && r.differs() {
				toWrite++
				err = pending.Add(pendingStatement{r.Statement, r.before.size() + r.after.size()})
			}
		}
		return err
	})
	if err != nil || dryRun {
		return preview, err
	}
	if err := observer.Proceed(); err != nil {
		return Preview{}, err
	}
	if preview.People != 1 {
		subject = ""
	}
	detail := fmt.Sprintf("%d added, %d changed, %d removed", preview.Added, preview.Changed, preview.Removed)
	if err := (audit.Log{DB: s.db, Wall: s.wall}).Begin(ctx, actor, access.ImportHoldings, subject, detail); err != nil {
		return Preview{}, err
	}
	observer.Begin(importing.Writing, toWrite)
	if err := s.writeAll(ctx, pending.Cut(), observer); err != nil {
		return Preview{}, follower.StoppedPartWay(err)
	}
	return preview, nil
}

// pendingStatement changes a book, by deleting and inserting so many rows.
type pendingStatement struct {
	Statement Statement
	Rows      int
}

func (b *Book) size() int { return len(b.Positions) + len(b.Watchlist) }

func (s *Store) writeAll(ctx context.Context, pending spool.Seq[pendingStatement], observer *importing.Observer) error {
	writer := model.BulkWriter{DB: s.db, Tables: []string{"holdings"}}
	weigh := func(p pendingStatement) int { return 1 + p.Rows }
	return pending.BatchesBy(writeRows, weigh, func(batch []pendingStatement) error {
		defer observer.Advance(len(batch))
		statements := collect.Map(batch, func(p pendingStatement) Statement { return p.Statement })
		// Since the check, someone may have bound their id, edited their book or been erased.
		people, err := s.Identify(ctx, collect.Map(statements, Statement.owner)...)
		if err != nil {
			return err
		}
		for i := range statements {
			statements[i].Person = people[i]
		}
		return writer.Write(ctx, func(tx *model.Tx) error {
			if _, err := editLock.Lock(tx); err != nil {
				return err
			}
			revisions, err := plan(tx.DB, statements)
			if err == nil {
				err = observer.Allow(shown(revisions))
			}
			if err == nil {
				err = noteEmptied(tx, revisions)
			}
			if err != nil {
				return err
			}
			return s.save(tx, slices.DeleteFunc(revisions, func(r *revision) bool { return !r.differs() }))
		})
	})
}

// revision is a statement with the book that it finds and the one that it leaves.
type revision struct {
	Statement
	before, after Book
	// firstLoad marks the firm's first statement of a book, which tells of no trade.
	firstLoad bool
}

// owner is the id under which the book is written.
func (s Statement) owner() string { return s.Person.IDs()[0] }

// traded reports a change of quantities. A new name or cost is no reason for new advice.
func (r *revision) traded() bool {
	return !r.firstLoad && !slices.EqualFunc(r.before.Positions, r.after.Positions, func(a, b Position) bool {
		return a.Symbol == b.Symbol && a.Quantity.Equal(b.Quantity)
	})
}

func (r *revision) differs() bool { return !r.before.records.equal(r.after.records) }

// plan works out each statement's revision from what is stored. It leaves out the people who were erased.
func plan(db *gorm.DB, statements []Statement) ([]*revision, error) {
	revisions := collect.Map(statements, func(statement Statement) *revision { return &revision{Statement: statement} })
	named := struct {
		IDs []string `json:"user_id"`
	}{allOwners(revisions)}
	erased, erasedErr := follower.ErasedAmong(db, named.IDs)
	stored, storedErr := readRows(db, named.IDs)
	if err := cmp.Or(input.CheckFilled(named), erasedErr, storedErr); err != nil {
		return nil, err
	}
	revisions = slices.DeleteFunc(revisions, func(r *revision) bool { return erased.Has(r.Person) })
	for _, r := range revisions {
		if err := r.apply(stored); err != nil {
			return nil, err
		}
		if err := r.checkSeen(db); err != nil {
			return nil, err
		}
	}
	return revisions, markFirstLoads(db, revisions)
}

func (r *revision) apply(stored storedRows) (err error) {
	if r.before, err = bookOf(stored, r.Person); err != nil {
		return err
	}
	if r.after, err = r.before.imported(r.Statement); err != nil {
		return fault.Invalid.New("bad_position", "", "%s: %v", r.owner(), err)
	}
	return nil
}

func allOwners(revisions []*revision) (all []string) {
	for _, r := range revisions {
		all = append(all, r.Person.IDs()...)
	}
	return all
}
