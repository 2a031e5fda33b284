package app

import (
	"context"
	"embed"
	"io/fs"
	"log/slog"
	"path"
	"strings"

	"wxadvisor/configs"
	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/account"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research"
	"wxadvisor/internal/sim/demo"
	"wxadvisor/internal/sim/simulator"
)

// DemoCompany is invented, as its name says, and so is everything in its reports.
const DemoCompany = "虚构茶业"

//go:embed demo_filings/*.txt
var demoFilings embed.FS

// StockDemoLibrary ingests the invented company's reports and publishes its fact sheet.
func (a *App) StockDemoLibrary(ctx context.Context) error {
	names, err := fs.Glob(demoFilings, "demo_filings/*.txt")
	if err != nil {
		return err
	}
	for _, name := range names {
		text, err := demoFilings.ReadFile(name)
		if err != nil {
			return err
		}
		document := DemoCompany + "_" + strings.TrimSuffix(path.Base(name), ".txt")
		if err := a.Library.IngestText(ctx, document, string(text)); err != nil {
			return err
		}
	}
	actor := access.System("demo")
	brief, err := a.Briefs.Write(ctx, actor, research.Request{Company: DemoCompany, Mode: research.FactSheet})
	if err != nil {
		return err
	}
	_, err = a.Briefs.Publish(ctx, actor, brief.ID)
	return err
}

// TakeOverDemoAccount imports what the simulated account has, and adds our buttons to its menu.
func (a *App) TakeOverDemoAccount(ctx context.Context) error {
	actor := access.System("demo")
	if _, err := a.Account.Import(ctx, actor); err != nil {
		return err
	}
	_, err := a.Account.PushMenu(ctx, actor, account.MenuRequest{})
	if fault.Refused.Is(err) { // the configured menu leaves no room for the invented buttons
		return a.WeChat.CreateMenu(ctx, a.Config.WeChat.Menu)
	}
	return err
}

// StartDemoChecklist syncs the simulated followers and starts the checks, leaving the other steps to be tried.
func (a *App) StartDemoChecklist(ctx context.Context) error {
	actor := access.System("demo")
	if _, err := follower.Sync(ctx, a.DB, actor, a.WeChat, a.Wall, func(follower.SyncResult) {}); err != nil {
		return err
	}
	if a.Config.Engine() != "rules" || a.hasModel() { // the user's model is not called unasked
		return nil
	}
	return a.Checklist.StartChecks(ctx, actor)
}

// DemoLogin is the demo's admin.
const DemoLogin = "admin"

// StockDemoConsole adds the demo's logins and its weeks of activity. They are
// written by a second app on the same database, whose clock can be wound back
// and whose engine is always the rules.
func (a *App) StockDemoConsole(ctx context.Context, wx *simulator.Server, password string) error {
	admin := staff.Member{Login: DemoLogin, Role: access.Admin, UserID: demo.OpenID(1)}
	for _, member := range []staff.Member{admin, demo.Adviser()} {
		if err := a.Staff.Add(ctx, access.System("demo"), member, password); err != nil {
			return err
		}
	}
	past, wall, defaults := a.Env, clock.Frozen(a.Wall.Now()), configs.Default()
	past.Wall = wall
	past.Config.LLM, past.Config.Dify, past.Config.Strategy = defaults.LLM, defaults.Dify, defaults.Strategy
	past.Config.Strategy.Watchlist = a.Config.Strategy.Watchlist
	past.Log = slog.New(slog.DiscardHandler) // its warnings would be about other days
	return past.WithApp(ctx, func(then *App) error {
		then.ModelPortfolios.Announce = nil // rebalances of months ago must not be pushed when the demo starts
		return demo.Fill(ctx, demo.Desk{
			DB: then.DB, Calendar: a.calendar, Market: then.Market, Strategies: then.Strategies, Pushes: then.Pushes,
			Clients: then.Clients, Holdings: then.Holdings, Scorer: then.Scorer, WeChat: wx,
			TemplateID: a.Config.WeChat.Templates.Strategy.ID, Conversations: then.Conversations,
			Reviews: then.Reviews, Audiences: then.Audiences, Featured: a.Config.Strategy.Watchlist[0],
			Portfolios: then.ModelPortfolios, Rules: then.Rules, Subscriptions: then.Subscriptions,
			Wall: wall, Business: then.Business, SpareLastClose: a.Config.Engine() != "rules",
		})
	})
}
