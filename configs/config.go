// Package configs reads and checks the configuration. example.yaml describes
// every key. It serves the wxadvisor binary and is not offered as a library.
package configs

import (
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"go.yaml.in/yaml/v3"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/strategy"
	"wxadvisor/wechat"
)

// Config is the whole configuration.
type Config struct {
	Listen           string           `yaml:"listen"`
	PublicURL        string           `yaml:"public_url"`
	TrustedProxies   []string         `yaml:"trusted_proxies"`
	DataDir          string           `yaml:"data_dir"`
	Database         string           `yaml:"database"`
	DatabaseFile     string           `yaml:"database_file"`
	Redis            string           `yaml:"redis"`
	RedisFile        string           `yaml:"redis_file"`
	ReplayAt         string           `yaml:"replay_at"`
	TemplatesDir     string           `yaml:"templates_dir"`
	LinkLifetime     time.Duration    `yaml:"link_lifetime"`
	Log              Log              `yaml:"log"`
	Firm             Firm             `yaml:"firm"`
	APIKeys          []APIKey         `yaml:"api_keys"`
	WeChat           WeChat           `yaml:"wechat"`
	Robots           []Robot          `yaml:"robots"`
	Push             Push             `yaml:"push"`
	Schedules        []Schedule       `yaml:"schedules"`
	UnreachedSummary UnreachedSummary `yaml:"unreached_summary"`
	LLM              LLM              `yaml:"llm"`
	Dify             Dify             `yaml:"dify"`
	ModelCalls       ModelCalls       `yaml:"model_calls"`
	MCP              MCP              `yaml:"mcp"`
	Market           Market           `yaml:"market"`
	Strategy         Strategy         `yaml:"strategy"`
	Alerts           Alerts           `yaml:"alerts"`
	Backcheck        Backcheck        `yaml:"backcheck"`
	Compliance       Compliance       `yaml:"compliance"`
	Filings          Filings          `yaml:"filings"`
	Brief            Brief            `yaml:"brief"`
}

// Log says what is written to standard error.
type Log struct {
	Level  slog.Level `yaml:"level"`
	Format string     `yaml:"format"`
}

// Firm is who gives the advice.
type Firm struct {
	Name       string            `yaml:"name"`
	Licence    string            `yaml:"licence"`
	Adviser    string            `yaml:"adviser"`
	AdviserID  string            `yaml:"adviser_id"`
	Phone      string            `yaml:"phone"`
	Contacts   []string          `yaml:"contacts"`
	Signatures map[string]string `yaml:"signatures"`
}

// APIKey lets a program in.
type APIKey struct {
	Name    string   `yaml:"name"`
	Key     string   `yaml:"key"`
	KeyFile string   `yaml:"key_file"`
	Scopes  []string `yaml:"scopes"`
	// Staff is the login of the person whose key it is. Only such a key can decide a review.
	Staff string `yaml:"staff"`
}

// WeChat is the Official Account.
type WeChat struct {
	AppID               string          `yaml:"app_id"`
	AppSecret           string          `yaml:"app_secret"`
	AppSecretFile       string          `yaml:"app_secret_file"`
	Token               string          `yaml:"token"`
	TokenFile           string          `yaml:"token_file"`
	AESKey              string          `yaml:"aes_key"`
	AESKeyFile          string          `yaml:"aes_key_file"`
	TokenService        TokenService    `yaml:"token_service"`
	Mode                string          `yaml:"mode"`
	PassiveReplies      bool            `yaml:"passive_replies"`
	RelayURL            string          `yaml:"relay_url"`
	CustomerServiceDesk bool            `yaml:"customer_service_desk"`
	AccountID           string          `yaml:"account_id"`
	APIBase             string          `yaml:"api_base"`
	Timeout             time.Duration   `yaml:"timeout"`
	SendRate            int             `yaml:"send_rate"`
	DailyQuota          int             `yaml:"daily_quota"`
	QuotaReservePercent int             `yaml:"quota_reserve_percent"`
	Templates           Templates       `yaml:"templates"`
	Menu                []wechat.Button `yaml:"menu"`
}

// TokenService is the firm's own source of access tokens.
type TokenService struct {
	URL        string `yaml:"url"`
	URLFile    string `yaml:"url_file"`
	APIKey     string `yaml:"api_key"`
	APIKeyFile string `yaml:"api_key_file"`
	Header     string `yaml:"header"`
}

