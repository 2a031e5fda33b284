// Package eastmoneynews is the news source "eastmoney": the unofficial feeds
// behind Eastmoney's news search and its company and fund announcements.
package eastmoneynews

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/news"
	"wxadvisor/internal/market/web"
	"wxadvisor/internal/platform/clock"
)

// searchParam asks for many more articles than are shown, as most only list the instrument.
const searchParam = `{"uid":"","keyword":%s,"type":["cmsArticleWebOld"],"client":"web","clientType":"web","clientVersion":"curr",` +
	`"param":{"cmsArticleWebOld":{"searchScope":"default","sort":"default","pageIndex":1,"pageSize":50,"preTag":"<em>","postTag":"</em>"}}}`

// Options configures a Source. A host is a base URL and may include a path; an
// empty one is the public host.
type Options struct {
	SearchHost, AnnouncementsHost, FundHost string
}

// Source reads Eastmoney's feeds. Its callers set the timeouts.
type Source struct {
	search, companies, funds feed
}

type feed struct {
	name, host, referer string
	client              *web.Client
}

// New returns a Source without contacting the hosts.
func New(opts Options) (*Source, error) {
	search, searchErr := newFeed("news search",
		cmp.Or(opts.SearchHost, "https://search-api-web.eastmoney.com"), "https://so.eastmoney.com/")
	companies, companiesErr := newFeed("announcements",
		cmp.Or(opts.AnnouncementsHost, "https://np-anotice-stock.eastmoney.com"), "")
	funds, fundsErr := newFeed("fund announcements",
		cmp.Or(opts.FundHost, "https://api.fund.eastmoney.com"), "https://fundf10.eastmoney.com/")
	if err := errors.Join(searchErr, companiesErr, fundsErr); err != nil {
		return nil, err
	}
	return &Source{search, companies, funds}, nil
}

func newFeed(name, host, referer string) (feed, error) {
	if !web.IsAddress(host) {
		return feed{}, fmt.Errorf("the host of Eastmoney's %s must be an http:// or https:// URL", name)
	}
	return feed{name, strings.TrimRight(host, "/"), referer, news.NewClient(clock.Wall{})}, nil
}

// Name implements market.NewsSource.
func (*Source) Name() string { return "eastmoney" }

// News implements market.NewsSource.
func (s *Source) News(ctx context.Context, symbol market.Symbol, name string) ([]market.Headline, error) {
	var (
		announced   []market.Headline
		announceErr error
		announcing  sync.WaitGroup
	)
	announcing.Go(func() { announced, announceErr = s.Announcements(ctx, symbol) })
	found, err := s.searchFor(ctx, cmp.Or(news.PlainName(name), symbol.Code()))
	announcing.Wait()
	return append(announced, news.About(found, symbol, name)...), errors.Join(err, announceErr)
}

// CompanyNews implements market.CompanyNewsSource. It searches by the first
// Chinese name, if there is one, as the articles are in Chinese.
func (s *Source) CompanyNews(ctx context.Context, names []string) ([]market.Headline, error) {
	chinese := slices.IndexFunc(names, func(name string) bool {
		return strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Han, r) })
	})
	found, err := s.searchFor(ctx, names[max(0, chinese)])
	return news.AboutCompany(found, names), err
}

func (s *Source) searchFor(ctx context.Context, keyword string) ([]market.Headline, error) {
	quoted, _ := json.Marshal(keyword) // a string always encodes
	param := url.QueryEscape(fmt.Sprintf(searchParam, quoted))
	return s.search.read(ctx, "/search/jsonp?cb=cb&param="+param, parseSearch)
}

// Announcements implements market.AnnouncementSource. They are filed under the instrument, so their titles need not name it.
func (s *Source) Announcements(ctx context.Context, symbol market.Symbol) ([]market.Headline, error) {
	code := url.QueryEscape(symbol.Code())
	switch symbol.Kind() {
	case market.KindStock:
		return s.companies.read(ctx, "/api/security/ann?sr=-1&page_size=20&page_index=1&ann_type=A&client_source=web&stock_list="+code,
			func(body []byte) ([]market.Headline, error) { return parseAnnouncements(body, code) })
	case market.KindIndex, market.KindConvertible, market.KindOther:
		return nil, nil // the same digits would fetch a company's or a fund's
	default:
		return s.funds.read(ctx, "/f10/JJGG?pageIndex=1&pageSize=20&type=0&fundcode="+code,
			func(body []byte) ([]market.Headline, error) { return parseFundAnnouncements(body, code) })
	}
}

func (f feed) read(
	ctx context.Context, path string, parse func([]byte) ([]market.Headline, error),
) (headlines []market.Headline, err error) {
	body, err := f.client.Get(ctx, f.host+path, f.referer)
	if err == nil {
		headlines, err = parse(body)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return headlines, nil
}
