package main

import (
	"context"
	"encoding/json"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/strategy"
	"wxadvisor/mcp"
)

func (a *app) wireStrategy(ctx context.Context) error {
	a.tools = mcp.NewServer(mcp.Deps{Market: a.market, Positions: a.holdings, Analyst: a.analyst, Scorer: a.scorer, Version: version, Logger: a.log})
	tools, err := mcp.NewInProcessClient(ctx, a.tools)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, tools.Close)
	engine, err := a.engine()
	if err != nil {
		return err
	}
	summariser, err := a.summariser()
	if err != nil {
		return err
	}
	watchlist, err := a.config.Strategy.Symbols()
	if err != nil {
		return err
	}
	a.strategies = strategy.New(strategy.Options{
		DB: a.db, Tools: tools, Sessions: a.market, Engine: engine, Summariser: summariser, Watchlist: watchlist,
		Simulated: a.config.Market.IsSimulated(), Wall: a.wall, Logger: a.log,
	})
	return nil
}

func (a *app) engine() (strategy.Engine, error) {
	if a.config.Engine() == "rules" {
		return strategy.NewRulesEngine(), nil
	}
	client, err := a.chatModel()
	if err != nil {
		return nil, err
	}
	return strategy.NewLLMEngine(client, a.files, a.config.Strategy.PromptBudget)
}

// summariser is nil unless personal summaries are on.
func (a *app) summariser() (*strategy.Summariser, error) {
	if !a.config.Strategy.PersonalSummary {
		return nil, nil
	}
	client, err := a.chatModel()
	if err != nil {
		return nil, err
	}
	return strategy.NewSummariser(client, a.files, a.config.Strategy.PromptBudget)
}

func (a *app) chatModel() (*llm.Client, error) {
	endpoint := a.config.LLM
	return llm.New(llm.Options{
		BaseURL: endpoint.BaseURL, APIKey: endpoint.APIKey, Model: endpoint.Model,
		Timeout: endpoint.Timeout, MaxTokens: endpoint.MaxTokens, ExtraBody: json.RawMessage(endpoint.ExtraBody),
	})
}
