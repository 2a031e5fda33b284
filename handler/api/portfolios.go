package api

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/portfolio/modelportfolio"
)

func (s *server) addModelPortfolios() {
	add(s, route{
		id: "list_portfolios", pattern: "GET /api/v1/portfolios", action: access.ReadResearch,
		summary:     "List the model portfolios",
		description: "Returns each one's definition and last recorded net value.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (portfolioList, error) {
		portfolios, err := s.ModelPortfolios.List(ctx)
		return portfolioList{portfolios}, err
	})
	add(s, route{
		id: "get_portfolio", pattern: "GET /api/v1/portfolios/{name}", action: access.ReadResearch,
		summary:     "Show a model portfolio's record",
		description: "Returns its net value at each close, from 1, beside the benchmark, with its holdings and every rebalance.",
	}, func(ctx context.Context, _ access.Actor, in portfolioName) (modelportfolio.Portfolio, error) {
		return s.ModelPortfolios.Get(ctx, in.Name)
	})
	add(s, route{
		id: "set_portfolio", pattern: "PUT /api/v1/portfolios/{name}", action: access.SetPortfolio,
		summary:     "Create or redefine a model portfolio",
		description: "A field left out is cleared. The title, the benchmark and the commission are fixed by the first rebalance.",
	}, s.ModelPortfolios.Put)
	add(s, route{
		id: "publish_rebalance", pattern: "POST /api/v1/portfolios/{name}/rebalances", action: access.PublishRebalance,
		summary: "Publish a model portfolio's new weights",
		description: "It fills at the next open, and can never be edited or taken back. In review mode it waits for an adviser. " +
			"A repeat gives the same rebalance.",
	}, s.ModelPortfolios.Publish)
	add(s, route{
		id: "confirm_moves", pattern: "POST /api/v1/portfolios/{name}/confirmations", action: access.ConfirmMoves,
		summary:     "Confirm a move beyond the price limits",
		description: "The record, which waits at the moves in its delay, stores that day for good and goes on.",
	}, s.ModelPortfolios.ConfirmMoves)
}

type portfolioList struct {
	Portfolios []modelportfolio.Summary `json:"portfolios"`
}

type portfolioName struct {
	Name string `json:"-" path:"name" doc:"The portfolio's name."`
}
