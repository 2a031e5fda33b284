package main

import (
	"context"

	"wxadvisor/internal/backcheck"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/risk"
)

func (a *app) wirePortfolio(context.Context) error {
	a.holdings = portfolio.NewStore(a.db, a.jobs, a.wall)
	a.analyst = risk.NewAnalyst(a.market)
	a.scorer = backcheck.New(backcheck.Options{
		DB: a.db, Market: a.market, Thresholds: backcheck.Thresholds(a.config.Backcheck),
		Simulated: a.config.Market.IsSimulated(), Logger: a.log,
	})
	return nil
}
