package configs

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/wechat"
)

const minAPIKeyLength = 16

// problems collects everything wrong, so that one run shows it all.
type problems []error

func (p *problems) check(ok bool, key, format string, args ...any) {
	if !ok {
		*p = append(*p, fmt.Errorf("%s %s", key, fmt.Sprintf(format, args...)))
	}
}

func (p *problems) add(key string, err error) {
	if err != nil {
		*p = append(*p, fmt.Errorf("%s: %w", key, err))
	}
}

func (p *problems) between(key string, value, low, high float64) {
	p.check(low <= value && value <= high, key, "must be from %v to %v", low, high)
}

func (p *problems) oneOf(key, value string, allowed ...string) {
	p.check(slices.Contains(allowed, value), key, "is %.40q; it must be one of %s", value, strings.Join(allowed, ", "))
}

// url checks an address, if it is set, without quoting it.
func (p *problems) url(key, address string, schemes ...string) {
	if address == "" {
		return
	}
	u, err := url.Parse(address)
	// A database's query may name a socket in place of a host.
	p.check(err == nil && slices.Contains(schemes, u.Scheme) && (u.Host != "" || key == "database" && u.RawQuery != ""),
		key, "must be a URL that starts with %s://", strings.Join(schemes, ":// or "))
}

func (p *problems) webURL(key, address string) { p.url(key, address, "https", "http") }

// Validate checks every value that is set. What only some commands need is
// checked by RequireAccount.
func (c *Config) Validate() error {
	var p problems
	_, port, _ := net.SplitHostPort(c.Listen)
	_, err := strconv.ParseUint(port, 10, 16)
	p.check(err == nil, "listen", "must be an address and port, such as 127.0.0.1:8080")
	p.webURL("public_url", c.PublicURL)
	p.check(len(c.PublicURL) <= 200 && !strings.ContainsAny(c.PublicURL, `?#"<> `),
		"public_url", "must be at most 200 bytes, without a query")
	for _, proxy := range c.TrustedProxies {
		_, _, err := net.ParseCIDR(proxy)
		p.check(err == nil || net.ParseIP(proxy) != nil,
			"trusted_proxies", "has %.50q; it takes addresses, and networks such as 10.0.0.0/8", proxy)
	}
	p.check(c.DataDir != "", "data_dir", "must not be empty")
	p.url("database", c.Database, "postgres", "postgresql", "mysql")
	p.url("redis", c.Redis, "redis", "rediss")
	p.check(c.LinkLifetime >= time.Minute, "link_lifetime", "must be at least 1m")
	p.oneOf("log.format", c.Log.Format, "text", "json")

	c.validateAPIKeys(&p)
	c.validateWeChat(&p)
	c.validateRobots(&p)
	c.validatePush(&p)
	c.validateMarket(&p)
	c.validateStrategy(&p)
	c.validateAdvice(&p)
	c.validateFilings(&p)
	c.validateIntegrations(&p)
	c.validateSimulation(&p)
	return errors.Join(p...)
}

// RequireAccount checks that the Official Account's credentials are set.
func (c *Config) RequireAccount() error {
	var p problems
	p.check(c.WeChat.AppID != "", "wechat.app_id", "is required")
	p.check(c.WeChat.AppSecret != "" || c.WeChat.TokenService.URL != "",
		"wechat.app_secret", "is required unless wechat.token_service is set")
	p.check(c.WeChat.Token != "", "wechat.token", "is required")
	p.check(c.WeChat.AESKey != "" || c.WeChat.Mode == "plain",
		"wechat.aes_key", "is required unless wechat.mode is plain")
	p.check(c.PublicURL != "", "public_url", "is required")
	if len(p) > 0 {
		return fmt.Errorf("the configuration has no complete account (put one in the file that --config names, or try `wxadvisor demo`): %w", errors.Join(p...))
	}
	return nil
}

func (c *Config) validateAPIKeys(p *problems) {
	for i, key := range c.APIKeys {
		at := fmt.Sprintf("api_keys[%d]", i)
		p.check(key.Name != "" && len(key.Name) <= 64, at+".name", "must be 1 to 64 bytes")
		p.check(len(key.Key) >= minAPIKeyLength, at+".key", "must be at least %d characters", minAPIKeyLength)
		p.check(len(key.Scopes) > 0, at+".scopes", "must name at least one scope")
		for _, scope := range key.Scopes {
			p.oneOf(at+".scopes", scope, "read", "push", "clients", "control", "audit")
		}
		repeated := slices.ContainsFunc(c.APIKeys[:i], func(other APIKey) bool {
			return other.Name == key.Name || other.Key == key.Key
		})
		p.check(!repeated, at, "repeats an earlier name or key")
	}
}

