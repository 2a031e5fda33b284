package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/answer"
)

// Mends are the advice for an engine that gives no answer, or a bad one.
type Mends struct{ NoAnswer, BadAnswer *fault.Text }

// The mends of the engines that are reached over a network.
var (
	ModelMends = Mends{
		NoAnswer: fault.Say("doctor.check_llm_base",
			"Check llm.base_url (it usually ends in /v1), llm.api_key and llm.model. A slow model needs a longer llm.timeout."),
		BadAnswer: fault.Say("doctor.use_instruction_tuned",
			"Use an instruction-tuned model with a JSON mode. If it is cut off, raise llm.max_tokens; "+
				"if it loses the instructions, lower strategy.prompt_budget."),
	}
	DifyMends = Mends{
		NoAnswer: fault.Say("doctor.check_dify_base",
			"Check dify.base_url and dify.api_key, and that the workflow of configs/dify/engine.yml is imported, has a model and is published."),
		BadAnswer: fault.Say("doctor.make_end_node",
			"Make the end node's `result` the model's JSON answer, as in configs/dify/engine.yml."),
	}
)

// sampleQuestion is about as many made-up instruments, with news, as the service would ask about at once.
func sampleQuestion(engine strategy.Engine) strategy.Question {
	const day market.Date = "2026-06-30"
	headline := strategy.Headline{Title: "两市成交额较上一交易日小幅放大，主要宽基指数窄幅震荡", Source: "sample", Time: day.CloseTime()}
	question := strategy.Question{Slot: strategy.Slot(day)}
	for i := range strategy.MaxBatch {
		longer := question
		longer.Evidence = append(longer.Evidence, strategy.Evidence{
			Code: market.Symbol(fmt.Sprintf("sh5103%d0", i)), Name: "沪深300ETF", DataTime: day.CloseTime(), Source: "sample",
			Price: 4, ChangePct: 0.5, Return5: 1.2, Return20: 2.4, MA20Gap: 1.1, Volatility: 15, Drawdown: 1.5,
			News: []strategy.Headline{headline, headline, headline},
		})
		if i > 0 && !engine.Fits(longer) {
			break
		}
		question = longer
	}
	return question
}

// Engine puts a full-size question to an engine, with the service's own prompt and parameters,
// and checks that the service can parse the answer. The answer is not stored.
func Engine(ctx context.Context, engine strategy.Engine, mends Mends) Finding {
	started := time.Now()
	question := sampleQuestion(engine)
	reply, err := engine.Answer(ctx, question)
	if err != nil {
		return Fail.Because(err).MendBy(mends.NoAnswer)
	}
	parsed, err := answer.Parse(reply.Text)
	switch views := parsed.About(question.Evidence[0].Code); {
	case reply.Truncated:
		return Fail.Found(fault.Say("doctor.ran_out_tokens",
			"it ran out of tokens before its answer was complete")).MendBy(mends.BadAnswer)
	case err != nil:
		return Fail.Found(fault.Say("doctor.does_not_answer",
			"it does not answer in JSON: %v", err)).MendBy(mends.BadAnswer)
	case len(views) == 0 || views[0].Action == "" || views[0].Reason == "":
		return Fail.Found(fault.Say("doctor.json_lacks_action",
			"its JSON lacks an action and a reason for an instrument that was asked about")).
			MendBy(mends.BadAnswer)
	}
	for _, e := range question.Evidence {
		if len(parsed.About(e.Code)) == 0 {
			return Warn.Found(fault.Say("doctor.asked_about_instruments",
				"asked about %d instruments at once, it leaves some out", len(question.Evidence))).
				MendBy(mends.BadAnswer)
		}
	}
	return OK.Found(fault.Say("doctor.answers_json",
		"%s answers in JSON, in %s", reply.Engine, time.Since(started).Round(time.Millisecond)))
}

