package follower

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"wxadvisor/internal/clock"
	"wxadvisor/internal/fault"
	"wxadvisor/model"
)

const (
	// MaxImportBytes is the size of the largest file to import.
	MaxImportBytes = 128 << 20
	// MaxImportRows is how many rows it may have, beside its titles.
	MaxImportRows = 1_000_000
	// maxNamed is how many lines an error or a result names.
	maxNamed = 20
)

// ImportOptions say how to import.
type ImportOptions struct {
	// Titles are the topics' Chinese names, which a file may use instead.
	Titles map[Topic]string
	DryRun bool
	Wall   clock.Clock
}

// Lines counts rows of a file, and names the first few.
type Lines struct {
	Count int
	First []int
}

func (l *Lines) add(line int) {
	l.Count++
	if at, _ := slices.BinarySearch(l.First, line); at < maxNamed {
		l.First = slices.Insert(l.First, at, line)
		l.First = l.First[:min(len(l.First), maxNamed)]
	}
}

// String gives the count and the lines, as in "2 (lines 4, 9)".
func (l Lines) String() string {
	if l.Count == 0 {
		return "0"
	}
	named := strings.ReplaceAll(strings.Trim(fmt.Sprint(l.First), "[]"), " ", ", ")
	switch {
	case l.Count == 1:
		return "1 (line " + named + ")"
	case l.Count > len(l.First):
		named += ", …"
	}
	return fmt.Sprintf("%d (lines %s)", l.Count, named)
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
	KeptIn         Lines
	Duplicates     Lines    // rows that add nothing to an earlier one
	Skipped        Lines    // notes, totals, and rows that hold only an openid
	IgnoredColumns []string // headings that were not recognised
}

// Import maps customer ids to openids and records opt-ins and opt-outs, from a
// table as people save them. It checks the whole file first: if any row is
// wrong it writes nothing, and returns a fault.Invalid that names the lines. It
// then writes in short transactions, so after any other error some people may
// have been stored. Repeating an import is safe, and finishes it.
func Import(ctx context.Context, db *model.DB, file io.Reader, opts ImportOptions) (ImportResult, error) {
	now := opts.Wall.Now()
	list, err := readList(file, opts.Titles, now)
	if err != nil {
		return ImportResult{}, err
	}
	// Those of one date share their statements, and in key order a transaction touches few pages.
	slices.SortFunc(list.people, func(a, b *person) int {
		return cmp.Or(cmp.Compare(a.day(), b.day()), strings.Compare(a.openid, b.openid))
	})

	planned, written := list.result, list.result
	var pending [][]*person
	for batch := range slices.Chunk(list.people, writeBatch) {
		p, err := newPlan(db.Read(ctx), batch, now)
		if err == nil {
			err = p.findClashes(db.Read(ctx), &list.problems)
		}
		if err != nil {
			return ImportResult{}, err
		}
		if p.count(&planned); p.empty() {
			p.count(&written)
		} else {
			pending = append(pending, batch)
		}
	}
	if err := list.problems.err(); err != nil {
		return ImportResult{}, err
	}
	if opts.DryRun {
		return planned, nil
	}

	writer := bulkWriter{db: db}
	for _, batch := range pending {
		var p *plan
		err := writer.write(ctx, func(tx *model.Tx) (err error) {
			p, err = apply(tx, batch, now)
			return err
		})
		if err != nil {
			return ImportResult{}, fmt.Errorf("the import stopped part-way; run it again to finish: %w", err)
		}
		p.count(&written)
	}
	return written, nil
}

type problem struct {
	line int
	text string
}

// problems counts what is wrong with a file, and keeps the first by line.
type problems struct {
	count int
	first []problem
}

func (p *problems) add(line int, format string, args ...any) {
	p.count++
	at, _ := slices.BinarySearchFunc(p.first, line+1, func(q problem, line int) int { return cmp.Compare(q.line, line) })
	if at < maxNamed {
		p.first = slices.Insert(p.first, at, problem{line, fmt.Sprintf(format, args...)})
		p.first = p.first[:min(len(p.first), maxNamed)]
	}
}

func (p *problems) err() error {
	if p.count == 0 {
		return nil
	}
	var text strings.Builder
	for _, q := range p.first {
		fmt.Fprintf(&text, "\n  line %d: %s", q.line, q.text)
	}
	if more := p.count - len(p.first); more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return fault.Invalid.New("", "nothing was imported:%s", text.String())
}
