package push

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/model"
)

// unthrottledGuess stands in for the send rate where there is no limit.
const unthrottledGuess = 1000

// Forecast says, before a push starts, who it will and will not reach.
type Forecast struct {
	// Audience is how many people it addresses, and Recipients how many are left after the exclusions.
	Audience   int        `json:"audience"`
	Excluded   Exclusions `json:"excluded"`
	Recipients int        `json:"recipients"`
	// UnknownIDs are the first few of Excluded.Unknown.
	UnknownIDs []string `json:"unknown_ids,omitempty"`
	// Unchecked are those of Recipients whose openids neither we nor WeChat have confirmed yet.
	Unchecked int `json:"unchecked,omitempty"`
	// Deferred are those of a correction's Recipients who must wait for a later day's quota.
	Deferred int `json:"deferred,omitempty"`
	// FinishAt is an estimate from the send rate.
	FinishAt time.Time `json:"finish_at"`
	// Warning says in words who will be missed, or kept waiting, other than by their own choice.
	Warning string `json:"warning,omitempty"`
}

// Exclusions counts those who would be sent nothing.
type Exclusions struct {
	OptedOut     int `json:"opted_out"`
	NotFollowing int `json:"not_following"`
	// Unknown are ids that are neither a follower's customer id nor an openid of the account.
	Unknown   int `json:"unknown"`
	OverQuota int `json:"over_quota"`
	// Expired would not have their turn in time at the send rate.
	Expired int `json:"expired"`
}

// Missed counts those who are left out other than by their own choice.
func (e Exclusions) Missed() int { return e.Unknown + e.OverQuota + e.Expired }

// demand is what else draws on the quota and the send rate as a push is accepted.
type demand struct {
	quota delivery.QuotaUse
	// ahead is how many recipients of other pushes have their turn first.
	ahead int
}

func (s *Service) demandBefore(ctx context.Context, spec Spec, row model.Push) (d demand, err error) {
	d.quota, err = s.Outbox.Admitter.QuotaToday(ctx)
	if err != nil || spec.Correction || !spec.isBroadcast() && spec.Named <= smallChunk {
		return d, err // these do not queue behind others
	}
	d.ahead, err = sumRecipients(s.DB.Read(ctx).Table("delivery_totals").Where("state = ?", model.Queued).
		// A correction goes first, though it expires last. Only its spec records that it is one, or is for a robot.
		Where(`origin IN (SELECT id FROM pushes WHERE finished_at = 0 AND status <> ? AND
			request NOT LIKE '%"msg_type":"robot"%' AND (expires_at <= ? OR request LIKE '%"correction":true%'))`,
			model.PushPaused, row.ExpiresAt))
	return d, err
}

// forecast may ask WeChat about ids that we do not know, for up to lookUpFor.
func (s *Service) forecast(
	ctx context.Context, spec Spec, row model.Push, d demand, lookUpFor time.Duration,
) (Forecast, error) {
	f, err := s.countAudience(ctx, spec, lookUpFor)
	if err != nil {
		return f, fmt.Errorf("count the audience: %w", err)
	}
	f.Recipients = f.Audience - f.Excluded.OptedOut - f.Excluded.NotFollowing - f.Excluded.Unknown
	f.FinishAt = max(row.CreatedAt, row.HeldUntil).InShanghai()
	if delivery.Reason(row.Reason) == delivery.MarketClosed {
		f.Recipients = 0
	} else if spec.MsgType == model.ChannelTemplate {
		s.fit(&f, spec, row, d)
	}
	f.FinishAt, f.Warning = f.FinishAt.Round(time.Second), f.warning()
	return f, nil
}

// fit takes from the recipients those for whom there is no time or no quota, a day's quota at a time.
func (s *Service) fit(f *Forecast, spec Spec, row model.Push, d demand) {
	limit, expiry := s.Outbox.Admitter.Quota.Limit(spec.terms()), row.ExpiresAt.Time()
	offset := s.Market.Now().Sub(s.Wall.Now()).Round(time.Second) // quiet hours are by the business clock
	start, room := f.FinishAt, max(0, limit-d.quota.Used)
	if !start.Before(delivery.QuotaRenews(row.CreatedAt.Time())) {
		room = limit
	}
	wanted := f.Recipients
	waiting := d.ahead + wanted
	for isFirstDay := true; waiting > 0; isFirstDay = false {
		turns := min(waiting, room)
		sent, takes := s.Policy.Reach(start.Add(offset), expiry.Sub(start), turns, spec.keepsQuietHours())
		waiting, f.FinishAt = waiting-sent, start.Add(takes)
		if !isFirstDay {
			f.Deferred += sent
		}
		start, room = delivery.QuotaRenews(f.FinishAt), limit
		if sent < turns {
			f.Excluded.Expired = min(waiting, wanted)
			break
		}
		if !spec.terms().WaitsForQuota || !start.Before(expiry) {
			f.Excluded.OverQuota = min(waiting, wanted)
			break
		}
	}
	f.Recipients -= f.Excluded.Expired + f.Excluded.OverQuota
}

// Reach returns how many of so many people get their turn at the send rate, in a push that starts
// at from and expires after lifetime, and how long that takes.
func (p Policy) Reach(
	from time.Time, lifetime time.Duration, people int, keepsQuietHours bool,
) (reached int, takes time.Duration) {
	const day = 24 * time.Hour
	turn := max(1, time.Second/time.Duration(cmp.Or(p.SendRate, unthrottledGuess)))
	needed, spent := time.Duration(people)*turn, time.Duration(0)
	for takes < lifetime && spent < needed {
		stretch := min(lifetime-takes, needed-spent)
		if at := from.Add(takes); keepsQuietHours && p.QuietFrom != p.QuietUntil {
			if quiet := p.quietFor(at); quiet > 0 {
				takes = min(lifetime, takes+quiet)
				continue
			}
			stretch = min(stretch, (p.QuietFrom-sinceMidnight(at)+day)%day)
		}
		spent, takes = spent+stretch, takes+stretch
	}
	return int(spent / turn), takes
}

func (f Forecast) warning() string {
	var parts []string
	say := func(people int, format string, args ...any) {
		if people > 0 {
			parts = append(parts, fmt.Sprintf("%d of %d ", people, f.Audience)+fmt.Sprintf(format, args...))
		}
	}
	say(f.Excluded.Expired, "will not be reached before the push expires, at the rate of wechat.send_rate")
	say(f.Excluded.OverQuota, "will not be reached, since the day's quota has no room for them")
	say(f.Deferred, "must wait for a later day's quota")
	say(f.Excluded.Unknown, "ids belong to no follower, such as %s", strings.Join(f.UnknownIDs, ", "))
	return strings.Join(parts, "; ")
}
