package api

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/report/backcheck"
	"wxadvisor/internal/report/unopened"
	"wxadvisor/internal/report/unreached"
)

func (s *server) addReports() {
	add(s, route{
		id: "list_unreached", pattern: "GET /api/v1/reports/unreached", action: access.ExportUnreached,
		summary:     "List the people whom messages did not reach",
		description: "One row a person. users holds those unreached for a reason on their side, and our_faults the rest.",
		responses:   []response{{"200", unreachedLists{}, "The report, or a file for csv and xlsx."}},
	}, s.Unreached.Download)
	add(s, route{
		id: "list_unopened", pattern: "GET /api/v1/reports/unopened", action: access.ExportUnopened,
		summary:     "List the people who get messages and never open them",
		description: "One row for each person who was delivered template messages in the period, and opened no page in it.",
		responses:   []response{{"200", unopenedList{}, "The report, or a file for csv and xlsx."}},
	}, s.Unopened.Download)
	add(s, route{
		id: "get_backcheck", pattern: "GET /api/v1/backcheck", action: access.ReadResearch,
		summary:     "Report how accurate the advice that went out has been",
		description: "By instrument, action, engine, prompt version and week, beside what always saying the same would have scored.",
	}, func(ctx context.Context, _ access.Actor, in backcheck.Query) (backcheck.Report, error) {
		return s.Scorer.Query(ctx, in)
	})
}

// unreachedLists only documents the JSON that is streamed.
type unreachedLists struct {
	Users     []unreached.Call `json:"users"`
	OurFaults []unreached.Call `json:"our_faults"`
}

// unopenedList only documents the JSON that is streamed.
type unopenedList struct {
	Users []unopened.Call `json:"users"`
}
