package market

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// SectorsPerEnd is how many of the best sectors, and of the worst, a Review names.
const SectorsPerEnd = 5

// Review is how the whole market did on one day. All its parts are of that day, and of its close if Closed.
// A part that no source has is nil. The tags describe it to the callers of an MCP tool.
type Review struct {
	Date      Date         `json:"date" doc:"The trading day."`
	Closed    bool         `json:"closed" doc:"False while the day is in progress."`
	Simulated bool         `json:"simulated" doc:"True for made-up figures."`
	Indices   []IndexLevel `json:"indices" doc:"The main indices that a source has; at least one."`
	Turnover  *Turnover    `json:"turnover,omitempty" doc:"Absent if no source has it for the day."`
	Breadth   *Breadth     `json:"breadth,omitempty" doc:"How many stocks rose and fell. Absent if no source has it."`
	Sectors   *Sectors     `json:"sectors,omitempty" doc:"Absent if no source has them. Each source has its own sectors."`
}

// IndexLevel is where an index stands.
type IndexLevel struct {
	Code      Symbol    `json:"code"`
	Name      string    `json:"name"`
	Points    float64   `json:"points"`
	ChangePct float64   `json:"change_pct" doc:"Change on the day in percent: 1.10 means 1.10%."`
	Source    string    `json:"source"`
	Time      time.Time `json:"time"`
}

// Turnover is the value traded in Shanghai and Shenzhen.
type Turnover struct {
	Yuan        float64   `json:"yuan"`
	WithBeijing bool      `json:"with_beijing" doc:"Whether Beijing is counted besides Shanghai and Shenzhen."`
	Source      string    `json:"source"`
	Time        time.Time `json:"time"`
}

// Breadth counts all the stocks of Shanghai and Shenzhen by their direction.
type Breadth struct {
	Up          int       `json:"up"`
	Down        int       `json:"down"`
	Flat        int       `json:"flat"`
	WithBeijing bool      `json:"with_beijing" doc:"Whether Beijing is counted besides Shanghai and Shenzhen."`
	Source      string    `json:"source"`
	Time        time.Time `json:"time"`
}

// Sectors are the two ends of one source's ranking of industries.
type Sectors struct {
	Best   []Sector  `json:"best" doc:"Best first. On a bad day they may all have fallen."`
	Worst  []Sector  `json:"worst" doc:"Worst first. On a good day they may all have risen."`
	Source string    `json:"source"`
	Time   time.Time `json:"time"`
}

// Sector is an industry's change on the day.
type Sector struct {
	Name      string  `json:"name"`
	ChangePct float64 `json:"change_pct" doc:"In percent."`
}

// Totals are the figures that a source sums over the whole market. It leaves nil what it lacks.
type Totals struct {
	Turnover *Turnover
	Breadth  *Breadth
}

// TotalsSource is a Source that has Totals. A Feed gives its latest, whichever day is asked for. The Service
// fills in a part's Source and checks its Time, and dates a part that has none by the source's index quote.
type TotalsSource interface {
	Totals(ctx context.Context, at Session, day Date) (Totals, error)
}

// SectorSource is a Source that ranks industries, on the terms of TotalsSource.
type SectorSource interface {
	Sectors(ctx context.Context, at Session, day Date) (Sectors, error)
}

// RankSectors picks the ends of a list that holds at least the best and the worst sectors, in any order.
// A sector that is listed twice counts once, and none is at both ends.
func RankSectors(listed []Sector) Sectors {
	seen := map[string]bool{}
	ranked := slices.DeleteFunc(slices.Clone(listed), func(s Sector) bool {
		repeated := seen[s.Name]
		seen[s.Name] = true
		return repeated
	})
	slices.SortFunc(ranked, func(a, b Sector) int {
		return cmp.Or(cmp.Compare(b.ChangePct, a.ChangePct), cmp.Compare(a.Name, b.Name))
	})
	n := min(SectorsPerEnd, len(ranked)/2)
	best := slices.Clone(ranked[:n])
	slices.Reverse(ranked)
	return Sectors{Best: best, Worst: ranked[:n]}
}

// Time is that of the review's oldest figure.
func (r Review) Time() time.Time {
	var oldest time.Time
	r.eachOrigin(func(_ string, at time.Time) {
		if oldest.IsZero() || at.Before(oldest) {
			oldest = at
		}
	})
	return oldest
}

// Sources lists the sources of the review's parts, each once.
func (r Review) Sources() (sources []string) {
	r.eachOrigin(func(source string, _ time.Time) {
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	})
	return sources
}

// IndexSources lists the sources of the indices, each once.
func (r Review) IndexSources() []string { return Review{Indices: r.Indices}.Sources() }

func (r Review) eachOrigin(visit func(source string, at time.Time)) {
	for _, index := range r.Indices {
		visit(index.Source, index.Time)
	}
	if r.Turnover != nil {
		visit(r.Turnover.Source, r.Turnover.Time)
	}
	if r.Breadth != nil {
		visit(r.Breadth.Source, r.Breadth.Time)
	}
	if r.Sectors != nil {
		visit(r.Sectors.Source, r.Sectors.Time)
	}
}
