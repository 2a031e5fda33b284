package throttle

import (
	"context"
	"log/slog"
	"math"
	"time"

	"golang.org/x/time/rate"
	"gorm.io/gorm/clause"

	"wxadvisor/model"
)

const (
	renewEvery = 250 * time.Millisecond
	// shareLife is how long a replica may use a share it cannot renew. The others
	// respect it for expiryMargin longer, until its last sends have left the window.
	shareLife    = 1500 * time.Millisecond
	expiryMargin = period + 500*time.Millisecond

	// lastSlowdown stores the slowdown. Its row also serves as the lock on the shares.
	lastSlowdown model.State[slowdown] = "send_slowdown"
	// doublingTime is how fast a slowed rate recovers.
	doublingTime = 4 * time.Second
	// minSlowdownGap lets one slowdown take effect before more rate errors cause another.
	minSlowdownGap = 1500 * time.Millisecond
)

// Run keeps the replica's share current while it has anything to send, until ctx ends.
func (t *Throttle) Run(ctx context.Context, log *slog.Logger) {
	tick := time.NewTicker(renewEvery)
	defer tick.Stop()
	seldom := rate.Sometimes{Interval: 10 * time.Second}
	for holding, ticking := false, true; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		case <-t.renewNow:
			if !ticking {
				tick.Reset(renewEvery)
				ticking = true
			}
		}
		need := t.currentDemand()
		idle := need.Wanted == 0 && !need.Bulk && !need.slowDown
		if idle && !holding {
			if need.lapsed {
				tick.Stop() // the next sender finds no share, and asks for one
				ticking = false
			}
			continue
		}
		if err := t.renew(ctx, need); err != nil && ctx.Err() == nil {
			seldom.Do(func() { log.Error("sends are waiting: cannot lease a share of the send rate", "error", err) })
			continue
		}
		holding = !idle
	}
}

// demand is what this replica asks for when it renews its share.
type demand struct {
	model.SendShare
	slowDown bool
	// lapsed means that the last share has run out.
	lapsed bool
}

func (t *Throttle) currentDemand() demand {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	w := demand{slowDown: t.slowDown, lapsed: now.After(t.shareUntil), SendShare: model.SendShare{
		Replica: t.replica,
		Wanted:  t.window.inUse(now) + t.waiting[Tap],
		Bulk:    t.waiting[Bulk] > 0 || now.Sub(t.lastBulk) < time.Second,
	}}
	t.slowDown = false
	return w
}

func (t *Throttle) renew(ctx context.Context, w demand) error {
	var share int
	var until time.Time
	err := t.db.Write(ctx, func(tx *model.Tx) error {
		slowed, err := lastSlowdown.Lock(tx)
		if err != nil {
			return err
		}
		now := time.Now()
		var others []model.SendShare
		if err := tx.Delete(&model.SendShare{}, "expires_at < ?", model.MillisOf(now)).Error; err != nil {
			return err
		}
		if err := tx.Find(&others, "replica <> ?", t.replica).Error; err != nil {
			return err
		}
		if w.slowDown && now.Sub(slowed.At) > minSlowdownGap {
			slowed = slowed.halved(t.rate, w.SendShare, others, now)
			if err := lastSlowdown.Save(tx, slowed); err != nil {
				return err
			}
		}
		share, until = divide(slowed.limit(t.rate, now), w.SendShare, others), now.Add(shareLife)

		// A smaller share applies at once, a larger one only after the commit.
		mine := w.SendShare
		t.update(func() {
			t.share = min(t.share, share)
			mine.Permits = max(share, t.window.inUse(now))
		})
		mine.ExpiresAt = model.MillisOf(until.Add(expiryMargin))
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&mine).Error
	})
	if err != nil {
		return err
	}
	t.update(func() {
		if time.Now().After(t.shareUntil) {
			t.generation++
		}
		t.share, t.shareUntil = share, until
		if share == 0 {
			t.shareUntil = time.Now().Add(renewEvery) // look again soon, but do not spin
		}
	})
	return nil
}

// divide returns mine's share of limit. Taps get what they want and bulk
// senders split the rest evenly, but nobody gets what another still holds.
func divide(limit int, mine model.SendShare, others []model.SendShare) int {
	if limit == unlimited {
		return unlimited
	}
	free, forBulk, bulkSenders := limit, limit, 1
	for _, other := range others {
		free -= other.Permits
		if other.Bulk {
			bulkSenders++
		} else {
			forBulk -= other.Wanted
		}
	}
	fair := mine.Wanted
	if mine.Bulk {
		fair = (forBulk + bulkSenders - 1) / bulkSenders
	}
	return max(0, min(fair, free))
}

// slowdown records the last rate error from WeChat: To is the reduced rate, in sends a second, and At its time.
type slowdown struct {
	To int       `json:"to"`
	At time.Time `json:"at"`
}

func (s slowdown) limit(configured int, now time.Time) int {
	if s.To == 0 {
		return configured
	}
	recovered := float64(s.To) * math.Exp2(float64(now.Sub(s.At))/float64(doublingTime))
	return int(max(1, min(recovered, float64(configured))))
}

// halved returns a slowdown to half of the rate really being sent, which may be far below the limit.
func (s slowdown) halved(configured int, mine model.SendShare, others []model.SendShare, now time.Time) slowdown {
	sending := mine.Wanted
	for _, other := range others {
		sending += other.Wanted
	}
	return slowdown{To: max(1, min(sending, s.limit(configured, now))/2), At: now}
}
