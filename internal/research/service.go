package research

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/llm"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/research/verify"
	"wxadvisor/model"
)

const maxCompanyBytes = 200

// Tools are what the researcher may call.
type Tools interface {
	List(ctx context.Context) ([]llm.Tool, error)
	Call(ctx context.Context, name string, arguments json.RawMessage) (json.RawMessage, error)
}

// Budget bounds one brief.
type Budget struct {
	// MaxSteps counts the researcher's turns, revisions included.
	MaxSteps int
	// MaxTokens counts every prompt and answer. No call starts once it is spent.
	MaxTokens int
	// MaxRounds counts the critic's reviews.
	MaxRounds int
}

// Options are the parts and settings of a Service.
type Options struct {
	DB      *model.DB
	Jobs    *jobs.Store
	Library *filings.Library
	Tools   Tools
	// Model is nil when none is configured.
	Model  *llm.Client
	Budget Budget
	// Review makes publishing wait for an adviser.
	Review bool
	// Files holds prompts/, pages/ and static/.
	Files fs.FS
	Wall  clock.Clock
	// Business says which year "last year" is.
	Business clock.Clock
	Logger   *slog.Logger
}

// Service writes and keeps briefs. It is safe for concurrent use.
type Service struct {
	opts     Options
	audit    audit.Log
	prompts  *template.Template
	renderer renderer
}

// New returns a Service, or the fault in a template.
func New(opts Options) (*Service, error) {
	prompts, err := template.ParseFS(opts.Files, "prompts/brief*.tmpl")
	if err != nil {
		return nil, err
	}
	renderer, err := newRenderer(opts.Files)
	log := audit.Log{DB: opts.DB, Wall: opts.Wall}
	return &Service{opts: opts, audit: log, prompts: prompts, renderer: renderer}, err
}

var briefJob = jobs.Kind[string]{Name: "brief", Queue: jobs.Background}

// Handlers returns the handler of the job that Start adds.
func (s *Service) Handlers() []jobs.Handler { return []jobs.Handler{briefJob.Handle(s.work)} }

// Write writes a brief now, and stores it. One that fails is stored too, and its reason is the error.
func (s *Service) Write(ctx context.Context, actor access.Actor, request Request) (Brief, error) {
	record, err := s.accept(ctx, actor, request)
	if err != nil {
		return Brief{}, err
	}
	if err := s.generate(ctx, &record); err != nil {
		return Brief{}, err
	}
	if err := s.opts.DB.Write(ctx, func(tx *model.Tx) error { return s.create(tx, actor, &record) }); err != nil {
		return Brief{}, fmt.Errorf("store the brief: %w", err)
	}
	if record.Status == model.BriefFailed {
		return Brief{}, errors.New(record.Failure)
	}
	return briefOf(record)
}

// Start queues a brief. While the same one is still being written, it returns that.
func (s *Service) Start(ctx context.Context, actor access.Actor, request Request) (Brief, error) {
	record, err := s.accept(ctx, actor, request)
	if err != nil {
		return Brief{}, err
	}
	err = s.opts.DB.Write(ctx, func(tx *model.Tx) error {
		same, err := model.Find[model.Brief](tx.
			Where("company = ? AND fiscal_year = ? AND mode = ?", record.Company, record.FiscalYear, record.Mode).
			Where("status IN ?", []model.BriefStatus{model.BriefQueued, model.BriefRunning}))
		if err != nil {
			return err
		}
		for _, other := range same {
			if open, err := briefJob.IsOpen(tx, other.ID); err != nil || open {
				record = other
				return err
			}
		}
		if err := s.create(tx, actor, &record); err != nil {
			return err
		}
		return s.opts.Jobs.Add(tx, briefJob.New(record.ID, record.ID))
	})
	if err != nil {
		return Brief{}, fmt.Errorf("queue the brief: %w", err)
	}
	return briefOf(record)
}

func (s *Service) create(tx *model.Tx, actor access.Actor, record *model.Brief) error {
	if err := tx.Create(record).Error; err != nil {
		return err
	}
	return s.audit.Add(tx, actor, access.StartBrief, record.ID, fmt.Sprint(record.Company, " ", record.FiscalYear))
}

