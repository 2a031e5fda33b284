package inbox

import (
	"context"
	"errors"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// This file follows a tap for a strategy that Accept could not answer (warm.go), once
// handleEvent has recorded the follower: the views, the gate, and delivery.

var strategyTypes = map[verb]strategy.RequestType{askClosing: strategy.Closing, askIntraday: strategy.Intraday}

// request is a follower's wish for a strategy.
type request struct {
	Reply delivery.Reply       `json:"reply"`
	Type  strategy.RequestType `json:"type"`
}

func (r request) strategyRequest() strategy.Request {
	return strategy.Request{Type: r.Type, UserID: r.Reply.OpenID, IncludePosition: true}
}

var (
	answerJob = jobs.Kind[request]{Name: "answer", Queue: jobs.Engine}
	lateJob   = jobs.Kind[request]{Name: "late", Queue: jobs.Late}
)

// answerIfReady answers from views that exist. Otherwise it passes the request to
// the engine's queue, so that a slow model never holds a worker for taps.
func (i *Inbox) answerIfReady(ctx context.Context, lease *jobs.Lease, r request) error {
	if !lease.IsRerun() {
		switch until, err := follower.ReplyUntil(i.DB.Read(ctx), r.Reply.OpenID); {
		case err != nil:
			return err
		case !i.Wall.Now().Before(until):
			return i.leaveToTemplate(ctx, lease, r)
		}
		quick, cancel := context.WithTimeout(ctx, noticeAfter/2)
		built, ready, err := i.Strategies.BuildIfReady(quick, r.strategyRequest())
		cancel()
		if err == nil && ready { // any error is met again, and handled, by the answer job
			return i.sendStrategy(ctx, lease, r, built)
		}
	}
	// A rerun may follow a run that got this far, and only one job may own the reply.
	return i.handOver(ctx, lease, answerJob.New(r.Reply.Origin, r), r.Reply)
}

// answer waits for the engine to write the missing views.
func (i *Inbox) answer(ctx context.Context, lease *jobs.Lease, r request) error {
	built, err := i.build(ctx, r)
	if err != nil {
		return err
	}
	if err := i.Outbox.Ledger.AwaitCall(ctx, noticeOf(r.Reply)); err != nil {
		return err
	}
	return i.sendStrategy(ctx, lease, r, built)
}

func (i *Inbox) build(ctx context.Context, r request) (strategy.Strategy, error) {
	built, err := i.Strategies.Build(budget.For(ctx, r.Reply.OpenID), r.strategyRequest())
	if errors.Is(err, market.ErrUnavailable) {
		return strategy.NoData(r.Type), nil
	}
	return built, err
}

// sendStrategy delivers a strategy as a customer-service message, if WeChat allows one. The error may be a jobs.Snooze.
func (i *Inbox) sendStrategy(ctx context.Context, lease *jobs.Lease, r request, built strategy.Strategy) error {
	allowed, err := i.deliverStrategy(ctx, lease, model.ChannelText, r.Reply, built)
	if err != nil || allowed {
		return err
	}
	return i.leaveToTemplate(ctx, lease, r)
}

// leaveToTemplate ends the job, so that waiting for the send rate holds no worker that a fresh tap needs.
func (i *Inbox) leaveToTemplate(ctx context.Context, lease *jobs.Lease, r request) error {
	return lease.Write(ctx, func(tx *model.Tx) error {
		if err := i.Jobs.Add(tx, lateJob.New(r.Reply.Origin, r)); err != nil {
			return err
		}
		return lease.Finish(tx)
	})
}

// answerLate sends a template message, unless the follower has opened the reply window again.
func (i *Inbox) answerLate(ctx context.Context, lease *jobs.Lease, r request) error {
	built, err := i.build(ctx, r)
	if err != nil {
		return err
	}
	allowed, err := i.deliverStrategy(ctx, lease, model.ChannelText, r.Reply, built)
	if err == nil && !allowed {
		_, err = i.deliverStrategy(ctx, lease, model.ChannelTemplate, r.Reply, built)
	}
	return err
}

// deliverStrategy reports false if WeChat allows no message on the channel.
func (i *Inbox) deliverStrategy(
	ctx context.Context, lease *jobs.Lease, channel model.Channel, reply delivery.Reply, built strategy.Strategy,
) (allowed bool, err error) {
	message, err := i.word(ctx, channel, reply, built)
	if err != nil && !errors.Is(err, compliance.ErrNoTemplate) { // the ledger records that failure
		return false, err
	}
	row, err := i.Outbox.Reply(ctx, lease, reply, channel, message)
	if err != nil || delivery.Reason(row.Reason) == delivery.WindowClosed {
		return false, err
	}
	return true, i.explainIfStopped(ctx, lease, row)
}

// word takes a strategy through the gate.
func (i *Inbox) word(
	ctx context.Context, channel model.Channel, reply delivery.Reply, built strategy.Strategy,
) (*compliance.Message, error) {
	content := []compliance.Advice{i.Advice.Of(built)}
	messages, err := i.Gate.Advice(ctx, compliance.Route{Channel: channel}, []string{reply.OpenID}, content)
	if err != nil {
		return nil, err
	}
	return messages[0], nil
}
