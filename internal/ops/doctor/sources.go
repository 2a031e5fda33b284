package doctor

import (
	"context"
	"errors"
	"math"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
)

// checkFiles reads every file, since a follower may hold what the watchlist does not.
func checkFiles(ctx context.Context, folder market.Folder) Finding {
	found, err := folder.Inspect(ctx)
	if err != nil {
		return Fail.Because(err).
			MendBy(fault.Say("doctor.market_csv_dir", "See that market.csv_dir can be read."))
	}
	refused := slices.CompactFunc(found.Refused, func(a, b error) bool { return a.Error() == b.Error() })
	switch {
	case len(refused) > 0:
		return Fail.Found(joinFew(refused)).
			MendBy(fault.Say("doctor.mend_remove_these",
				"Mend or remove these files in market.csv_dir. Until then it gives no prices for them."))
	case len(found.Ignored) > 0:
		return Warn.Found(fault.Say("doctor.these_not_read",
			"these are not read: %s", joinFew(collect.Map(found.Ignored, errors.New)))).
			MendBy(fault.Say("doctor.name_each_instrument",
				"Name each instrument's file like sh510300.csv, in lower case."))
	}
	return OK.Found(fault.Say("doctor.every_file_can", "every file can be read; instruments: %d", found.Sound))
}

// trySamples calls each of a feed's routes, whatever the watchlist needs, and returns a clause for each fault.
func (m Market) trySamples(ctx context.Context, source market.Source) (faults []error) {
	sampler, ok := source.(market.Sampler)
	if !ok {
		return nil
	}
	prices := m.serviceOf(source)
	quoted, charted := sampler.Samples()
	quotes, err := prices.Quotes(ctx, quoted)
	if err != nil {
		return []error{err}
	}
	for _, q := range quotes {
		if q.Err != nil {
			faults = append(faults, fault.Say("doctor.quote", "the quote of %s: %v", q.Symbol, q.Err))
		} else if q.State == market.StateStale {
			faults = append(faults, fault.Say("doctor.quote_stale",
				"the quote of %s is stale: it is of %s", q.Symbol, market.DateOf(q.Time)))
		}
	}
	for _, symbol := range charted {
		history, err := prices.Bars(ctx, symbol, barsForView)
		if err != nil {
			faults = append(faults, fault.Say("doctor.bars", "bars of %s: %v", symbol, err))
			continue
		}
		if n := len(history.Bars); n < barsForView || prices.IsBehind(ctx, history) {
			faults = append(faults, fault.Say("doctor.bars_too_few",
				"bars of %s are too few or too old: it gave %d of the latest %d", symbol, n, barsForView))
		}
		for _, q := range quotes {
			if differs := mismatch(q, history.Bars); q.Symbol == symbol && differs != nil {
				faults = append(faults, differs)
			}
		}
	}
	if searcher, ok := source.(market.Searcher); ok {
		found, err := searcher.Search(ctx, quoted[0].Code())
		if err != nil {
			faults = append(faults, fault.Say("doctor.search_by_name", "the search by name: %v", err))
		} else if !slices.ContainsFunc(found, func(in market.Instrument) bool { return in.Symbol == quoted[0] }) {
			faults = append(faults, fault.Say("doctor.search_by_name_does",
				"the search by name does not find %s", quoted[0]))
		}
	}
	return faults
}

// mismatch says how a closing quote differs from the bar of its day, as when a feed moves a field or changes a unit.
// It is nil if they agree, or if there is no such pair.
func mismatch(q market.Quote, bars []market.Bar) error {
	// Trades after hours add a little to the volume; a change of unit multiplies it by 10 or more.
	const priceSlack, volumeFactor = 0.005, 5
	i := slices.IndexFunc(bars, func(b market.Bar) bool { return b.Date == market.DateOf(q.Time) })
	if q.State != market.StateClosed || i < 0 {
		return nil
	}
	switch bar := bars[i]; {
	case math.Abs(q.Price/bar.Close-1) > priceSlack:
		return fault.Say("doctor.closed_on_by",
			"%s closed on %s at %v by its quote, but %v by its bar", q.Symbol, bar.Date, q.Price, bar.Close)
	case min(q.Volume, bar.Volume) > 0 && max(q.Volume, bar.Volume) > volumeFactor*min(q.Volume, bar.Volume):
		return fault.Say("doctor.volumes_differ",
			"the volume of %s on %s is %d by its quote, but %d by its bar", q.Symbol, bar.Date, q.Volume, bar.Volume)
	}
	return nil
}
