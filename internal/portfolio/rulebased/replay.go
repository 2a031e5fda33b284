package rulebased

import (
	"cmp"
	"context"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/nav"
)

// ReplayLabel heads every replay, so that none is taken for a record.
const ReplayLabel = "历史回放：事后按规则推算，并非组合的实际记录，仅供内部参考，不得向客户展示。"

// ReplayRequest asks what a rule would have done. What it leaves out is the portfolio's.
type ReplayRequest struct {
	Portfolio  string          `json:"portfolio,omitempty" max:"64" doc:"A portfolio's name. Optional with a rule."`
	Rule       allocation.Rule `json:"rule,omitzero" required:"false" doc:"A rule to try in place of the portfolio's."`
	Benchmark  string          `json:"benchmark,omitempty" max:"64" doc:"Without a portfolio, sh000300 by default."`
	Commission *float64        `json:"commission,omitempty" doc:"A fraction of each trade. Without a portfolio, 0.00025 by default."`
	From       string          `json:"from,omitempty" max:"32" doc:"The first day, as in 2025-07-01. By default as early as the prices allow."`
	To         string          `json:"to,omitempty" max:"32" doc:"The last day. By default the last close."`
}

// Replay is what a rule would have done. It is no part of any record.
type Replay struct {
	Label      string          `json:"label"`
	Rule       allocation.Rule `json:"rule"`
	Benchmark  market.Symbol   `json:"benchmark"`
	Commission float64         `json:"commission"`
	Simulated  bool            `json:"simulated" doc:"The prices are simulated too."`
	// NAV and BenchmarkNAV are 1 at the close before the first day.
	NAV            []nav.Point `json:"nav"`
	BenchmarkNAV   []nav.Point `json:"benchmark_nav"`
	Stats          nav.Stats   `json:"stats"`
	BenchmarkStats nav.Stats   `json:"benchmark_stats"`
	Rebalances     []Step      `json:"rebalances"`
	Costs          float64     `json:"costs" doc:"Commission and stamp duty, in units of net value."`
	Undecided      int         `json:"undecided_days" doc:"Days on which a suspension left the rule without a volatility."`

	Names map[market.Symbol]string `json:"names"`
}

// Step is a rebalance of a replay, due at that day's open.
type Step struct {
	Date     market.Date      `json:"date"`
	Cause    allocation.Cause `json:"cause"`
	Previous nav.Weights      `json:"previous"`
	Weights  nav.Weights      `json:"weights"`
}

// Replay runs a rule over past prices, as if each proposal had been approved before the next open.
// Each day's decision sees only earlier days. It stores nothing.
func (s *Service) Replay(ctx context.Context, actor access.Actor, in ReplayRequest) (Replay, error) {
	if err := actor.Authorise(access.ReadControls); err != nil {
		return Replay{}, err
	}
	from, to, err := market.ParsePeriod(in.From, in.To)
	if err != nil {
		return Replay{}, err
	}
	replay, err := s.replayTerms(ctx, in)
	if err != nil {
		return Replay{}, err
	}
	p, err := s.fetch(ctx, append(slices.Clone(replay.Rule.Instruments()), replay.Benchmark), market.MaxBars)
	if err != nil {
		return Replay{}, err
	}
	eve, days, err := replayDays(replay.Rule, p.bars, from, to)
	if err != nil {
		return Replay{}, err
	}
	replay.Names, replay.Simulated = p.names, p.simulated
	err = replay.run(p.bars, eve, days)
	return replay, err
}

