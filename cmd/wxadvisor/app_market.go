package main

import (
	"context"
	"fmt"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/market/simulated"
	"wxadvisor/internal/market/tencent"
)

func (a *app) wireMarket(context.Context) error {
	calendar, err := a.config.Market.Calendar.Build()
	if err != nil {
		return err
	}
	options := market.Options{Calendar: calendar, Business: a.business, Wall: a.wall, Logger: a.log}
	for _, name := range a.config.Market.Sources {
		source, err := a.marketSource(name, calendar)
		if err != nil {
			return fmt.Errorf("market source %s: %w", name, err)
		}
		options.Sources = append(options.Sources, source)
	}
	a.market = market.NewService(options)
	return nil
}

func (a *app) marketSource(name string, calendar *market.Calendar) (market.Source, error) {
	hosts := a.config.Market.Hosts
	switch name {
	case "csv":
		return csvdir.New(a.config.Market.CSVDir)
	case "tencent":
		return tencent.New(tencent.Options{QuotesHost: hosts.TencentQuotes, BarsHost: hosts.TencentBars})
	default:
		return simulated.New(calendar), nil
	}
}
