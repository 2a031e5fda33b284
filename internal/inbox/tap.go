package inbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm/clause"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const (
	// patience is how long a follower waits before being told that we are working.
	patience = 2 * time.Second
	// rapidTaps is how close together two taps are when they mean one request.
	rapidTaps = 3 * time.Second
)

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
	noticeJob = jobs.Kind[delivery.Reply]{Name: "notice", Queue: jobs.Taps}
)

// coalesce reports whether the tap only repeats one that was made moments ago or
// is still being answered. The caller holds the follower's row.
func coalesce(tx *model.Tx, r received, v verb) (repeated bool, err error) {
	tap := model.Tap{OpenID: r.Event.User(), Command: string(v), EventKey: r.Event.Key(), TappedAt: model.MillisOf(r.At)}
	var last model.Tap
	if err := tx.Where("openid = ? AND command = ?", tap.OpenID, tap.Command).Find(&last).Error; err != nil {
		return false, fmt.Errorf("read the last tap: %w", err)
	}
	if last.EventKey == tap.EventKey {
		return false, nil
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
	return false, tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&tap).Error
}

// answerSoon answers from views that exist. Otherwise it passes the request to
// the engine's queue, so that a slow model never holds a worker for taps.
func (i *Inbox) answerSoon(ctx context.Context, lease *jobs.Lease, r request, tappedAt time.Time) error {
	if !lease.IsRerun() {
		brief, cancel := context.WithTimeout(ctx, patience/2)
		advice, ready, err := i.Strategies.BuildIfReady(brief, r.strategyRequest())
		cancel()
		if err == nil && ready { // any error is met again, and handled, by the answer job
			return i.Delivery.ReplyStrategy(ctx, lease, r.Reply, advice)
		}
	}
	// A rerun may follow a run that got this far, and only one job may own the reply.
	return i.handOver(ctx, lease, answerJob.New(r.Reply.Origin, r), r.Reply, tappedAt)
}

// handOver leaves the reply to a job that may wait, with a notice should that take long.
func (i *Inbox) handOver(ctx context.Context, lease *jobs.Lease, job jobs.Job, reply delivery.Reply, askedAt time.Time) error {
	return lease.Write(ctx, func(tx *model.Tx) error {
		return i.Jobs.Add(tx, job, noticeJob.New(reply.Origin, reply).At(askedAt.Add(patience)))
	})
}

func (i *Inbox) answer(ctx context.Context, lease *jobs.Lease, r request) error {
	advice, err := i.Strategies.Build(ctx, r.strategyRequest())
	if errors.Is(err, market.ErrUnavailable) {
		advice, err = strategy.NoData(r.Type), nil
	}
	if err != nil {
		return err
	}
	if err := i.Delivery.AwaitCall(ctx, noticeOf(r.Reply)); err != nil {
		return err
	}
	return i.Delivery.ReplyStrategy(ctx, lease, r.Reply, advice)
}

func noticeOf(answer delivery.Reply) delivery.Reply {
	return delivery.Reply{Origin: answer.Origin + "/notice", OpenID: answer.OpenID}
}

// notice tells a follower who is still waiting that the answer is on its way.
func (i *Inbox) notice(ctx context.Context, lease *jobs.Lease, answer delivery.Reply) error {
	notice := noticeOf(answer)
	answered, err := i.Delivery.HasBegun(ctx, answer)
	if err != nil {
		return err
	}
	if answered {
		return i.Delivery.Abandon(ctx, lease, notice)
	}
	return i.say(ctx, lease, notice, "working", nil)
}
