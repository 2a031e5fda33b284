// Package rehearsal runs the chain from market data to receipt for one test
// user, whole and then with parts broken, and judges each run.
//
// Views are written to a database that is thrown away, so no follower is given
// one and none is scored. The running service sends the messages.
package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// Scene is one run's circumstances.
type Scene string

// The scenes, in the order played.
const (
	Healthy     Scene = "everything working"
	BrokenFeed  Scene = "a broken feed"
	BrokenModel Scene = "a broken model"
)

// Stage is one step of a run.
type Stage struct {
	Name   string
	Took   time.Duration
	Detail *fault.Text
	// quotesMessage is set if Detail holds the message's words.
	quotesMessage bool
}

// Run is the record of one scene.
type Run struct {
	Number int
	Scene  Scene
	IsDry  bool
	Stages []Stage
	// Verdict says what came of the scene, and why it failed if it did.
	Verdict *fault.Text
	Passed  bool
	openid  string
}

// Parts are what a rehearsal runs on.
type Parts struct {
	// Market is the service's, and gets no DB: stored bars must not hide a source that cannot stand in.
	Market market.Options
	// Strategies returns the service's options for strategies drawn from prices. Its DB is not used.
	Strategies func(ctx context.Context, prices *market.Service) (strategy.Options, error)
	// RemoteFeed is set when daily bars come from another MCP server, which is then the feed to break.
	RemoteFeed bool
	Followers  follower.Lookup
}

// player plays one rehearsal.
type player struct {
	Parts
	Request
	Sender Sender
	OpenID string
}

func (p player) play(ctx context.Context, report func(Run)) error {
	var healthy attempt
	for i, scene := range []Scene{Healthy, BrokenFeed, BrokenModel} {
		a, err := p.build(ctx, scene)
		if err != nil {
			return fmt.Errorf("with %s: %w", scene, err)
		}
		run := Run{Number: i + 1, Scene: scene, IsDry: p.DryRun, Stages: a.stages(), openid: p.OpenID}
		switch scene {
		case Healthy:
			healthy = a
			run.Verdict, run.Passed = judgeHealthy(a)
		case BrokenFeed:
			run.Verdict, run.Passed = p.judgeBrokenFeed(a, healthy)
		case BrokenModel:
			run.Verdict, run.Passed = judgeBrokenModel(a)
		}
		if run.Passed {
			p.deliver(ctx, &run, a.advice)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		report(run)
	}
	return nil
}

// attempt is a strategy and what was seen while it was built.
type attempt struct {
	advice strategy.Strategy
	took   time.Duration
	tools  *timedTools
	engine *timedEngine
	feed   *outage
}

func (p player) build(ctx context.Context, scene Scene) (a attempt, err error) {
	dir, err := os.MkdirTemp("", "wxadvisor-rehearsal-")
	if err != nil {
		return a, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	scratch, err := model.Open(ctx, "", dir)
	if err != nil {
		return a, err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	strategies, err := p.wire(ctx, scene, scratch, &a)
	if err != nil {
		return a, err
	}

	started := time.Now()
	a.advice, err = strategies.Build(ctx, strategy.Request{Type: p.Type, UserID: p.OpenID, IncludePosition: true})
	if errors.Is(err, market.ErrUnavailable) { // as for a tap
		a.advice, err = strategy.NoData(p.Type), nil
	}
	a.took = time.Since(started)
	return a, err
}

// wire returns a strategy service on scratch with the scene's faults, and stores its timers in a.
func (p player) wire(ctx context.Context, scene Scene, scratch *model.DB, a *attempt) (*strategy.Service, error) {
	a.feed = &outage{}
	prices := p.Market
	prices.DB = nil
	if scene != Healthy {
		prices.Logger = slog.New(slog.DiscardHandler) // injected faults are not worth logging
	}
	if scene == BrokenFeed && !p.RemoteFeed {
		prices.Sources = slices.Clone(prices.Sources)
		prices.Sources[0] = brokenSource{name: prices.Sources[0].Name(), outage: a.feed}
	}
	options, err := p.Strategies(ctx, market.NewService(prices))
	if err != nil {
		return nil, err
	}
	if scene == BrokenFeed && p.RemoteFeed {
		options.Tools = brokenBars{Tools: options.Tools, outage: a.feed}
	}
	if scene == BrokenModel {
		options.Engine = brokenEngine{options.Engine}
	}
	a.tools, a.engine = &timedTools{tools: options.Tools}, &timedEngine{Engine: options.Engine}
	options.DB, options.Tools, options.Engine, options.Logger = scratch, a.tools, a.engine, prices.Logger
	if options.Review {
		// Nobody can approve a scratch view. asRehearsal keeps it out of the message instead.
		options.Review, options.Summariser = false, nil
	}
	return strategy.New(options), nil
}

func (a attempt) stages() []Stage {
	tools := Stage{Name: "tools", Took: a.tools.busy.total()}
	tools.Detail = fault.Say("rehearsal.no_instrument_enough", "no instrument has enough data")
	if sources := a.engine.sources(); len(sources) > 0 {
		tools.Detail = fault.Say("rehearsal.instrument_priced_by", "%d instrument%s priced by %s",
			len(a.engine.evidence), plural(len(a.engine.evidence)), strings.Join(sources, ", "))
	}
	engine := Stage{Name: "engine", Took: a.engine.busy.total()}
	engine.Detail = fault.Say("rehearsal.call", "%d call%s", a.engine.calls, plural(a.engine.calls))
	if a.engine.err != nil {
		engine.Detail = fault.Say("rehearsal.with_cause", "%s: %v", engine.Detail, a.engine.err)
	}
	clauses := []error{fault.Say("rehearsal.passed", "%s passed", views(len(a.advice.Suggestions)))}
	for _, omitted := range a.advice.Omitted {
		clauses = append(clauses, fault.Say("rehearsal.left_out", "%s left out (%s)", omitted.Code, omitted.Reason))
	}
	checks := Stage{Name: "checks", Took: max(0, a.took-tools.Took-engine.Took), Detail: fault.List(clauses...)}
	return []Stage{tools, engine, checks}
}

func views(n int) *fault.Text { return fault.Say("rehearsal.view", "%d view%s", n, plural(n)) }

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}
