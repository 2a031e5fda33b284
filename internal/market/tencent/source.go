// Package tencent is the market source "tencent": the unofficial quote, daily-bar
// and search feeds behind Tencent's finance pages.
package tencent

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
	"wxadvisor/internal/platform/clock"
)

const name = "tencent"

// Options configures a Source. A host is a base URL and may include a path; an
// empty one is the public host.
type Options struct {
	QuotesHost, BarsHost, SearchHost string
	// ListsHost serves rankings. It defaults to QuotesHost if that is set, so a redirected feed reaches no public host.
	ListsHost string
	Clock     clock.Clock // default: the system clock
}

// Source reads Tencent's feeds.
type Source struct {
	quotes, bars, search, lists *feed.Host
}

// New returns a Source without contacting the hosts.
func New(opts Options) (*Source, error) {
	host := func(part, url string) (*feed.Host, error) {
		return feed.NewHost(feed.Config{
			Source: name, Part: part, URL: url, Clock: opts.Clock, Rate: 5, Burst: 10, BlockPause: 10 * time.Minute,
		})
	}
	quotes, quotesErr := host("quotes", cmp.Or(opts.QuotesHost, "https://qt.gtimg.cn"))
	bars, barsErr := host("bars", cmp.Or(opts.BarsHost, "https://web.ifzq.gtimg.cn"))
	search, searchErr := host("search", cmp.Or(opts.SearchHost, "https://smartbox.gtimg.cn"))
	lists, listsErr := host("lists", cmp.Or(opts.ListsHost, opts.QuotesHost, "https://proxy.finance.qq.com"))
	if err := errors.Join(quotesErr, barsErr, searchErr, listsErr); err != nil {
		return nil, err
	}
	return &Source{quotes, bars, search, lists}, nil
}

// Name implements market.Source.
func (*Source) Name() string { return name }

// Samples implements market.Sampler.
func (*Source) Samples() (quotes, bars []market.Symbol) {
	return []market.Symbol{feed.SampleETF, feed.SampleFund}, []market.Symbol{feed.SampleETF}
}

// Health implements market.Feed.
func (s *Source) Health() []market.SourceHealth {
	return feed.Health(s.quotes, s.bars, s.search, s.lists)
}

// shares converts the feed's volume, which is in lots except on the STAR Market.
func shares(symbol market.Symbol, volume float64) int64 {
	if strings.HasPrefix(string(symbol), "sh68") {
		return int64(math.Round(volume))
	}
	return feed.Shares(symbol, volume)
}
