package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

const (
	// FireEvery is how often to call FireDue.
	FireEvery = time.Second
	// lookBackDays is how many earlier days a process goes over, for what fell due during an outage.
	lookBackDays = 7
)

// Runner fires the schedules. Every replica may run one.
type Runner struct {
	*Service
	// MayRun reports whether the database has not been restored since a time on the business clock.
	MayRun func(ctx context.Context, due time.Time) (bool, error)

	// settled only saves queries: what has fired is in SQL.
	settled map[occasion]bool
}

// occasion is one version of a schedule, on one day.
type occasion struct {
	push.Firing
	version string
}

// FireDue deals with every time that has fallen due lately, oldest first. It must not run concurrently with itself.
func (r *Runner) FireDue(ctx context.Context) (failures error) {
	if r.settled == nil { // a restore comes only before a process starts
		if err := r.DB.Write(ctx, r.takeLock); err != nil {
			return err
		}
	}
	all, err := r.File.All(r.DB.Read(ctx))
	if err != nil {
		return err
	}
	now, settled := r.Market.Now(), map[occasion]bool{}
	for ago := lookBackDays; ago >= 0; ago-- {
		day := market.DateOf(now).AddDays(-ago)
		for _, sc := range all {
			o := occasion{push.Firing{Name: sc.Name, Day: day}, sc.Version}
			if settled[o] = r.settled[o]; settled[o] || now.Before(sc.DueOn(day)) {
				continue
			}
			if settled[o], err = r.fire(ctx, all, sc, day); err != nil {
				failures = errors.Join(failures, fmt.Errorf("schedule %s: %w", sc.Name, err))
			}
		}
	}
	r.settled = settled
	return failures
}

// fire starts a day's push or records why not, and reports whether there is no more to do for that day.
func (r *Runner) fire(ctx context.Context, all []Schedule, sc Schedule, day market.Date) (settled bool, _ error) {
	if r.Market.StatusOf(ctx, day) == market.DayClosed {
		return true, nil
	}
	due := sc.DueOn(day)
	a := attempt{Schedule: sc, day: day, inTime: !r.Market.Now().After(r.Pushes.LastStart(due, r.CatchUp))}
	var err error
	if a.history, err = r.historyOf(r.DB.Read(ctx), all, sc, day); err != nil {
		return false, err
	}
	if err := r.decide(ctx, &a); err != nil {
		return false, err
	}
	if a.result != (result{}) && a.result != resultOf(a.run) {
		return false, r.DB.Write(ctx, func(tx *model.Tx) error { return r.record(ctx, tx, a) }) // the next look settles it
	}
	return !a.inTime || !a.isRetried() && !a.awaitsTrades, nil
}

// attempt is one look at a schedule's run on a day.
type attempt struct {
	Schedule
	history
	day    market.Date
	inTime bool

	// result is what to record. With Started, commit gives it its push unless it has one.
	result
	commit push.Commit
	// refusal is the code of the fault that failed it.
	refusal string
	// awaitsTrades is a wait that is too short to be worth recording.
	awaitsTrades bool
}

func (a *attempt) firing() push.Firing { return push.Firing{Name: a.Name, Day: a.day} }

// decide sets the attempt's result, leaving it zero if what is recorded stands.
func (r *Runner) decide(ctx context.Context, a *attempt) error {
	due, setAt, last := a.DueOn(a.day), r.onBusinessClock(a.SetAt), resultOf(a.run)
	isFirst := last == result{}
	mayRun, err := r.MayRun(ctx, due)
	switch hasMoved := a.run.DueAt != model.MillisOf(due); {
	case err != nil:
		return err
	case last.mayHaveSent(): // it is done for the day
	case a.keyed != "" && a.FromFile: // an earlier release fired it
		a.result = result{outcome: Started, pushID: a.keyed}
	case !due.After(setAt): // this version came too late for the day
		wasPausedTooLate := a.Paused && !a.inTime // to be why it did not run
		if last.outcome == Waiting || isFirst && market.DateOf(setAt) == a.day && !wasPausedTooLate {
			a.result = result{outcome: Skipped, reason: SetLate}
			if a.Paused {
				a.reason = Paused
			}
		}
	case !a.inTime && isFirst && a.isNew: // it may not have existed then
	case !a.inTime && last.outcome == Failed: // that says more than "missed"
	case !isFirst && !last.isRetried() && !hasMoved: // only a new time gives it another chance
	case a.hasFired():
		a.result = result{outcome: Skipped, reason: AlreadySent}
	case !mayRun:
		a.result = result{outcome: Skipped, reason: Restored}
	case a.Paused:
		a.result = result{outcome: Skipped, reason: Paused}
	default:
		return r.plan(ctx, a)
	}
	return nil
}

