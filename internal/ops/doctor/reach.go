package doctor

import (
	"context"
	"slices"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/push"
	"wxadvisor/internal/schedule"
)

// Reach is what decides whether a broadcast gets to all its subscribers.
type Reach struct {
	Database  Database
	Policy    push.Policy
	Quota     delivery.Quota
	Schedules schedule.File
	// Robots are the names of those configured.
	Robots []string
}

// Check says how many subscribers a broadcast would miss, for lack of time or of quota.
func (r Reach) Check(ctx context.Context) Finding {
	if !r.Database.isReadable() {
		return Skipped.Found(fault.Say("doctor.needs_database", "needs the database"))
	}
	limit := r.Quota.Limit(delivery.Terms{LeavesReserve: true})
	var problems []error
	var largest int
	active, err := r.Database.activeSchedules(ctx, r.Schedules)
	if err != nil {
		return unreadable(err)
	}
	if finding, found := r.withoutRobot(active); found {
		return finding
	}
	broadcasts := slices.DeleteFunc(slices.Clone(active), schedule.Schedule.IsForRobot)
	scheduled, err := r.toAudiences(ctx, broadcasts)
	if fault.Invalid.Is(err) {
		return Fail.Found(fault.Say("doctor.schedule_sends_nothing", "a schedule sends nothing: %v", err)).
			MendBy(fault.Say("doctor.create_audience_with",
				"Create the audience with `wxadvisor audiences set`, or correct its name under schedules."))
	} else if err != nil {
		return unreadable(err)
	}
	for _, topic := range append(follower.StrategyTopics(), follower.Morning) {
		counts, err := follower.CountConsents(ctx, r.Database.db, topic)
		if err != nil {
			return unreadable(err)
		}
		people := counts.OptedIn - counts.NotFollowing
		largest = max(largest, people)
		daily := slices.DeleteFunc(slices.Clone(broadcasts), func(b schedule.Schedule) bool { return b.Topic() != topic })
		for _, b := range daily {
			if b.NamedAudience() == "" {
				scheduled += people
			}
		}
		if inTime := r.inTime(topic, daily, people); inTime < people {
			problems = append(problems,
				fault.Say("doctor.subscribers_would_not",
					"%s: %d of %d subscribers would not be reached before a push expires",
					topic, people-inTime, people))
		}
		if people > limit {
			problems = append(problems,
				fault.Say("doctor.subscribers_beyond_day",
					"%s: %d of %d subscribers are beyond the day's quota", topic, people-limit, people))
		}
	}
	if scheduled > max(limit, largest) {
		problems = append(problems,
			fault.Say("doctor.schedules_need_messages",
				"the schedules need %d messages a day, and pushes may use %d", scheduled, limit))
	}
	if len(problems) > 0 {
		return Warn.Found(joinFew(problems)).
			MendBy(fault.Say("doctor.more_time_raise", "For more time, raise wechat.send_rate, which is %d a second. "+
				"For more quota, ask WeChat and then raise wechat.daily_quota.",
				r.Policy.SendRate))
	}
	if finding, found := overridden(active); found {
		return finding
	}
	return OK.Found(fault.Say("doctor.largest_audience_can",
		"the largest audience, of %d, can be reached in time and within the quota", largest))
}

// toAudiences counts the messages a day that the schedules with named audiences need.
func (r Reach) toAudiences(ctx context.Context, broadcasts []schedule.Schedule) (messages int, _ error) {
	db := r.Database.db.Read(ctx)
	for _, b := range broadcasts {
		if b.NamedAudience() == "" {
			continue
		}
		filter, err := audience.FilterOf(db, b.Audience)
		if err != nil {
			return 0, err
		}
		counts, err := follower.CountConsentsAmong(filter.Followers(db, r.Database.wall.Now()), b.Topic())
		if err != nil {
			return 0, err
		}
		messages += counts.OptedIn - counts.NotFollowing
	}
	return messages, nil
}

// inTime is how many of people get their turn in a topic's tightest push. An intraday one lasts
// push.lifetime. A closing review lasts from its schedule, or from the close, until the next morning's open.
// A morning note lasts until the close.
func (r Reach) inTime(topic follower.Topic, daily []schedule.Schedule, people int) int {
	today := market.DateOf(r.Database.wall.Now())
	if topic == follower.Morning {
		for _, b := range daily {
			start := b.DueOn(today)
			people, _ = r.Policy.Reach(start, max(today.CloseTime().Sub(start), r.Policy.Lifetime), people, true)
		}
		return people
	}
	if topic != follower.Closing {
		reached, _ := r.Policy.Reach(today.At(10, 0), r.Policy.Lifetime, people, true)
		return reached
	}
	starts := collect.Map(daily, func(b schedule.Schedule) time.Time { return b.DueOn(today) })
	for _, start := range append(starts, today.CloseTime()) {
		stale := today.At(9, 30)
		if !start.Before(today.CloseTime()) {
			stale = stale.AddDate(0, 0, 1)
		} else if !start.Before(stale) {
			stale = today.CloseTime()
		}
		people, _ = r.Policy.Reach(start, max(stale.Sub(start), r.Policy.Lifetime), people, true)
	}
	return people
}
