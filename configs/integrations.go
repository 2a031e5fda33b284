package configs

import (
	"strings"
	"time"
)

// MCP is about our tool servers, and another firm's that strategies may use.
type MCP struct {
	AllowedHosts []string  `yaml:"allowed_hosts"`
	Remote       RemoteMCP `yaml:"remote"`
}

// RemoteMCP is a server that answers some of the strategy job's tool calls.
type RemoteMCP struct {
	URL        string        `yaml:"url"`
	APIKey     string        `yaml:"api_key"`
	APIKeyFile string        `yaml:"api_key_file"`
	Timeout    time.Duration `yaml:"timeout"`
	Tools      []string      `yaml:"tools"`
}

// Dify is the published workflow of the dify engine.
type Dify struct {
	BaseURL    string        `yaml:"base_url"`
	APIKey     string        `yaml:"api_key"`
	APIKeyFile string        `yaml:"api_key_file"`
	Timeout    time.Duration `yaml:"timeout"`
}

// ModelCalls limits the calls to the model and to Dify.
type ModelCalls struct {
	AtOnce        int `yaml:"at_once"`
	Daily         int `yaml:"daily"`
	FollowerDaily int `yaml:"follower_daily"`
	FollowerBurst int `yaml:"follower_burst"`
}

func (c *Config) validateIntegrations(p *problems) {
	p.between("model_calls.at_once", float64(c.ModelCalls.AtOnce), 2, 256)
	p.check(c.ModelCalls.Daily >= 2, "model_calls.daily", "must be at least 2, since followers get half")
	p.check(c.ModelCalls.FollowerDaily >= 1, "model_calls.follower_daily", "must be at least 1")
	p.check(c.ModelCalls.FollowerBurst >= 1, "model_calls.follower_burst", "must be at least 1")
	for _, host := range c.MCP.AllowedHosts {
		p.check(host != "" && !strings.ContainsAny(host, ":/*"),
			"mcp.allowed_hosts", "must be host names, without a scheme, port or wildcard")
	}
	p.webURL("mcp.remote.url", c.MCP.Remote.URL)
	p.check(c.MCP.Remote.Timeout > 0, "mcp.remote.timeout", "must be more than 0s")
	for _, tool := range c.MCP.Remote.Tools {
		p.oneOf("mcp.remote.tools", tool,
			"get_etf_quote", "get_daily_bars", "get_finance_news", "get_positions", "analyze_portfolio")
	}
	p.webURL("dify.base_url", c.Dify.BaseURL)
	p.check(c.Dify.Timeout > 0, "dify.timeout", "must be more than 0s")
	if c.Engine() == "dify" {
		p.check(c.Dify.BaseURL != "", "dify.base_url", "is required for the dify engine")
		p.check(c.Dify.APIKey != "", "dify.api_key", "is required for the dify engine")
	}
}
