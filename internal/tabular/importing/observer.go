// Package importing is what the imports of clients, followers, holdings and ratings tell someone who
// watches them: how the file was read, what is wrong with its rows, and what it changes.
package importing

import (
	"sync"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/table"
)

// ErrUnseen stops an import that would make a change which its preview did not show.
var ErrUnseen = fault.Conflict.New("import_outdated", "", "what the file would overwrite has changed since the preview")

// Stage is a part of an import.
type Stage string

// The stages, in order.
const (
	Reading   Stage = "reading"
	Checking  Stage = "checking"
	Comparing Stage = "comparing"
	Writing   Stage = "writing"
)

// Progress is how far a stage has come. Total is zero if it is not known.
type Progress struct {
	Stage Stage `json:"stage"`
	Done  int   `json:"done"`
	Total int   `json:"total"`
}

// Observer follows one run of an import. A nil Observer follows nothing, and allows every change.
// Only Progress may be called while the import runs.
type Observer struct {
	// Seen is the plan of an earlier preview, if there was one. The import may make no other change.
	// It may make fewer, so one that was interrupted can be run again.
	Seen *Plan
	// BeforeWriting, if it is set, is called once everything is checked and something is to change.
	BeforeWriting func() error

	Report Report
	// Plan holds the changes that this run has found.
	Plan Plan

	mu       sync.Mutex
	progress Progress
}

// Progress returns how far the import has come.
func (o *Observer) Progress() Progress {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.progress.Stage == "" {
		return Progress{Stage: Reading}
	}
	return o.progress
}

// Begin starts a stage that has about total steps.
func (o *Observer) Begin(stage Stage, total int) {
	if o == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.progress = Progress{Stage: stage, Total: total}
}

// Advance counts steps of the current stage.
func (o *Observer) Advance(steps int) {
	if o == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.progress.Done = min(o.progress.Done+steps, o.progress.Total)
}

// Read notes how a table was understood, and begins the check of its rows.
func (o *Observer) Read(t *table.Table, columns []table.Column) (err error) {
	if o == nil {
		return nil
	}
	o.Begin(Checking, t.Size)
	o.Report.Counts.Rows = t.Size
	o.Report.Layout, err = layoutOf(t, columns)
	return err
}

// Remark notes all that there is to say of single rows. Any of them may be nil.
func (o *Observer) Remark(mistakes, warnings, skipped *table.Remarks) {
	if o != nil {
		r := &o.Report
		r.Counts.Errors, r.Errors = remarksOf(mistakes)
		r.Counts.Warnings, r.Warnings = remarksOf(warnings)
		r.Counts.Skipped, r.Skipped = remarksOf(skipped)
	}
}

// Compare notes how a batch differs from what is stored. Only an Observer pays for calling changes.
func (o *Observer) Compare(changes func() []Change) {
	if o == nil {
		return
	}
	for _, change := range changes() {
		isUnseen := false
		if change.Verb != Keep {
			key := change.key()
			o.Plan.add(key)
			isUnseen = o.Seen != nil && !o.Seen.has(key)
		}
		o.Report.count(change, isUnseen)
	}
}

// Proceed is called after the last Compare. With an error, the import must write nothing.
func (o *Observer) Proceed() error {
	switch {
	case o == nil:
		return nil
	case o.Report.Counts.Unseen > 0:
		return ErrUnseen
	case o.BeforeWriting == nil || len(o.Plan.keys) == 0:
		return nil
	}
	return o.BeforeWriting()
}

// Allow is called in the transaction that makes changes, and returns ErrUnseen if it must not.
func (o *Observer) Allow(changes func() []Change) error {
	if o == nil || o.Seen == nil {
		return nil
	}
	for _, change := range changes() {
		if change.Verb != Keep && !o.Seen.has(change.key()) {
			return ErrUnseen
		}
	}
	return nil
}
