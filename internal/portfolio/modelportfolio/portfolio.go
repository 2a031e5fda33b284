package modelportfolio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

// Summary is a portfolio's definition and where its record stands.
type Summary struct {
	Name string `json:"name"`
	Definition
	CreatedBy string `json:"created_by"`
	Version   string `json:"version" doc:"The version of its definition."`
	// StartedOn, Date and Value are of the first and the last net value. They are absent until the first publication.
	StartedOn market.Date `json:"started_on,omitempty"`
	Date      market.Date `json:"date,omitempty"`
	Value     float64     `json:"value,omitempty"`
	// BehindSince is the first day that the record lacks, from a day after that close.
	BehindSince market.Date `json:"behind_since,omitempty"`
	// RulePaused says that it was wound up, so its rule proposes nothing until a rebalance or a new rule.
	RulePaused bool `json:"rule_paused,omitempty"`
	// Simulated marks a record of made-up prices.
	Simulated bool `json:"simulated,omitempty"`
}

// Portfolio is a portfolio's whole record.
type Portfolio struct {
	Summary
	// NAV has a point for each trading day's close, from 1. BenchmarkNAV has the same days.
	NAV            []nav.Point `json:"nav"`
	BenchmarkNAV   []nav.Point `json:"benchmark_nav"`
	Stats          nav.Stats   `json:"stats"`
	BenchmarkStats nav.Stats   `json:"benchmark_stats"`
	// Holdings, largest first, and Cash are the weights at the last recorded close.
	Holdings []Holding `json:"holdings"`
	Cash     float64   `json:"cash"`
	// Rebalances are those that were published, newest first.
	Rebalances []Rebalance `json:"rebalances"`
	// RebalanceVersion also changes with one that awaits review.
	RebalanceVersion string `json:"rebalance_version" doc:"The version to send with the next rebalance."`
	// Assumptions say, in Chinese, how the record is made and what it charges.
	Assumptions []string `json:"assumptions"`
	Delay       *Delay   `json:"delay,omitempty"`
}

// Holding is an instrument that a portfolio holds.
type Holding struct {
	Symbol market.Symbol `json:"symbol"`
	Name   string        `json:"name,omitempty"`
	Weight float64       `json:"weight"`
	Units  float64       `json:"units"`
	Price  float64       `json:"price"`
	// Risk is its rating today, which may have been raised above the portfolio's since it was bought.
	Risk client.Risk `json:"risk,omitempty"`
}

func (s *Service) summaryOf(p model.ModelPortfolio, last model.PortfolioDay) Summary {
	return Summary{
		Name: p.Name, Definition: definitionOf(p), CreatedBy: p.CreatedBy, Version: definitionVersion(p),
		StartedOn: market.Date(p.StartedOn), Date: market.Date(last.Day), Value: last.NetValue, Simulated: p.Simulated,
		BehindSince: s.behindSince(market.Date(last.Day)), RulePaused: p.RulePaused && p.Rule != "",
	}
}

// Summary returns a portfolio as it is stored, without asking the market.
func (s *Service) Summary(ctx context.Context, name string) (Summary, error) {
	p, err := Take(s.DB.Read(ctx), name)
	if err != nil {
		return Summary{}, err
	}
	last, _, err := lastDay(s.DB.Read(ctx), name)
	return s.summaryOf(p, last), err
}

// List is Summary for every portfolio, in order of name.
func (s *Service) List(ctx context.Context) ([]Summary, error) {
	rows, err := model.Find[model.ModelPortfolio](s.DB.Read(ctx).Order("name"))
	summaries := make([]Summary, len(rows))
	for i, p := range rows {
		last, _, err := lastDay(s.DB.Read(ctx), p.Name)
		if err != nil {
			return nil, err
		}
		summaries[i] = s.summaryOf(p, last)
	}
	return summaries, err
}

