package rehearsal

import (
	"context"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// DefaultWait is the usual Request.Wait.
const DefaultWait = 30 * time.Second

// Request asks for a rehearsal.
type Request struct {
	// User is the test user's customer id or openid.
	User string
	Type strategy.RequestType
	// DryRun stops before each send.
	DryRun bool
	// Wait bounds the wait for each send, and again for its receipt.
	Wait time.Duration
}

// Service plays rehearsals, in a command or as a job.
type Service struct {
	Sender Sender
	Audit  audit.Log
	// WithParts wires a rehearsal's own sources and tools for the length of use.
	WithParts func(use func(Parts) error) error
	Redactor  *logging.Redactor
}

type lastPass struct{ At time.Time }

const passState model.State[lastPass] = "rehearsal_passed"

var job = jobs.Sole[Request, []Run]{Name: "rehearse", Action: access.Rehearse}

// Play plays every scene, reporting each as it ends. An error means that the rehearsal itself could not go on.
func (s *Service) Play(ctx context.Context, actor access.Actor, r Request, report func(Run)) error {
	openid, err := s.admit(ctx, r)
	if err == nil && !r.DryRun {
		err = s.Audit.Begin(ctx, actor, access.Rehearse, r.User, "")
	}
	if err != nil {
		return err
	}
	passed := true
	err = s.WithParts(func(parts Parts) error {
		return player{Parts: parts, Request: r, Sender: s.Sender, OpenID: openid}.play(ctx, func(run Run) {
			passed = passed && run.Passed
			report(run)
		})
	})
	if err != nil || !passed || r.DryRun {
		return err
	}
	return s.Audit.DB.Write(ctx, func(tx *model.Tx) error { return passState.Save(tx, lastPass{s.Audit.Wall.Now()}) })
}

// admit returns the test user's openid, unless the rehearsal's messages could not be sent.
func (s *Service) admit(ctx context.Context, r Request) (openid string, err error) {
	if r.User == "" {
		return "", fault.Invalid.New("required", "user_id", "is required")
	}
	if _, err := strategy.ParseRequestType(string(r.Type)); err != nil {
		return "", fault.Invalid.New("bad_rehearsal_type", "request_type", "must be closing, intraday or position_change")
	}
	who, err := follower.ResolveOne(ctx, s.Audit.DB, r.User)
	if err != nil {
		return "", err
	}
	switch optedOut, err := follower.OptedOut(s.Audit.DB.Read(ctx), follower.Topic(r.Type), []string{who.OpenID}); {
	case err != nil:
		return "", err
	case len(optedOut) > 0:
		return "", fault.Refused.New("tester_opted_out", "user_id",
			"they have opted out of these messages: choose another test user, or have them tap 订阅推送")
	case r.DryRun:
		return who.OpenID, nil
	}
	switch sending, err := delivery.ReadSwitch(s.Audit.DB.Read(ctx)); {
	case err != nil:
		return "", err
	case sending.Stopped:
		return "", fault.Conflict.New("rehearsal_while_stopped", "",
			"sending is stopped: rehearse with a dry run, or resume sending")
	}
	running, err := s.Sender.Jobs.HasWorkers(ctx)
	if err == nil && !running {
		err = fault.Conflict.New("rehearsal_without_worker", "",
			"no worker is running to send the messages: start `wxadvisor serve`, or use --dry-run")
	}
	return who.OpenID, err
}

// PassedAt returns when a rehearsal last sent its messages and passed, or the zero time.
func (s *Service) PassedAt(ctx context.Context) (time.Time, error) {
	last, err := passState.Read(s.Audit.DB.Read(ctx))
	return last.At, err
}

// Start leaves a rehearsal for the service to play.
func (s *Service) Start(ctx context.Context, actor access.Actor, r Request) error {
	if err := actor.Authorise(access.Rehearse); err != nil {
		return err
	}
	if _, err := s.admit(ctx, r); err != nil {
		return err
	}
	return job.Start(ctx, s.Sender.Jobs, actor, r)
}

// Last returns the latest rehearsal that was started.
func (s *Service) Last(ctx context.Context) (jobs.Run[[]Run], error) {
	return job.Last(ctx, s.Sender.Jobs)
}

// Handlers returns the handlers of the jobs that play and that send.
func (s *Service) Handlers() []jobs.Handler {
	return []jobs.Handler{job.Handle(s.playJob), sendJob.Handle(s.Sender.send)}
}

func (s *Service) playJob(ctx context.Context, actor access.Actor, r Request, progress func([]Run)) ([]Run, error) {
	var runs []Run
	err := s.Play(ctx, actor, r, func(run Run) {
		runs = append(runs, s.storable(run))
		progress(runs)
	})
	return runs, err
}

// storable returns run without secrets, the test user's id or their message, which erasure would not reach.
func (s *Service) storable(run Run) Run {
	run.Stages = slices.Clone(run.Stages)
	for i, stage := range run.Stages {
		if stage.quotesMessage {
			stage.Detail = nil
		}
		run.Stages[i].Detail = stage.Detail.Map(s.Redactor.Redact).Map(func(text string) string {
			return strings.ReplaceAll(text, run.openid, "…")
		})
	}
	return run
}
