package mcp

import (
	"context"
	"encoding/json"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/report/backcheck"
)

func (s *Server) addPortfolioTools() {
	add(s, tool{
		name: "get_positions", title: "A follower's holdings",
		action: access.ReadClients, effects: readsOurData,
		description: "The instruments that one follower holds, with quantity and cost, and those they watch. A list is empty when nothing is on record.",
	}, s.positions)
	add(s, tool{
		name: "analyze_portfolio", title: "Portfolio value and risk",
		action: access.ReadResearch, effects: readsOutside,
		description: "Value, weights, profit, concentration and risk metrics of a follower's holdings or of given weights. " +
			"The metrics are those of today's weights rebalanced daily, on total returns; they are not the follower's own past results. " +
			"A figure that cannot be worked out is absent: read the notes.",
	}, s.analyse)
	add(s, tool{
		name: "get_strategy_accuracy", title: "Accuracy of past advice",
		action: access.ReadResearch, effects: readsOurData,
		description: "How often the directions that went out were not wrong, by instrument (the 200 most advised), action, engine, " +
			"prompt version and week. An accuracy means little alone: compare it with always, and mind samples, low and high.",
	}, s.accuracy)
}

type positionsArgs struct {
	UserID string `json:"user_id" max:"128" doc:"A customer id such as u_001, or a WeChat openid."`
}

type positionsResult struct {
	Positions []position      `json:"positions"`
	Watchlist []market.Symbol `json:"watchlist" doc:"The codes that the follower watches."`
}

// position carries its decimals as JSON numbers with every digit kept.
type position struct {
	Code     market.Symbol `json:"code"`
	Name     string        `json:"name"`
	Quantity json.Number   `json:"quantity" doc:"In shares or fund units."`
	Cost     json.Number   `json:"cost,omitempty" doc:"In yuan for one unit. Absent when unknown."`
	SplitOn  market.Date   `json:"split_on,omitempty" doc:"The latest split that the amounts were carried over."`
	Note     string        `json:"note,omitempty" doc:"Says so in Chinese, for the follower."`
}

func (s *Server) positions(ctx context.Context, args positionsArgs) (positionsResult, error) {
	book, err := s.Positions.Book(ctx, args.UserID)
	if err != nil {
		return positionsResult{}, err
	}
	positions := make([]position, len(book.Positions))
	for i, p := range book.Positions {
		positions[i] = position{Code: p.Symbol, Name: p.Name, Quantity: json.Number(p.Quantity.String())}
		if n := len(p.Splits); n > 0 {
			positions[i].SplitOn, positions[i].Note = p.Splits[n-1].Day, p.SplitNote()
		}
		if p.Cost.Valid {
			positions[i].Cost = json.Number(p.Cost.Decimal.String())
		}
	}
	return positionsResult{positions, append([]market.Symbol{}, book.Watchlist...)}, nil
}

// maxTallies keeps each list of a report within the size budget.
const maxTallies = 200

type accuracyArgs struct {
	From    string `json:"from,omitempty" max:"10" doc:"The first day of advice to count, as 2026-06-30."`
	To      string `json:"to,omitempty" max:"10" doc:"The last day."`
	Horizon int    `json:"horizon,omitempty" min:"1" max:"20" default:"1" doc:"Trading days after which advice is judged: 1, 5 or 20."`
}

func (s *Server) accuracy(ctx context.Context, args accuracyArgs) (backcheck.Report, error) {
	filter, err := backcheck.ParseFilter(args.From, args.To, args.Horizon)
	if err != nil {
		return backcheck.Report{}, err
	}
	report, err := s.Scorer.Report(ctx, filter)
	slices.SortStableFunc(report.ByInstrument, func(a, b backcheck.Tally) int { return b.Samples - a.Samples })
	report.ByInstrument = report.ByInstrument[:min(len(report.ByInstrument), maxTallies)]
	report.ByAuthor = report.ByAuthor[:min(len(report.ByAuthor), maxTallies)]
	report.ByWeek = report.ByWeek[max(0, len(report.ByWeek)-maxTallies):]
	return report, err
}
