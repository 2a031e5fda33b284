// Package checklist says what a new installation has yet to do: its first steps, worked out
// from the data, and doctor's checks as they were last run from the console.
package checklist

import (
	"cmp"
	"context"
	"slices"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/account"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/ops/rehearsal"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/internal/schedule"
	"wxadvisor/model"
)

// Service keeps the checklist. It is safe for concurrent use.
type Service struct {
	DB         *model.DB
	Jobs       *jobs.Store
	Audit      audit.Log
	Staff      *staff.Directory
	Clients    *client.Service
	Account    *account.Service
	Rehearsals *rehearsal.Service
	Schedules  *schedule.Service
	// Diagnose runs doctor's checks.
	Diagnose func(context.Context) ([]doctor.Result, error)
	Redactor *logging.Redactor
}

// Diagnosis is what the checks found, worst first. It is zero until they have run.
type Diagnosis struct {
	At      time.Time
	Results []doctor.Result
}

// Count returns how many checks have the status.
func (d Diagnosis) Count(status doctor.Status) (n int) {
	for _, result := range d.Results {
		if result.Status == status {
			n++
		}
	}
	return n
}

func (d Diagnosis) passes(check string) bool {
	return slices.ContainsFunc(d.Results, func(r doctor.Result) bool { return r.Check == check && r.Status == doctor.OK })
}

type notice struct{ IsHidden bool }

const (
	// diagnosisState is apart from the job's run, so that it can be read while the next is made.
	diagnosisState model.State[Diagnosis] = "diagnosis"
	noticeState    model.State[notice]    = "checklist_notice"
)

var checkJob = jobs.Sole[struct{}, struct{}]{Name: "run_checks", Action: access.RunChecks}

// StartChecks leaves the checks for a worker to run, since they call WeChat, feeds and models.
func (s *Service) StartChecks(ctx context.Context, actor access.Actor) error {
	return checkJob.Start(ctx, s.Jobs, actor, struct{}{})
}

// LastChecks returns the latest run of the checks.
func (s *Service) LastChecks(ctx context.Context) (jobs.Run[struct{}], error) {
	return checkJob.Last(ctx, s.Jobs)
}

// Handlers returns the handler of the job that checks.
func (s *Service) Handlers() []jobs.Handler {
	run := func(ctx context.Context, actor access.Actor, _ struct{}, _ func(struct{})) (struct{}, error) {
		return struct{}{}, s.check(ctx, actor)
	}
	return []jobs.Handler{checkJob.Handle(run)}
}

var worstFirst = []doctor.Status{doctor.Fail, doctor.Warn, doctor.Skipped, doctor.OK}

func (s *Service) check(ctx context.Context, actor access.Actor) error {
	results, err := s.Diagnose(ctx)
	if err != nil {
		return err
	}
	results = collect.Map(results, func(r doctor.Result) doctor.Result { return r.Redacted(s.Redactor) })
	slices.SortStableFunc(results, func(a, b doctor.Result) int {
		return cmp.Compare(slices.Index(worstFirst, a.Status), slices.Index(worstFirst, b.Status))
	})
	return s.Audit.Write(ctx, actor, access.RunChecks, "", "", func(tx *model.Tx) error {
		return diagnosisState.Save(tx, Diagnosis{At: s.Audit.Wall.Now(), Results: results})
	})
}

// Step is one thing to do before going live.
type Step struct {
	// Name is checks, staff, followers, clients, menu, rehearsal or schedule.
	Name   string
	IsDone bool
}

// List is the checklist as it stands.
type List struct {
	// Steps are in the order in which they are best taken.
	Steps     []Step
	Diagnosis Diagnosis
	// IsHidden keeps its notice off the overview.
	IsHidden bool
}

// Done counts the steps that are done.
func (l List) Done() (n int) {
	for _, step := range l.Steps {
		if step.IsDone {
			n++
		}
	}
	return n
}

// NeedsNotice reports whether staff should be reminded of the list.
func (l List) NeedsNotice() bool { return !l.IsHidden && l.Done() < len(l.Steps) }

// Read returns the checklist. It reads only the database.
func (s *Service) Read(ctx context.Context) (List, error) {
	db := s.DB.Read(ctx)
	found, foundErr := diagnosisState.Read(db)
	notice, noticeErr := noticeState.Read(db)
	members, staffErr := s.Staff.List(ctx)
	synced, syncErr := follower.LastSync(db)
	hasClients, clientsErr := s.Clients.HasAny(ctx)
	hasMenu, menuErr := s.Account.HasOurMenu(ctx)
	rehearsed, rehearsalErr := s.Rehearsals.PassedAt(ctx)
	schedules, scheduleErr := s.Schedules.File.All(db)
	enabled := slices.DeleteFunc(members, func(m staff.Member) bool { return m.Disabled })
	return List{Diagnosis: found, IsHidden: notice.IsHidden, Steps: []Step{
		{"checks", !found.At.IsZero() && found.Count(doctor.Fail) == 0},
		{"staff", len(enabled) > 1},
		{"followers", !synced.At.IsZero()},
		{"clients", hasClients},
		{"menu", hasMenu || found.passes("menu")}, // a command can push it before there is a database
		{"rehearsal", !rehearsed.IsZero()},
		{"schedule", len(schedules) > 0},
	}}, cmp.Or(foundErr, noticeErr, staffErr, syncErr, clientsErr, menuErr, rehearsalErr, scheduleErr)
}

// HideNotice takes the list's notice off everyone's overview, or puts it back.
func (s *Service) HideNotice(ctx context.Context, actor access.Actor, hide bool) error {
	detail := "shown"
	if hide {
		detail = "hidden"
	}
	return s.Audit.Write(ctx, actor, access.HideChecklist, "", detail, func(tx *model.Tx) error {
		return noticeState.Save(tx, notice{IsHidden: hide})
	})
}
