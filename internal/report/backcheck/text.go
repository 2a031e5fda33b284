package backcheck

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"wxadvisor/internal/market"
)

// Text lays the report out for a terminal, without the weekly series.
func (r Report) Text() string {
	var out strings.Builder
	if r.Simulated {
		out.WriteString("The prices are simulated.\n")
	}
	fmt.Fprintf(&out, "%d-day horizon. Wrong is: add and down over %g%%, reduce and up over %g%%, hold and over %g%% either way.\n",
		r.Horizon, r.Thresholds.AddPercent, r.Thresholds.ReducePercent, r.Thresholds.HoldPercent)
	fmt.Fprintf(&out, "Not scored: %d pending, %d suspended.\n\n", r.Pending, r.Suspended)
	if r.Overall == nil {
		return out.String() + "No advice has been scored."
	}
	rows := []string{"BY\t\tSAMPLES\tACCURACY\t95% INTERVAL\tALWAYS ADD\tALWAYS REDUCE\tALWAYS HOLD"}
	section := func(name string, list ...Tally) {
		for _, t := range list {
			row := fmt.Sprintf("%s\t%s\t%d\t%.1f%%\t%.1f-%.1f%%\t%.1f%%\t%.1f%%\t%.1f%%", name, t.Key, t.Samples,
				100*t.Accuracy, 100*t.Low, 100*t.High, 100*t.Always.Add, 100*t.Always.Reduce, 100*t.Always.Hold)
			if t.Name != "" { // after the figures, which wide characters would put out of line
				row += "\t" + t.Name
			}
			if slices.Contains(r.Flagged, market.Symbol(t.Key)) {
				row += "\tsystematically off"
			}
			rows, name = append(rows, row), ""
		}
	}
	section("overall", *r.Overall)
	section("instrument", r.ByInstrument...)
	section("action", r.ByAction...)
	section("engine", r.ByEngine...)
	section("author", r.ByAuthor...)
	section("prompt", r.ByPromptVersion...)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprint(table, strings.Join(rows, "\n")) // a Builder never fails
	_ = table.Flush()
	return out.String()
}