// ToolCalls checks that a model calls a tool and takes its result. Only briefs
// need that, so failing to is a warning.
func ToolCalls(ctx context.Context, model *llm.Client) Finding {
	mend := fault.Say("doctor.only_briefs_agent",
		"Only briefs in agent mode need it. Use a model with function calling: "+
			"vLLM needs --enable-auto-tool-choice, and llama.cpp --jinja.")
	tools := []llm.Tool{{
		Name: "get_quote", Description: "Returns the latest price of an instrument.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"code":{"type":"string"}},"required":["code"]}`),
	}}
	conversation := []llm.Message{llm.User("Call get_quote to find the latest price of the instrument whose code is 510300.")}
	turn, err := model.Chat(ctx, conversation, tools)
	switch {
	case err != nil:
		// Servers refuse tools with many statuses, so only a call without them tells whether they are the cause.
		if _, err := model.Chat(ctx, conversation, nil); err != nil {
			return Skipped.Found(fault.Say("doctor.needs_model_answers", "needs a model that answers: %v", err))
		}
		return Warn.Because(err).MendBy(mend)
	case len(turn.Calls) == 0:
		return Warn.Found(fault.Say("doctor.answers_words_when",
			"it answers in words when asked to call a tool")).MendBy(mend)
	}
	conversation = append(conversation, turn.Message)
	for _, call := range turn.Calls {
		if call.Name != tools[0].Name || !json.Valid([]byte(call.Arguments)) {
			return Warn.Found(fault.Say("doctor.calls_tool_not",
				"it calls a tool that was not offered, or with arguments that are not JSON")).MendBy(mend)
		}
		conversation = append(conversation, llm.ToolResult(call, `{"price":4}`))
	}
	if _, err := model.Chat(ctx, conversation, tools); err != nil {
		return Warn.Found(fault.Say("doctor.calls_tool_but",
			"it calls a tool, but does not take the result: %v", err)).MendBy(mend)
	}
	return OK.Found(fault.Say("doctor.calls_tool_takes", "it calls a tool and takes the result"))
}

// Embeddings checks that the endpoint embeds full pages, and a question in the time that a search allows.
func Embeddings(ctx context.Context, endpoint filings.Embeddings) Finding {
	if endpoint.BaseURL == "" {
		return Skipped.Found(fault.Say("doctor.no_endpoint_configured",
			"no endpoint is configured, so filings are searched by their words"))
	}
	dimensions, err := filings.TryEmbeddings(ctx, endpoint)
	if err != nil {
		return Fail.Because(err).
			MendBy(fault.Say("doctor.check_filings_embeddings",
				"Check filings.embeddings: base_url (it usually ends in /v1), api_key, "+
					"and that model is one for embeddings."))
	}
	return OK.Found(fault.Say("doctor.embeds_full_pages",
		"%s embeds full pages, in %d dimensions", endpoint.Model, dimensions))
}

// RemoteTools calls those of an MCP server's named tools that need no follower.
func RemoteTools(ctx context.Context, tools strategy.Tools, names []string, symbol market.Symbol) Finding {
	type arguments struct {
		Codes []market.Symbol `json:"codes,omitempty"`
		Code  market.Symbol   `json:"code,omitempty"`
		Days  int             `json:"days,omitempty"`
		Limit int             `json:"limit,omitempty"`
	}
	samples := map[string]arguments{
		"get_etf_quote":    {Codes: []market.Symbol{symbol}},
		"get_daily_bars":   {Code: symbol, Days: barsForView},
		"get_finance_news": {Code: symbol, Limit: 1},
	}
	var answered []string
	for _, name := range names {
		if sample, ok := samples[name]; ok {
			if err := tools.Call(ctx, name, sample, &struct{}{}); err != nil {
				return Fail.Found(fault.Say("doctor.tool_failed", "%s: %v", name, err)).
					MendBy(fault.Say("doctor.check_mcp_remote",
						"Check mcp.remote.url and mcp.remote.api_key, and that the server has every tool of mcp.remote.tools."))
			}
			answered = append(answered, name)
		}
	}
	if answered == nil {
		return Skipped.Found(fault.Say("doctor.tools_need_follower",
			"its tools need a follower, and `wxadvisor rehearse` calls them"))
	}
	return OK.Found(fault.Say("doctor.answers", "it answers %s", strings.Join(answered, "; ")))
}
