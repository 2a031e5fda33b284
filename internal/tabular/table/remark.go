package table

import (
	"cmp"
	"fmt"
	"slices"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
)

const (
	// MaxRemarks is how many remarks of a kind a result lists.
	MaxRemarks = 20_000
	// maxNamed is how many lines an error names.
	maxNamed = 20
)

// Remark is something said about a line of the file, or a row of a workbook.
type Remark struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	// Err is what Text words. The field of its fault names the column, if one is at fault.
	Err error `json:"-"`
}

func (r Remark) String() string { return fmt.Sprintf("line %d: %s", r.Line, r.Text) }

// Remarks counts remarks, which may come in any order, and keeps those on the first lines.
type Remarks struct {
	Count int
	kept  []Remark
}

// Add notes a remark.
func (r *Remarks) Add(line int, remark error) {
	r.Count++
	if r.kept = append(r.kept, Remark{line, fault.TextOf(remark).Message, remark}); len(r.kept) == 2*MaxRemarks {
		r.kept = r.First()
	}
}

// First returns up to MaxRemarks remarks, by line. It is never nil, so it encodes as a JSON list.
func (r *Remarks) First() []Remark {
	slices.SortStableFunc(r.kept, func(a, b Remark) int { return cmp.Compare(a.Line, b.Line) })
	return append([]Remark{}, r.kept[:min(len(r.kept), MaxRemarks)]...)
}

// Refusal is a fault.Invalid that gives the first remarks as the reasons for headline.
func (r *Remarks) Refusal(headline error) error {
	lines := r.Named(func(remark Remark) error {
		cause := fault.TextOf(remark.Err)
		cause.Field = "" // its words say which
		return fault.Say("bad_row", "line %d: %v", remark.Line, &cause)
	})
	return fault.Invalid.New("bad_rows", "", "%v", fault.Lines(append([]error{headline}, lines...)...))
}

// Named words as many remarks as an error can name, and then counts the rest.
func (r *Remarks) Named(word func(Remark) error) []error {
	lines := collect.Map(r.First()[:min(r.Count, maxNamed)], word)
	if more := r.Count - maxNamed; more > 0 {
		lines = append(lines, fault.Say("more_rows", "and %d more", more))
	}
	return lines
}

// ErrNothingImported is the usual headline of a Refusal.
var ErrNothingImported error = fault.Say("nothing_imported", "nothing was imported:")
