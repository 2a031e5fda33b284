package advice

import (
	"context"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/market"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// pointer tells how to ask for a new view. A correction passes the stop switch and opt-outs, so it never states one.
func pointer(symbol market.Symbol) string {
	return "\n投资顾问已更新观点，向公众号发送“" + symbol.Code() + "”可查看最新观点。"
}

// correction returns the message that takes a view back.
func (d *Desk) correction(ctx context.Context, spec push.Spec, slot strategy.Slot) (strategy.Strategy, error) {
	const longestName = 14 // with the rest of the headline, what a template message's field holds
	withdrawn, err := strategy.LoadView(ctx, d.DB, spec.Corrects)
	if err != nil {
		return strategy.Strategy{}, err
	}
	name := withdrawn.Name
	if name == "" || utf8.RuneCountInString(name) > longestName {
		name = withdrawn.Code.Code()
	}
	correction := strategy.Strategy{
		Type: strategy.RequestType(spec.RequestType), Slot: slot, Summary: spec.Message, Headline: name + "的观点已撤回",
		ByCaller: true, Correction: true, Corrected: withdrawn.Code, Simulated: withdrawn.Simulated,
	}
	if spec.Explains {
		correction.Headline = name + "的撤回说明"
	}
	if withdrawn.ReplacedBy != "" && spec.MsgType != model.ChannelRobot {
		err = d.pointToSuccessor(ctx, &correction, withdrawn.ReplacedBy)
	}
	return correction, err
}

// pointToSuccessor ends a correction with a pointer, if the view that replaced the withdrawn one still stands.
func (d *Desk) pointToSuccessor(ctx context.Context, correction *strategy.Strategy, nextID string) error {
	next, err := strategy.LoadView(ctx, d.DB, nextID)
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
