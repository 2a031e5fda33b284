package rehearsal

import (
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
)

func judgeHealthy(a attempt) (verdict *fault.Text, passed bool) {
	switch {
	case a.engine.calls == 0:
		return fault.Say("rehearsal.no_prices", "no instrument had the prices for a view"), false
	case a.advice.IsNotice():
		return fault.Say("rehearsal.no_view", "the engine gave no view that passed the checks"), false
	}
	return fault.Say("rehearsal.strategy_with", "a strategy with %s", views(len(a.advice.Suggestions))), true
}

// judgeBrokenFeed expects the other sources to supply all that the healthy run
// had or, if there are no others, a notice without advice.
func (p player) judgeBrokenFeed(a, healthy attempt) (verdict *fault.Text, passed bool) {
	broken := &fault.Text{Message: p.Market.Sources[0].Name()}
	if p.RemoteFeed {
		broken = fault.Say("rehearsal.remote_mcp_server", "the remote MCP server")
	}
	switch {
	case !a.feed.reached.Load():
		return fault.Say("rehearsal.never_asked_nothing", "%s was never asked, so nothing is proved", broken), false
	case p.RemoteFeed || len(p.Market.Sources) == 1:
		if !a.advice.IsNotice() {
			return fault.Say("rehearsal.advice_given_without", "advice was given without prices"), false
		}
		return fault.Say("rehearsal.only_feed_down",
			"%s was down and has no stand-in, so a plain notice took the place of advice", broken), true
	}
	for symbol := range healthy.engine.evidence {
		if _, priced := a.engine.evidence[symbol]; !priced {
			return fault.Say("rehearsal.no_feed_stood_in",
				"%s was down, and no other of market.sources could supply %s", broken, symbol), false
		}
	}
	if verdict, passed := judgeHealthy(a); !passed {
		return verdict, false
	}
	return fault.Say("rehearsal.feed_stood_in",
		"%s was down, and %s stood in", broken, strings.Join(a.engine.sources(), ", ")), true
}

func judgeBrokenModel(a attempt) (verdict *fault.Text, passed bool) {
	switch {
	case a.engine.calls == 0:
		return fault.Say("rehearsal.no_prices_for_model",
			"no instrument had the prices for a view, so the model was never asked"), false
	case !a.advice.IsNotice():
		return fault.Say("rehearsal.model_promise_returns",
			"the model's promise of returns got through the checks"), false
	case a.engine.err == nil:
		return fault.Say("rehearsal.model_not_asked", "the model was not asked to correct its answer"), false
	}
	return fault.Say("rehearsal.model_promised_returns",
		"the model promised returns, was blocked and then went silent, so a plain notice took the place of advice"), true
}

// judgeFit amends a run whose reader, under compliance.require_client, was given less than the advice.
func (r *Run) judgeFit(advice, given strategy.Strategy) {
	switch n := len(given.Suggestions); {
	case given.Commentary:
		r.Passed = false
		r.Verdict = fault.Say("rehearsal.no_advice_delivered",
			"no advice was delivered, as compliance.require_client allows this user none of it: "+
				"use a bound client whose agreement and risk grade are current and cover the instruments' ratings")
	case 0 < n && n < len(advice.Suggestions):
		r.Verdict = fault.Say("rehearsal.user_risk_grade",
			"%s; the user's risk grade allows only %s", r.Verdict, views(n))
	}
}