// Templates are the account's message templates, by use.
type Templates struct {
	Strategy Template `yaml:"strategy"`
}

// Template is one message template, with a text/template for each of its keys.
type Template struct {
	ID     string            `yaml:"id"`
	Fields map[string]string `yaml:"fields"`
}

// Robot is a group chat's webhook.
type Robot struct {
	Name       string `yaml:"name"`
	Kind       string `yaml:"kind"`
	URL        string `yaml:"url"`
	URLFile    string `yaml:"url_file"`
	Secret     string `yaml:"secret"`
	SecretFile string `yaml:"secret_file"`
}

// LLM is an OpenAI-compatible chat endpoint.
type LLM struct {
	BaseURL    string        `yaml:"base_url"`
	APIKey     string        `yaml:"api_key"`
	APIKeyFile string        `yaml:"api_key_file"`
	Model      string        `yaml:"model"`
	Timeout    time.Duration `yaml:"timeout"`
	MaxTokens  int           `yaml:"max_tokens"`
	ExtraBody  JSONObject    `yaml:"extra_body"`
}

// Strategy says how views are made.
type Strategy struct {
	Engine          string   `yaml:"engine"`
	Watchlist       []string `yaml:"watchlist"`
	PromptBudget    int      `yaml:"prompt_budget"`
	PersonalSummary bool     `yaml:"personal_summary"`
}

// JSONObject is a mapping that is passed on unread, as JSON.
type JSONObject json.RawMessage

// UnmarshalYAML implements yaml.Unmarshaler.
func (o *JSONObject) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Kind != yaml.MappingNode {
		return errors.New("not a mapping")
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	*o, err = json.Marshal(value)
	return err
}

// Default returns the configuration that applies where nothing is set.
func Default() Config {
	return Config{
		Listen:         "127.0.0.1:8080",
		TrustedProxies: []string{"127.0.0.0/8", "::1"},
		DataDir:        "./data",
		LinkLifetime:   7 * 24 * time.Hour,
		Log:            Log{Level: slog.LevelInfo, Format: "text"},
		WeChat: WeChat{
			Mode: "safe", PassiveReplies: true, APIBase: "https://api.weixin.qq.com", Timeout: 5 * time.Second,
			SendRate: 10, DailyQuota: 100_000, QuotaReservePercent: 2,
			Menu: []wechat.Button{
				{Name: "收盘复盘", Key: "STRATEGY_CLOSING"},
				{Name: "盘中策略", Key: "STRATEGY_INTRADAY"},
				{Name: "我的", Children: []wechat.Button{
					{Name: "我的持仓", Key: "MY_PORTFOLIO"},
					{Name: "订阅推送", Key: "SUBSCRIBE"},
					{Name: "退订推送", Key: "UNSUBSCRIBE"},
				}},
			},
		},
		Push: Push{
			QuietHours: "22:00-08:00", Lifetime: 30 * time.Minute, FollowCache: time.Hour,
			CatchUp: 30 * time.Minute, Contradictions: "refuse",
		},
		UnreachedSummary: UnreachedSummary{At: "09:00"},
		LLM:              LLM{Timeout: time.Minute, MaxTokens: 2048},
		ModelCalls:       ModelCalls(budget.DefaultLimits()),
		Alerts:           Alerts{MovePercent: 3, Cooldown: 30 * time.Minute, DailyCap: 3},
		Backcheck:        Backcheck{AddPercent: 1, ReducePercent: 1, HoldPercent: 2},
		Brief:            Brief{MaxSteps: 12, MaxTokens: 60_000, MaxRounds: 2},
		Dify:             Dify{Timeout: 2 * time.Minute},
		MCP: MCP{Remote: RemoteMCP{
			Timeout: 3 * time.Second, Tools: []string{"get_etf_quote", "get_daily_bars", "get_finance_news"},
		}},
		Market:   Market{Sources: []string{"tencent", "sina", "eastmoney"}},
		Strategy: Strategy{Watchlist: []string{"510300", "510500"}, PromptBudget: strategy.DefaultPromptBudget},
	}
}

// Engine names the strategy engine: the configured one, else llm if there is a
// model, else rules.
func (c *Config) Engine() string {
	switch {
	case c.Strategy.Engine != "":
		return c.Strategy.Engine
	case c.LLM.BaseURL != "" || c.LLM.Model != "":
		return "llm"
	}
	return "rules"
}
