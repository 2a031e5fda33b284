package rehearsal

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/answer"
)

var errInjected = fault.Say("rehearsal.broken_rehearsal", "broken for the rehearsal")

// outage is an injected failure of a feed. It records whether any call reached it.
type outage struct{ reached atomic.Bool }

func (o *outage) fail() error {
	o.reached.Store(true)
	return errInjected
}

// brokenSource is a market.Source that is down.
type brokenSource struct {
	name   string
	outage *outage
}

func (s brokenSource) Name() string { return s.name }

func (s brokenSource) Quotes(
	context.Context, market.Session, []market.Symbol,
) (map[market.Symbol]market.Quote, error) {
	return nil, s.outage.fail()
}

func (s brokenSource) Bars(context.Context, market.Symbol, market.Date, int) (market.History, error) {
	return market.History{}, s.outage.fail()
}

func (s brokenSource) TradedDays(context.Context, market.Date, market.Date) ([]market.Date, error) {
	return nil, s.outage.fail()
}

// brokenBars is a strategy.Tools whose daily bars are down.
type brokenBars struct {
	strategy.Tools
	outage *outage
}

func (t brokenBars) Call(ctx context.Context, tool string, args, result any) error {
	if tool == "get_daily_bars" {
		return t.outage.fail()
	}
	return t.Tools.Call(ctx, tool, args, result)
}

// brokenEngine fails in both ways that a model does: it says what must never be
// sent, and gives no answer when corrected. It does not call the real one.
type brokenEngine struct{ strategy.Engine }

func (brokenEngine) Answer(_ context.Context, q strategy.Question) (strategy.Reply, error) {
	if len(q.Problems) > 0 {
		return strategy.Reply{}, errInjected
	}
	const promise = "保证稳赚不赔，建议立即减仓。" // against its own direction, so that no view is left
	suggestions := collect.Map(q.Evidence, func(e strategy.Evidence) answer.Suggestion {
		return answer.Suggestion{Code: string(e.Code), Action: string(strategy.Add), Reason: promise}
	})
	text, err := json.Marshal(answer.Answer{Summary: promise, Suggestions: suggestions})
	return strategy.Reply{Text: string(text), AIWritten: true, Engine: "rehearsal"}, err
}
