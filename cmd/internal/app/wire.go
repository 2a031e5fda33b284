package app

import (
	"context"
	"crypto/rand"
	"fmt"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/link"
	"wxadvisor/internal/access/signin"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/account"
	"wxadvisor/internal/budget"
	"wxadvisor/internal/bulletin/morning"
	"wxadvisor/internal/bulletin/notice"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/inspection"
	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/delivery/throttle"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/imports"
	"wxadvisor/internal/inbox"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/llm"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/preload"
	"wxadvisor/internal/portfolio/risk"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/push"
	"wxadvisor/internal/report/backcheck"
	"wxadvisor/internal/report/overview"
	"wxadvisor/internal/report/unopened"
	"wxadvisor/internal/report/unreached"
	"wxadvisor/internal/research"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/schedule"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/internal/strategy/watch"
	"wxadvisor/internal/upload"
	"wxadvisor/mcp"
	"wxadvisor/model"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

// wireStorage opens the templates and the database, and wires what needs no more.
func (a *App) wireStorage(ctx context.Context) (err error) {
	if a.Files, err = templates.Open(a.Config.TemplatesDir); err != nil {
		return fmt.Errorf("templates_dir: %w", err)
	}
	if a.DB, err = a.openDB(ctx); err != nil {
		return err
	}
	a.closers = append(a.closers, func() error { return a.closeDB(ctx, a.DB) })
	a.Metrics = metrics.New(Version)
	a.budget = budget.New(a.DB, a.Wall, budget.Limits(a.Config.ModelCalls), a.Metrics)
	a.Audit = audit.Log{DB: a.DB, Wall: a.Wall}
	a.Keys = a.apiKeys()
	a.Staff = staff.New(a.DB, a.Wall)
	a.Jobs = jobs.NewStore(a.DB, a.Wall)
	a.Uploads = upload.Store{DB: a.DB, Wall: a.Wall}
	a.Holdings = portfolio.NewStore(a.DB, a.Jobs, a.Wall)
	a.Audiences = &audience.Service{DB: a.DB, Wall: a.Wall, Scheduled: a.configuredSchedules().SendingTo}
	a.Unopened = unopened.Service{DB: a.DB, Audit: a.Audit, Wall: a.Wall}
	a.Unreached = unreached.Service{DB: a.DB, Audit: a.Audit, Wall: a.Wall}
	a.Records = &record.Service{DB: a.DB, Wall: a.Wall, Firm: a.Firm.Name}
	a.Inspection = inspection.Service{DB: a.DB, Audit: a.Audit, Firm: a.Firm.Name, Version: Version}
	a.Business, err = a.businessClock(ctx, a.DB.Setting)
	return err
}

// wireSources wires what reads from outside: WeChat, the market's feeds and the filings.
func (a *App) wireSources(ctx context.Context) (err error) {
	c := a.Config
	if c.RequireAccount() == nil {
		if a.WeChat, err = a.WeChatClient(); err != nil {
			return err
		}
	}
	a.Clients = a.newClients(a.DB)
	a.Clients.WeChat = a.WeChat
	a.Imports = imports.New(imports.Options{
		DB: a.DB, Jobs: a.Jobs, Uploads: a.Uploads, Audit: a.Audit, Clients: a.Clients, Holdings: a.Holdings, Wall: a.Wall,
	})
	a.Clients.Erasers = append(a.Clients.Erasers, a.Imports.Erase)
	if err := a.calendar.Load(ctx, a.DB); err != nil {
		return err
	}
	feeds, err := a.MarketOptions()
	if err != nil {
		return err
	}
	a.Market = market.NewService(feeds)
	a.Names = names.NewDirectory(a.Market)
	a.Market.UseNicknames(a.Names)
	a.Holdings.UseMarket(a.Market)
	a.Analyst = risk.NewAnalyst(a.Market)
	a.ModelPortfolios = &modelportfolio.Service{DB: a.DB, Audit: a.Audit, Market: a.Market, Calendar: a.calendar}
	a.preloader = &preload.Loader{DB: a.DB, Jobs: a.Jobs, Market: a.Market, Standing: a.standingSymbols}
	a.Scorer = backcheck.New(backcheck.Options{
		DB: a.DB, Market: a.Market, Calendar: a.calendar, Thresholds: backcheck.Thresholds(c.Backcheck),
		Simulated: c.Market.IsSimulated(), Wall: a.Wall, Logger: a.Log,
	})
	a.Library = filings.Open(filings.Options{
		DB: a.DB, DataDir: c.DataDir, Aliases: c.Filings.Aliases, Wall: a.Wall, Logger: a.Log,
		Embeddings: a.embeddings(),
	})
	a.closers = append(a.closers, a.Library.Close)
	a.FilingUploads = &filings.Uploader{Library: a.Library, Files: a.Uploads, Jobs: a.Jobs, Audit: a.Audit}
	return nil
}

func (a *App) embeddings() filings.Embeddings {
	endpoint := a.Config.Filings.Embeddings
	return filings.Embeddings{BaseURL: endpoint.BaseURL, APIKey: endpoint.APIKey, Model: endpoint.Model}
}

// wireEngines wires the tools that read, and the writers of strategies and briefs that call them.
func (a *App) wireEngines(ctx context.Context) error {
	options, err := a.wireStrategyTools(ctx)
	if err != nil {
		return err
	}
	a.Strategies = strategy.New(options)

	var chat *llm.Client
	if a.hasModel() {
		if chat, err = a.chatModel(); err != nil {
			return err
		}
	}
	a.Briefs, err = research.New(research.Options{
		DB: a.DB, Jobs: a.Jobs, Library: a.Library, Tools: mcp.ResearchClient{Client: a.localTools}, Model: chat,
		Budget: research.Budget(a.Config.Brief), Review: a.Config.Compliance.Review,
		Files: a.Files, Wall: a.Wall, Business: a.Business, Logger: a.Log,
	})
	return err
}

// wireDelivery wires the gate, and the way out behind it.
func (a *App) wireDelivery(ctx context.Context) error {
	key, err := a.DB.Setting(ctx, "link_key", rand.Text())
	if err != nil {
		return err
	}
	wording, err := a.wording()
	if err != nil {
		return err
	}
	robots, err := a.robots()
	if err != nil {
		return err
	}
	c := a.Config
	a.Links = link.Signer{PublicURL: c.PublicURL, Key: key, Lifetime: c.LinkLifetime, Wall: a.Wall}
	a.SignIn = &signin.Service{WeChat: a.WeChat, Links: a.Links, DB: a.DB, Logger: a.Log}
	a.Gate = &compliance.Gate{DB: a.DB, Wall: a.Wall, Wording: wording, Rules: compliance.Rules{
		Review: c.Compliance.Review, RequireClient: c.Compliance.RequireClient,
		RefuseContradictions: c.Push.Contradictions == "refuse",
	}}
	a.Throttle = throttle.New(a.DB, c.WeChat.SendRate)
	a.Outbox = delivery.New(delivery.Options{
		DB: a.DB, Jobs: a.Jobs, Gate: a.Gate, WeChat: a.WeChat, Throttle: a.Throttle, Robots: robots, Links: a.Links,
		Quota: a.quota(), Wall: a.Wall, Logger: a.Log, Metrics: a.Metrics, OldestSent: push.OldestSending,
	})
	return nil
}

func (e *Env) quota() delivery.Quota {
	daily := e.Config.WeChat.DailyQuota
	return delivery.Quota{Daily: daily, Reserve: daily * e.Config.WeChat.QuotaReservePercent / 100}
}

func (e *Env) pushPolicy() (policy push.Policy, err error) {
	c := e.Config
	policy = push.Policy{Lifetime: c.Push.Lifetime, FollowCache: c.Push.FollowCache, SendRate: c.WeChat.SendRate}
	policy.QuietFrom, policy.QuietUntil, err = c.Push.Quiet()
	return policy, err
}

func (e *Env) configuredSchedules() schedule.File {
	file := schedule.File{}
	for _, configured := range e.Config.Schedules {
		file[configured.Name] = configured.Definition()
	}
	return file
}

// wirePushes wires pushes, and the parts that start them or answer followers.
func (a *App) wirePushes(context.Context) error {
	c := a.Config
	policy, err := a.pushPolicy()
	if err != nil {
		return err
	}
	a.Advice = &advice.Desk{
		DB: a.DB, Strategies: a.Strategies, Gate: a.Gate, Market: a.Market, Names: a.Names,
		Watchlist: a.watchlist, Wall: a.Wall,
	}
	a.morning = morning.New(morning.Options{
		Market: a.Market, Holdings: a.Holdings, Wording: a.Gate.Wording, Review: a.Strategies.ClosingReview,
		Watchlist: a.watchlist, Wall: a.Wall,
	})
	sources := a.Advice.Sources()
	sources[follower.Morning] = a.morning
	sources[follower.Notice] = notice.Source{Gate: a.Gate, Examiner: a.Advice, Wall: a.Wall, Business: a.Business}
	a.Pushes = push.New(push.Options{
		DB: a.DB, Jobs: a.Jobs, Sources: sources, Gate: a.Gate, Outbox: a.Outbox,
		Market: a.Market, Policy: policy, Wall: a.Wall, Logger: a.Log,
	})
	if a.WeChat != nil {
		a.Pushes.Followers = a.WeChat
	}
	a.Schedules = &schedule.Service{
		DB: a.DB, Audit: a.Audit, Pushes: a.Pushes, Market: a.Market, Calendar: a.calendar,
		File: a.configuredSchedules(), CatchUp: c.Push.CatchUp,
	}
	a.Conversations = conversation.New(conversation.Options{
		DB: a.DB, Jobs: a.Jobs, Gate: a.Gate, Outbox: a.Outbox, WeChat: a.WeChat, Examiner: a.Advice,
		ConsoleURL: a.publicURL("/console/inbox"), Wall: a.Wall, Logger: a.Log,
	})
	a.ModelPortfolios.Gate, a.ModelPortfolios.Examiner = a.Gate, a.Advice
	a.ModelPortfolios.Alerts, a.ModelPortfolios.ConsoleURL = a.Outbox.Alerts, a.publicURL("/console/portfolios")
	a.Subscriptions = &subscription.Service{
		DB: a.DB, Jobs: a.Jobs, Audit: a.Audit, Portfolios: a.ModelPortfolios, Holdings: a.Holdings, Market: a.Market,
		Pushes: a.Pushes, RequireClient: c.Compliance.RequireClient, Wall: a.Wall,
	}
	a.ModelPortfolios.Announce, sources[follower.Rebalance] = a.Subscriptions.Announce, a.Subscriptions
	a.Account = a.newAccount()
	if a.Inbox, err = a.newInbox(); err != nil {
		return err
	}
	a.Board = overview.New(a.DB, a.Wall)
	a.Gateway = mcp.NewGateway(a.toolDeps())
	a.Reviews = &review.Service{
		DB: a.DB, Jobs: a.Jobs, Audit: a.Audit, Gate: a.Gate, Pushes: a.Pushes, Briefs: a.Briefs,
		Portfolios: a.ModelPortfolios, Alerts: a.Outbox.Alerts,
		Keys: a.Keys, ConsoleURL: a.publicURL("/console/reviews"), Wall: a.Wall,
		Strategies: a.Strategies,
	}
	a.Rules = &rulebased.Service{DB: a.DB, Audit: a.Audit, Portfolios: a.ModelPortfolios, Market: a.Market}
	a.ModelPortfolios.CheckApproval = a.Rules.CheckApproval
	rules := watch.Rules{MovePercent: c.Alerts.MovePercent, Cooldown: c.Alerts.Cooldown, DailyCap: c.Alerts.DailyCap}
	a.Watcher = watch.New(watch.Options{
		DB: a.DB, Jobs: a.Jobs, Market: a.Market, Strategies: a.Strategies, Pushes: a.Pushes,
		Rules: rules, Wall: a.Wall, Logger: a.Log,
	})
	return nil
}

func (a *App) newInbox() (*inbox.Inbox, error) {
	account := a.Config.WeChat
	options := inbox.Options{
		DB: a.DB, Jobs: a.Jobs, Gate: a.Gate, Outbox: a.Outbox, Strategies: a.Strategies, Advice: a.Advice,
		Holdings: a.Holdings, Holders: a.holders, Clients: a.Clients, Analyst: a.Analyst, Briefs: a.Briefs,
		Market: a.Market, Names: a.Names, Account: a.Account, Conversations: a.Conversations, Links: a.Links,
		Subscriptions: a.Subscriptions, Morning: a.morning,
		Menu: account.Menu, HasBackend: account.RelayURL != "", HasDesk: account.CustomerServiceDesk,
		PassiveReplies: account.PassiveReplies && wechat.Mode(account.Mode) != wechat.Plain,
		Wall:           a.Wall, Logger: a.Log,
	}
	if a.hasModel() {
		chat, err := a.chatModel()
		if err == nil {
			options.Classifier, err = intent.NewClassifier(chat, a.Files)
		}
		if err != nil {
			return nil, err
		}
	}
	return inbox.New(options), nil
}

func (a *App) apiKeys() access.Keys {
	keys := access.Keys{DB: a.DB}
	for _, configured := range a.Config.APIKeys {
		key := access.Key{Name: configured.Name, Secret: configured.Key, Login: configured.Staff}
		for _, scope := range configured.Scopes {
			key.Scopes = append(key.Scopes, access.Scope(scope))
		}
		keys.List = append(keys.List, key)
	}
	return keys
}

func (e *Env) newClients(db *model.DB) *client.Service {
	return &client.Service{
		DB: db, Wall: e.Wall,
		Erasers: []func(*model.Tx, ...string) error{
			portfolio.Erase, unreached.EraseContacts, budget.Erase, conversation.Erase, account.Erase,
			subscription.Eraser(e.Wall), delivery.EraseOpens,
		},
	}
}