func (c *Config) validateWeChat(p *problems) {
	w := c.WeChat
	p.oneOf("wechat.mode", w.Mode, "plain", "compatible", "safe")
	p.check(w.AESKey == "" || len(w.AESKey) == 43, "wechat.aes_key", "must be the 43 characters of the EncodingAESKey")
	p.check(w.APIBase != "", "wechat.api_base", "must not be empty")
	p.webURL("wechat.api_base", w.APIBase)
	p.webURL("wechat.relay_url", w.RelayURL)
	p.check(w.RelayURL == "" || w.RelayURL != strings.TrimSuffix(c.PublicURL, "/")+"/wechat",
		"wechat.relay_url", "must be your other backend, not this service's own callback")
	service := w.TokenService
	p.webURL("wechat.token_service.url", service.URL)
	p.check(service.URL != "" || service.APIKey == "", "wechat.token_service.url", "is required with its api_key")
	p.check(service.APIKey != "" || service.Header == "", "wechat.token_service.api_key", "is required with its header")
	p.check(w.Timeout > 0 && w.Timeout <= 15*time.Second, "wechat.timeout", "must be more than 0s and at most 15s")
	p.check(w.SendRate >= 0 && w.SendRate <= 1_000_000, "wechat.send_rate", "must be from 0 (unthrottled) to 1000000")
	p.check(w.DailyQuota > 0 && w.DailyQuota <= 2_000_000_000, "wechat.daily_quota", "must be from 1 to 2000000000")
	p.between("wechat.quota_reserve_percent", float64(w.QuotaReservePercent), 0, 99)
	template := w.Templates.Strategy
	p.check((template.ID == "") == (len(template.Fields) == 0), "wechat.templates.strategy", "needs both id and fields")
	p.check(len(template.ID) <= 128, "wechat.templates.strategy.id", "must be at most 128 bytes")
	p.add("wechat.menu", wechat.ValidateMenu(w.Menu))
}

func (c *Config) validateRobots(p *problems) {
	for i, robot := range c.Robots {
		at := fmt.Sprintf("robots[%d]", i)
		p.check(robot.Name != "" && len(robot.Name) <= 64, at+".name", "must be 1 to 64 bytes")
		p.oneOf(at+".kind", robot.Kind, "wecom", "dingtalk", "feishu")
		p.check(robot.URL != "", at+".url", "is required")
		p.webURL(at+".url", robot.URL)
		repeated := slices.ContainsFunc(c.Robots[:i], func(other Robot) bool { return other.Name == robot.Name })
		p.check(!repeated, at+".name", "is used twice")
	}
}

func (c *Config) validateStrategy(p *problems) {
	p.oneOf("strategy.engine", c.Engine(), "llm", "dify", "rules")
	if c.Engine() == "llm" {
		p.check(c.LLM.BaseURL != "", "llm.base_url", "is required for the llm engine")
		p.check(c.LLM.Model != "", "llm.model", "is required for the llm engine")
	}
	p.webURL("llm.base_url", c.LLM.BaseURL)
	p.check(c.LLM.Timeout > 0, "llm.timeout", "must be more than 0s")
	p.check(c.LLM.MaxTokens > 0, "llm.max_tokens", "must be more than 0")
	p.check(c.Strategy.PromptBudget >= 0, "strategy.prompt_budget", "must not be negative")
	watchlist, err := c.Strategy.Symbols()
	p.add("strategy.watchlist", err)
	p.check(err != nil || len(watchlist) > 0 && len(watchlist) <= strategy.MaxCodes,
		"strategy.watchlist", "must have 1 to %d codes", strategy.MaxCodes)
}

// validateSimulation keeps old and made-up prices from real followers. Any host
// but this one may be WeChat or a proxy for it.
func (c *Config) validateSimulation(p *problems) {
	const rule = "is refused with the real WeChat: wechat.api_base must be a simulator on a loopback address"
	live := c.IsLive()
	if c.ReplayAt != "" {
		_, err := time.Parse(time.RFC3339, c.ReplayAt)
		p.check(err == nil, "replay_at", "must be an RFC 3339 time, such as 2026-06-30T15:40:00+08:00")
		p.check(!live, "replay_at", rule)
	}
	if c.Market.IsSimulated() {
		p.check(len(c.Market.Sources) == 1, "market.sources", "cannot mix simulated with real sources")
		p.check(!live, "market.sources: simulated", rule)
	}
}

// IsLive reports whether messages go to a real account, and not to a simulator.
func (c *Config) IsLive() bool { return c.WeChat.AppID != "" && !IsLoopback(c.WeChat.APIBase) }

// IsLoopback reports whether a URL's host is this machine.
func IsLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && ip.IsLoopback() || u.Hostname() == "localhost"
}

// Symbols returns the watchlist's instruments.
func (s Strategy) Symbols() ([]market.Symbol, error) {
	return parseSymbols(s.Watchlist)
}

func parseSymbols(codes []string) ([]market.Symbol, error) {
	symbols := make([]market.Symbol, len(codes))
	for i, code := range codes {
		var err error
		if symbols[i], err = market.ParseSymbol(code); err != nil {
			return nil, err
		}
	}
	return symbols, nil
}
