package imports

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

const (
	// maxRunning is how many files a process works on at once, which bounds its memory. Others wait.
	maxRunning    = 2
	waitForTurn   = 2 * time.Second
	progressEvery = 500 * time.Millisecond
)

// task is one step of an import: a check, the import itself or deleting its files, as the import's state says.
type task struct {
	ID    string       `json:"id"`
	Step  int          `json:"step"`
	Actor access.Actor `json:"actor"`
	// Interruption is why a confirmed import is checked again.
	Interruption *fault.Text `json:"interruption,omitempty"`
}

var runJob = jobs.Kind[task]{Name: "import", Queue: jobs.Background}

func jobKey(row model.Import) string { return fmt.Sprint(row.ID, ":", row.Step) }

// errSuperseded ends a job whose import was ended, or has gone on without it.
var errSuperseded = errors.New("the import has left this step")

// Handlers returns the handlers of the package's jobs.
func (s *Service) Handlers() []jobs.Handler {
	return []jobs.Handler{runJob.Handle(s.handle), searchJob.Handle(s.endIfNamed)}
}

func (s *Service) handle(ctx context.Context, lease *jobs.Lease, t task) error {
	row, err := find(s.DB.Read(ctx), t.ID)
	if err == nil && row.Step == t.Step && State(row.State).IsRunning() {
		if err = (&step{Service: s, lease: lease, task: t, row: row}).run(ctx); err == nil || errors.Is(err, errSuperseded) {
			row, err = find(s.DB.Read(ctx), t.ID)
		}
	}
	if err != nil || row.EndedAt == 0 && row.ExpiresAt > s.now() {
		return err
	}
	return s.Uploads.Purge(ctx, row.FileID)
}

// inTurn runs work on a file, or snoozes the job while maxRunning others are being worked on.
func (s *Service) inTurn(work func() error) error {
	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
		return work()
	default:
		return jobs.Snooze{Until: s.Wall.Now().Add(waitForTurn)}
	}
}

// step is a task being carried out.
type step struct {
	*Service
	lease *jobs.Lease
	task  task
	// row is the import as the step found it.
	row      model.Import
	observer importing.Observer
}

func (s *step) run(ctx context.Context) error {
	err := s.inTurn(func() error {
		if State(s.row.State) == Checking {
			return s.check(ctx)
		}
		return s.apply(ctx)
	})
	if errors.Is(err, upload.ErrGone) {
		return s.update(ctx, model.Import{State: string(Expired), EndedAt: s.now()})
	}
	return err
}

// check stores a preview and, if the file can be imported, the plan that the import must keep to.
func (s *step) check(ctx context.Context) error {
	file, err := s.Uploads.Find(ctx, s.row.FileID)
	if err != nil {
		return err
	}
	refusal, err := s.pass(ctx, true)
	if err != nil {
		return err
	}
	preview := Preview{FileName: file.Name, Report: s.observer.Report, Interruption: s.task.Interruption}
	if refusal != nil && preview.Report.Counts.Errors == 0 {
		preview.Refusal = refusal
	}
	report, err := s.Uploads.SaveDerived(ctx, file, bytes.NewReader(encode(preview)))
	next := model.Import{State: string(Refused), ReportID: report.ID, Counts: string(encode(preview.Report.Counts))}
	replaced := []string{s.row.ReportID}
	if err == nil && refusal == nil {
		var plan upload.File
		plan, err = s.Uploads.SaveDerived(ctx, file, bytes.NewReader(s.observer.Plan.Encode()))
		next.State, next.PlanID, replaced = string(Ready), plan.ID, append(replaced, s.row.PlanID)
	}
	if err == nil {
		err = s.update(ctx, next)
	}
	if err != nil { // what was saved goes when the import ends
		return err
	}
	return s.Uploads.Delete(ctx, replaced...)
}

// apply imports the file. If what is stored now stands in its way, it is checked again to show how.
func (s *step) apply(ctx context.Context) error {
	s.observer.BeforeWriting = func() error { return s.update(ctx, model.Import{HasWritten: true}) }
	refusal, err := s.pass(ctx, false)
	if err != nil {
		return err
	}
	if refusal == nil {
		done := model.Import{State: string(Done), EndedAt: s.now()}
		if !s.row.HasWritten { // or else this run saw only what an earlier one had left to do
			done.Counts = string(encode(s.observer.Report.Counts))
		}
		return s.update(ctx, done)
	}
	if s.observer.Report.Counts.Errors > 0 { // the check lists them
		refusal = new(fault.TextOf(importing.ErrUnseen))
	}
	return s.lease.Write(ctx, func(tx *model.Tx) error {
		row, err := model.First[model.Import](s.own(tx.ForUpdate()))
		if err != nil || row.ID == "" {
			return cmp.Or(err, errSuperseded)
		}
		row.ConfirmedBy = ""
		return s.advance(tx, row, Checking, task{Actor: s.task.Actor, Interruption: refusal})
	})
}

// pass runs the file through its use case, and returns any fault of that as the refusal.
func (s *step) pass(ctx context.Context, dryRun bool) (refusal *fault.Text, _ error) {
	kind, err := KindNamed(s.row.Kind)
	if err != nil {
		return nil, err
	}
	if s.row.PlanID != "" {
		plan, err := s.readAll(ctx, s.row.PlanID)
		if err != nil {
			return nil, err
		}
		s.observer.Seen = importing.DecodePlan(plan)
	}
	content, err := s.Uploads.Open(ctx, s.row.FileID)
	if err != nil {
		return nil, err
	}
	file := &watchedReader{Reader: content}

	running, stop := context.WithCancelCause(ctx)
	var reporter sync.WaitGroup
	defer reporter.Wait()
	defer stop(nil)
	reporter.Go(func() { s.reportProgress(running, stop) })
	err = kind.run(running, s.Service, run{s.task.Actor, file, s.row.IsMerge, dryRun, &s.observer})
	if ours := cmp.Or(context.Cause(running), file.err); err != nil && ours != nil {
		return nil, ours
	}
	if mistake := fault.Of(err); mistake != nil {
		return &mistake.Text, nil
	}
	return nil, err
}

// reportProgress runs until ctx ends. It stops the pass if the import has been ended.
func (s *step) reportProgress(ctx context.Context, stop context.CancelCauseFunc) {
	for {
		progress := model.Import{Progress: string(encode(s.observer.Progress()))}
		if err := s.update(ctx, progress); errors.Is(err, errSuperseded) { // any other error only delays the news
			stop(err)
		}
		if clock.Sleep(ctx, progressEvery) != nil {
			return
		}
	}
}

// update stores the fields of changes that are not zero.
func (s *step) update(ctx context.Context, changes model.Import) error {
	return s.lease.Write(ctx, func(tx *model.Tx) error {
		return model.RequireRow(s.own(tx.DB).Updates(changes), errSuperseded)
	})
}

// own selects the import, if it is still as this step found it.
func (s *step) own(db *gorm.DB) *gorm.DB {
	return db.Model(&model.Import{}).Where("id = ? AND step = ? AND state = ?", s.row.ID, s.row.Step, s.row.State)
}

// watchedReader keeps an error of our own storage, which a use case would take for a fault of the file.
type watchedReader struct {
	io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && err != io.EOF {
		w.err = err
	}
	return n, err
}