// plan decides for a run that nothing has ruled out.
func (r *Runner) plan(ctx context.Context, a *attempt) error {
	spec, err := r.Pushes.Check(ctx, a.Spec())
	switch unproven := r.Market.StatusSoFar(a.day) == market.DayUnproven; {
	case err != nil:
	case unproven && r.Market.Now().Before(push.TradesOverdue(a.DueOn(a.day))):
		a.awaitsTrades = true
	case unproven && a.inTime:
		a.result = result{outcome: Waiting, reason: NoTrades}
	case unproven:
		a.result = result{outcome: Skipped, reason: NoTrades}
	case !a.inTime:
		a.result = result{outcome: Missed, reason: TooLate}
	default:
		a.outcome = Started
		a.commit, err = r.Pushes.PlanFiring(ctx, a.firing(), spec)
	}
	if mistake := fault.Of(err); mistake != nil {
		a.result = result{outcome: Failed, reason: cmp.Or(refusals[mistake.Code], Refused)}
		a.commit, a.refusal = nil, mistake.Code
		return nil //nolint:nilerr // a refusal is the run's result
	}
	return err
}

// refusals are the reasons for the codes of faults.
var refusals = map[string]Reason{
	"unknown_audience": NoAudience, "no_robots": NoRobot, "no_such_robot": NoRobot, "no_template": NoTemplate,
}

// alerts name what the staff are told, in messages/alert_NAME.txt.
var alerts = map[Reason]string{
	NoTrades: "schedule_waiting", TooLate: "schedule_missed", NoAudience: "schedule_no_audience",
	NoRobot: "schedule_failed", NoTemplate: "schedule_failed", Refused: "schedule_failed",
}

// record commits an attempt with its push and its alert, unless the schedule
// or its history has changed since it was read, as by a pause or on another replica.
func (r *Runner) record(ctx context.Context, tx *model.Tx, a attempt) error {
	all, err := r.locked(tx)
	if current, _ := find(all, a.Name); err != nil || current.Version != a.Version {
		return err
	}
	if now, err := r.historyOf(tx.DB, all, a.Schedule, a.day); err != nil || now != a.history {
		return err
	}
	if a.commit != nil {
		if a.pushID, err = a.commit(tx); err != nil {
			return err
		}
	}
	if alert := alerts[a.reason]; alert != "" {
		if err := r.Pushes.Outbox.Alerts.Alert(tx, alert+":"+a.firing().Key(), alert, a.firing()); err != nil {
			return err
		}
	}
	if a.outcome == Failed || a.outcome == Missed {
		tx.AfterCommit(func() {
			r.Pushes.Logger.ErrorContext(ctx, "a scheduled push was not sent",
				"schedule", a.Name, "day", a.day, "reason", cmp.Or(a.refusal, string(a.reason)))
		})
	}
	return r.saveRun(tx, a)
}

func (s *Service) saveRun(tx *model.Tx, a attempt) error {
	return tx.Upsert(&model.ScheduleRun{
		ID: cmp.Or(a.run.ID, model.NewID()), Schedule: a.Name, Day: string(a.day), DueAt: model.MillisOf(a.DueOn(a.day)),
		Target: s.targetOf(a.Schedule), Outcome: string(a.outcome), Reason: string(a.reason), PushID: a.pushID,
	})
}
