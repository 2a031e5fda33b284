package configs

import (
	"slices"

	"wxadvisor/internal/market"
)

// Market says where prices come from.
type Market struct {
	Sources     []string    `yaml:"sources"`
	CSVDir      string      `yaml:"csv_dir"`
	NewsSources []string    `yaml:"news_sources"`
	Hosts       MarketHosts `yaml:"hosts"`
	Calendar    Calendar    `yaml:"calendar"`
}

// MarketHosts replaces the feeds' usual base URLs.
type MarketHosts struct {
	TencentQuotes string `yaml:"tencent_quotes"`
	TencentBars   string `yaml:"tencent_bars"`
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
		p.oneOf("market.sources", source, "csv", "tencent", "simulated")
	}
	p.check(m.CSVDir != "" || !slices.Contains(m.Sources, "csv"), "market.csv_dir", "is required for the csv source")
	p.check(len(m.NewsSources) == 0, "market.news_sources", "must be empty: there is no news source yet")
	p.webURL("market.hosts.tencent_quotes", m.Hosts.TencentQuotes)
	p.webURL("market.hosts.tencent_bars", m.Hosts.TencentBars)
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