func (s *Service) work(ctx context.Context, lease *jobs.Lease, id string) error {
	record, err := s.record(ctx, id)
	if err != nil {
		return err
	}
	record.Status = model.BriefRunning
	if err := lease.Write(ctx, func(tx *model.Tx) error { return tx.Save(&record).Error }); err != nil {
		return err
	}
	if err := s.generate(ctx, &record); err != nil {
		return err
	}
	return lease.Write(ctx, func(tx *model.Tx) error {
		if err := tx.Save(&record).Error; err != nil {
			return err
		}
		return lease.Finish(tx)
	})
}

// accept authorises and checks a request, and settles its company, year and mode.
func (s *Service) accept(ctx context.Context, actor access.Actor, request Request) (model.Brief, error) {
	mode := cmp.Or(request.Mode, Agent)
	year, badYear := filings.ParseYear(request.Year)
	switch err := cmp.Or(actor.Authorise(access.StartBrief), input.CheckFilled(request), badYear); {
	case err != nil:
		return model.Brief{}, err
	case strings.TrimSpace(request.Company) == "" || len(request.Company) > maxCompanyBytes:
		return model.Brief{}, fault.Invalid.New("bad_company", "company",
			"must be a name of 1 to %d bytes", maxCompanyBytes)
	case !slices.Contains([]Mode{Agent, Retrieve, FactSheet}, mode):
		return model.Brief{}, fault.Invalid.New("bad_brief_mode", "mode", "must be agent, retrieve or facts")
	case s.opts.Model == nil:
		mode = FactSheet
	}
	company, err := s.opts.Library.Company(ctx, request.Company)
	if err != nil {
		return model.Brief{}, err
	}
	years := collect.Map(company.Documents, func(document filings.Document) int { return document.Year })
	year = cmp.Or(year, defaultYear(company.Documents))
	if !slices.Contains(years, year) {
		return model.Brief{}, fault.NotFound.New("no_filing_for_year", "year",
			"%s has no filing for %d, only for %s", company.Name, year,
			strings.Join(collect.Map(slices.Compact(years), strconv.Itoa), ", "))
	}
	return model.Brief{
		ID: model.NewID(), Company: company.Name, FiscalYear: year, Mode: string(mode),
		Status: model.BriefQueued, CreatedAt: model.MillisOf(s.opts.Wall.Now()),
	}, nil
}

// generate leaves the record done or failed, unless it is interrupted. A failure
// is final: the client has already retried, and another run would spend another budget.
func (s *Service) generate(ctx context.Context, record *model.Brief) error {
	err := s.writeReport(ctx, record)
	record.Status = model.BriefDone
	if err != nil {
		record.Status, record.Failure = model.BriefFailed, err.Error()
	}
	return ctx.Err()
}

func (s *Service) writeReport(ctx context.Context, record *model.Brief) error {
	brief := headingOf(*record)
	company, err := s.opts.Library.Company(ctx, brief.Company)
	if err != nil {
		return err
	}
	r := &run{Service: s, mode: brief.Mode, subject: subject{Company: company.Name, Year: brief.Year}}
	for _, document := range company.Documents {
		if document.Year == brief.Year {
			r.subject.Documents = append(r.subject.Documents, document)
		}
	}
	read, err := s.readFilings(ctx, company, brief.Year)
	if err != nil {
		return err
	}
	r.source, r.report.Grounded = verify.NewSource(read), true
	if brief.Mode == FactSheet {
		err = r.writeFactSheet(ctx, read.Statements)
	} else {
		err = r.writeWithModel(ctx)
	}
	if err != nil {
		return err
	}
	brief.Report = &r.report
	report, err := json.Marshal(brief.Report)
	if err != nil {
		return err
	}
	if record.HTML, err = s.renderer.html(brief); err != nil {
		return err
	}
	record.Report, record.Markdown = string(report), markdown(brief)
	return nil
}
