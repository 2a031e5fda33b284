package configs

import (
	"slices"

	"wxadvisor/internal/market"
)

// Market says where prices and news come from.
type Market struct {
	Sources      []string    `yaml:"sources"`
	CSVDir       string      `yaml:"csv_dir"`
	NewsSources  []string    `yaml:"news_sources"`
	RSSFeeds     []string    `yaml:"rss_feeds"`
	RSSFeedsFile string      `yaml:"rss_feeds_file"`
	Hosts        MarketHosts `yaml:"hosts"`
	Calendar     Calendar    `yaml:"calendar"`
}

// MarketHosts replaces the feeds' usual base URLs.
type MarketHosts struct {
	TencentQuotes          string `yaml:"tencent_quotes"`
	TencentBars            string `yaml:"tencent_bars"`
	TencentSearch          string `yaml:"tencent_search"`
	TencentLists           string `yaml:"tencent_lists"`
	SinaQuotes             string `yaml:"sina_quotes"`
	SinaNAV                string `yaml:"sina_nav"`
	SinaLists              string `yaml:"sina_lists"`
	EastmoneyQuotes        string `yaml:"eastmoney_quotes"`
	EastmoneyBars          string `yaml:"eastmoney_bars"`
	EastmoneyNAV           string `yaml:"eastmoney_nav"`
	EastmoneyNews          string `yaml:"eastmoney_news"`
	EastmoneyAnnouncements string `yaml:"eastmoney_announcements"`
	SZSECalendar           string `yaml:"szse_calendar"`
}

// Calendar extends the built-in exchange calendar.
type Calendar struct {
	Closed  []string `yaml:"closed"`
	Through string   `yaml:"through"`
}

func (c *Config) validateMarket(p *problems) {
	m := c.Market
	p.check(len(m.Sources) > 0, "market.sources", "must name at least one source")
	for _, source := range m.Sources {
		p.oneOf("market.sources", source, "tencent", "sina", "eastmoney", "csv", "simulated")
	}
	p.check(m.CSVDir != "" || !slices.Contains(m.Sources, "csv"), "market.csv_dir", "is required for the csv source")
	for _, source := range m.NewsSources {
		p.oneOf("market.news_sources", source, "eastmoney", "rss")
	}
	p.check(len(m.RSSFeeds) > 0 || !slices.Contains(m.NewsSources, "rss"),
		"market.rss_feeds", "is required for the rss news source")
	for _, feed := range m.RSSFeeds {
		p.webURL("market.rss_feeds", feed)
	}
	p.webURL("market.hosts.tencent_quotes", m.Hosts.TencentQuotes)
	p.webURL("market.hosts.tencent_bars", m.Hosts.TencentBars)
	p.webURL("market.hosts.tencent_search", m.Hosts.TencentSearch)
	p.webURL("market.hosts.tencent_lists", m.Hosts.TencentLists)
	p.webURL("market.hosts.sina_quotes", m.Hosts.SinaQuotes)
	p.webURL("market.hosts.sina_nav", m.Hosts.SinaNAV)
	p.webURL("market.hosts.sina_lists", m.Hosts.SinaLists)
	p.webURL("market.hosts.eastmoney_quotes", m.Hosts.EastmoneyQuotes)
	p.webURL("market.hosts.eastmoney_bars", m.Hosts.EastmoneyBars)
	p.webURL("market.hosts.eastmoney_nav", m.Hosts.EastmoneyNAV)
	p.webURL("market.hosts.eastmoney_news", m.Hosts.EastmoneyNews)
	p.webURL("market.hosts.eastmoney_announcements", m.Hosts.EastmoneyAnnouncements)
	p.webURL("market.hosts.szse_calendar", m.Hosts.SZSECalendar)
	_, err := m.Calendar.Build()
	p.add("market.calendar", err)
}

// IsSimulated reports whether prices are made up.
func (m Market) IsSimulated() bool { return slices.Contains(m.Sources, "simulated") }

// Build returns the built-in calendar with these additions.
func (c Calendar) Build() (*market.Calendar, error) {
	closed := make([]market.Date, len(c.Closed))
	for i, day := range c.Closed {
		closed[i] = market.Date(day)
	}
	return market.NewCalendar(closed, market.Date(c.Through))
}
