package portfolio

import (
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
)

// maxDifferences is how many a Preview lists.
const maxDifferences = 40_000

// Preview is what an import did, or would do. Its first four counts are of positions.
type Preview struct {
	DryRun    bool `json:"dry_run" doc:"True if nothing was written."`
	Added     int  `json:"added"`
	Changed   int  `json:"changed" doc:"Positions with another quantity or cost."`
	Removed   int  `json:"removed"`
	Unchanged int  `json:"unchanged"`
	People    int  `json:"people" doc:"How many people were named."`
	// Announced is how many people's quantities changed.
	Announced   int          `json:"announced" doc:"People whose quantities changed, other than by a first load. Those who opted in are sent a position_change strategy."`
	Differences []Difference `json:"differences" doc:"The first 40,000 positions added, changed or removed."`
	Version     string       `json:"version,omitempty" doc:"In a dry run for one person, the version of their holdings as they stand."`
}

// Difference is one position that an import adds, changes or removes.
type Difference struct {
	UserID string `json:"user_id"`
	Name   string `json:"name,omitempty"`
	Before *Entry `json:"before,omitempty" doc:"Absent if the position is added."`
	After  *Entry `json:"after,omitempty" doc:"Absent if the position is removed."`
}

func (p *Preview) count(r *revision) {
	if p.People++; r.traded() {
		p.Announced++
	}
	if p.Version = ""; p.DryRun && p.People == 1 {
		p.Version = r.before.Version()
	}
	note := func(count *int, name string, before, after *Entry) {
		if *count++; len(p.Differences) < maxDifferences {
			p.Differences = append(p.Differences, Difference{UserID: r.owner(), Name: name, Before: before, After: after})
		}
	}
	remaining := bySymbol(r.before.Positions)
	for _, now := range r.after.Positions {
		was, held := remaining[now.Symbol]
		delete(remaining, now.Symbol)
		switch {
		case !held:
			note(&p.Added, now.Name, nil, new(now.entry()))
		case sameAmounts(was, now):
			p.Unchanged++
		default:
			note(&p.Changed, now.Name, new(was.entry()), new(now.entry()))
		}
	}
	for _, was := range r.before.Positions {
		if _, gone := remaining[was.Symbol]; gone {
			note(&p.Removed, was.Name, new(was.entry()), nil)
		}
	}
}

func bySymbol(positions []Position) map[market.Symbol]Position {
	return collect.By(positions, func(p Position) market.Symbol { return p.Symbol })
}

func sameAmounts(a, b Position) bool {
	return a.Quantity.Equal(b.Quantity) && a.Cost.Valid == b.Cost.Valid && a.Cost.Decimal.Equal(b.Cost.Decimal)
}
