// Package holdingsfile imports holdings from the files that brokers and fund
// platforms export. It needs no network. Account and ID numbers are never kept,
// and its errors quote no cell, as a shifted column could put one anywhere. Only
// a skipped holding is named, and an unknown customer id that is no such number.
package holdingsfile

import (
	"context"
	"fmt"
	"io"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
)

// Limits of one file.
const (
	MaxBytes = 256 << 20
	// MaxRows counts the rows below the header.
	MaxRows = 1_000_000
)

// lookUpBatch is how many rows' customers are looked up together.
const lookUpBatch = 2000

// Options say how to import.
type Options struct {
	// UserID is whose file it is. Without it, the file needs a customer column.
	UserID string
	// Merge keeps the positions that the file does not name.
	Merge  bool
	DryRun bool
	// Version, if it is set, is that of the holdings of UserID that the file is to replace.
	Version string
	// Observer may be nil.
	Observer *importing.Observer
}

// Report is what an import did, or would do.
type Report struct {
	portfolio.Preview
	RowsSkipped int            `json:"rows_skipped" doc:"How many rows were left out."`
	Skipped     []table.Remark `json:"skipped" doc:"The first 20,000 rows that were left out, and why."`
	ToCheck     int            `json:"to_check" doc:"How many readings a person should check."`
	Warnings    []table.Remark `json:"warnings" doc:"The first 20,000 of those readings."`
}

// Import checks a whole file, and then applies it as portfolio.Store.ImportAll does. A
// mistake in the file is a fault.Invalid that names the lines, and changes nothing.
func Import(
	ctx context.Context, store *portfolio.Store, actor access.Actor, r io.Reader, opts Options,
) (Report, error) {
	if err := actor.Authorise(access.ImportHoldings); err != nil {
		return Report{}, err
	}
	var statements spool.List[portfolio.Statement]
	defer statements.Close()
	f, err := read(ctx, store, r, opts, &statements)
	if err != nil {
		return Report{}, err
	}
	opts.Observer.Remark(&f.rowErrors, &f.warnings, &f.skipped)
	switch {
	case f.rowErrors.Count > 0:
		return Report{}, f.rowErrors.Refusal(table.ErrNothingImported)
	case !f.hasChanges && f.erasedRows == 0:
		return Report{}, f.skipped.Refusal(fault.Say("no_positions",
			"nothing was imported: the file has no positions. To remove a holding, merge it with a quantity of 0"))
	}
	opts.Observer.Begin(importing.Comparing, f.people)
	preview, err := store.ImportAll(ctx, actor, statements.Cut(), opts.DryRun, opts.Observer)
	if err != nil {
		return Report{}, err
	}
	return Report{preview, f.skipped.Count, f.skipped.First(), f.warnings.Count, f.warnings.First()}, nil
}

// read adds a statement for each person in a file. Mistakes in rows are collected in the result.
func read(
	ctx context.Context, store *portfolio.Store, r io.Reader, opts Options, statements *spool.List[portfolio.Statement],
) (*file, error) {
	unreadable := func(err error) error { return table.Unreadable(fmt.Errorf("nothing was imported: %w", err)) }
	opened, err := table.Open(r, table.Limits{MaxBytes: MaxBytes, MaxRows: MaxRows, SpareRows: table.MaxTitleRows})
	if err != nil {
		return nil, unreadable(err)
	}
	defer opened.Close()
	f, err := newFile(opened.Sheets)
	if err != nil {
		return nil, unreadable(err)
	}
	if err := opts.Observer.Read(f.table, columns); err != nil {
		return nil, err
	}
	owners, err := newOwners(ctx, f, store, opts.UserID)
	if err != nil {
		return nil, err
	}
	records := spool.NewSorter(byPersonAndInstrument)
	defer records.Close()
	err = spool.Seq[record](f.records).Batches(lookUpBatch, func(batch []record) error {
		opts.Observer.Advance(len(batch))
		return owners.assign(ctx, batch, records.Add)
	})
	if err != nil {
		return nil, err
	}
	owners.finish()
	return f, f.statements(records.Sorted(), opts.Merge, func(s portfolio.Statement) error {
		s.Version = opts.Version
		return statements.Add(s)
	})
}
