package follower

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
)

const (
	// MaxImportBytes is the size of the largest file to import.
	MaxImportBytes = 256 << 20
	// MaxImportRows is how many rows it may have, beside its titles.
	MaxImportRows = 1_000_000
	// writeBatch is how many people one transaction covers.
	writeBatch = 1000
	// maxNamed is how many lines a result names.
	maxNamed = 20
)

// ImportOptions say how to import.
type ImportOptions struct {
	DryRun bool
	Wall   clock.Clock
	// Observer may be nil.
	Observer *importing.Observer
}

// Lines are the numbers of some rows of a file.
type Lines []int

// String gives the count and the first lines, as in "2 (lines 4, 9)".
func (l Lines) String() string {
	first := slices.Sorted(slices.Values(l))[:min(len(l), maxNamed)]
	named := strings.Join(collect.Map(first, strconv.Itoa), ", ")
	switch {
	case len(l) == 0:
		return "0"
	case len(l) == 1:
		return "1 (line " + named + ")"
	case len(l) > maxNamed:
		named += ", …"
	}
	return fmt.Sprintf("%d (lines %s)", len(l), named)
}

// ImportResult is what an import did, or would do. The counts are of people.
type ImportResult struct {
	People   int // named by the file
	Added    int // unknown before
	Mapped   int // given a customer id
	OptedIn  int // newly, to at least one topic
	OptedOut int // newly, of at least one topic
	// KeptOut were not opted in, because their opt-out may be later than the file's consent.
	KeptOut Lines
	// KeptIn were not opted out, because they opted in after the file's date.
	KeptIn Lines
	// Strangers were added although a sync has been made, which did not find them.
	Strangers      Lines
	Erased         Lines    // rows left out, as the person's data was erased
	Duplicates     Lines    // rows that add nothing to an earlier one
	Skipped        Lines    // notes, totals, and rows that hold only an openid
	IgnoredColumns []string // headings that were not recognised
}

// Import maps customer ids to openids and records opt-ins and opt-outs, from a
// table as people save them. It checks the whole file first: if any row is
// wrong it writes nothing, and returns a fault.Invalid that names the lines. It
// then writes in short transactions, so after any other error some people may
// have been stored. Repeating an import is safe, and finishes it.
func Import(
	ctx context.Context, db *model.DB, actor access.Actor, file io.Reader, opts ImportOptions,
) (ImportResult, error) {
	if err := actor.Authorise(access.ImportFollowers); err != nil {
		return ImportResult{}, err
	}
	now := opts.Wall.Now()
	list := &list{observer: opts.Observer}
	defer list.stored.Close()
	erasedAmong := func(ids []string) (IDSet, error) { return ErasedAmong(db.Read(ctx), ids) }
	if err := list.read(file, rowReader{now: now}, erasedAmong); err != nil {
		return ImportResult{}, err
	}
	if err := list.checkAgainst(db.Read(ctx)); err != nil {
		opts.Observer.Remark(&list.problems, nil, list.result.skipped())
		return ImportResult{}, err
	}
	lastSync, err := LastSync(db.Read(ctx))
	if err != nil {
		return ImportResult{}, err
	}
	blank := plan{now: now, synced: !lastSync.At.IsZero()}
	if opts.DryRun {
		return dryRun(db.Read(ctx), list, blank)
	}
	if opts.Observer != nil { // it must see every change before the first is made
		if _, err := dryRun(db.Read(ctx), list, blank); err != nil {
			return ImportResult{}, err
		}
	}
	if err := opts.Observer.Proceed(); err != nil {
		return ImportResult{}, err
	}
	log := audit.Log{DB: db, Wall: opts.Wall}
	if err := log.Begin(ctx, actor, access.ImportFollowers, "", fmt.Sprint(list.result.People, " people")); err != nil {
		return ImportResult{}, err
	}
	writer, result := model.BulkWriter{DB: db, Tables: []string{"followers", "consents"}}, list.result
	opts.Observer.Begin(importing.Writing, result.People)
	err = list.people.Batches(writeBatch, func(batch []person) error {
		defer opts.Observer.Advance(len(batch))
		var p plan
		err := writer.Write(ctx, func(tx *model.Tx) error {
			// The followers' rows are locked, as in Record, so that an opt-out made just now is respected.
			p = blank.after(result)
			if err := p.add(tx.DB, tx.ForUpdate(), batch); err != nil {
				return err
			}
			if err := opts.Observer.Allow(p.shown); err != nil {
				return err
			}
			return p.write(tx)
		})
		result = p.result
		return err
	})
	if err != nil {
		return ImportResult{}, StoppedPartWay(err)
	}
	return result, nil
}

// dryRun plans every batch and writes none.
func dryRun(db *gorm.DB, list *list, blank plan) (ImportResult, error) {
	result := list.result
	list.observer.Begin(importing.Comparing, result.People)
	err := list.people.Batches(writeBatch, func(batch []person) error {
		p := blank.after(result)
		err := p.add(db, db, batch)
		result = p.result
		list.observer.Compare(p.shown)
		list.observer.Advance(len(batch))
		return err
	})
	list.observer.Remark(nil, result.warnings(), result.skipped())
	return result, err
}

func (r ImportResult) warnings() *table.Remarks {
	var remarks table.Remarks
	r.KeptOut.remark(&remarks, fault.Refused.New("row_kept_out", colOptIn,
		"not opted in, as they opted out themselves or later"))
	r.KeptIn.remark(&remarks, fault.Refused.New("row_kept_in", colOptIn, "not opted out, as they opted in later"))
	r.Strangers.remark(&remarks, fault.Invalid.New("row_not_follower", colOpenID,
		"the openid is not among the synced followers: check that it is right, and of this account"))
	return &remarks
}

func (r ImportResult) skipped() *table.Remarks {
	var remarks table.Remarks
	r.Erased.remark(&remarks, ErrErased)
	r.Duplicates.remark(&remarks, fault.Say("row_repeated", "it adds nothing to an earlier row"))
	r.Skipped.remark(&remarks, fault.Say("row_says_nothing", "a note, a total, or an openid alone"))
	return &remarks
}

func (l Lines) remark(remarks *table.Remarks, cause error) {
	for _, line := range l {
		remarks.Add(line, cause)
	}
}
