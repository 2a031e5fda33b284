package inbox

import (
	"context"
	"errors"
	"time"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// This file follows a tap for a strategy, once Accept has stored it and handleEvent
// has recorded the follower: the check for repeats, the views, the gate, and delivery.

// rapidTaps is how close together two taps are when they mean one request.
const rapidTaps = 3 * time.Second

// request is a follower's wish for a strategy.
type request struct {
	Reply delivery.Reply       `json:"reply"`
	Type  strategy.RequestType `json:"type"`
}

func (r request) strategyRequest() strategy.Request {
	return strategy.Request{Type: r.Type, UserID: r.Reply.OpenID, IncludePosition: true}
}

var answerJob = jobs.Kind[request]{Name: "answer", Queue: jobs.Engine}

// isRepeat reports whether the tap only repeats one that was made moments ago or is
// still being answered. If not, it becomes the last. The caller holds the follower's row.
func isRepeat(tx *model.Tx, r received, v verb) (bool, error) {
	tap := model.Tap{
		OpenID: r.Event.User(), Command: string(v), EventKey: r.Event.Key(), TappedAt: model.MillisOf(r.At),
	}
	last, err := follower.LastTap(tx, tap.OpenID, tap.Command)
	if err != nil || last.EventKey == tap.EventKey {
		return false, err
	}
	if last.EventKey != "" {
		if r.At.Sub(last.TappedAt.Time()) < rapidTaps {
			return true, nil
		}
		isOpen := answerJob.IsOpen
		if v == askPortfolio {
			isOpen = portfolioJob.IsOpen
		}
		if pending, err := isOpen(tx, last.EventKey); err != nil || pending {
			return pending, err
		}
	}
	return false, follower.SaveTap(tx, tap)
}

// answerIfReady answers from views that exist. Otherwise it passes the request to
// the engine's queue, so that a slow model never holds a worker for taps.
func (i *Inbox) answerIfReady(ctx context.Context, lease *jobs.Lease, r request) error {
	if !lease.IsRerun() {
		quick, cancel := context.WithTimeout(ctx, noticeAfter/2)
		built, ready, err := i.Strategies.BuildIfReady(quick, r.strategyRequest())
		cancel()
		if err == nil && ready { // any error is met again, and handled, by the answer job
			return i.sendStrategy(ctx, lease, r.Reply, built)
		}
	}
	// A rerun may follow a run that got this far, and only one job may own the reply.
	return i.handOver(ctx, lease, answerJob.New(r.Reply.Origin, r), r.Reply)
}

// answer waits for the engine to write the missing views.
func (i *Inbox) answer(ctx context.Context, lease *jobs.Lease, r request) error {
	built, err := i.Strategies.Build(budget.For(ctx, r.Reply.OpenID), r.strategyRequest())
	if errors.Is(err, market.ErrUnavailable) {
		built, err = strategy.NoData(r.Type), nil
	}
	if err != nil {
		return err
	}
	if err := i.Outbox.Ledger.AwaitCall(ctx, noticeOf(r.Reply)); err != nil {
		return err
	}
	return i.sendStrategy(ctx, lease, r.Reply, built)
}

// sendStrategy takes a strategy through the gate, and delivers it as a customer-service
// message or, when WeChat allows none, as a template message. The error may be a jobs.Snooze.
func (i *Inbox) sendStrategy(
	ctx context.Context, lease *jobs.Lease, reply delivery.Reply, built strategy.Strategy,
) error {
	reader, content := []string{reply.OpenID}, []compliance.Advice{i.Advice.Of(built)}
	for _, channel := range []model.Channel{model.ChannelText, model.ChannelTemplate} {
		messages, err := i.Gate.Advice(ctx, compliance.Route{Channel: channel}, reader, content)
		if errors.Is(err, compliance.ErrNoTemplate) {
			messages, err = []*compliance.Message{nil}, nil // the ledger records the failure
		}
		if err != nil {
			return err
		}
		row, err := i.Outbox.Reply(ctx, lease, reply, channel, messages[0])
		if err != nil {
			return err
		}
		if delivery.Reason(row.Reason) != delivery.WindowClosed {
			return i.explainIfStopped(ctx, lease, row)
		}
	}
	return nil
}
