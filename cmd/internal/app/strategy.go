package app

import (
	"context"
	"encoding/json"
	"slices"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/llm"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/risk"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/dify"
	"wxadvisor/mcp"
)

// wireStrategyTools starts the tools that read, and returns the options of strategies that use them.
func (a *App) wireStrategyTools(ctx context.Context) (options strategy.Options, err error) {
	c := a.Config
	options = strategy.Options{
		DB: a.DB, Sessions: a.Market, Watchlist: a.watchlist, Review: c.Compliance.Review,
		Simulated: c.Market.IsSimulated(), Wall: a.Wall, Logger: a.Log, Metrics: a.Metrics,
		CallsAtOnce: c.ModelCalls.AtOnce,
	}
	a.Tools = mcp.NewServer(a.toolDeps())
	if a.localTools, err = mcp.NewInProcessClient(ctx, a.Tools); err != nil {
		return options, err
	}
	options.Tools = a.localTools
	a.closers = append(a.closers, a.localTools.Close)
	if c.MCP.Remote.URL != "" {
		remote := a.remoteTools(a.localTools)
		options.Tools = remote
		a.closers = append(a.closers, remote.Close)
	}
	if options.Engine, err = a.engine(); err != nil || !c.Strategy.PersonalSummary {
		return options, err
	}
	chat, err := a.chatModel()
	if err == nil {
		options.Summariser, err = strategy.NewSummariser(chat, a.Files, c.Strategy.PromptBudget)
	}
	return options, err
}

func (a *App) toolDeps() mcp.Deps {
	followers := follower.Directory{DB: a.DB, Wall: a.Wall, MaxAge: a.Config.Push.FollowCache}
	if a.WeChat != nil {
		followers.Lookup = a.WeChat
	}
	return mcp.Deps{
		Market: a.Market, Positions: a.Holdings, Analyst: a.Analyst, Scorer: a.Scorer, Followers: followers, DB: a.DB,
		Audiences: a.Audiences, ModelPortfolios: a.ModelPortfolios,
		Library: a.Library, Pushes: a.Pushes, Audit: a.Audit, Version: Version, Logger: a.Log, Metrics: a.Metrics,
	}
}

// remoteTools returns a client of mcp.remote, which leaves the tools not listed there to local.
func (e *Env) remoteTools(local *mcp.Client) *mcp.Remote {
	server := e.Config.MCP.Remote
	return mcp.NewRemote(mcp.RemoteOptions{
		URL: server.URL, APIKey: server.APIKey, Timeout: server.Timeout, Tools: server.Tools,
	}, local)
}

// holders returns those of openids who may have holdings. Of a remote tool's, that is everyone.
func (a *App) holders(ctx context.Context, openids []string) ([]string, error) {
	if remote := a.Config.MCP.Remote; remote.URL != "" && slices.Contains(remote.Tools, "get_positions") {
		return openids, nil
	}
	return a.Holdings.Holders(ctx, openids)
}

func (a *App) engine() (strategy.Engine, error) {
	switch a.Config.Engine() {
	case "rules":
		return strategy.NewRulesEngine(), nil
	case "dify":
		flow := a.Config.Dify
		return dify.NewEngine(dify.Options{
			BaseURL: flow.BaseURL, APIKey: flow.APIKey, Timeout: flow.Timeout, Budget: a.budget,
		})
	}
	client, err := a.chatModel()
	if err != nil {
		return nil, err
	}
	return strategy.NewLLMEngine(client, a.Files, a.Config.Strategy.PromptBudget)
}

func (a *App) hasModel() bool { return a.Config.LLM.BaseURL != "" && a.Config.LLM.Model != "" }

func (a *App) chatModel() (*llm.Client, error) {
	endpoint := a.Config.LLM
	return llm.New(llm.Options{
		BaseURL: endpoint.BaseURL, APIKey: endpoint.APIKey, Model: endpoint.Model, Budget: a.budget,
		Timeout: endpoint.Timeout, MaxTokens: endpoint.MaxTokens, ExtraBody: json.RawMessage(endpoint.ExtraBody),
	})
}

// strategiesOver wires the strategy job as the service does, but with tools that draw on prices.
func (a *App) strategiesOver(ctx context.Context, prices *market.Service) (strategy.Options, error) {
	other := *a
	other.Market, other.Analyst = prices, risk.NewAnalyst(prices)
	options, err := other.wireStrategyTools(ctx)
	a.closers = other.closers
	return options, err
}
