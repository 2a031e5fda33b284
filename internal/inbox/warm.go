package inbox

import (
	"context"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// This file composes the answer to a tap whose views exist, while WeChat waits.

// warmTap is a request among those that are composed together.
type warmTap struct {
	request
	// The batch sets one of these, or neither if the views are not ready.
	isPersonal bool
	answer     *compliance.Message
}

// composeWarm returns the answer to a tap, or nil if it has to wait for an engine.
func (i *Inbox) composeWarm(ctx context.Context, r request) (*compliance.Message, error) {
	tap := &warmTap{request: r}
	if err := i.warmTaps.Submit(ctx, tap); err != nil {
		return nil, err
	}
	if !tap.isPersonal {
		return tap.answer, nil
	}
	if err := i.composing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer i.composing.Release(1)
	built, ready, err := i.Strategies.BuildIfReady(ctx, r.strategyRequest())
	if err != nil || !ready {
		return nil, err
	}
	return i.word(ctx, model.ChannelText, r.Reply, built)
}

// composeCommon answers those of the taps whose followers hold and watch nothing. They share
// its reads, which all begin after the last of them arrived, so none is given anything outdated.
func (i *Inbox) composeCommon(ctx context.Context, taps []*warmTap) error {
	ctx, cancel := context.WithTimeout(urgency.Mark(ctx), composeWithin)
	defer cancel()
	openidOf := func(tap *warmTap) string { return tap.Reply.OpenID }
	holders, err := i.Holders(ctx, collect.Map(taps, openidOf))
	if err != nil {
		return err
	}
	common := map[strategy.RequestType][]*warmTap{}
	for _, tap := range taps {
		if tap.isPersonal = slices.Contains(holders, openidOf(tap)); !tap.isPersonal {
			common[tap.Type] = append(common[tap.Type], tap)
		}
	}
	for requestType, taps := range common {
		advice, err := i.Advice.CommonIfReady(ctx, requestType)
		if err != nil {
			return err
		}
		if advice == nil {
			continue
		}
		answers, err := i.Gate.Advice(ctx, compliance.Route{Channel: model.ChannelText},
			collect.Map(taps, openidOf), slices.Repeat([]compliance.Advice{advice}, len(taps)))
		if err != nil {
			return err
		}
		for n, tap := range taps {
			tap.answer = answers[n]
		}
	}
	return nil
}
