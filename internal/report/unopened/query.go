package unopened

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const (
	defaultDays = 30
	maxDays     = 366
	maxMessages = 1000
)

// Service holds the use cases of the report.
type Service struct {
	DB    *model.DB
	Audit audit.Log
	Wall  clock.Clock
}

// Query asks for the report, by any door. Any field may be empty.
type Query struct {
	Format      string `json:"format,omitempty" enum:"json,csv,xlsx" doc:"The default is json."`
	Days        string `json:"days,omitempty" doc:"The length of the period, which ends today: 1 to 366. The default is 30."`
	MinMessages string `json:"min_messages,omitempty" doc:"Only those who got at least this many: 1, the default, to 1000."`
	Audience    string `json:"audience,omitempty" doc:"Only the members of the audience with this name."`
	ClientsOnly bool   `json:"clients_only,omitempty" doc:"Only those who have a customer id."`
}

// Filter is a Query that has been checked.
type Filter struct {
	// From and Today are the period's first and last day.
	From, Today market.Date
	MinMessages int
	Audience    string
	ClientsOnly bool
}

// FilterOf checks a query and returns whom it asks for.
func (s Service) FilterOf(ctx context.Context, q Query) (Filter, error) {
	days, badDays := parseCount("days", q.Days, defaultDays, maxDays)
	least, badLeast := parseCount("min_messages", q.MinMessages, 1, maxMessages)
	today := market.DateOf(s.Wall.Now())
	f := Filter{From: today.AddDays(1 - days), Today: today, MinMessages: least, ClientsOnly: q.ClientsOnly}
	var badAudience error
	if name := audience.Canonical(q.Audience); name != "" && name != audience.Everyone {
		f.Audience = name
		_, badAudience = audience.FilterOf(s.DB.Read(ctx), name)
	}
	return f, cmp.Or(badDays, badLeast, badAudience)
}

func parseCount(field, text string, fallback, most int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(strings.TrimSpace(text), strconv.Itoa(fallback)))
	if err != nil || n < 1 || n > most {
		return 0, fault.Invalid.New("bad_count", field, "must be a whole number from 1 to %d", most)
	}
	return n, nil
}
