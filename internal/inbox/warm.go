package inbox

import (
	"context"
	"slices"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// This file composes the answer to a tap whose views exist, or to a question, while WeChat waits.

const (
	// commonWithin is short because every callback in the batch waits for it.
	commonWithin = 250 * time.Millisecond
	// composeWithin leaves most of WeChat's five seconds for the commit.
	composeWithin = time.Second
	// maxComposing keeps answers that need much work from slowing each other until none is in time.
	maxComposing = 8
	// maxAsking is higher, since answers to questions mostly wait for a feed.
	maxAsking = 64
)

// composeCommon answers the taps of followers who hold and watch nothing. They share its reads,
// which all begin after the last of them arrived, so none is given anything outdated.
func (i *Inbox) composeCommon(ctx context.Context, batch []*arrival) error {
	taps := slices.DeleteFunc(slices.Clone(batch), func(a *arrival) bool { return a.strategy == "" })
	if len(taps) == 0 {
		return nil
	}
	holders, err := i.Holders(ctx, openidsOf(taps))
	if err != nil {
		return err
	}
	common := map[strategy.RequestType][]*arrival{}
	for _, tap := range taps {
		if tap.isPersonal = slices.Contains(holders, tap.Event.From); !tap.isPersonal {
			common[tap.strategy] = append(common[tap.strategy], tap)
		}
	}
	ctx, cancel := context.WithTimeout(urgency.Mark(ctx), commonWithin)
	defer cancel()
	for requestType, taps := range common {
		advice, err := i.Advice.CommonIfReady(ctx, requestType)
		if err != nil {
			return err
		}
		if advice == nil {
			continue
		}
		answers, err := i.Gate.Advice(ctx, compliance.Route{Channel: model.ChannelText},
			openidsOf(taps), slices.Repeat([]compliance.Advice{advice}, len(taps)))
		if err != nil {
			return err
		}
		for n, tap := range taps {
			tap.answer = answers[n]
		}
	}
	return nil
}

// composePersonal returns nil if the answer is not ready in time. An error is met again, and handled, by the job.
func (i *Inbox) composePersonal(ctx context.Context, r request) *compliance.Message {
	ctx, cancel := context.WithTimeout(ctx, composeWithin)
	defer cancel()
	if i.composing.Acquire(ctx, 1) != nil {
		return nil
	}
	defer i.composing.Release(1)
	built, ready, err := i.Strategies.BuildIfReady(ctx, r.strategyRequest())
	if err != nil || !ready {
		return nil
	}
	answer, _ := i.word(ctx, model.ChannelText, r.Reply, built)
	return answer
}

// composeAtOnce returns nil unless the answer is one passive reply, and ready in time.
func (i *Inbox) composeAtOnce(ctx context.Context, q question) *compliance.Message {
	ctx, cancel := context.WithTimeout(ctx, composeWithin)
	defer cancel()
	if i.needsModel(q.meaning) || i.asking.Acquire(ctx, 1) != nil {
		return nil
	}
	defer i.asking.Release(1)
	messages, err := i.compose(ctx, q)
	if err != nil || len(messages) != 1 || !messages[0].IsPassive() {
		return nil
	}
	return messages[0]
}