// replayTerms returns a Replay with its rule, benchmark and commission.
func (s *Service) replayTerms(ctx context.Context, in ReplayRequest) (r Replay, err error) {
	d := modelportfolio.Definition{Benchmark: modelportfolio.UsualBenchmark, Commission: modelportfolio.DefaultCommission}
	if in.Portfolio != "" {
		summary, err := s.Portfolios.Summary(ctx, in.Portfolio)
		if err != nil {
			return r, fault.Rename(err, "name", "portfolio")
		}
		d = summary.Definition
	}
	if !in.Rule.IsZero() {
		d.Rule = in.Rule
	}
	r = Replay{Rule: d.Rule, Commission: *cmp.Or(in.Commission, &d.Commission)}
	if r.Benchmark, err = market.ParseSymbol(cmp.Or(in.Benchmark, string(d.Benchmark))); err != nil {
		return r, fault.Invalid.New("bad_code", "benchmark", "%v", err)
	}
	if r.Rule.IsZero() {
		return r, fault.Invalid.New("replay_needs_rule", "", "a replay needs a rule, or a portfolio that has one")
	}
	return r, cmp.Or(modelportfolio.CheckCommission(r.Commission), modelportfolio.CheckRule(r.Rule))
}

// replayDays returns the trading days to replay, and the one before them. They start once every
// history is long enough and stop where the first ends, since a late feed is no suspension.
func replayDays(
	rule allocation.Rule, bars map[market.Symbol][]market.Bar, from, to market.Date,
) (eve market.Date, days []market.Date, err error) {
	var known, last market.Date
	instruments := rule.Instruments()
	for symbol, history := range bars {
		needed := 0
		if slices.Contains(instruments, symbol) {
			needed = min(rule.Window, len(history)-1)
		}
		end := history[len(history)-1].Date
		known, last = max(known, history[needed].Date), min(cmp.Or(last, end), end)
		for _, bar := range history {
			days = append(days, bar.Date)
		}
	}
	slices.Sort(days)
	days = slices.Compact(days)
	earliest := slices.Index(days, known) + 1
	start, _ := slices.BinarySearch(days, from)
	stop, _ := slices.BinarySearch(days, min(cmp.Or(to, last), last).AddDays(1))
	switch {
	case known >= last:
		return "", nil, fault.Refused.New("replay_lacks_history", "",
			"the instruments and the benchmark need over %d days of prices in common", rule.Window+1)
	case from != "" && start < earliest, max(start, earliest) >= stop:
		return "", nil, fault.Refused.New("replay_out_of_range", "",
			"the prices allow a replay of the trading days from %s to %s", days[earliest], last)
	}
	start = max(start, earliest)
	return days[start-1], days[start:stop], nil
}

func (r *Replay) run(bars map[market.Symbol][]market.Bar, eve market.Date, days []market.Date) error {
	var (
		rebalanced market.Date
		refusal    error
	)
	record := nav.Run(bars, days, nav.Costs{Commission: r.Commission}, func(day market.Date, book *nav.Book) nav.Weights {
		held := book.Weights()
		decision, err := r.Rule.Decide(allocation.State{
			Day: day, Held: held, Pending: book.Pending, Rebalanced: rebalanced, Bars: bars,
		})
		if err != nil {
			r.Undecided, refusal = r.Undecided+1, err
		}
		if !decision.IsDue() {
			return nil
		}
		r.Rebalances, rebalanced = append(r.Rebalances, Step{day, decision.Cause, held, decision.Weights}), day
		return decision.Weights
	})
	if len(r.Rebalances) == 0 {
		return refusal
	}
	r.NAV = []nav.Point{{Date: eve, Value: 1}}
	for _, day := range record {
		r.NAV = append(r.NAV, day.Point)
		for _, fill := range day.Fills {
			r.Costs += fill.Commission + fill.StampDuty
		}
	}
	r.Label, r.BenchmarkNAV = ReplayLabel, growth(bars[r.Benchmark], r.NAV)
	r.Stats, r.BenchmarkStats = nav.StatsOf(r.NAV), nav.StatsOf(r.BenchmarkNAV)
	return nil
}

// growth compounds the bars' total returns over the days of curve, from 1.
func growth(bars []market.Bar, curve []nav.Point) []nav.Point {
	points, value := make([]nav.Point, len(curve)), 1.0
	for i, point := range curve {
		for ; len(bars) > 0 && bars[0].Date <= point.Date; bars = bars[1:] {
			if i > 0 {
				value *= 1 + bars[0].Return
			}
		}
		points[i] = nav.Point{Date: point.Date, Value: value}
	}
	return points
}
