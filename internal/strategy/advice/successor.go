package advice

import (
	"context"
	"strings"

	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
)

// pointer tells how to ask for a new view. A correction passes the stop switch and opt-outs, so it never states one.
func pointer(symbol market.Symbol) string {
	return "\n投资顾问已更新观点，向公众号发送“" + symbol.Code() + "”可查看最新观点。"
}

// pointToSuccessor ends a correction with a pointer, if an adviser's view has replaced the one that it takes back.
func (d *Desk) pointToSuccessor(ctx context.Context, correction *strategy.Strategy, viewID string) error {
	withdrawn, err := strategy.LoadView(ctx, d.DB, viewID)
	if err != nil || withdrawn.ReplacedBy == "" {
		return err
	}
	next, err := strategy.LoadView(ctx, d.DB, withdrawn.ReplacedBy)
	if err != nil || !next.Current {
		return err
	}
	correction.Summary += pointer(next.Code)
	correction.Successor = &strategy.Successor{Code: next.Code, Action: next.Action}
	return nil
}

// correctionFor leaves the pointer out for a reader who could not be given the new view.
func (a *Advice) correctionFor(reader suitability.Reader) *Advice {
	next := a.Strategy.Successor
	if next == nil || reader.IsEligible() && (next.Action != strategy.Add || reader.WhyNotBuy(next.Code) == "") {
		return a
	}
	plain := *a.Strategy
	plain.Summary, plain.Successor = strings.TrimSuffix(plain.Summary, pointer(next.Code)), nil
	return &Advice{Strategy: &plain, pushID: a.pushID, shared: a.shared}
}
