// Package sina is the market source "sina": the unofficial quote and fund NAV
// feeds behind Sina's finance pages. It has no bars of listed instruments.
package sina

import (
	"cmp"
	"context"
	"errors"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
	"wxadvisor/internal/platform/clock"
)

const name = "sina"

// Options configures a Source. A host is a base URL and may include a path; an
// empty one is the public host.
type Options struct {
	QuotesHost, NAVHost string
	// ListsHost serves rankings. It defaults to QuotesHost if that is set, so a redirected feed reaches no public host.
	ListsHost string
	Clock     clock.Clock // default: the system clock
}

// Source reads Sina's feeds.
type Source struct {
	quotes, nav, lists *feed.Host
}

// New returns a Source without contacting the hosts.
func New(opts Options) (*Source, error) {
	host := func(part, url string) (*feed.Host, error) {
		return feed.NewHost(feed.Config{
			Source: name, Part: part, URL: url, Clock: opts.Clock, Referer: "https://finance.sina.com.cn/",
			Rate: 3, Burst: 20, BlockPause: 10 * time.Minute, // the burst lets a failed batch be halved to its end
		})
	}
	quotes, quotesErr := host("quotes", cmp.Or(opts.QuotesHost, "https://hq.sinajs.cn"))
	nav, navErr := host("nav", cmp.Or(opts.NAVHost, "https://stock.finance.sina.com.cn"))
	lists, listsErr := host("lists", cmp.Or(opts.ListsHost, opts.QuotesHost, "https://vip.stock.finance.sina.com.cn"))
	if err := errors.Join(quotesErr, navErr, listsErr); err != nil {
		return nil, err
	}
	return &Source{quotes, nav, lists}, nil
}

// Name implements market.Source.
func (*Source) Name() string { return name }

// Samples implements market.Sampler.
func (*Source) Samples() (quotes, bars []market.Symbol) {
	return []market.Symbol{feed.SampleETF, feed.SampleFund}, []market.Symbol{feed.SampleFund}
}

// Health implements market.Feed.
func (s *Source) Health() []market.SourceHealth { return feed.Health(s.quotes, s.nav, s.lists) }

// TradedDays implements market.Source: a quote says nothing of the days before it.
func (*Source) TradedDays(context.Context, market.Date, market.Date) ([]market.Date, error) {
	return nil, errors.ErrUnsupported
}
