package unreached

import (
	"regexp"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Filter narrows the report; the zero Filter is all of it. Dates and the push
// choose which failures count. Reason and Side then choose among the people.
type Filter struct {
	// From and To are the first and last day of failure.
	From, To       market.Date
	PushID, Reason string
	Side           Side
	// Audience names those to list, as they stand on the day Today.
	Audience string
	Today    market.Date
}

// WithAudience narrows the filter to a named audience's members at now. An empty name, or subscribers, leaves it as it is.
func (f Filter) WithAudience(db *gorm.DB, name string, now time.Time) (Filter, error) {
	if name = audience.Canonical(name); name == "" || name == audience.Everyone {
		return f, nil
	}
	f.Audience, f.Today = name, market.DateOf(now)
	_, err := audience.FilterOf(db, name)
	return f, err
}

// members returns those of openids who are in the filter's audience.
func (f Filter) members(db *gorm.DB, openids []string) ([]string, error) {
	if f.Audience == "" {
		return openids, nil
	}
	saved, err := audience.FilterOf(db, f.Audience)
	if err != nil {
		return nil, err
	}
	return saved.Among(db, f.Today.At(0, 0), openids)
}

// reasonCode admits any code that the ledger could hold, not only those we have words for.
var reasonCode = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

// ParseFilter reads a caller's arguments, any of which may be empty. Its error
// is a fault.Invalid that names the argument.
func ParseFilter(from, to, push, reason, side string) (Filter, error) {
	f := Filter{PushID: tidy(push), Reason: tidy(reason), Side: Side(tidy(side))}
	var err error
	switch f.From, f.To, err = market.ParsePeriod(from, to); {
	case err != nil:
		return Filter{}, err
	case f.PushID != "" && !model.IsID(f.PushID):
		return Filter{}, fault.Invalid.New("bad_push_id", "push",
			"%.40q is not a push id, which has 32 hexadecimal characters", push)
	case f.Reason != "" && !reasonCode.MatchString(f.Reason):
		return Filter{}, fault.Invalid.New("bad_reason_code", "reason",
			"%.40q is not a reason code like not_following", reason)
	case f.Side != "" && f.Side != FollowerSide && f.Side != OurSide:
		return Filter{}, fault.Invalid.New("bad_side", "side",
			"%.40q is neither %s nor %s", side, FollowerSide, OurSide)
	}
	return f, nil
}

func tidy(argument string) string { return strings.ToLower(strings.TrimSpace(argument)) }

func (f Filter) admits(p Person) bool {
	return (f.Side == "" || f.Side == p.Side) && (f.Reason == "" || f.Reason == p.Reason)
}
