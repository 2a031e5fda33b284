// Package budget decides when a model may be called, and how often. Every call to a
// chat model or a Dify workflow passes through [Budget.Begin].
package budget

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/model"
)

// burstLength is the period of Limits.FollowerBurst. It starts with the follower's first call after the last period.
const burstLength = 10 * time.Minute

// Limits are in calls. A day is Shanghai's, on the wall clock.
type Limits struct {
	// AtOnce is for one process. Work that nobody is waiting for gets at most half.
	AtOnce int
	// Daily is for the installation. Followers together get at most half, so pushes always have the rest.
	Daily int
	// FollowerDaily and FollowerBurst are for one follower, in a day and in ten minutes.
	FollowerDaily, FollowerBurst int
}

// DefaultLimits let a follower whose 100 instruments nobody shares tap in every slot,
// and let a push cover 7,000 instruments in every slot.
func DefaultLimits() Limits {
	return Limits{AtOnce: 8, Daily: 20_000, FollowerDaily: 200, FollowerBurst: 20}
}

// Spent is the error of a call that a limit refuses, and names that limit. The values are metric labels.
type Spent string

// The limits that can refuse a call.
const (
	FollowerBurst  Spent = "follower_burst"
	FollowerDaily  Spent = "follower_daily"
	FollowersShare Spent = "followers_share"
	Daily          Spent = "daily"
)

func (s Spent) Error() string { return "the budget of model calls is spent (" + string(s) + ")" }

// Notice tells a follower why the model was not asked, and when it can be again.
func (s Spent) Notice() string {
	switch s {
	case FollowerBurst:
		return "您的请求较频繁，分析次数已达上限，请十分钟后再试。"
	case FollowerDaily:
		return "您今日的分析次数已达上限，明日恢复。"
	default:
		return "今日分析服务的次数已达上限，明日恢复。"
	}
}

// SpentIn returns the limit that err reports, or "".
func SpentIn(err error) Spent {
	spent, _ := errors.AsType[Spent](err)
	return spent
}

type followerKey struct{}

// For returns a context whose model calls count against the follower. The model is told nothing of them.
func For(ctx context.Context, openid string) context.Context {
	return context.WithValue(ctx, followerKey{}, openid)
}

// Budget admits a process's model calls. It is safe for concurrent use, any number
// of them may share a database, and a nil Budget admits everything.
type Budget struct {
	db      *model.DB
	wall    clock.Clock
	limits  Limits
	slots   *urgency.Slots
	metrics *metrics.Set
}

// New returns a Budget.
func New(db *model.DB, wall clock.Clock, limits Limits, meter *metrics.Set) *Budget {
	return &Budget{db: db, wall: wall, limits: limits, slots: urgency.NewSlots(limits.AtOnce), metrics: meter}
}

// Begin waits for a slot and counts one call, whatever comes of it. The caller must call
// end when the call is over. A refused call is not counted, and its error holds a Spent.
func (b *Budget) Begin(ctx context.Context) (end func(), err error) {
	if b == nil {
		return func() {}, nil
	}
	if end, err = b.slots.Take(ctx); err != nil {
		return nil, err
	}
	openid, _ := ctx.Value(followerKey{}).(string)
	var spent Spent
	err = b.db.Write(ctx, func(tx *model.Tx) (err error) {
		spent, err = b.count(tx, openid)
		return err
	})
	switch {
	case err != nil:
		end()
		return nil, fmt.Errorf("count a model call: %w", err)
	case spent != "":
		end()
		b.metrics.ModelCallRefused(string(spent))
		return nil, spent
	}
	return end, nil
}
