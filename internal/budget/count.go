package budget

import (
	"context"
	"time"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

// Use is the installation's calls on one day.
type Use struct {
	Day   string `json:"day"`
	Calls int    `json:"calls"`
	// ByFollowers is the part of Calls that followers caused.
	ByFollowers int `json:"by_followers"`
}

// latestUse is also the lock on the followers' counts.
const latestUse model.State[Use] = "model_calls"

// at returns the use of now's day. A replica whose clock lags at midnight does not bring back the day before.
func (u Use) at(now time.Time) Use {
	if day := now.In(clock.Shanghai).Format(time.DateOnly); day > u.Day {
		return Use{Day: day}
	}
	return u
}

// Today returns the calls made so far today.
func (b *Budget) Today(ctx context.Context) (Use, error) {
	use, err := latestUse.Read(b.db.Read(ctx))
	return use.at(b.wall.Now()), err
}

// count adds a call, for a follower unless openid is empty, or returns the limit that refuses it.
func (b *Budget) count(tx *model.Tx, openid string) (Spent, error) {
	use, err := latestUse.Lock(tx)
	if err != nil {
		return "", err
	}
	if use = use.at(b.wall.Now()); use.Calls >= b.limits.Daily {
		return Daily, nil
	}
	if openid != "" {
		if use.ByFollowers >= b.limits.Daily/2 {
			return FollowersShare, nil
		}
		if spent, err := b.countFor(tx, openid, use.Day); spent != "" || err != nil {
			return spent, err
		}
		use.ByFollowers++
	}
	use.Calls++
	return "", latestUse.Save(tx, use)
}

func (b *Budget) countFor(tx *model.Tx, openid, day string) (Spent, error) {
	row, err := model.First[model.FollowerCall](tx.Where("openid = ?", openid))
	if err != nil {
		return "", err
	}
	if row.Day != day {
		row.OpenID, row.Day, row.Calls = openid, day, 0
	}
	if now := b.wall.Now(); model.MillisOf(now) >= row.BurstEndsAt {
		row.BurstEndsAt, row.BurstCalls = model.MillisOf(now.Add(burstLength)), 0
	}
	switch {
	case row.Calls >= b.limits.FollowerDaily:
		return FollowerDaily, nil
	case row.BurstCalls >= b.limits.FollowerBurst:
		return FollowerBurst, nil
	}
	row.Calls++
	row.BurstCalls++
	return "", tx.Upsert(&row)
}

// Erase deletes the followers' own counts. Their calls stay in the installation's.
func Erase(tx *model.Tx, openids ...string) error {
	return tx.Delete(&model.FollowerCall{}, "openid IN ?", openids).Error
}
