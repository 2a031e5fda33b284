package portfolio

import (
	"cmp"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/tabular/importing"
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
	counts := map[importing.Verb]*int{
		importing.Add: &p.Added, importing.Update: &p.Changed, importing.Remove: &p.Removed, importing.Keep: &p.Unchanged,
	}
	for verb, difference := range r.differences {
		if *counts[verb]++; verb != importing.Keep && len(p.Differences) < maxDifferences {
			p.Differences = append(p.Differences, difference)
		}
	}
}

// differences yields what becomes of each position. One that is kept has a zero Difference.
func (r *revision) differences(yield func(importing.Verb, Difference) bool) {
	remaining := bySymbol(r.before.Positions)
	for _, now := range r.after.Positions {
		was, held := remaining[now.Symbol]
		delete(remaining, now.Symbol)
		verb, difference := importing.Keep, Difference{}
		if !held {
			verb, difference = importing.Add, Difference{r.owner(), now.Name, nil, new(now.entry())}
		} else if !sameAmounts(was, now) {
			verb, difference = importing.Update, Difference{r.owner(), now.Name, new(was.entry()), new(now.entry())}
		}
		if !yield(verb, difference) {
			return
		}
	}
	for _, was := range r.before.Positions {
		_, gone := remaining[was.Symbol]
		if gone && !yield(importing.Remove, Difference{r.owner(), was.Name, new(was.entry()), nil}) {
			return
		}
	}
}

// shown says, for an observer, what becomes of each position.
func shown(revisions []*revision) func() []importing.Change {
	return func() (changes []importing.Change) {
		for _, r := range revisions {
			for verb, d := range r.differences {
				change := importing.Change{Verb: verb, Subject: d.UserID, Name: d.Name}
				before, after := *cmp.Or(d.Before, &Entry{}), *cmp.Or(d.After, &Entry{})
				change.Code = string(cmp.Or(after.Code, before.Code))
				change.Set("quantity", before.Quantity.String(), after.Quantity.String())
				change.Set("cost", before.costText(), after.costText())
				changes = append(changes, change)
			}
		}
		return changes
	}
}

func (e Entry) costText() string {
	if e.Cost == nil {
		return ""
	}
	return e.Cost.String()
}

func bySymbol(positions []Position) map[market.Symbol]Position {
	return collect.By(positions, func(p Position) market.Symbol { return p.Symbol })
}

func sameAmounts(a, b Position) bool {
	return a.Quantity.Equal(b.Quantity) && a.Cost.Valid == b.Cost.Valid && a.Cost.Decimal.Equal(b.Cost.Decimal)
}
