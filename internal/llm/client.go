// Package llm asks any OpenAI-compatible chat endpoint for a JSON answer, or for
// the next turn of a conversation with tools.
//
// Its errors never hold the key, the prompt or the answer, so they can be logged.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/sashabaranov/go-openai"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/platform/clock"
)

const (
	defaultTimeout   = 60 * time.Second
	defaultMaxTokens = 2048
	maxAttempts      = 3
	firstBackoff     = 200 * time.Millisecond
)

// Options configures a Client. BaseURL and Model are required.
type Options struct {
	// BaseURL is what precedes /chat/completions, usually ending in /v1.
	BaseURL string
	APIKey  string
	Model   string
	// Timeout bounds one completion, retries included. Zero means 60 s.
	Timeout time.Duration
	// MaxTokens bounds the answer. Zero means 2048. A model that spends it on reasoning,
	// and cannot be told not to, is given more.
	MaxTokens int
	// ExtraBody is a JSON object whose fields replace those of the request.
	// A null removes the field.
	ExtraBody json.RawMessage
	// Budget admits each completion, which counts once however often it is retried.
	// Its refusals are returned as they are, and the wait for it is outside Timeout.
	Budget *budget.Budget
}

// Prompt is one question. One of its parts must contain the word "json", or
// some endpoints refuse JSON mode.
type Prompt struct {
	System string
	User   string
}

// Completion is the model's answer, without any separately reported reasoning.
type Completion struct {
	Text string
	// Model is the name the endpoint reported, else the one asked for.
	Model string
	// Truncated reports that the model did not finish, as when it ran out of tokens.
	Truncated bool
	// Tokens counts the prompt and the answer. It is zero if the endpoint does not say.
	Tokens int
}

// Client talks to one model. It is safe for concurrent use.
type Client struct {
	opts  Options
	extra extraBody
	http  *http.Client

	mu      sync.Mutex
	dialect dialect
}

// New checks opts and returns a client. It makes no request.
func New(opts Options) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(opts.BaseURL))
	switch {
	case err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https"):
		return nil, errors.New("llm: base URL must start with http:// or https://")
	case base.RawQuery != "" || base.Fragment != "":
		return nil, errors.New("llm: base URL cannot have a query or fragment")
	case opts.Model == "":
		return nil, errors.New("llm: model is required")
	case opts.Timeout < 0 || opts.MaxTokens < 0:
		return nil, errors.New("llm: timeout and max tokens cannot be negative")
	}
	opts.BaseURL = strings.TrimSuffix(strings.TrimRight(base.String(), "/"), "/chat/completions")
	opts.APIKey = strings.TrimSpace(opts.APIKey)
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	opts.MaxTokens = cmp.Or(opts.MaxTokens, defaultMaxTokens)

	extra, err := parseExtraBody(opts.ExtraBody)
	if err != nil {
		return nil, err
	}
	// A redirect would resend the prompt to a host that nobody configured.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{CheckRedirect: noRedirect}
	return &Client{opts: opts, extra: extra, http: client, dialect: firstDialect(base, opts)}, nil
}

// Complete returns the model's answer. Rate limits, server errors and broken
// connections are tried three times in all. Parameters that the endpoint refuses
// are replaced or left out from then on. Other failures are final.
func (c *Client) Complete(ctx context.Context, prompt Prompt) (Completion, error) {
	messages := []Message{System(prompt.System), User(prompt.User)}
	turn, err := c.ask(ctx, chatRequest{messages: messages, wantsJSON: true})
	return turn.Completion, err
}

// chatRequest is the content of one call, before the client's settings are added.
type chatRequest struct {
	messages  []Message
	tools     []Tool
	wantsJSON bool
}

func (c *Client) ask(ctx context.Context, q chatRequest) (Turn, error) {
	end, err := c.opts.Budget.Begin(ctx)
	if err != nil {
		return Turn{}, err
	}
	defer end()
	limited, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()
	turn, err := c.negotiate(limited, q)
	switch {
	case err == nil:
		return turn, nil
	case ctx.Err() != nil:
		return Turn{}, ctx.Err()
	case limited.Err() != nil:
		return Turn{}, fmt.Errorf("llm: no answer within %s", c.opts.Timeout)
	default:
		return Turn{}, err
	}
}

func (c *Client) retry(ctx context.Context, q chatRequest, d dialect) (Turn, error) {
	backoff := firstBackoff
	for attempt := 1; ; attempt++ {
		turn, failed := c.attempt(ctx, q, d)
		if failed == nil {
			return turn, nil
		}
		wait := max(failed.retryAfter, backoff+rand.N(backoff/2))
		deadline, _ := ctx.Deadline()
		if failed.class != transient || attempt == maxAttempts || wait >= time.Until(deadline) {
			return Turn{}, failed
		}
		if err := clock.Sleep(ctx, wait); err != nil {
			return Turn{}, err
		}
		backoff *= 3
	}
}

func (c *Client) attempt(ctx context.Context, q chatRequest, d dialect) (Turn, *failure) {
	// The SDK's messages cannot carry every endpoint's name for reasoning, so ours replace them.
	messages, err := json.Marshal(q.messages)
	if err != nil {
		return Turn{}, &failure{class: final, cause: "the conversation cannot be encoded"}
	}
	exchange := &exchange{http: c.http, extra: c.parameters(q, d)}
	exchange.extra["messages"] = messages
	// The SDK is not told the model, or it would refuse requests on the endpoint's behalf.
	exchange.extra["model"], _ = json.Marshal(c.opts.Model) // a string always encodes
	config := openai.DefaultConfig(c.opts.APIKey)
	config.BaseURL = c.opts.BaseURL
	config.HTTPClient = exchange

	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, requestWith(q.tools))
	if err != nil {
		failed := exchange.classify()
		if failed.class == rejected && len(q.tools) > 0 {
			failed.cause += "; the model or its server may not support tool calling"
		}
		return Turn{}, failed
	}
	if len(response.Choices) == 0 {
		return Turn{}, &failure{class: transient, cause: "the response has no choices"}
	}
	choice := response.Choices[0]
	switch choice.FinishReason {
	case openai.FinishReasonContentFilter:
		return Turn{}, &failure{class: final, cause: "the provider's moderation withheld the answer"}
	case "insufficient_system_resource":
		return Turn{}, &failure{class: transient, cause: "the provider ran out of resources"}
	default:
		turn := newTurn(Completion{
			Text:      textOf(choice.Message),
			Model:     cmp.Or(response.Model, c.opts.Model),
			Truncated: IsUnfinished(string(choice.FinishReason)),
			Tokens:    response.Usage.TotalTokens,
		}, choice.Message, exchange.body)
		turn.spentOnReasoning = isSpentOnReasoning(q, turn, choice.FinishReason, response.Usage)
		return turn, nil
	}
}

func requestWith(tools []Tool) (request openai.ChatCompletionRequest) {
	for _, tool := range tools {
		fn := openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
		request.Tools = append(request.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &fn})
	}
	return request
}

func textOf(message openai.ChatCompletionMessage) string {
	var text strings.Builder
	text.WriteString(message.Content)
	for _, part := range message.MultiContent {
		text.WriteString(part.Text)
	}
	return text.String()
}
