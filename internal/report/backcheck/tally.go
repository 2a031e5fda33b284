package backcheck

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const (
	z95 = 1.959964
	// minPeriods is the fewest non-overlapping periods on which an instrument is flagged.
	minPeriods = 20
	// floatNoise, in percent, keeps a move of exactly the threshold from exceeding it.
	floatNoise = 1e-9
)

// wrong returns 1 if the return proved the action wrong, and otherwise 0.
func (t Thresholds) wrong(action string, totalReturn float64) int {
	against, limit := math.Abs(totalReturn), t.HoldPercent
	switch action {
	case "add":
		against, limit = -totalReturn, t.AddPercent
	case "reduce":
		against, limit = totalReturn, t.ReducePercent
	}
	if against*100 > limit+floatNoise {
		return 1
	}
	return 0
}

// tally counts a group's directions, and how many of them and of each constant answer were wrong.
type tally struct {
	samples, wrong                   int
	addWrong, reduceWrong, holdWrong int
	days                             map[string]bool
}

func (t *tally) accuracy(wrong int) float64 { return 1 - float64(wrong)/float64(t.samples) }

// isWorseThanRandom reports whether even the top of the accuracy's interval is below what a
// direction picked at random would score. Views of one day, or of overlapping
// horizons, share their outcome, so the interval is that of the separate periods.
func (t *tally) isWorseThanRandom(horizon int) bool {
	periods := len(t.days) / horizon
	if periods < minPeriods {
		return false
	}
	_, high := wilson(t.accuracy(t.wrong), periods)
	return high < (t.accuracy(t.addWrong)+t.accuracy(t.reduceWrong)+t.accuracy(t.holdWrong))/3
}

// wilson returns the 95% score interval of a share p of n trials.
func wilson(p float64, n int) (low, high float64) {
	k := z95 * z95 / float64(n)
	centre, margin := (p+k/2)/(1+k), math.Sqrt(k*p*(1-p)+k*k/4)/(1+k)
	return max(0, centre-margin), min(1, centre+margin)
}

type grouping map[string]*tally

func (g grouping) add(key string, score model.Score, limits Thresholds) {
	if g[key] == nil {
		g[key] = &tally{days: map[string]bool{}}
	}
	t := g[key]
	t.samples++
	t.days[score.TradingDate] = true
	t.wrong += limits.wrong(score.Action, score.TotalReturn)
	t.addWrong += limits.wrong("add", score.TotalReturn)
	t.reduceWrong += limits.wrong("reduce", score.TotalReturn)
	t.holdWrong += limits.wrong("hold", score.TotalReturn)
}

func (g grouping) list() []Tally {
	round := func(share float64) float64 { return math.Round(share*1e4) / 1e4 }
	list := make([]Tally, 0, len(g))
	for _, key := range slices.Sorted(maps.Keys(g)) {
		t := g[key]
		low, high := wilson(t.accuracy(t.wrong), t.samples)
		share := func(wrong int) float64 { return round(t.accuracy(wrong)) }
		list = append(list, Tally{
			Key: key, Samples: t.samples, Wrong: t.wrong, Accuracy: share(t.wrong), Low: round(low), High: round(high),
			Always: Baselines{Add: share(t.addWrong), Reduce: share(t.reduceWrong), Hold: share(t.holdWrong)},
		})
	}
	return list
}

// reportBuilder builds a Report one score at a time.
type reportBuilder struct {
	report                                                           Report
	overall, instruments, actions, engines, authors, versions, weeks grouping
}

func newReportBuilder(filter Filter, limits Thresholds, simulated bool) *reportBuilder {
	horizon := cmp.Or(filter.Horizon, 1)
	return &reportBuilder{
		report:  Report{From: filter.From, To: filter.To, Horizon: horizon, Thresholds: limits, Simulated: simulated},
		overall: grouping{}, instruments: grouping{}, actions: grouping{},
		engines: grouping{}, authors: grouping{}, versions: grouping{}, weeks: grouping{},
	}
}

func (t *reportBuilder) add(score model.Score) {
	switch score.State {
	case model.ScorePending:
		t.report.Pending++
	case model.ScoreSuspended:
		t.report.Suspended++
	case model.Scored:
		day, limits := market.Date(score.TradingDate), t.report.Thresholds
		monday := day.AddDays(-(int(day.At(0, 0).Weekday()) + 6) % 7)
		t.overall.add("all", score, limits)
		t.instruments.add(score.Symbol, score, limits)
		t.actions.add(score.Action, score, limits)
		t.engines.add(score.Engine, score, limits)
		if score.Engine != strategy.AdviserEngine {
			t.versions.add(cmp.Or(score.PromptVersion, "none"), score, limits)
		}
		t.weeks.add(string(monday), score, limits)
		if score.Author != "" {
			t.authors.add(score.Author, score, limits)
		}
	}
}

func (t *reportBuilder) finish() Report {
	r := t.report
	if overall := t.overall.list(); len(overall) > 0 {
		r.Overall = &overall[0]
	}
	r.ByInstrument, r.ByAction, r.ByEngine = t.instruments.list(), t.actions.list(), t.engines.list()
	r.ByAuthor = t.authors.list()
	r.ByPromptVersion, r.ByWeek, r.Flagged = t.versions.list(), t.weeks.list(), []market.Symbol{}
	for _, instrument := range r.ByInstrument {
		if t.instruments[instrument.Key].isWorseThanRandom(r.Horizon) {
			r.Flagged = append(r.Flagged, market.Symbol(instrument.Key))
		}
	}
	return r
}