// Get brings a portfolio's record up to date, as far as the bars allow, and returns it.
func (s *Service) Get(ctx context.Context, name string) (Portfolio, error) {
	db := s.DB.Read(ctx)
	p, err := Take(db, name)
	if err != nil {
		return Portfolio{}, err
	}
	delay, err := s.catchUpBriefly(ctx, p)
	if err != nil {
		return Portfolio{}, err
	}
	last, book, err := lastDay(db, name)
	if err != nil {
		return Portfolio{}, err
	}
	days, badDays := storedDays(db.Where("day <= ?", last.Day), name)
	submitted, badLast := lastSubmitted(db, name) // first, so that the version is never ahead of the rebalances
	rebalances, badRebalances := published(db, name, 0)
	ratings, badRatings := client.RiskLevels(db, book.Symbols())
	if err := cmp.Or(badDays, badLast, badRebalances, badRatings); err != nil {
		return Portfolio{}, err
	}

	out := Portfolio{
		Summary: s.summaryOf(p, last), NAV: make([]nav.Point, len(days)), BenchmarkNAV: make([]nav.Point, len(days)),
		Holdings: holdingsOf(book, namesIn(rebalances), ratings), Cash: book.Cash / book.Value(),
		Rebalances: make([]Rebalance, len(rebalances)), Assumptions: assumptions(p), Delay: delay,
		RebalanceVersion: rebalanceVersion(submitted),
	}
	for i, day := range days {
		out.NAV[i] = nav.Point{Date: market.Date(day.Day), Value: day.NetValue}
		out.BenchmarkNAV[i] = nav.Point{Date: market.Date(day.Day), Value: day.BenchmarkValue}
	}
	out.Stats, out.BenchmarkStats = nav.StatsOf(out.NAV), nav.StatsOf(out.BenchmarkNAV)
	for i, row := range rebalances {
		if out.Rebalances[i], err = s.outcomeOf(p, row, rebalances[i+1:], days); err != nil {
			return Portfolio{}, err
		}
	}
	slices.Reverse(out.Rebalances)
	return out, nil
}

func holdingsOf(book *nav.Book, names map[market.Symbol]string, ratings map[market.Symbol]int) []Holding {
	holdings, weights := []Holding{}, book.Weights()
	for _, symbol := range weights.Symbols() {
		position := book.Positions[symbol]
		holdings = append(holdings, Holding{
			symbol, names[symbol], weights[symbol], position.Units, position.Price, client.RiskOf(ratings[symbol]),
		})
	}
	slices.SortStableFunc(holdings, func(a, b Holding) int { return cmp.Compare(b.Weight, a.Weight) })
	return holdings
}

func assumptions(p model.ModelPortfolio) []string {
	benchmark := "业绩基准含分红再投资，不计费用。"
	if market.Symbol(p.Benchmark).Kind() == market.KindIndex {
		benchmark = "业绩基准按指数点位计算，不计费用；价格指数不含成分股分红，而组合净值含分红。"
	}
	lines := []string{
		"本组合为模拟组合，并非实际交易。净值自首次发布起从 1 开始，记录不可回溯或修改。",
		"调仓按发布后下一个开盘价成交，份额可为小数，不计滑点；两次调仓之间权重随行情变动。",
		fmt.Sprintf("买卖均按 %.4g%% 扣除佣金；卖出股票另扣印花税 0.05%%（2023年8月28日前为 0.1%%）。", 100*p.Commission),
		"不计最低佣金、过户费、红利税、投顾服务费和现金利息。",
		"现金分红计入现金；拆分、送转按比例调整份额。除权除息日在停牌期间的，于复牌日计入。",
		"停牌、开盘涨停的买入和开盘跌停的卖出顺延至下一个开盘；停牌或退市的持仓按最后收盘价估值。",
		benchmark,
	}
	if p.Simulated {
		lines = append(lines, "所用行情为演示用的虚构数据，并非真实价格。")
	}
	return lines
}
