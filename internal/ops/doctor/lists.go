package doctor

import (
	"context"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
)

// listChecks cover what a feed has besides prices. Views are written without either, so they only warn.
func (m Market) listChecks(source market.Source, awaitPrices func()) (checks []Check) {
	if _, isFeed := source.(market.Feed); isFeed {
		checks = append(checks, Check{
			Name: "market " + source.Name() + " review", Timeout: 2 * pricesTimeout,
			Run: func(ctx context.Context) Finding { awaitPrices(); return m.checkReview(ctx, source) },
		})
	}
	if lister, ok := source.(market.Lister); ok {
		checks = append(checks, Check{
			Name: "market " + source.Name() + " names", Timeout: 2 * pricesTimeout,
			Run: func(ctx context.Context) Finding { awaitPrices(); return m.checkNames(ctx, source, lister) },
		})
	}
	return checks
}

func (m Market) checkReview(ctx context.Context, source market.Source) Finding {
	probe := m.serviceOf(source).ProbeReview(ctx, source)
	if probe.IsCleared {
		return Skipped.Found(fault.Say("doctor.feeds_clear_these", "feeds clear these figures before the open"))
	}
	var faults []error
	note := func(part *fault.Text, err error) {
		if err != nil {
			faults = append(faults, fault.Say("doctor.about", "%s: %s", part, err))
		}
	}
	note(fault.Say("doctor.indices", "the indices"), probe.Indices)
	note(fault.Say("doctor.turnover_breadth", "turnover and breadth"), probe.Totals)
	note(fault.Say("doctor.sectors", "the sectors"), probe.Sectors)
	if len(faults) > 0 {
		return Warn.Found(joinFew(faults)).MendBy(fault.Say("doctor.mend_review_hosts",
			"See that this machine can reach every host of %s (market.hosts). "+
				"The market review leaves out what no other source has.", source.Name()))
	}
	return OK.Found(fault.Say("doctor.figures_market_review", "it has its figures for the market review"))
}

func (m Market) checkNames(ctx context.Context, source market.Source, lister market.Lister) Finding {
	list, err := m.serviceOf(source).ProbeLists(ctx, lister)
	if err != nil {
		return Warn.Found(fault.Say("doctor.list",
			"the list of %s: %s", list, err)).MendBy(fault.Say("doctor.mend_list_hosts", "See that this machine can reach every host of %s (market.hosts). "+
			"Without a list, a name that a follower types may not be recognised.", source.Name()))
	}
	return OK.Found(fault.Say("doctor.lists_instruments_names", "it lists instruments' names"))
}
