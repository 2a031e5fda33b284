package importing

import (
	"errors"
	"fmt"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/table"
)

const (
	// MaxChanges is how many changes of each sort a Report lists.
	MaxChanges = 5000

	firstRows     = 5
	maxCellLength = 64 // characters
)

// Counts sum up an import, and hold nothing personal.
type Counts struct {
	// Rows is how many the file has below its header.
	Rows int `json:"rows"`
	// These count clients, followers, positions or instruments.
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	// Removed counts those that go, and the changed ones that lose a value.
	Removed int `json:"removed"`
	// Unseen counts the changes that an earlier preview did not show.
	Unseen int `json:"unseen"`
	// Announced counts the people whose changes of position are pushed to them, if they opted in.
	Announced int `json:"announced"`
	// These count remarks on rows.
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Skipped  int `json:"skipped"`
}

// Report is what a run of an import found. It quotes the file. Each list holds the first of what Counts counts.
type Report struct {
	Layout Layout `json:"layout"`
	Counts Counts `json:"counts"`

	Errors   []Remark `json:"errors"`
	Warnings []Remark `json:"warnings"`
	Skipped  []Remark `json:"skipped"`

	Added   []Change `json:"added"`
	Changed []Change `json:"changed"`
	Removed []Change `json:"removed"`
	Unseen  []Change `json:"unseen"`
}

func (r *Report) count(change Change, isUnseen bool) {
	note := func(count *int, list *[]Change) {
		if *count++; len(*list) < MaxChanges {
			*list = append(*list, change)
		}
	}
	switch change.Verb {
	case Keep:
		r.Counts.Unchanged++
	case Add:
		note(&r.Counts.Added, &r.Added)
	case Update:
		note(&r.Counts.Changed, &r.Changed)
	}
	if change.Verb == Remove || change.clearsAField() {
		note(&r.Counts.Removed, &r.Removed)
	}
	if isUnseen {
		note(&r.Counts.Unseen, &r.Unseen)
	}
}

// Remark is something said about a row. The field of its cause names the column, if one is at fault.
type Remark struct {
	Line  int        `json:"line"`
	Cause fault.Text `json:"cause"`
}

func remarksOf(remarks *table.Remarks) (count int, first []Remark) {
	if remarks == nil {
		return 0, nil
	}
	return remarks.Count, collect.Map(remarks.First(), func(r table.Remark) Remark { return Remark{r.Line, fault.TextOf(r.Err)} })
}

// Layout is how a file was understood. It is zero if its header was not found.
type Layout struct {
	HeaderLine int `json:"header_line"`
	// Columns are those that were recognised, and Ignored the headings of the others.
	Columns []Column `json:"columns"`
	Ignored []string `json:"ignored"`
	// Rows are the first ones, with a cell for each of Columns. The others may hold account numbers.
	Rows []Row `json:"rows"`
}

// Column is a column's name, and its heading in the file.
type Column struct {
	Name    string `json:"name"`
	Heading string `json:"heading"`
}

// Row is a row of a file.
type Row struct {
	Line  int      `json:"line"`
	Cells []string `json:"cells"`
}

// Heading returns the file's heading of the named column or, if it has none, the name.
func (l Layout) Heading(name string) string {
	for _, column := range l.Columns {
		if column.Name == name {
			return column.Heading
		}
	}
	return name
}

var errEnough = errors.New("enough rows have been read")

func layoutOf(t *table.Table, columns []table.Column) (Layout, error) {
	cut := func(cell string) string { return fmt.Sprintf("%.*s", maxCellLength, cell) }
	l := Layout{HeaderLine: t.Line, Ignored: collect.Map(t.Unread(), cut)}
	for _, column := range columns {
		if heading := t.Heading(column.Name); heading != "" {
			l.Columns = append(l.Columns, Column{column.Name, cut(heading)})
		}
	}
	err := t.Each(func(row table.Row, kind table.Kind) error {
		if len(l.Rows) == firstRows {
			return errEnough
		}
		if kind == table.Data {
			cells := collect.Map(l.Columns, func(c Column) string { return cut(t.Cell(row, c.Name)) })
			l.Rows = append(l.Rows, Row{row.Line, cells})
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return l, nil
	}
	return l, err
}
