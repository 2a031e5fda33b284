package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"wxadvisor/configs"
	"wxadvisor/internal/access/signin"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/tasks"
)

// modelGrace makes a check outlast the model's own timeout, whose error is clearer.
const modelGrace = 5 * time.Second

// embeddingsTimeout allows for a local server that must first load its model.
const embeddingsTimeout = 2 * time.Minute

// Diagnose runs every check, on connections of its own.
func (e *Env) Diagnose(ctx context.Context) ([]doctor.Result, error) {
	quiet := *e
	quiet.Log = slog.New(slog.DiscardHandler) // the findings repeat what it would log
	database := doctor.OpenDatabase(ctx, e.Config.Database, e.Config.DataDir, e.Wall)
	results := doctor.Run(ctx, quiet.checks(ctx, database))
	return results, errors.Join(ctx.Err(), database.Close())
}

// checks wires each part on its own, unlike WithApp, so that one that cannot be built fails only its own check.
func (e *Env) checks(ctx context.Context, database doctor.Database) []doctor.Check {
	a, err := e.newApp()
	if err != nil {
		return UnconfiguredChecks(err)
	}
	// This only reads the offset, so as not to start a replay. On an error the clock is the wall's.
	a.Business, _ = e.businessClock(ctx, func(ctx context.Context, name, initial string) (string, error) {
		return cmp.Or(database.Setting(ctx, name), initial), nil
	})
	database.LoadCalendar(ctx, a.calendar)
	config, llmTimeout := doctor.Known("config", a.checkConfig()), e.Config.LLM.Timeout
	return slices.Concat(
		[]doctor.Check{config, doctor.Known("firm", checkFirm(e.Config.Firm)), doctor.Known("robots", a.checkRobots())},
		database.Checks(),
		[]doctor.Check{{Name: "redis", Run: e.checkRedis}},
		e.accountChecks(database),
		[]doctor.Check{e.reachCheck(database)},
		[]doctor.Check{doctor.Known("public url", checkPublicURL(e.Config)), e.callbackCheck(database)},
		a.marketChecks(),
		[]doctor.Check{
			{Name: "engine", Timeout: max(llmTimeout, e.Config.Dify.Timeout) + modelGrace, Run: a.checkEngine},
			{Name: "tool calls", Timeout: 2*llmTimeout + modelGrace, Run: a.checkToolCalls},
			{Name: "embeddings", Timeout: embeddingsTimeout, Run: func(ctx context.Context) doctor.Finding {
				return doctor.Embeddings(ctx, a.embeddings())
			}},
		},
	)
}

func misconfigured(err error) doctor.Finding {
	return doctor.Fail.Because(err).MendBy(fault.Say("doctor.correct_keys_named",
		"Correct the keys named; configs/example.yaml describes each. `wxadvisor init` writes a file to start from."))
}

func (e *Env) checkRedis(ctx context.Context) doctor.Finding {
	if e.Config.Redis == "" {
		return doctor.OK.Found(fault.Say("doctor.embedded_serve_never", "embedded in `serve`, and never evicts"))
	}
	redis, err := tasks.OpenRedis(e.Config.Redis)
	if err != nil {
		return misconfigured(err)
	}
	defer redis.Close()
	return doctor.Redis(ctx, redis)
}

func (e *Env) accountChecks(database doctor.Database) []doctor.Check {
	settings, template := e.Config.WeChat, e.Config.WeChat.Templates.Strategy
	account := &doctor.Account{
		TemplateID: template.ID, TemplateKeys: slices.Sorted(maps.Keys(template.Fields)),
		Menu: settings.Menu, DailyQuota: settings.DailyQuota, TokenService: settings.TokenService.URL != "",
	}
	var err error
	account.Client, err = e.WeChatClient()
	checks := account.Checks()
	if err != nil {
		checks[0] = doctor.Known(checks[0].Name, misconfigured(err))
	}
	signIn := doctor.SignIn{Account: account, PublicURL: e.Config.PublicURL, IsProved: func(ctx context.Context) bool {
		// A simulator shows its refusals to any caller.
		return configs.IsLoopback(settings.APIBase) || database.Setting(ctx, signin.ProofSetting(e.Config.PublicURL)) != ""
	}}
	return append(checks, e.takeoverCheck(account, database), doctor.Check{Name: "sign-in", Run: signIn.Check})
}

func (e *Env) reachCheck(database doctor.Database) doctor.Check {
	policy, err := e.pushPolicy()
	if err != nil {
		return doctor.Known("reach", misconfigured(err))
	}
	reach := doctor.Reach{Database: database, Policy: policy, Quota: e.quota(), Schedules: e.configuredSchedules()}
	for _, robot := range e.Config.Robots {
		reach.Robots = append(reach.Robots, robot.Name)
	}
	return doctor.Check{Name: "reach", Run: reach.Check}
}

func (e *Env) callbackCheck(database doctor.Database) doctor.Check {
	if e.Config.PublicURL == "" {
		return doctor.Known("callback", doctor.Skipped.Found(fault.Say("doctor.needs_public_url", "needs public_url")))
	}
	receiver, err := e.receiver()
	if err != nil {
		return doctor.Known("callback", misconfigured(err))
	}
	callback := doctor.Callback{
		URL: e.publicURL("/wechat"), Listen: e.Config.Listen, Receiver: receiver, IsIdle: database.IsIdle,
	}
	return doctor.Check{Name: "callback", Run: callback.Check}
}

func (a *App) marketChecks() (checks []doctor.Check) {
	options := a.marketOptions(func(part, name string, err error) {
		checks = append(checks, doctor.Known(part+" "+name, misconfigured(err)))
	})
	exchange, _ := a.exchange() // the configuration's check has covered its address
	prices := doctor.Market{Options: options, Watchlist: a.watchlist, Exchange: exchange}
	checks = append(checks, prices.Checks()...)
	if settings := a.Config.MCP.Remote; settings.URL != "" {
		checks = append(checks, doctor.Check{Name: "remote tools", Run: func(ctx context.Context) doctor.Finding {
			remote := a.remoteTools(nil)
			defer remote.Close()
			return doctor.RemoteTools(ctx, remote, settings.Tools, a.watchlist[0])
		}})
	}
	return checks
}

func (a *App) checkEngine(ctx context.Context) doctor.Finding {
	mends := doctor.ModelMends
	switch a.Config.Engine() {
	case "rules":
		return doctor.OK.Found(fault.Say("doctor.rules_engine", "rules, which needs no model"))
	case "dify":
		mends = doctor.DifyMends
	}
	if a.Files == nil {
		return doctor.Skipped.Found(fault.Say("doctor.needs_templates_dir", "needs templates_dir"))
	}
	engine, err := a.engine()
	if err != nil {
		return misconfigured(err)
	}
	return doctor.Engine(ctx, engine, mends)
}

func (a *App) checkToolCalls(ctx context.Context) doctor.Finding {
	if !a.hasModel() {
		return doctor.Skipped.Found(fault.Say("doctor.no_model_configured", "no model is configured"))
	}
	model, err := a.chatModel()
	if err != nil {
		return misconfigured(err)
	}
	return doctor.ToolCalls(ctx, model)
}
