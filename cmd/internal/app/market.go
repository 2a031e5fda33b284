package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/market/eastmoney"
	"wxadvisor/internal/market/news/eastmoneynews"
	"wxadvisor/internal/market/news/rss"
	"wxadvisor/internal/market/simulated"
	"wxadvisor/internal/market/sina"
	"wxadvisor/internal/market/tencent"
	"wxadvisor/internal/portfolio/risk"
)

// MarketOptions returns the configured sources of prices and news, newly built.
func (a *App) MarketOptions() (market.Options, error) {
	var failures []error
	options := a.marketOptions(func(part, name string, err error) {
		failures = append(failures, fmt.Errorf("%s source %s: %w", part, name, err))
	})
	return options, errors.Join(failures...)
}

// marketOptions leaves out each source that cannot be built, and reports it to failed.
func (a *App) marketOptions(failed func(part, name string, err error)) market.Options {
	options := market.Options{DB: a.DB, Calendar: a.calendar, Business: a.Business, Wall: a.Wall, Logger: a.Log}
	for _, name := range a.Config.Market.Sources {
		if source, err := a.marketSource(name); err != nil {
			failed("market", name, err)
		} else {
			options.Sources = append(options.Sources, source)
		}
	}
	for _, name := range a.Config.Market.NewsSources {
		if source, err := a.newsSource(name); err != nil {
			failed("news", name, err)
		} else {
			options.NewsSources = append(options.NewsSources, source)
		}
	}
	return options
}

func (a *App) marketSource(name string) (market.Source, error) {
	hosts := a.Config.Market.Hosts
	switch name {
	case "csv":
		return csvdir.New(a.Config.Market.CSVDir)
	case "tencent":
		return tencent.New(tencent.Options{
			QuotesHost: hosts.TencentQuotes, BarsHost: hosts.TencentBars, SearchHost: hosts.TencentSearch,
			ListsHost: hosts.TencentLists, Clock: a.Wall,
		})
	case "sina":
		return sina.New(sina.Options{
			QuotesHost: hosts.SinaQuotes, NAVHost: hosts.SinaNAV, ListsHost: hosts.SinaLists, Clock: a.Wall,
		})
	case "eastmoney":
		return eastmoney.New(eastmoney.Options{
			QuotesHost: hosts.EastmoneyQuotes, BarsHost: hosts.EastmoneyBars, NAVHost: hosts.EastmoneyNAV,
			Clock: a.Wall,
		})
	default:
		return simulated.New(a.calendar), nil
	}
}

func (a *App) newsSource(name string) (market.NewsSource, error) {
	if name == "rss" {
		return rss.New(a.Config.Market.RSSFeeds)
	}
	hosts := a.Config.Market.Hosts
	return eastmoneynews.New(eastmoneynews.Options{
		SearchHost: hosts.EastmoneyNews, AnnouncementsHost: hosts.EastmoneyAnnouncements, FundHost: hosts.EastmoneyNAV,
	})
}

// standingSymbols returns the instruments that strategies use whatever followers hold.
func (a *App) standingSymbols(ctx context.Context) ([]market.Symbol, error) {
	symbols := append(slices.Clone(a.watchlist), risk.DefaultBenchmark)
	schedules, err := a.Schedules.File.All(a.DB.Read(ctx))
	for _, s := range schedules {
		symbols = append(symbols, s.Spec().TargetCodes...)
	}
	return symbols, err
}
