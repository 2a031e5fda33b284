package mcp

import (
	"context"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
)

func (s *Server) addModelPortfolioTools() {
	add(s, tool{
		name: "list_model_portfolios", title: "Model portfolios",
		action: access.ReadResearch, effects: readsOurData,
		description: "The model portfolios (投顾组合) that the desk publishes, each with its risk rating and last net value. " +
			"For a follower's own holdings use get_positions.",
	}, s.listModelPortfolios)
	add(s, tool{
		name: "get_model_portfolio", title: "A model portfolio's record",
		action: access.ReadResearch, effects: readsOutside,
		description: "One model portfolio's return and drawdown since it began, beside its benchmark's, with its holdings " +
			"and its latest net values and rebalances. Weights and returns are fractions. The record is of no real " +
			"account: call it 模拟组合, and give the drawdown and the benchmark with any return.",
	}, s.modelPortfolio)
}

type modelPortfolioSummary struct {
	Name        string        `json:"name"`
	Title       string        `json:"title"`
	Description string        `json:"description,omitempty"`
	Risk        client.Risk   `json:"risk"`
	Benchmark   market.Symbol `json:"benchmark"`
	Tiers       []string      `json:"tiers,omitempty" doc:"The service tiers that may follow it. Without any, all may."`
	StartedOn   market.Date   `json:"started_on,omitempty" doc:"The day on which its net value was 1. Absent until it is published."`
	Date        market.Date   `json:"date,omitempty"`
	Value       float64       `json:"value,omitempty" doc:"The net value at that date's close."`
	Simulated   bool          `json:"simulated,omitempty" doc:"The prices are made up."`
}

func modelPortfolioSummaryOf(s modelportfolio.Summary) modelPortfolioSummary {
	return modelPortfolioSummary{
		s.Name, s.Title, s.Description, s.Risk, s.Benchmark, s.Tiers, s.StartedOn, s.Date, s.Value, s.Simulated,
	}
}

type modelPortfolioList struct {
	Portfolios []modelPortfolioSummary `json:"portfolios"`
}

type modelPortfolioListArgs struct {
	MaxRisk int `json:"max_risk,omitempty" default:"5" min:"1" max:"5" doc:"Leave out those rated higher: 3 keeps R1 to R3."`
}

func (s *Server) listModelPortfolios(ctx context.Context, args modelPortfolioListArgs) (modelPortfolioList, error) {
	summaries, err := s.ModelPortfolios.List(ctx)
	summaries = slices.DeleteFunc(summaries, func(p modelportfolio.Summary) bool { return p.Risk.Level() > args.MaxRisk })
	return modelPortfolioList{collect.Map(summaries, modelPortfolioSummaryOf)}, err
}

type modelPortfolioArgs struct {
	Name       string `json:"name" max:"32" doc:"The portfolio's name, as list_model_portfolios gives it."`
	Days       int    `json:"days,omitempty" default:"20" min:"0" max:"1300" doc:"How many of the latest net values to give."`
	Rebalances int    `json:"rebalances,omitempty" default:"3" min:"0" max:"50" doc:"How many of the latest rebalances to give."`
}

type modelPortfolioRecord struct {
	Portfolio      modelPortfolioSummary      `json:"portfolio"`
	Stats          nav.Stats                  `json:"stats" doc:"Of the whole record, after costs."`
	BenchmarkStats nav.Stats                  `json:"benchmark_stats"`
	NAV            []nav.Point                `json:"nav" doc:"Oldest first."`
	Holdings       []modelportfolio.Holding   `json:"holdings"`
	Cash           float64                    `json:"cash"`
	Rebalances     []modelportfolio.Rebalance `json:"rebalances" doc:"Newest first."`
	Assumptions    []string                   `json:"assumptions"`
	Delay          *modelportfolio.Delay      `json:"delay,omitempty" doc:"Why the record stops short of the last close, if it does."`
}

func (s *Server) modelPortfolio(ctx context.Context, args modelPortfolioArgs) (modelPortfolioRecord, error) {
	p, err := s.ModelPortfolios.Get(ctx, args.Name)
	return modelPortfolioRecord{
		Portfolio: modelPortfolioSummaryOf(p.Summary), Stats: p.Stats, BenchmarkStats: p.BenchmarkStats,
		NAV: p.NAV[max(0, len(p.NAV)-args.Days):], Holdings: p.Holdings, Cash: p.Cash,
		Rebalances: p.Rebalances[:min(len(p.Rebalances), args.Rebalances)], Assumptions: p.Assumptions, Delay: p.Delay,
	}, err
}
